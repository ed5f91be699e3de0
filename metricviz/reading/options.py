"""The options of a reading: how they are checked, described and repeated."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from numbers import Integral
from typing import Any, Literal

from metricviz.errors import InputError
from metricviz.wording import joined, listed, quoted

Format = Literal["text", "workbook", "parquet", "arff", "npy"]

WHITESPACE = "whitespace"
SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", WHITESPACE: "spaces"}
DECIMAL_NAMES = {".": "point", ",": "comma"}
QUOTE_NAMES = ("double", "single", "backslash", "none")
# Each guess that drops or merges something is switched off by keeping what it acts on.
KEEPABLE = {
    "units": "rows under the header that look like units",
    "footer": "last rows that look like totals or notes",
    "headers": "rows that repeat the header",
    "spellings": "labels that differ only in case, spacing or a final full stop",
    "text": "lists, and text or units among numbers or dates, which makes those columns labels",
    "numbers": "numbers that look like dates, such as 20240131 or seconds since 1970",
    "blanks": "the empty cells under a cell that is merged down a column",
}

_FORMAT_NAMES = {"workbook": "a workbook", "parquet": "Parquet", "arff": "ARFF", "npy": "an array"}
_ALIASES = {" ": WHITESPACE, "spaces": WHITESPACE, "\\t": "\t", "tab": "\t"}


@dataclass(frozen=True)
class Reading:
    """How a file was read. Passing these values back as options gives the same table."""

    format: Format
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    quotes: str | None = None  # None for the usual double ones
    day_first: bool | None = None  # of dates that fit either order


def reading_arguments(reading: Reading) -> dict[str, Any]:
    """The keyword arguments that make `read_table` read the file the same way again."""
    return {
        name: value
        for name, value in asdict(reading).items()
        if name not in ("format", "sheets") and value not in (None, ())
    }


def describe_reading(reading: Reading) -> str:
    separator, row = reading.separator, reading.header_row
    parts = [
        _FORMAT_NAMES.get(reading.format, "text"),
        reading.sheet and f"sheet {quoted(reading.sheet)}",
        reading.encoding and f"encoding {reading.encoding}",
        separator and f"separator {SEPARATOR_NAMES.get(separator, quoted(separator))}",
        reading.quotes and f"quotation marks {reading.quotes}",
        reading.decimal and f"decimal {DECIMAL_NAMES[reading.decimal]}",
        "dates with the day first" if reading.day_first else "",
        {None: "", 0: "no header"}.get(row, f"header in row {row}"),
        f"keeping {joined(reading.keep)}" if reading.keep else "",
    ]
    words = ", ".join(part for part in parts if part)
    return f"Read as {words.replace('an array,', 'an array, and its labels with', 1)}."


def asked_for(asked: Reading, keep: str | Iterable[str] | None) -> Reading:
    """The options in their usual spelling, or an `InputError` for one that cannot be."""
    kept = (keep,) if isinstance(keep, str) else tuple(keep or ())
    separator, row = _ALIASES.get(asked.separator or "", asked.separator), asked.header_row
    is_character = len(str(separator)) == 1 and str(separator) not in '"\r\n\0'
    is_separator = is_character or separator == WHITESPACE
    is_row = isinstance(row, Integral) and 0 <= row < 2**31
    for name, value, is_valid, allowed in [
        ("separator", separator, is_separator, "one character, “tab” or “spaces”"),
        ("decimal mark", asked.decimal, asked.decimal in DECIMAL_NAMES, "“.” or “,”"),
        ("header row", row, is_row, "a row's number from 1, or to 0 if there is no header"),
        ("quotes", asked.quotes, asked.quotes in QUOTE_NAMES, f"one of {listed(QUOTE_NAMES)}"),
        ("order of dates", asked.day_first, asked.day_first in (0, 1), "True or False"),
        *(("part to keep", k, k in KEEPABLE, f"any of {listed(KEEPABLE)}") for k in kept),
    ]:
        if value is not None and not is_valid:
            raise InputError(f"The {name} cannot be {value!r}. Set it to {allowed}.")
    return replace(asked, separator=separator, keep=tuple(k for k in KEEPABLE if k in kept))
