"""Read the formats whose columns have types already: Parquet, NumPy's arrays and Weka's ARFF."""

import io
import re
from tokenize import TokenError
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.reading.cells import vector_column
from metricviz.reading.frames import from_arrow
from metricviz.reading.grid import Column
from metricviz.reading.limits import check_shape
from metricviz.wording import quoted

BATCH_ROWS = 20_000

_START = re.compile(rb"(?:\s|%.*)*+@relation\s", re.IGNORECASE)
# As in Weka, commas and spaces alike part the words, and % starts a comment.
_WORD = re.compile(r"""%.*|('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[{}]|[^\s,{}%]+)""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")
_JAVA_DATE = re.compile(r"'([^']*)'|(([a-zA-Z])\3*)")
_DATE_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"} | dict(
    zip("yMdDEHhmsSaZXz", (f"%{letter}" for letter in "YmdjaHIMSfpzzZ"), strict=True)
)


def read_parquet(content: bytes) -> pd.DataFrame:
    """The columns as pandas would have them, with the index and each field of a record as one."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        table = _within_limits(file)
        table.validate(full=True)
        # Parquet itself keeps a category of numbers as plain numbers.
        described = (table.schema.pandas_metadata or {}).get("columns", [])
        categories = {c["field_name"] for c in described if c["pandas_type"] == "categorical"}
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        frame = from_arrow(table.replace_schema_metadata())
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError):
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from None
    return frame.astype(dict.fromkeys(categories & {*frame}, "category"))


def _within_limits(file: Any) -> pa.Table:
    """Each item of a list counts as a cell. The file states their number too, but Arrow ends the
    whole process if it is asked for that and the file is damaged."""
    batches, n_rows, n_cells = [], 0, 0
    for batch in file.iter_batches(BATCH_ROWS):
        batches.append(batch)
        n_rows += len(batch)
        n_cells += sum(
            len(c.flatten() if hasattr(c.type, "value_field") else c) for c in batch.columns
        )
        check_shape(n_rows, n_cells // max(n_rows, 1))
    return pa.Table.from_batches(batches, file.schema_arrow)


def read_npy(content: bytes) -> pd.DataFrame:
    """A matrix of numbers is one column of vectors, and a flat array one of labels."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, OverflowError, TokenError):
        raise InputError(
            "The .npy file is damaged, or holds Python objects, which are not safe to load. "
            "Save it again as plain numbers or text, such as np.save(path, np.stack(vectors))."
        ) from None
    if array.ndim == 2 and array.dtype.kind in "biuf" and array.shape[1] != 1:
        check_shape(*array.shape)
        return pd.DataFrame({"vector": vector_column(array.astype(float))})
    if array.ndim == 0 or array.size != len(array) or array.dtype.kind not in "biufUSM":
        raise InputError(
            f"The .npy file holds an array of {array.dtype.name} with the shape {array.shape}. "
            "Save a 2-D array of numbers with one row for each case, or a flat array of labels."
        )
    check_shape(len(array), 1)
    return pd.DataFrame({"label": array.ravel().astype(array.dtype.newbyteorder("="))})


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
