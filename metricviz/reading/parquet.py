"""Read Parquet, whose columns have types already."""

from typing import Any

import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.reading.frames import from_arrow
from metricviz.reading.limits import check_shape

BATCH_ROWS = 20_000


def read_parquet(content: bytes) -> pd.DataFrame:
    """The columns as pandas would have them, with the index and each field of a record as one."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        table = _within_limits(file)
        table.validate(full=True)
        # Parquet itself keeps a category of numbers as plain numbers.
        described = (table.schema.pandas_metadata or {}).get("columns", [])
        categories = {c["field_name"] for c in described if c["pandas_type"] == "categorical"}
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        frame = from_arrow(table.replace_schema_metadata())
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError):
        raise InputError("The Parquet file is damaged or cut short. Export it again.") from None
    return frame.astype(dict.fromkeys(categories & {*frame}, "category"))


def _within_limits(file: Any) -> pa.Table:
    """Each item of a list counts as a cell. The file states their number too, but Arrow ends the
    whole process if it is asked for that and the file is damaged."""
    batches, n_rows, n_cells = [], 0, 0
    for batch in file.iter_batches(BATCH_ROWS):
        batches.append(batch)
        n_rows += len(batch)
        n_cells += sum(
            len(c.flatten() if hasattr(c.type, "value_field") else c) for c in batch.columns
        )
        check_shape(n_rows, n_cells // max(n_rows, 1))
    return pa.Table.from_batches(batches, file.schema_arrow)
