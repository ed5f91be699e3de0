"""Rows that must share a fold: copies of a row, and members of a group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from metricviz.core.arrays import Floats, Indexes, row_blocks

MIN_PATTERNS = 20
HASHED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Repeats:
    n_copies: int  # rows equal to an earlier one in every feature and target
    by_chance: bool  # the features have so few combinations that rows must repeat
    units: Indexes  # rows with one unit number stay in one fold


def find_repeats(X: Floats, target_values: np.ndarray, groups: list[Indexes]) -> Repeats:
    n_rows = len(X)
    patterns = _row_codes(X)
    n_patterns = int(patterns.max()) + 1
    n_distinct = n_rows
    if n_patterns < n_rows:
        n_distinct = int(_row_codes(np.column_stack([patterns, target_values])).max()) + 1
    # Copies agree in their target. Chance repeats often do not, and holding a whole pattern
    # out would hide from kNN just the rows that it meets in real use.
    by_chance = n_patterns < MIN_PATTERNS or (
        n_patterns < n_rows / 2 and n_distinct > 1.2 * n_patterns
    )
    if n_distinct < n_rows and not by_chance:
        groups = [*groups, patterns]
    return Repeats(n_rows - n_distinct, by_chance, _linked(groups, n_rows))


def _row_codes(X: np.ndarray) -> Indexes:
    # Adding zero turns −0.0 into 0.0, which would otherwise hash differently.
    hashes = [
        pd.util.hash_pandas_object(pd.DataFrame(X[block] + 0.0, copy=False), index=False)
        for block in row_blocks(len(X), X.shape[1], min_rows=HASHED_ROWS)
    ]
    return pd.factorize(np.concatenate(hashes))[0]


def _linked(groupings: list[Indexes], n_rows: int) -> Indexes:
    """Join rows that share a code in any grouping. A negative code joins nothing."""
    if not groupings:
        return np.arange(n_rows)
    links = sparse.csr_array((n_rows, n_rows))
    for codes in groupings:
        rows = np.flatnonzero(codes >= 0)
        _, first, inverse = np.unique(codes[rows], return_index=True, return_inverse=True)
        links += sparse.csr_array((np.ones(len(rows)), (rows, rows[first][inverse])), links.shape)
    return connected_components(links, directed=False)[1].astype(np.intp)
