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
        frame = table.to_pandas(ignore_metadata=True, date_as_object=False, types_mapper=_exact)
        for key in (field.name for field in table.schema if field.type == pa.uuid()):
            frame[key] = table[key].to_pylist()  # as UUIDs, not as their bytes
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError):
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from None
    return frame.astype(dict.fromkeys(categories & set(frame), "category"))


def _exact(kind: pa.DataType) -> pd.ArrowDtype | None:
    """Beside a gap, long keys would become floats."""
    return pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None
