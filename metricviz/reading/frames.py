"""A caller's DataFrame or array, as the floats, text and dates that a file gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from metricviz.errors import InputError
from metricviz.reading.cells import vector_column
from metricviz.reading.limits import check_shape
from metricviz.reading.names import INDEX_NAME, column_names


def as_frame(table: Any) -> pd.DataFrame:
    """An array's columns are called 0, 1, 2, …, as pandas calls them."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "to_pandas") and len(getattr(table, "shape", ())) == 2:  # Arrow or polars
        return table.to_pandas()
    if hasattr(table, "toarray") and table.ndim == 2:  # a sparse matrix
        check_shape(*table.shape)
        table = table.toarray()
    if np.ndim(table) != 2:
        raise InputError(
            f"A {type(table).__name__} with {np.ndim(table)} dimensions is no table. Give a "
            "DataFrame or a 2-D array; for one row of a DataFrame, take frame.iloc[[row]]."
        )
    return pd.DataFrame(np.asarray(table), columns=getattr(table, "columns", None))


def as_rows(table: Any, features: Sequence[str], vectors: Sequence[Any]) -> pd.DataFrame:
    """New rows, with any feature that lies in their index. An array may be the lone vector."""
    frame = as_frame(table)
    is_array = not hasattr(table, "columns") and np.all(frame.dtypes != np.dtype(object))
    if is_array and len(features) == len(vectors) == 1:
        return vector_column(frame.to_numpy(dtype=float)).to_frame(features[0])
    levels = {name: cells for name, cells in _index_columns(frame).items() if name in features}
    return frame.assign(**levels) if levels else frame


def _index_columns(table: pd.DataFrame) -> dict[str, pd.Index]:
    """The levels of the index that hold dates, or have a name and repeat as subjects do."""
    index, found = table.index, dict[str, pd.Index]()
    for level in map(index.get_level_values, range(index.nlevels)):
        is_dated = isinstance(level, pd.DatetimeIndex | pd.PeriodIndex)
        if level.name not in table.columns and (is_dated or (level.name and not level.is_unique)):
            found[column_names([*table.columns, *found, level.name or INDEX_NAME])[-1]] = level
    return found
