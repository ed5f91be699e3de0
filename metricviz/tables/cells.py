"""The two kinds of column that have no type of their own in every pandas: text and vectors."""

from typing import Any

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats
from metricviz.errors import InputError
from metricviz.wording import quoted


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


def vector_column(vectors: Floats) -> pd.Series:
    """One cell for each row of the array, and None where a row has no number."""
    gaps = np.isnan(vectors).all(axis=1)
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


def _is_filled(cell: object) -> bool:
    return pd.api.types.is_list_like(cell) or not pd.isna(cell)


def _numbers(cell: Any) -> Floats:
    if isinstance(cell, str):
        cell = cell.strip().removeprefix("[").removesuffix("]").replace(",", " ").split()
    numbers = np.asarray(cell, float)
    if numbers.ndim != 1:
        raise ValueError("not flat")
    return numbers
