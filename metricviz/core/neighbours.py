"""Exact nearest neighbours, in blocks, so that no n×n matrix is ever held."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricviz.core.arrays import Floats, Indexes, Singles, row_blocks, row_dots

MIN_BLOCK_QUERIES = 32
# From this many columns the product outweighs the sorting, and single precision halves it.
MIN_SINGLE_COLUMNS = 64
MIN_SINGLE_WORK = 10_000_000  # multiplications; a smaller search does not repay the checks
SINGLE_BLOCK_CELLS = 5_000_000  # BLAS is at its best on large blocks
SINGLE_ROUNDING = 2.0**-24
# Checking one pair by itself costs about as much as this many in a product.
PAIRS_PER_CHECK = 50


NOBODY = -1  # in place of a neighbour, where too few rows may answer

# For a slice of the queries: (those queries, reference rows), True where the row may not answer.
Barred = Callable[[slice], NDArray[np.bool_]]


@dataclass(frozen=True, eq=False)
class Found:
    """One row for each query, nearest first. Beside `NOBODY` the distance is infinite."""

    rows: Indexes
    distances: Floats


def kin_barred(query_groups: Indexes, reference_groups: Indexes) -> Barred:
    return lambda block: query_groups[block, None] == reference_groups


def search(
    reference: Floats,
    queries: Floats,
    k: int,
    own: Indexes | None = None,
    barred: Barred | None = None,
) -> Found:
    """`nearest`, with the distances. They come from differences, so equal rows are 0 apart."""
    rows = nearest(reference, queries, k, own, barred)
    distances = np.empty(rows.shape)
    for block in row_blocks(len(queries), k * reference.shape[1]):
        distances[block] = np.linalg.norm(reference[rows[block]] - queries[block, None], axis=2)
    return Found(rows, np.where(rows == NOBODY, np.inf, distances))


def nearest(
    reference: Floats,
    queries: Floats,
    k: int,
    own: Indexes | None = None,
    barred: Barred | None = None,
) -> Indexes:
    """For each query, the indexes of its k nearest reference rows, nearest first.

    `own[i]` is the reference row that query i may not use: itself. `barred` rules out any others.
    Equal distances go to the lower index. k may not pass the number of reference rows.
    """
    unscaled = [np.ones(reference.shape[1])]
    return nearest_under_scalings(reference, queries, unscaled, k, own, barred)[0]


def nearest_under_scalings(
    reference: Floats,
    queries: Floats,
    scalings: Iterable[Floats],
    k: int,
    own: Indexes | None = None,
    barred: Barred | None = None,
) -> Indexes:
    """`nearest` after multiplying the columns by each scaling: (scalings, queries, k)."""
    # ‖b‖² − 2a·b cancels badly far from the origin. A median is not dragged off by an outlier.
    origin = np.median(reference[:: max(len(reference) // 15, 1)], axis=0)
    reference, queries = reference - origin, queries - origin
    varies = reference.any(axis=0)
    if varies.any() and not varies.all():  # a constant column adds the same to every distance
        reference, queries = reference.compress(varies, axis=1), queries.compress(varies, axis=1)
        scalings = [scaling[varies] for scaling in scalings]
    pays = (
        reference.shape[1] >= MIN_SINGLE_COLUMNS
        and reference.size * len(queries) >= MIN_SINGLE_WORK
    )
    searcher = _SingleSearch if pays else _DoubleSearch
    return np.stack(list(map(searcher(reference, queries, k, own, barred).under, scalings)))


class _DoubleSearch:
    def __init__(
        self, reference: Floats, queries: Floats, k: int, own: Indexes | None, barred: Barred | None
    ) -> None:
        self.reference, self.queries, self.k, self.own = reference, queries, k, own
        self.barred = barred
        self.n_groups, self.width = _group_layout(len(reference), k)

    @cached_property
    def _factors(self) -> tuple[Floats, Floats]:
        """One product gives Σw(b² − 2ab): the right's last row holds Σwb², and the left's ones."""
        n_reference, n_columns = self.reference.shape
        right = np.zeros((n_columns + 1, self.width))
        right[:-1, :n_reference] = self.reference.T
        return np.ones((len(self.queries), n_columns + 1)), right

    def under(self, scaling: Floats) -> Indexes:
        (left, right), weights = self._factors, scaling**2
        right[-1, : len(self.reference)] = row_dots(self.reference * weights, self.reference)
        np.multiply(self.queries, -2 * weights, out=left[:, :-1])
        found = np.empty((len(left), self.k), dtype=np.intp)
        for block in row_blocks(len(left), self.width, max(MIN_BLOCK_QUERIES, len(right) // 2)):
            distances = left[block] @ right
            self._bar(distances, block)
            found[block] = _smallest(distances, self.k, self.n_groups)
        return found

    def _bar(self, distances: NDArray[Any], block: slice) -> None:
        """Put the padding, each query's own row and the barred rows out of reach."""
        distances[:, len(self.reference) :] = np.inf
        if self.own is not None:
            distances[np.arange(len(distances)), self.own[block]] = np.inf
        if self.barred is not None:
            distances[:, : len(self.reference)][self.barred(block)] = np.inf


