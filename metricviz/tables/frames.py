"""A caller's DataFrame or array, as the floats, text and dates that a file gives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from metricviz.errors import InputError
from metricviz.tables.cells import as_labels, plain_column, vector_column
from metricviz.tables.reading.names import INDEX_NAME, column_names
from metricviz.tables.reading.reader import typed_frame
from metricviz.tables.reading.sizes import check_shape
from metricviz.tables.source import Given, Source

__all__ = ["as_frame", "as_labels", "as_rows", "column_names", "frame_source", "plain_column"]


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


def frame_source(
    table: pd.DataFrame,
    decimal: str | None = None,
    keep: Sequence[str] | None = None,
    day_first: bool | None = None,
) -> Source:
    """Text is read as in a file, so that `12%`, dates and variants of a label mean the same."""
    check_shape(*table.shape)
    names = column_names(table.columns)
    frame = table.set_axis(names, axis=1).reset_index(drop=True)
    originals = {name: frame[name] for name, kind in frame.dtypes.items() if kind != np.float64}
    given = Given(table.index, dict(zip(names, table.columns, strict=True)), originals)
    levels = _index_columns(table)
    frame = pd.concat([frame, *(pd.Series(cells, name=n) for n, cells in levels.items())], axis=1)
    is_dated = isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex)
    if frame.empty:
        return Source("the table", "table.csv", frame, given=given)
    read = typed_frame(frame, decimal, keep, day_first)
    return Source(
        "the table",
        "table.csv",
        read.frame,
        findings=read.findings,
        aside=() if is_dated else tuple(levels),  # no features, but they are tried for kin
        given=given,
        day_first=read.day_first,
        written_dates=read.written_dates,
    )
