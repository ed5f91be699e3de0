"""What a column can hold, in every version of pandas: floats, text, dates or vectors."""

import re
from contextlib import suppress
from datetime import timedelta
from numbers import Integral
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from metricviz.core.arrays import Floats, Indexes
from metricviz.errors import InputError
from metricviz.labels import label_text
from metricviz.reading.spelling import MISSING_MARKERS
from metricviz.wording import quoted

LARGEST_EXACT = 2**53  # whole numbers past it are keys, which floats would make equal
TEXT = pd.Series(["a"]).dtype  # `str` in pandas 3, and object before
_NUMERIC_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_LISTS = list | tuple | set | np.ndarray
_WORD = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d+(?![.\d])"""
_WRITTEN_TAGS = re.compile(rf"\[(?:[\s,]|{_WORD})*+\]")


class Labels(NamedTuple):
    """A column of labels with each spelt once, which spares a wide table much of pandas' work."""

    codes: Indexes
    spellings: list[str]  # "" for a gap

    def column(self) -> pd.Series:
        spelt = pd.array([spelling or np.nan for spelling in self.spellings], TEXT)
        return pd.Series(spelt.take(self.codes), dtype=TEXT)


def columns_of(frame: pd.DataFrame) -> dict[str, Floats | pd.Series]:
    """Floats come as arrays, because pandas is slow to hand out thousands of columns."""
    are_floats = np.array([kind == np.float64 for kind in frame.dtypes.tolist()], bool)
    floats = dict(
        zip(frame.columns[are_floats], frame.loc[:, are_floats].to_numpy().T, strict=True)
    )
    return {name: floats[name] if name in floats else frame[name] for name in frame.columns}


def is_text(column: pd.Series) -> bool:
    return column.dtype.kind == "O" and not is_vector(column)


def is_vector(column: pd.Series) -> bool:
    """Whether the cells are arrays, as `vector_column` makes them."""
    return column.dtype == object and isinstance(next(filter(_is_filled, column), None), np.ndarray)


def holds_lists(column: pd.Series) -> bool:
    may_hold = column.dtype.kind == "O" and not isinstance(column.dtype, pd.StringDtype)
    return may_hold and isinstance(next(filter(_is_filled, column), None), _LISTS)


def arrow_text(column: pd.Series) -> pa.ChunkedArray | None:
    """None unless every cell is text or a gap."""
    if isinstance(column.dtype, pd.ArrowDtype):
        is_textual = column.dtype.pyarrow_dtype in (pa.string(), pa.large_string())
    else:
        is_textual = infer_dtype(column) == "string"
    with suppress(UnicodeError):
        if is_textual:
            return pa.table([pa.array(column, from_pandas=True)], ["text"])[0].cast(pa.string())
    return None


def text_of(column: Any) -> pa.ChunkedArray | None:
    """The cells that are text, also where a workbook or a frame has typed ones among them."""
    if isinstance(column, pd.Series) and column.dtype == object:
        return arrow_text(column.where([isinstance(cell, str) for cell in column]))
    return column if isinstance(column, pa.ChunkedArray) else None


