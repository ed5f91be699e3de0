"""Does a second batch of rows, as a whole, look like the first?

Three tests ask it, each for a different kind of change, and Bonferroni's rule joins them. All
three take the rows to be independent of each other.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr
from scipy.stats import hypergeom, rankdata

from metricviz.core.arrays import Floats, Indexes, centred, row_blocks

LEVEL = 0.05
TAIL = 0.05  # the share of the rows that the test for a few very odd rows counts
# The scores all come from the same known rows, which widens their ranks' spread by about this.
SLACK = 1.5


@dataclass(frozen=True, eq=False)
class BatchComparison:
    differs: bool
    p_value: float  # of "the batch comes from where the known rows came from"
    shifts: Floats  # of each column's mean, in known standard deviations; ±inf if it had none
    moved: Indexes  # the columns whose own p-value is within the level, largest shift first


def compare_batch(
    known: Floats, new: Floats, known_scores: Floats, new_scores: Floats
) -> BatchComparison:
    """Did a column move, are most rows a little odd, or are too many very odd?"""
    scores = np.append(known_scores, new_scores)
    oddness = np.c_[scores, scores > np.quantile(scores, 1 - TAIL)]
    from_rows = _rose_and_fell(oddness, len(new), SLACK)[0].min()
    from_columns = np.ones(known.shape[1])
    for block in row_blocks(known.shape[1], len(scores)):
        both = np.vstack([known[:, block], new[:, block]])
        from_columns[block] = 2 * known.shape[1] * _rose_and_fell(both, len(new)).min(axis=0)
    rows, mean = centred(known)
    shifts = (new - mean).mean(axis=0)
    with np.errstate(divide="ignore"):
        np.divide(shifts, rows.std(axis=0), out=shifts, where=shifts != 0)
    p_value = float(min(3 * from_rows, 3 * from_columns.min(), 1))
    moved = np.flatnonzero(3 * from_columns <= LEVEL)
    moved = moved[np.argsort(-np.abs(shifts[moved]), kind="stable")]
    return BatchComparison(p_value <= LEVEL, p_value, shifts, moved)


def _rose_and_fell(both: Floats, n_new: int, slack: float = 1.0) -> Floats:
    """Two one-sided p-values for each column, whose last rows are the new ones.

    Mann and Whitney's test uses ranks, which no long tail can mislead. SciPy's corrects for ties,
    and is far too eager where nearly all values tie. A column of two values gets Fisher's test.
    """
    n_rows = len(both)
    excess = rankdata(both, axis=0)[-n_new:].sum(axis=0) - n_new * (n_rows + 1) / 2
    z = excess / slack / np.sqrt(n_new * (n_rows - n_new) * (n_rows + 1) / 12)
    high = both == both.max(axis=0)
    counts, in_new = hypergeom(n_rows, high.sum(axis=0), n_new), high[-n_new:].sum(axis=0)
    two_valued = np.all(high | (both == both.min(axis=0)), axis=0)
    return np.where(two_valued, [counts.sf(in_new - 1), counts.cdf(in_new)], ndtr([-z, z]))
