"""When two spellings stand for one label or one column."""

from unicodedata import normalize


def label_text(label: object) -> str:
    """A label as users wrote it: class 3, not 3.0."""
    return repr(float(label)).removesuffix(".0") if isinstance(label, float) else str(label)


def label_key(text: str) -> str:
    """Equal for labels that differ only in case, spacing or a full stop after a letter."""
    plain = " ".join(normalize("NFKC", text).lower().split())
    return plain[:-1] if plain[-1:] == "." and plain[-2:-1].isalpha() else plain


def name_key(name: str) -> str:
    """Equal for column names that differ only in case, spacing, or underscores for spaces."""
    return " ".join(normalize("NFC", name).casefold().replace("_", " ").split())