def spread(column: pd.Series, size: int) -> pd.Series:
    """At most so many cells, from the whole length of a column."""
    return column.iloc[:: len(column) // size + 1]


def distinct(column: pd.Series) -> tuple[Indexes, list[Any]]:
    """Each row's place among the different cells, −1 for a gap, and those cells. Text is tidied."""
    if holds_lists(column) or (column.dtype == object and infer_dtype(column).startswith("mixed")):
        cells = (joined_tags(cell) if isinstance(cell, _LISTS) else cell for cell in column)
        column = pd.Series(np.fromiter(cells, object, len(column)), dtype=object, name=column.name)
    column = column.astype(float) if column.dtype.kind == "f" else column
    try:
        codes, found = column.array.factorize()
        return codes, [_tidied(c) if isinstance(c, str | bytes) else c for c in found.tolist()]
    except (TypeError, NotImplementedError, UnicodeError) as error:
        raise InputError(
            f"{quoted(str(column.name))} holds nested values or raw bytes. Spread its values over "
            "columns of their own, or drop it."
        ) from error


def coded_labels(column: pd.Series) -> Labels:
    codes, cells = distinct(column)
    spellings = [label_text(c.total_seconds() if isinstance(c, timedelta) else c) for c in cells]
    if codes.min(initial=0) >= 0:
        return Labels(codes, spellings)
    return Labels(codes % (len(cells) + 1), [*spellings, ""])


def as_labels(column: pd.Series) -> pd.Series:
    """Text, with a gap wherever the cell is empty. A list becomes "a|b"."""
    return coded_labels(column).column().set_axis(column.index).rename(column.name)


def vector_column(vectors: Floats) -> pd.Series:
    """One cell for each row of the array, and None where a row has no number."""
    gaps = np.asarray(np.isnan(vectors).all(axis=1))
    cells = (None if gap else row for row, gap in zip(vectors, gaps, strict=True))
    return pd.Series(np.fromiter(cells, object, len(vectors)))


def as_vectors(column: pd.Series) -> Floats:
    """A row for each array, list or text such as "[0.1, 0.2]", and a row of NaN for each gap."""
    name = quoted(str(column.name))
    rows = {}
    for row, cell in enumerate(column):
        try:
            if _is_filled(cell) and len(numbers := _numbers(cell)):
                rows[row] = numbers
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"Row {row + 1:,} of {name} is no list of numbers: {quoted(str(cell))}. "
                "Write each vector in full, as [0.1, 0.2], or leave its cell empty."
            ) from None
    width = len(next(iter(rows.values()), ()))
    vectors = np.full((len(column), width), np.nan)
    for row, numbers in rows.items():
        if len(numbers) != width:
            raise InputError(
                f"The vectors in {name} differ in length: the first has {width:,} numbers, and "
                f"row {row + 1:,} has {len(numbers):,}. Make them all with the same model."
            )
        vectors[row] = numbers
    return vectors


def from_lists(column: pd.Series) -> pd.Series:
    """Vectors, or else tags where the lists hold words, or whole numbers in varying counts."""
    first = next((cell for cell in column if pd.api.types.is_list_like(cell) and len(cell)), ())
    if not any(isinstance(item, str) for item in first):
        try:
            return vector_column(as_vectors(column)).set_axis(column.index).rename(column.name)
        except InputError:
            if not all(map(_holds_tags, filter(_is_filled, column))):
                raise
    return as_labels(column.astype(object).map(joined_tags))


def plain_column(column: pd.Series) -> pd.Series:
    """Floats, text, dates or vectors, whatever the type that pandas or Arrow keeps them in."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return as_labels(column)
    if holds_lists(column):
        return from_lists(column)
    held, kind = infer_dtype(column), column.dtype.kind
    if kind in "iuf" or (column.dtype == object and held in _NUMERIC_OBJECTS):
        filled = column.dropna()
        are_long = held in ("integer", "decimal") and (filled.abs() >= LARGEST_EXACT).any()
        if are_long and all(number == int(number) for number in filled):
            return as_labels(column)  # keys
        with suppress(OverflowError):
            return pd.to_numeric(column).astype("float64")
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    return column if kind == "M" else as_labels(column)


def joined_tags(cell: Any) -> Any:
    """A list, or text such as "['a', 'b']", as "a|b". Other cells stay as they are."""
    if isinstance(cell, str) and _WRITTEN_TAGS.fullmatch(cell):
        words = re.findall(_WORD, cell)
        cell = [re.sub(r"\\(.)", r"\1", word if word.isdigit() else word[1:-1]) for word in words]
    if not isinstance(cell, _LISTS):
        return cell
    tags = sorted(cell, key=str) if isinstance(cell, set) else cell
    return "|".join(str(tag) for tag in tags if tag is not None)


def _tidied(cell: str | bytes) -> str:
    text = cell.decode() if isinstance(cell, bytes) else cell
    if not text.isascii():
        # macOS stores an accent apart from its letter, and web pages hold no-break spaces.
        text = normalize("NFC", text.encode(errors="replace").decode()).replace("\u00a0", " ")
    return text.strip()


def _holds_tags(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(_WRITTEN_TAGS.fullmatch(cell))
    is_list = isinstance(cell, _LISTS) and pd.api.types.is_list_like(cell)
    return is_list and all(isinstance(item, str | Integral) for item in cell)


def _is_filled(cell: object) -> bool:
    return pd.api.types.is_list_like(cell) or not pd.isna(cell)


def _numbers(cell: Any) -> Floats:
    if isinstance(cell, str):
        cell = "" if cell.strip().lower() in MISSING_MARKERS else cell.strip()
        cell = cell.removeprefix("[").removesuffix("]").replace(",", " ").split()
    numbers = np.asarray(cell, float)
    if numbers.ndim != 1:
        raise ValueError("not flat")
    return numbers
