"""Plain text for the places where Streamlit reads Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji codes and arrows are found after escapes are undone; only a joiner stops them.
_STILL_ACTIVE = re.compile(
    r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\w)(?=@)|(?<=[-<>~])(?=[->=])", re.IGNORECASE
)


def markdown_text(text: str) -> str:
    joined = _STILL_ACTIVE.sub("\u2060", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)
