"""What a column can hold, in every version of pandas: floats, text, dates or vectors."""

import re
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats
from metricviz.errors import InputError
from metricviz.labels import label_text
from metricviz.wording import quoted

LARGEST_EXACT = 2**53  # whole numbers past it are keys, which floats would make equal
_NUMERIC_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_LISTS = list | tuple | set | np.ndarray
_WORD = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\d+(?![.\d])"""
_WRITTEN_TAGS = re.compile(rf"\[(?:[\s,]|{_WORD})*+\]")


def as_text(values: Any) -> pd.Series:
    """Each value as a string, and gaps as NaN. The type is `str` in pandas 3, and object before."""
    column = pd.Series(values)
    return column.astype(str).where(column.notna())


def is_text(column: pd.Series) -> bool:
    return column.dtype.kind == "O" and not is_vector(column)


def is_vector(column: pd.Series) -> bool:
    """Whether the cells are arrays, as `vector_column` makes them."""
    if column.dtype != object:
        return False
    return isinstance(next(filter(_is_filled, column), None), np.ndarray)


def holds_lists(column: pd.Series) -> bool:
    return column.dtype.kind == "O" and isinstance(next(filter(_is_filled, column), None), _LISTS)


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
        except (TypeError, ValueError):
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


def as_tags(column: pd.Series) -> pd.Series:
    """Each list, or text such as "['a', 'b']", as "a|b". Other cells stay as they are."""
    return as_labels(column.astype(object).map(_joined))


def from_lists(column: pd.Series) -> pd.Series:
    """Vectors, or else tags where the lists hold words, or whole numbers in varying counts."""
    first = next((cell for cell in column if pd.api.types.is_list_like(cell) and len(cell)), ())
    if not any(isinstance(item, str) for item in first):
        try:
            return vector_column(as_vectors(column)).set_axis(column.index).rename(column.name)
        except InputError:
            if not all(map(_holds_tags, filter(_is_filled, column))):
                raise
    return as_tags(column)


def plain_column(column: pd.Series) -> pd.Series:
    """Floats, text or dates, whatever the type that pandas or Arrow keeps them in."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return as_labels(column)
    if holds_lists(column):
        return from_lists(column)
    held, kind = pd.api.types.infer_dtype(column), column.dtype.kind
    if kind in "iuf" or (column.dtype == object and held in _NUMERIC_OBJECTS):
        numbers = pd.to_numeric(column).astype("float64")
        are_long = held in ("integer", "decimal") and (numbers.abs() >= LARGEST_EXACT).any()
        are_keys = are_long and all(number == int(number) for number in column.dropna())
        return as_labels(column) if are_keys else numbers
    if kind == "M" or held in ("date", "datetime", "datetime64"):
        dates = column.astype(object) if isinstance(column.dtype, pd.ArrowDtype) else column
        return pd.to_datetime(dates, utc=True).dt.tz_localize(None).dt.as_unit("us")
    if kind == "m":
        return column.dt.total_seconds().astype("float64")
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp().dt.as_unit("us")
    return as_labels(column)


def as_labels(column: pd.Series) -> pd.Series:
    """Text, with a gap wherever the cell is empty. A list becomes "a|b"."""
    if holds_lists(column):
        column = column.astype(object).map(_joined)
    try:
        codes, values = pd.factorize(column)
        values = [
            value.decode() if isinstance(value, bytes) else value for value in values.tolist()
        ]
    except (TypeError, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(
            f"{quoted(str(column.name))} holds nested values or raw bytes. Spread its values over "
            "columns of their own, or drop it."
        ) from error
    labels = as_text([label_text(value).strip() or None for value in values] + [None])
    return labels.take(codes).set_axis(column.index).rename(column.name)  # a gap's code is −1


def _holds_tags(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(_WRITTEN_TAGS.fullmatch(cell))
    is_list = isinstance(cell, _LISTS) and pd.api.types.is_list_like(cell)
    return is_list and all(isinstance(item, str | Integral) for item in cell)


def _joined(cell: Any) -> Any:
    if isinstance(cell, str) and _WRITTEN_TAGS.fullmatch(cell):
        words = re.findall(_WORD, cell)
        cell = [re.sub(r"\\(.)", r"\1", word if word.isdigit() else word[1:-1]) for word in words]
    if not isinstance(cell, _LISTS):
        return cell
    tags = sorted(cell, key=str) if isinstance(cell, set) else cell
    return "|".join(str(tag) for tag in tags if tag is not None)


def _is_filled(cell: object) -> bool:
    return pd.api.types.is_list_like(cell) or not pd.isna(cell)


def _numbers(cell: Any) -> Floats:
    if isinstance(cell, str):
        cell = cell.strip().removeprefix("[").removesuffix("]").replace(",", " ").split()
    numbers = np.asarray(cell, float)
    if numbers.ndim != 1:
        raise ValueError("not flat")
    return numbers
