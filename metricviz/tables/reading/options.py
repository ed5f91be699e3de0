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
    if reading.decimal:
        parts.append(f"decimal {DECIMAL_NAMES[reading.decimal]}")
    if reading.header_row is not None:
        parts.append(f"header in row {reading.header_row}" if reading.header_row else "no header")
    if reading.keep:
        parts.append(f"keeping {joined(reading.keep)}")
    return f"Read as {', '.join(parts)}."


def checked_separator(separator: str | None) -> str | None:
    separator = _SEPARATOR_ALIASES.get(separator or "", separator)
    if separator is None or separator == WHITESPACE:
        return separator
    if len(separator) != 1 or separator in '"\r\n\0':
        raise InputError(
            f"The separator cannot be {separator!r}. Set the separator to one character, "
            "such as “,” or “;”, or to “tab” or “spaces”."
        )
    return separator


def check_decimal(decimal: str | None) -> None:
    if decimal not in (None, *DECIMAL_NAMES):
        raise InputError(f"The decimal mark cannot be {decimal!r}. Set it to “.” or “,”.")


def check_header_row(row: int | None) -> None:
    if row is not None and not (isinstance(row, Integral) and 0 <= row < 2**31):
        raise InputError(
            f"The header row cannot be {row!r}. "
            "Set it to a row's number from 1, or to 0 if there is no header."
        )


def checked_keep(keep: str | Iterable[str] | None) -> tuple[str, ...]:
    wanted = [keep] if isinstance(keep, str) else list(keep or ())
    for name in wanted:
        if name not in KEEPABLE:
            raise InputError(f"There is no {name!r} to keep. Choose from {listed(KEEPABLE)}.")
    return tuple(name for name in KEEPABLE if name in wanted)
