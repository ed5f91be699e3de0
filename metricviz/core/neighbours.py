"""Exact nearest neighbours, in blocks, so that no n×n matrix is ever held."""

from collections.abc import Iterable

import numpy as np

from metricviz.core.arrays import Floats, Indexes, row_blocks, row_dots

MIN_BLOCK_QUERIES = 32


def nearest(reference: Floats, queries: Floats, k: int, own: Indexes | None = None) -> Indexes:
    """For each query, the indexes of its k nearest reference rows, nearest first.

    `own[i]` is the reference row that query i may not use: itself. Equal distances go to the
    lower index.
    """
    return nearest_under_scalings(reference, queries, [np.ones(reference.shape[1])], k, own)[0]


def nearest_under_scalings(
    reference: Floats,
    queries: Floats,
    scalings: Iterable[Floats],
    k: int,
    own: Indexes | None = None,
) -> Indexes:
    """`nearest` after multiplying the columns by each scaling: (scalings, queries, k)."""
    # ‖b‖² − 2a·b cancels badly far from the origin. A median is not dragged off by an outlier.
    origin = np.median(reference[:: max(len(reference) // 15, 1)], axis=0)
    reference, queries = reference - origin, queries - origin
    n_reference, n_columns = reference.shape
    n_groups = min(n_reference, max(8 * k, int(np.sqrt(n_reference * k))))
    width = -(-n_reference // n_groups) * n_groups

    # One product gives Σw(b² − 2ab): the last column of `right` holds Σwb², and of `left` ones.
    right = np.zeros((n_columns + 1, width))
    right[:-1, :n_reference] = reference.T
    left = np.ones((len(queries), n_columns + 1))
    results = []
    for scaling in scalings:
        weights = scaling**2
        right[-1, :n_reference] = row_dots(reference * weights, reference)
        np.multiply(queries, -2 * weights, out=left[:, :-1])
        found = np.empty((len(queries), k), dtype=np.intp)
        for block in row_blocks(len(queries), width, MIN_BLOCK_QUERIES):
            distances = left[block] @ right
            distances[:, n_reference:] = np.inf
            if own is not None:
                distances[np.arange(len(distances)), own[block]] = np.inf
            found[block] = _smallest(distances, k, n_groups)
        results.append(found)
    return np.stack(results)


def _smallest(distances: Floats, k: int, n_groups: int) -> Indexes:
    """The columns of each row's k smallest entries, in order.

    The k-th smallest of the minima of groups of columns bounds the k-th smallest entry, and
    few entries lie under that bound. Only those are sorted.
    """
    n_rows, width = distances.shape
    minima = distances.reshape(n_rows, -1, n_groups).min(axis=1)
    minima.partition(k - 1, axis=1)
    cells = np.flatnonzero(distances <= minima[:, k - 1 : k])
    row_starts = np.arange(n_rows + 1) * width
    starts = np.searchsorted(cells, row_starts)
    counts = np.diff(starts)
    candidates = np.full((n_rows, counts.max()), np.inf)
    candidates[np.arange(counts.max()) < counts[:, None]] = distances.ravel()[cells]
    order = candidates.argsort(axis=1, kind="stable")[:, :k]
    return cells[starts[:-1, None] + order] - row_starts[:-1, None]
