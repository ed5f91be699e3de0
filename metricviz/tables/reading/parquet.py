"""Read Parquet, whose columns have types already."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from metricviz.errors import InputError
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.reading.columns import Column, type_columns
from metricviz.tables.reading.grid import Cells
from metricviz.tables.reading.names import name_columns
from metricviz.tables.reading.options import Reading
from metricviz.tables.reading.sizes import check_shape
from metricviz.tables.reading.table import Peek, Table
from metricviz.wording import listed

_DAMAGE = (pa.ArrowException, OSError, UnicodeDecodeError)


def read_parquet(content: bytes, decimal: str | None) -> Table:
    table = _load(content)
    flat = [_flat(column) for column in table.columns]
    names, findings = name_columns(
        table.column_names, [column.null_count == len(column) for column in table.columns]
    )
    if unusable := [name for i, name in names.items() if flat[i] is None]:
        message = (
            f"Left out for holding lists or raw bytes: {listed(unusable)}. "
            "Spread the values over columns of their own to use them."
        )
        findings.append(Finding("nested", tuple(unusable), message, Severity.WARNING))
    usable = {name: flat[i] for i, name in names.items() if name not in unusable}
    if not usable:
        raise InputError(
            "The file has no column of numbers or labels. Save a table with one value in each cell."
        )
    text = {name: column for name, column in usable.items() if isinstance(column, Cells)}
    typed = type_columns(text, np.arange(table.num_rows) + 1, "row", decimal=decimal)
    frame = pd.DataFrame(usable | typed.columns)
    return Table(frame, Reading("parquet", decimal=typed.decimal), (*findings, *typed.findings))


def peek_parquet(content: bytes, n_lines: int) -> Peek:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        batch = next(file.iter_batches(max(n_lines, 1)), None)
        rows = (
            [file.schema_arrow.names, *(row.values() for row in batch.to_pylist())] if batch else []
        )
    except (*_DAMAGE, ValueError, OverflowError):
        rows = []
    return Peek(tuple("\t".join(map(str, row)) for row in rows[:n_lines]), (), "parquet")


def _load(content: bytes) -> pa.Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        table.validate(full=True)
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
    except _DAMAGE:
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from None
    if not table.num_rows:
        raise InputError("The file has column names but no rows. Choose a file that has data.")
    return table


def _flat(column: pa.ChunkedArray) -> Column | Cells | None:
    """Return numbers and dates finished, text to be typed like a CSV's, and None for the rest."""
    types = pa.types
    if types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if types.is_integer(kind) and _exceeds_float(column):
        return Cells(column.cast(pa.string()))
    if types.is_integer(kind) or types.is_floating(kind):
        return column.cast(pa.float64(), safe=False).to_numpy()
    if types.is_decimal(kind):  # by way of text, which rounds correctly
        return column.cast(pa.string()).cast(pa.float64()).to_numpy()
    if types.is_duration(kind):
        return column.to_pandas().dt.total_seconds().to_numpy()
    if types.is_timestamp(kind) or types.is_date(kind):
        return column.cast(pa.timestamp("us"), safe=False).to_pandas()
    if types.is_boolean(kind):
        return Cells(pc.if_else(column, "True", "False"))
    if isinstance(kind, pa.BaseExtensionType):  # pandas' periods and intervals, or UUIDs
        return Cells(pa.chunked_array([pa.array(column.to_pandas().astype("str"), pa.string())]))
    try:
        return Cells(column.cast(pa.string()))
    except pa.ArrowException:
        return None


def _exceeds_float(column: pa.ChunkedArray) -> bool:
    return (pc.max(column).as_py() or 0) >= 2**53
