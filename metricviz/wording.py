"""Names and numbers as they appear in messages."""

from collections.abc import Iterable, Sequence

MAX_LISTED = 6
MAX_NAME_LENGTH = 60

Rows = list[dict[str, str]]  # formatted cells, by their column's heading


def shortened(text: str, length: int = MAX_NAME_LENGTH) -> str:
    """One printable line of at most this length."""
    line = "".join(character if character.isprintable() else " " for character in text)
    return line if len(line) <= length else line[: length - 1] + "…"


def abridged(name: str, length: int = MAX_NAME_LENGTH) -> str:
    """Cut in the middle: long names, such as a survey's questions, often differ only at the end."""
    line, tail = shortened(name, len(name)), length // 2
    return line if len(line) <= length else f"{line[: length - tail - 1]}…{line[-tail:]}"


def quoted(name: str) -> str:
    return f"“{abridged(name)}”"


def joined(items: Sequence[object]) -> str:
    """a, b and c; a long list ends with how many more there are."""
    parts = [str(item) for item in items[:MAX_LISTED]]
    if len(items) > MAX_LISTED:
        parts.append(f"{len(items) - MAX_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def listed(names: Iterable[str]) -> str:
    return joined([quoted(name) for name in names])


def numbered(noun: str, numbers: Sequence[object]) -> str:
    """For example "line 3" or "lines 3 and 7"."""
    return f"{noun}{'' if len(numbers) == 1 else 's'} {joined(numbers)}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def rounded(value: float, digits: int = 3) -> str:
    """A few significant digits, with an exponent only for very large or small values."""
    value = float(f"{value:.{digits}g}")
    if value and not 1e-3 <= abs(value) < 1e6:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{float(mantissa):g}e{int(exponent)}".replace("-", "−")
    return f"{value:,g}".replace("-", "−")


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(seconds * 1000, 1):.0f} ms"
