"""A caller's DataFrame, array or Arrow table, as the columns that a file gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.reading.cells import arrow_text, holds_lists, is_text, plain_column, vector_column
from metricviz.reading.grid import Column
from metricviz.reading.limits import check_shape
from metricviz.reading.names import INDEX_NAME, column_names

_AWKWARD = {pd.ArrowDtype(pa.string_view()), pd.ArrowDtype(pa.float16())}  # few methods take them


def as_frame(table: Any) -> pd.DataFrame:
    """An array's columns are called 0, 1, 2, …, as pandas calls them."""
    if isinstance(table, pd.DataFrame):
        return table if _AWKWARD.isdisjoint(table.dtypes.tolist()) else table.apply(_handier)
    if hasattr(table, "__arrow_c_stream__") and len(getattr(table, "shape", ())) == 2:  # or polars
        return from_arrow(pa.table(table))
    if hasattr(table, "toarray") and table.ndim == 2:  # a sparse matrix
        check_shape(*table.shape)
        table = table.toarray()
    if np.ndim(table) != 2:
        raise InputError(
            f"A {type(table).__name__} with {np.ndim(table)} dimensions is no table. Give a "
            "DataFrame or a 2-D array; for one row of a DataFrame, take frame.iloc[[row]]."
        )
    return pd.DataFrame(table if np.ma.isMaskedArray(table) else np.asarray(table))


def from_arrow(table: pa.Table) -> pd.DataFrame:
    exact = pa.table(list(map(_exact, table.columns)), names=table.column_names)
    return exact.replace_schema_metadata(table.schema.metadata).to_pandas(date_as_object=False)


def as_rows(table: Any, features: Sequence[str], vectors: Sequence[Any]) -> pd.DataFrame:
    """New rows, with any feature that lies in their index. An array may be the lone vector."""
    frame = as_frame(table)
    is_array = not hasattr(table, "columns") and np.all(frame.dtypes != np.dtype(object))
    if is_array and len(features) == len(vectors) == 1:
        return vector_column(frame.to_numpy(dtype=float)).to_frame(features[0])
    levels = {name: cells for name, cells in index_columns(frame).items() if name in features}
    return pd.concat([frame, pd.DataFrame(levels, frame.index)], axis=1) if levels else frame


def index_columns(table: pd.DataFrame) -> dict[str, pd.Index]:
    """The levels of the index that hold dates, or have a name and repeat as subjects do."""
    index, found = table.index, dict[str, pd.Index]()
    for level in map(index.get_level_values, range(index.nlevels)):
        is_dated = isinstance(level, pd.DatetimeIndex | pd.PeriodIndex)
        if level.name not in table.columns and (is_dated or (level.name and not level.is_unique)):
            found[column_names([*table.columns, *found, level.name or INDEX_NAME])[-1]] = level
    return found


def untyped(cells: np.ndarray | pd.Series) -> Column:
    """Floats, dates or vectors; text, which may yet prove to be any of them; or sure labels."""
    if isinstance(cells, np.ndarray):
        return cells
    if (text := arrow_text(cells)) is not None:
        return text
    plain = plain_column(cells)
    if plain.dtype.kind == "f":
        return plain.to_numpy()
    if not is_text(plain):
        return plain
    if isinstance(cells.dtype, pd.CategoricalDtype) or holds_lists(cells):
        return plain.astype("category")
    held = pd.api.types.infer_dtype(cells)
    is_partly_typed = held.startswith(("mixed", "datetime", "timedelta"))
    return cells if is_partly_typed or (text := arrow_text(plain)) is None else text


def _handier(column: pd.Series) -> pd.Series:
    is_awkward = column.dtype in _AWKWARD
    return pd.Series(pa.array(column).to_pylist(), column.index) if is_awkward else column


def _exact(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """pandas would round long keys beside a gap, show UUIDs as bytes, and refuse some types."""
    kind = column.type
    if kind == pa.uuid():
        return pa.chunked_array([[key and str(key) for key in column.to_pylist()]], pa.string())
    if pa.types.is_string_view(kind) or pa.types.is_time(kind):
        return column.cast(pa.string())
    if not (pa.types.is_integer(kind) and column.null_count):
        return column
    try:
        return column.cast(pa.float64())
    except pa.ArrowInvalid:
        return column.cast(pa.string())
