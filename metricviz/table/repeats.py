"""Rows that must share a fold: copies of a row, and members of a group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from metricviz.core.arrays import Indexes

MIN_PATTERNS = 10
MAX_COPIES = 20  # of a row, on average
# Shares of the equal pairs that independent columns would give by chance.
MOSTLY_CHANCE, PARTLY_CHANCE = 0.5, 0.05
MIN_GROUPS_LEFT = 0.8


@dataclass(frozen=True, eq=False)
class Repeats:
    n_alike: int  # rows equal to an earlier one in every feature
    n_copies: int  # those that are equal in the target too
    by_chance: bool  # the features have so few combinations that rows must repeat
    units: Indexes  # rows with one unit number stay in one fold


def find_repeats(columns: pd.DataFrame, targets: pd.DataFrame, groups: list[Indexes]) -> Repeats:
    """`columns` are the features before encoding."""
    n_rows, patterns = len(columns), row_codes(columns)
    n_patterns, apart = int(patterns.max()) + 1, linked(groups, n_rows)
    if n_patterns == n_rows:
        return Repeats(0, 0, False, apart)
    n_distinct = int(row_codes(pd.concat([pd.Series(patterns), targets], axis=1)).max()) + 1
    together = linked([*groups, patterns], n_rows)
    # Holding out a whole pattern that repeats by chance would hide from kNN just the rows that
    # it meets in real use. Such rows often differ in their target, and join unrelated groups.
    enough = PARTLY_CHANCE if n_distinct > 1.2 * n_patterns else MOSTLY_CHANCE
    by_chance = bool(
        n_patterns < max(MIN_PATTERNS, n_rows / MAX_COPIES)
        or (groups and together.max() < MIN_GROUPS_LEFT * apart.max() and n_patterns > apart.max())
        or _chance_reaches(columns, enough * _equal_share(patterns))
    )
    units = apart if by_chance else together
    return Repeats(n_rows - n_patterns, n_rows - n_distinct, by_chance, units)


def _equal_share(codes: Indexes) -> float:
    """Of all pairs of rows."""
    counts = np.bincount(codes)
    return float(counts @ (counts - 1)) / (len(codes) * (len(codes) - 1))


def _chance_reaches(columns: pd.DataFrame, share: float) -> bool:
    chance = 1.0
    for _, column in columns.items():
        chance *= _equal_share(pd.factorize(column, use_na_sentinel=False)[0])
        if chance < share:
            return False
    return True


def row_codes(columns: pd.DataFrame) -> Indexes:
    """Equal for equal rows. Most tables have told all their rows apart after a few columns."""
    codes = np.zeros(len(columns), dtype=np.intp)
    for _, column in columns.items():
        cells, values = pd.factorize(column, use_na_sentinel=False)
        codes, patterns = pd.factorize(codes * len(values) + cells)
        if len(patterns) == len(codes):
            break
    return codes


def linked(groupings: list[Indexes], n_rows: int) -> Indexes:
    """Join rows that share a code in any grouping. A negative code joins nothing."""
    if not groupings:
        return np.arange(n_rows)
    links = sparse.csr_array((n_rows, n_rows))
    for codes in groupings:
        rows = np.flatnonzero(codes >= 0)
        _, first, inverse = np.unique(codes[rows], return_index=True, return_inverse=True)
        links += sparse.csr_array((np.ones(len(rows)), (rows, rows[first][inverse])), links.shape)
    return connected_components(links, directed=False)[1].astype(np.intp)
