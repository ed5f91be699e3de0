"""Near duplicates: rows so close to each other that they must be one case measured again."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import search

MAX_TWINS = 12  # of one row
# How far a twin may be, as a share of the distance to the nearest row that is none, and the share
# of rows that must then have one. Tables of planned trials have a few rows that are fairly close,
# so the looser test needs many.
GAPS_AND_SHARES = ((0.15, 1 / 3), (0.02, 0.05))
MIN_ROWS = 10
OVER_CHANCE = 4
SCREENED_ROWS = 400


def twin_codes(X: Floats, min_units: int) -> Indexes | None:
    """Equal codes for twins, or None where the table has no more of them than chance gives.

    The rows must be distinct, standardised and in random order.
    """
    if len(X) < 2 * MAX_TWINS:
        return None
    screened = np.arange(min(len(X), SCREENED_ROWS))
    _, ratios = _leaps(X, screened)
    for gap, share in GAPS_AND_SHARES:
        n_found = np.sum(ratios.min(axis=1) < gap)
        if n_found >= max(MIN_ROWS, share * len(screened)):
            # With few columns, or few values in each, unrelated rows also fall close together.
            unrelated = np.random.default_rng(0).permuted(X, axis=0)
            if n_found >= OVER_CHANCE * np.sum(_leaps(unrelated, screened)[1].min(axis=1) < gap):
                return _joined(X, gap, min_units)
    return None


def _joined(X: Floats, gap: float, min_units: int) -> Indexes | None:
    """A row's twins are its neighbours up to the last place where the distance leaps."""
    found, ratios = _leaps(X, np.arange(len(X)))
    rows, rank = np.nonzero(np.logical_or.accumulate(ratios[:, ::-1] < gap, axis=1)[:, ::-1])
    twins = found[rows, rank]
    links = sparse.csr_array((np.ones(len(rows)), (rows, twins)), (len(X), len(X)))
    n_units, codes = connected_components(links, directed=False)
    # A few tight clusters are the classes themselves.
    return codes.astype(np.intp) if n_units >= min_units else None


def _leaps(X: Floats, rows: Indexes) -> tuple[Indexes, Floats]:
    """Each row's neighbours, and each neighbour's distance over that of the next."""
    found = search(X, X[rows], MAX_TWINS + 1, own=rows)
    return found.rows, (found.distances[:, :-1] + 1e-300) / (found.distances[:, 1:] + 1e-300)
