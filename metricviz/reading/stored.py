"""Read the formats whose columns have types already: Parquet, and NumPy's arrays."""

import io
from tokenize import TokenError
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.reading.cells import vector_column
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


def read_npy(content: bytes) -> pd.DataFrame:
    """A matrix of numbers is one column of vectors, and a flat array one of labels."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, OverflowError, TokenError):
        raise InputError(
            "The .npy file is damaged, or holds Python objects, which are not safe to load. "
            "Save it again as plain numbers or text, such as np.save(path, np.stack(vectors))."
        ) from None
    if array.ndim == 2 and array.dtype.kind in "biuf" and array.shape[1] != 1:
        check_shape(*array.shape)
        return pd.DataFrame({"vector": vector_column(array.astype(float))})
    if array.ndim == 0 or array.size != len(array) or array.dtype.kind not in "biufUSM":
        raise InputError(
            f"The .npy file holds an array of {array.dtype.name} with the shape {array.shape}. "
            "Save a 2-D array of numbers with one row for each case, or a flat array of labels."
        )
    check_shape(len(array), 1)
    return pd.DataFrame({"label": array.ravel().astype(array.dtype.newbyteorder("="))})