class _SingleSearch(_DoubleSearch):
    """Rank in single precision, and measure again any rows that rounding could have swapped."""

    def __init__(
        self, reference: Floats, queries: Floats, k: int, own: Indexes | None, barred: Barred | None
    ) -> None:
        super().__init__(reference, queries, k, own, barred)
        self._step = max(SINGLE_BLOCK_CELLS // self.width, MIN_BLOCK_QUERIES)
        rows = np.vstack([reference, queries])
        # No entry passes 1, so that none overflows whatever the units.
        self._sizes = np.maximum(rows.max(axis=0), -rows.min(axis=0)) + np.finfo(float).tiny
        rows = rows / self._sizes
        self._singles = rows.astype(np.float32)
        self._squares = np.square(rows, out=rows)
        self._points = np.empty_like(self._singles)
        self._products = np.zeros((min(len(queries), self._step), self.width), dtype=np.float32)

    def under(self, scaling: Floats) -> Indexes:
        n_reference, n_queries = len(self.reference), len(self.queries)
        scaling = scaling / (np.abs(scaling * self._sizes).max() or 1.0)
        factors = scaling * self._sizes
        points = np.multiply(self._singles, factors.astype(np.float32), out=self._points)
        norms = self._squares @ factors**2
        asking = slice(n_reference, None)
        halves = np.pad(norms[:n_reference] / 2, (0, self.width - n_reference)).astype(np.float32)
        found = np.empty((n_queries, self.k), dtype=np.intp)
        for block in row_blocks(n_queries, self.width, self._step):
            queries = points[asking][block]
            rough = self._products[: len(queries)]
            np.matmul(queries, points[:n_reference].T, out=rough[:, :n_reference])
            np.subtract(halves, rough, out=rough)  # (distance² − ‖a‖²) / 2
            self._bar(rough, block)
            settled = self._settle(rough, block, norms[asking][block], norms.max(), scaling)
            if settled is None:
                return super().under(scaling)
            found[block] = settled
        return found

    def _settle(
        self, rough: Singles, block: slice, norms: Floats, largest_norm: float, scaling: Floats
    ) -> Indexes | None:
        """The exact answer, or None where so many distances tie that checking would not pay."""
        bounds = _kth_bound(rough, self.k, self.n_groups)[:, 0]
        if np.isinf(bounds).any():  # few rows may answer
            return None
        # A row in the running is no longer than the query plus the bound, with a tenth to spare.
        lengths = np.sqrt(norms)
        reach = 1.1 * (lengths + np.sqrt(np.maximum(2.0 * bounds + norms, 0)))
        reach = np.minimum(reach, np.sqrt(largest_norm))
        # The worst case of a sum of p products, and of the few roundings around it.
        errors = SINGLE_ROUNDING * ((len(scaling) + 10) * lengths * reach + 2 * reach**2) + 1e-30
        near = rough <= (bounds + 2 * errors).astype(np.float32)[:, None]
        affordable = rough.size // PAIRS_PER_CHECK + len(rough)
        if np.count_nonzero(near) > affordable + 2 * self.k * len(rough):
            return None
        columns, values = _gathered(rough, near)
        order = values.argsort(axis=1)
        ranked = np.take_along_axis(values, order, axis=1)
        running = ranked <= ranked[:, self.k - 1 : self.k] + 2 * errors[:, None]
        close = running[:, 1:] & (ranked[:, 1:] <= ranked[:, :-1] + 2 * errors[:, None])
        rows, ranks = np.nonzero(np.pad(close, [(0, 0), (0, 1)]) | np.pad(close, [(0, 0), (1, 0)]))
        if len(rows) > affordable:
            return None
        places = order[rows, ranks]
        for part in row_blocks(len(rows), len(scaling)):
            cells = rows[part], places[part]
            differences = self.reference[columns[cells]]
            differences -= self.queries[block][rows[part]]
            differences *= scaling
            values[cells] = (row_dots(differences, differences) - norms[rows[part]]) / 2
        return _first(columns, values, self.k)


def _group_layout(n_reference: int, k: int) -> tuple[int, int]:
    """The number of groups of columns for `_smallest`, and the width to pad with infinities to."""
    n_groups = min(n_reference, max(8 * k, int(np.sqrt(n_reference * k))))
    return n_groups, -(-n_reference // n_groups) * n_groups


def _smallest(distances: NDArray[Any], k: int, n_groups: int) -> Indexes:
    """The columns of each row's k smallest entries, in order."""
    return _first(*_gathered(distances, distances <= _kth_bound(distances, k, n_groups)), k)


def _kth_bound(distances: NDArray[Any], k: int, n_groups: int) -> NDArray[Any]:
    """The k-th smallest of the minima of groups of columns.

    It bounds the k-th smallest entry, and few entries lie under it. Only those need sorting.
    """
    minima = distances.reshape(len(distances), -1, n_groups).min(axis=1)
    minima.partition(k - 1, axis=1)
    return minima[:, k - 1 : k]


def _gathered(distances: NDArray[Any], wanted: NDArray[np.bool_]) -> tuple[Indexes, Floats]:
    """The wanted columns of each row and their entries, moved left and padded with infinities."""
    n_rows, width = distances.shape
    cells = np.flatnonzero(wanted)
    starts = np.searchsorted(cells, np.arange(n_rows + 1) * width)
    counts = np.diff(starts)
    places = np.arange(counts.max())
    values = np.full((n_rows, len(places)), np.inf)
    values[places < counts[:, None]] = distances.ravel()[cells]
    columns = cells.take(starts[:-1, None] + places, mode="clip")
    return columns - np.arange(n_rows)[:, None] * width, values


def _first(columns: Indexes, values: Floats, k: int) -> Indexes:
    cells = np.arange(len(values))[:, None], values.argsort(axis=1, kind="stable")[:, :k]
    return np.where(values[cells] < np.inf, columns[cells], NOBODY)
