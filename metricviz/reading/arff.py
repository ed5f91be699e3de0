"""Read ARFF, the format of Weka and OpenML, whose columns declare their types."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.reading.grid import Column
from metricviz.reading.limits import check_shape
from metricviz.wording import quoted

_START = re.compile(rb"(?:\s|%.*)*+@relation\s", re.IGNORECASE)
# As in Weka, commas and spaces alike part the words, and % starts a comment.
_WORD = re.compile(r"""%.*|('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[{}]|[^\s,{}%]+)""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")
_JAVA_DATE = re.compile(r"'([^']*)'|(([a-zA-Z])\3*)")
_DATE_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"} | dict(
    zip("yMdDEHhmsSaZXz", (f"%{letter}" for letter in "YmdjaHIMSfpzzZ"), strict=True)
)


def is_arff(utf8: bytes) -> bool:
    return _START.match(utf8) is not None


def read_arff(text: str) -> tuple[list[str], list[Column]]:
    """Return the names, and the columns: strings as text, and the others finished."""
    lines = text.split("\n")
    worded = ((i, list(filter(None, _WORD.findall(line)))) for i, line in enumerate(lines))
    filled = ((i, words) for i, words in worded if words)

    def refuse(i: int) -> InputError:
        return InputError(
            f"Line {i + 1:,} of the ARFF file cannot be read: {quoted(lines[i])}. Each attribute "
            "must be numeric, nominal, string or date, and each row under @data needs a value of "
            "that type for each. Correct it, or save a CSV."
        )

    names, kinds = [], []
    for i, (keyword, *words) in filled:
        if keyword.lower() == "@data":
            break
        if keyword.lower() == "@attribute" and len(words) > 1:
            names.append(_unquoted(words[0]))
            kinds.append([words[1].lower().partition("[")[0], *words[2:]])
        if keyword.lower() != "@relation" and not (
            kinds and kinds[-1][0] in (*_NUMERIC, "{", "string", "date")
        ):
            raise refuse(i)
    check_shape(len(lines), len(names), roughly=True)
    unwritten = [kind[1] if kind[0] == "{" and kind[1:] else "0" for kind in kinds]
    rows = {i: _row(words, unwritten) for i, words in filled}
    for i, row in rows.items():
        if len(row) != len(names):
            raise refuse(i)
    columns = []
    for kind, written in zip(kinds, zip(*rows.values(), strict=True), strict=False):
        cells = [None if word == "?" else _unquoted(word) for word in written]
        columns.append(_column(cells, kind))
        if (lost := np.flatnonzero(pd.isna(np.asarray(columns[-1])) & pd.notna(cells))).size:
            raise refuse(list(rows)[lost[0]])
    return names, columns


def _row(words: list[str], unwritten: list[str]) -> list[str]:
    """A word for each attribute, without the row's weight. Nothing if the row makes no sense."""
    if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
        words = words[:-3]
    if words[0] != "{":
        return words
    places, row = words[1:-1:2], unwritten.copy()
    if len(words) % 2 or not all(place.isdecimal() and int(place) < len(row) for place in places):
        return []
    for place, word in zip(places, words[2::2], strict=True):
        row[int(place)] = word
    return row


def _column(cells: list[str | None], declared: list[str]) -> Column:
    """A cell that does not fit the declared type comes out as a gap."""
    kind, *details = map(_unquoted, declared)
    if kind == "string":
        return pa.chunked_array([cells], pa.string())
    try:
        if kind in _NUMERIC:
            return np.array(cells, float)
        if kind == "date":
            layout = _JAVA_DATE.sub(_date_field, details[0]) if details else "ISO8601"
            dates = pd.to_datetime(pd.Series(cells), "coerce", format=layout, utc=True)
            return dates.dt.tz_localize(None).dt.as_unit("us")
    except (ValueError, re.error):
        return pd.to_numeric(pd.Series(cells), "coerce")
    return pd.Series([cell if cell in details else None for cell in cells], dtype="category")


def _date_field(found: re.Match[str]) -> str:
    return found[1] or _DATE_FIELDS.get(found[2]) or _DATE_FIELDS.get(found[3], "")


def _unquoted(word: str) -> str:
    if word[0] not in "'\"" or word[-1] != word[0]:
        return word
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), word[1:-1])
