"""Read an array that NumPy saved."""

import io
from tokenize import TokenError

import numpy as np
import pandas as pd

from metricviz.errors import InputError
from metricviz.reading.cells import vector_column
from metricviz.reading.limits import check_shape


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
