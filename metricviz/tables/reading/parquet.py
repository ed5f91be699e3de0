"""Read Parquet, whose columns have types already."""

import pyarrow as pa
import pyarrow.compute as pc

from metricviz.errors import InputError
from metricviz.tables.reading.grid import Column
from metricviz.tables.reading.sizes import check_shape

_DAMAGE = (pa.ArrowException, OSError, UnicodeDecodeError)


def read_parquet(content: bytes) -> tuple[list[str], list[Column | None]]:
    """Return the names, and the columns: numbers and dates finished, text, and None for lists."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
        table.validate(full=True)
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
    except _DAMAGE:
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from None
    return table.column_names, [_flat(column) for column in table.columns] if len(table) else []


def _flat(column: pa.ChunkedArray) -> Column | None:
    types = pa.types
    if types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if types.is_integer(kind) or types.is_decimal(kind):
        text = column.cast(pa.string())  # by way of which decimals are rounded correctly
        values = text.cast(pa.float64()).to_numpy()
        # Long whole numbers may be keys, which floats would not keep apart.
        return text if (abs(values) >= 2**53).any() and not getattr(kind, "scale", 0) else values
    if types.is_floating(kind):
        return column.cast(pa.float64()).to_numpy()
    if types.is_duration(kind):
        return column.to_pandas().dt.total_seconds().to_numpy()
    if types.is_timestamp(kind) or types.is_date(kind):
        return column.cast(pa.timestamp("us"), safe=False).to_pandas()
    if types.is_boolean(kind):
        return pc.if_else(column, "True", "False")
    if isinstance(kind, pa.BaseExtensionType):  # pandas' periods and intervals, or UUIDs
        return pa.chunked_array([pa.array(column.to_pandas().astype("str"), pa.string())])
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        return None
