"""Short lists and counts for messages."""

from collections.abc import Iterable, Sequence

MAX_LISTED = 5
MAX_QUOTED_CHARACTERS = 40


def quoted(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > MAX_QUOTED_CHARACTERS:
        text = text[: MAX_QUOTED_CHARACTERS - 1] + "…"
    return f"“{text}”"


def listed(items: Sequence[object]) -> str:
    words = [str(item) for item in items[:MAX_LISTED]]
    if len(items) > MAX_LISTED:
        words.append(f"{len(items) - MAX_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named(names: Iterable[str]) -> str:
    return listed([quoted(name) for name in names])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def numbered(noun: str, numbers: Sequence[object]) -> str:
    """For example "line 3" or "lines 3 and 7"."""
    return f"{noun}{'' if len(numbers) == 1 else 's'} {listed(numbers)}"
