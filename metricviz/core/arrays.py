"""Array types, and the centring that every method starts with."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from metricviz.core.interruption import checkpoint

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)
BLOCK_CELLS = 2**17  # 1 MB of floats stays in the processor's cache


def row_blocks(n_rows: int, n_columns: int, min_rows: int = 1) -> Iterator[slice]:
    """Slices of rows that are small enough to work on in cache. Each is a checkpoint."""
    step = max(BLOCK_CELLS // max(n_columns, 1), min_rows)
    for start in range(0, n_rows, step):
        checkpoint()
        yield slice(start, start + step)


def centred(X: Floats) -> tuple[Floats, Floats]:
    """A centred copy and the column means. A constant column becomes exactly zero."""
    shifted = X - X[0]
    offset = shifted.mean(axis=0)
    shifted -= offset
    return shifted, X[0] + offset


def row_dots(A: Floats, B: Floats) -> Floats:
    return np.einsum("ij,ij->i", A, B)


def with_fixed_signs(directions: Floats) -> Floats:
    """Make each column's largest entry positive, so that every route gives the same axes."""
    sizes = np.abs(directions)
    # Entries often tie, as for any two standardised columns: rounding must not pick among them.
    largest = (sizes >= sizes.max(axis=0) * (1 - 1e-6)).argmax(axis=0)
    return directions * np.where(directions[largest, np.arange(len(largest))] < 0, -1.0, 1.0)
