"""A caller's DataFrame or array, as the floats, text and dates that a file gives."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from metricviz.errors import InputError
from metricviz.labels import label_text
from metricviz.tables.cells import as_text, as_vectors, is_text, is_vector, vector_column
from metricviz.tables.finding import Finding
from metricviz.tables.limits import MAX_CELLS, MAX_ROWS
from metricviz.tables.source import Given, Source
from metricviz.wording import quoted

LARGEST_EXACT = 2**53  # whole numbers past it are keys, which floats would make equal
_NUMERIC_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")


def as_frame(table: Any) -> pd.DataFrame:
    """An array's columns are called 0, 1, 2, …, as pandas calls them."""
    if isinstance(table, pd.DataFrame):
        return table
    if np.ndim(table) != 2:
        raise InputError(
            f"A {type(table).__name__} with {np.ndim(table)} dimensions is no table. Give a "
            "DataFrame or a 2-D array; for one row of a DataFrame, take frame.iloc[[row]]."
        )
    return pd.DataFrame(np.asarray(table), columns=getattr(table, "columns", None))


def column_names(labels: Iterable[Hashable]) -> list[str]:
    """Unique text for any column labels. A repeat is numbered, as in a file: size, size (2)."""
    names, seen = [], Counter[str]()
    for label in labels:
        name = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
        name = stem = name.strip()
        while seen[name]:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] = 1
        names.append(name)
    return names


def plain_column(column: pd.Series) -> pd.Series:
    """Floats, text or dates, whatever the type that pandas or Arrow keeps them in."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return as_labels(column)
    if is_vector(column):
        return vector_column(as_vectors(column)).set_axis(column.index).rename(column.name)
    if column.dtype == object:
        held = pd.api.types.infer_dtype(column)
        if held in ("date", "datetime", "datetime64"):
            return pd.to_datetime(column, utc=True).dt.tz_localize(None)
        if held in _NUMERIC_OBJECTS:
            column = pd.to_numeric(column)
    match column.dtype.kind:
        case "i" | "u" if (column.astype("float64").abs() >= LARGEST_EXACT).any():
            return as_labels(column)
        case "i" | "u" | "f":
            return column.astype("float64")
        case "M":
            return pd.to_datetime(column.astype(object), utc=True).dt.tz_localize(None)
        case "m":
            return column.dt.total_seconds().astype("float64")
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    return as_labels(column)


def as_labels(column: pd.Series) -> pd.Series:
    """Text, with a gap wherever the cell is empty."""
    try:
        codes, values = pd.factorize(column)
    except (TypeError, NotImplementedError) as error:
        raise InputError(
            f"{quoted(str(column.name))} holds lists or the like. Spread its values over columns "
            "of their own, or drop it."
        ) from error
    labels = as_text([label_text(value).strip() or None for value in values.tolist()] + [None])
    return labels.take(codes).set_axis(column.index).rename(column.name)  # a gap's code is −1


def frame_source(
    table: pd.DataFrame, decimal: str | None = None, keep: Sequence[str] | None = None
) -> Source:
    if len(table) > MAX_ROWS or table.size > MAX_CELLS:
        raise InputError(
            f"The table has {len(table):,} rows and {table.size:,} cells; the limits are "
            f"{MAX_ROWS:,} and {MAX_CELLS:,}. Take a sample of its rows."
        )
    names = column_names(table.columns)
    frame = table.set_axis(names, axis=1).reset_index(drop=True)
    others = [name for name, kind in frame.dtypes.items() if kind != np.float64]
    columns = {name: plain_column(frame[name]) for name in others}
    texts = {
        name: as_labels(column)
        for name, column in columns.items()
        if column.notna().any() and (is_text(column) or _like_compact_dates(column))
    }
    originals = {name: frame[name] for name in others}
    typed, findings = _typed_as_in_a_file(texts, decimal, keep)
    for name in texts:  # a categorical column stays labels, unless they are dates
        if frame[name].dtype == "category" and name in typed and typed[name].dtype.kind != "M":
            del typed[name]
    if others:
        changed = pd.DataFrame(columns | typed)
        frame = pd.concat([frame.drop(columns=others), changed], axis=1)[names]
    if isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex):
        name = column_names([*names, table.index.name or "(index)"])[-1]
        frame = pd.concat([frame, plain_column(pd.Series(table.index, name=name))], axis=1)
    given = Given(table.index, dict(zip(names, table.columns, strict=True)), originals)
    return Source("the table", "table.csv", frame, findings=findings, given=given)


def _like_compact_dates(column: pd.Series) -> bool:
    """pandas reads 20240131 as a number."""
    return column.dtype.kind == "f" and bool(column.dropna().between(1800_00_00, 2200_00_00).all())


def _typed_as_in_a_file(
    texts: dict[str, pd.Series], decimal: str | None, keep: Sequence[str] | None
) -> tuple[dict[str, pd.Series], tuple[Finding, ...]]:
    """Through the reader, so that `12%`, dates and variants of a label mean what they do there."""
    from metricviz.tables.reading import read_table

    if not texts:
        return {}, ()
    content = pd.DataFrame(texts).to_parquet(index=False, compression=None)
    read = read_table(content, decimal=decimal, keep=keep)
    if read.frame.shape[1] != len(texts):
        return {name: read.frame[name] for name in texts if name in read.frame}, read.findings
    return dict(read.frame.set_axis(list(texts), axis=1).items()), read.findings
