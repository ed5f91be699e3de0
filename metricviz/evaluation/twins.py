"""Near duplicates: rows so close to each other that they must be one case measured again."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.neighbours import nearest

MAX_TWINS = 12  # of one row
GAP = 0.15  # a twin is at most this share as far as the nearest row that is none
MIN_SHARE, MIN_ROWS = 0.05, 10  # fewer hardly move a score, and turn up by chance
OVER_CHANCE = 4
SCREENED_ROWS = 400


def twin_codes(X: Floats, min_units: int) -> Indexes | None:
    """Equal codes for twins, or None where the table has no more of them than chance gives.

    The rows must be distinct, standardised and in random order.
    """
    if len(X) < 2 * MAX_TWINS:
        return None
    screened = np.arange(min(len(X), SCREENED_ROWS))
    n_found = len(np.unique(_twin_pairs(X, screened)[0]))
    if n_found < max(MIN_ROWS, MIN_SHARE * len(screened)):
        return None
    # With few columns, or few values in each, unrelated rows also fall close together.
    unrelated = np.random.default_rng(0).permuted(X, axis=0)
    if n_found < OVER_CHANCE * len(np.unique(_twin_pairs(unrelated, screened)[0])):
        return None
    rows, twins = _twin_pairs(X, np.arange(len(X)))
    links = sparse.csr_array((np.ones(len(rows)), (rows, twins)), (len(X), len(X)))
    n_units, codes = connected_components(links, directed=False)
    # A few tight clusters are the classes themselves.
    return codes.astype(np.intp) if n_units >= min_units else None


def _twin_pairs(X: Floats, rows: Indexes) -> tuple[Indexes, Indexes]:
    """Each row with its neighbours up to the last place where the distance leaps."""
    found = nearest(X, X[rows], MAX_TWINS + 1, own=rows)
    distances = np.empty(found.shape)
    for block in row_blocks(len(rows), found.shape[1] * X.shape[1]):
        distances[block] = np.linalg.norm(X[found[block]] - X[rows[block], None], axis=2)
    leaps = distances[:, :-1] < GAP * distances[:, 1:]
    before_a_leap = np.logical_or.accumulate(leaps[:, ::-1], axis=1)[:, ::-1]
    which, rank = np.nonzero(before_a_leap)
    return rows[which], found[which, rank]
