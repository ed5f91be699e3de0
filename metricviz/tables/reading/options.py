"""The options of a reading: how they are checked, described and repeated."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any, Literal

from metricviz.errors import InputError
from metricviz.wording import joined, listed, quoted

Format = Literal["text", "workbook", "parquet", "arff"]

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
    "text": "text and units among numbers or dates, which makes those columns labels",
    "blanks": "the empty cells under a cell that is merged down a column",
}

_FORMAT_NAMES = {"text": "text", "workbook": "a workbook", "parquet": "Parquet", "arff": "ARFF"}
_SEPARATOR_ALIASES = {" ": WHITESPACE, "spaces": WHITESPACE, "\\t": "\t", "tab": "\t"}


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


def reading_arguments(reading: Reading) -> dict[str, Any]:
    """The keyword arguments that make `read_table` read the file the same way again."""
    return {
        name: value
        for name, value in asdict(reading).items()
        if name not in ("format", "sheets") and value not in (None, ())
    }


def describe_reading(reading: Reading) -> str:
    parts = [_FORMAT_NAMES[reading.format]]
    if reading.sheet:
        parts.append(f"sheet {quoted(reading.sheet)}")
    if reading.encoding:
        parts.append(f"encoding {reading.encoding}")
    if reading.separator:
        name = SEPARATOR_NAMES.get(reading.separator, quoted(reading.separator))
        parts.append(f"separator {name}")
    if reading.quotes:
        parts.append(f"quotation marks {reading.quotes}")
    if reading.decimal:
        parts.append(f"decimal {DECIMAL_NAMES[reading.decimal]}")
    if reading.header_row is not None:
        parts.append(f"header in row {reading.header_row}" if reading.header_row else "no header")
    if reading.keep:
        parts.append(f"keeping {joined(reading.keep)}")
    return f"Read as {', '.join(parts)}."


def checked_options(
    separator: str | None,
    decimal: str | None,
    header_row: int | None,
    keep: str | Iterable[str] | None,
    quotes: str | None,
) -> Reading:
    separator = _SEPARATOR_ALIASES.get(separator or "", separator)
    if separator not in (None, WHITESPACE) and (
        len(str(separator)) != 1 or str(separator) in '"\r\n\0'
    ):
        raise InputError(
            f"The separator cannot be {separator!r}. Set the separator to one character, "
            "such as “,” or “;”, or to “tab” or “spaces”."
        )
    if decimal not in (None, *DECIMAL_NAMES):
        raise InputError(f"The decimal mark cannot be {decimal!r}. Set it to “.” or “,”.")
    if header_row is not None and not (
        isinstance(header_row, Integral) and 0 <= header_row < 2**31
    ):
        raise InputError(
            f"The header row cannot be {header_row!r}. "
            "Set it to a row's number from 1, or to 0 if there is no header."
        )
    if quotes not in (None, *QUOTE_NAMES):
        raise InputError(f"The quotes cannot be {quotes!r}. Choose from {listed(QUOTE_NAMES)}.")
    wanted = [keep] if isinstance(keep, str) else list(keep or ())
    if unknown := [name for name in wanted if name not in KEEPABLE]:
        raise InputError(f"There is no {unknown[0]!r} to keep. Choose from {listed(KEEPABLE)}.")
    kept = tuple(name for name in KEEPABLE if name in wanted)
    return Reading("text", None, separator, decimal, header_row, keep=kept, quotes=quotes)
