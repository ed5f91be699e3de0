"""Read Parquet, whose columns have types already."""

import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.tables.reading.sizes import check_shape


def read_parquet(content: bytes) -> pd.DataFrame:
    """The columns as pandas would have them, with the index and each field of a record as one."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        n_cells = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
        n_rows = file.metadata.num_rows
        check_shape(n_rows, n_cells // max(n_rows, 1))  # each number of a vector counts
        table = file.read()
        table.validate(full=True)
        # Parquet itself keeps a category of numbers as plain numbers.
        described = (table.schema.pandas_metadata or {}).get("columns", [])
        categories = {c["field_name"] for c in described if c["pandas_type"] == "categorical"}
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        table = pa.table(list(map(_exact, table.columns)), names=table.column_names)
        frame = table.to_pandas(date_as_object=False)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError):
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from None
    return frame.assign(**{name: frame[name].astype("category") for name in categories & {*frame}})


def _exact(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Keys as text: pandas would round long ones beside a gap, and may show UUIDs as bytes."""
    if column.type == pa.uuid():
        return pa.chunked_array([[key and str(key) for key in column.to_pylist()]], pa.string())
    try:
        return column.cast(pa.float64()) if pa.types.is_integer(column.type) else column
    except pa.ArrowInvalid:
        return column.cast(pa.string())
