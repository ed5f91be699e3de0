"""Does a second batch of rows, as a whole, look like the first?

Three tests ask it, each for a different kind of change, and Bonferroni's rule joins them. All
three take the rows to be independent of each other.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr
from scipy.stats import betabinom, hypergeom

from metricviz.core.arrays import Floats, Indexes, centred
from metricviz.core.interruption import checkpoint

TAIL = 0.05  # the p-values up to this one are counted by the test for a few very odd rows


@dataclass(frozen=True, eq=False)
class BatchComparison:
    differs: bool
    p_value: float  # of "the batch comes from where the known rows came from"
    rows_p_value: float  # the evidence from the rows' p-values alone
    shifts: Floats  # of each column's mean, in known standard deviations; ±inf if it had none
    column_p_values: Floats  # adjusted for the number of columns, by Holm's method
    moved: Indexes  # the columns with an adjusted p-value within the level, largest shift first


def compare_batch(
    known: Floats, new: Floats, p_values: Floats, n_calibration: int, level: float = 0.05
) -> BatchComparison:
    """`p_values` are the new rows', from `n_calibration` held-out known rows.

    Each of the three tests gets a third of the level, so a column is named only where the batch
    is said to differ.
    """
    from_rows = min(
        _all_a_little_odd(p_values, n_calibration), _a_few_very_odd(p_values, n_calibration)
    )
    shifts, raw = _column_changes(known, new)
    adjusted = np.minimum(3 * _holm(raw), 1)
    p_value = min(3 * from_rows, float(adjusted.min()))
    moved = np.flatnonzero(adjusted <= level)
    moved = moved[np.argsort(-np.abs(shifts[moved]), kind="stable")]
    return BatchComparison(
        p_value <= level, p_value, min(3 * from_rows, 1), shifts, adjusted, moved
    )


def _all_a_little_odd(p_values: Floats, n_calibration: int) -> float:
    """Mann and Whitney's test, of which the mean p-value is the statistic.

    The p-values share their calibration rows, so their mean keeps a variance of 1/(12n) however
    large the batch is. A test that took them as independent would reject most large batches.
    The calibration rows are also each other's neighbours, which can double that variance.
    """
    n_new = len(p_values)
    beaten_by = (p_values.mean() * (n_calibration + 1) - 1) / n_calibration
    variance = (n_calibration + 2 * n_new + 1) / (12 * n_calibration * n_new)
    return float(ndtr((beaten_by - 0.5) / np.sqrt(variance)))


def _a_few_very_odd(p_values: Floats, n_calibration: int) -> float:
    """How many new rows pass the r-th highest calibration score is beta-binomial."""
    rank = max(int(TAIL * (n_calibration + 1)), 1)
    n_past = np.count_nonzero(p_values * (n_calibration + 1) < rank + 0.5)
    # Counted from the other end, so that a tiny probability is a sum and not a difference.
    within = betabinom(len(p_values), n_calibration + 1 - rank, rank)
    return float(within.cdf(len(p_values) - n_past))


def _column_changes(known: Floats, new: Floats) -> tuple[Floats, Floats]:
    """Each column's shift and p-value. The tests use ranks, which no heavy tail can mislead."""
    n_known, n_new = len(known), len(new)
    shifts, p_values = np.zeros(known.shape[1]), np.ones(known.shape[1])
    deviation = np.sqrt(n_known * n_new * (n_known + n_new + 1) / 12)
    two_valued = []
    for column in range(known.shape[1]):
        checkpoint()
        before, after = np.sort(known[:, column]), np.sort(new[:, column])
        both = np.concatenate([before, after])
        low, high = both.min(), both.max()
        if low == high:
            continue
        rows, mean = centred(before)
        change, spread = (after - mean).mean(), rows.std()
        shifts[column] = change / spread if spread else change and np.copysign(np.inf, change)
        if np.all((both == low) | (both == high)):
            two_valued.append((column, np.sum(both == high), np.sum(after == high)))
            continue
        wins = (before.searchsorted(after) + before.searchsorted(after, side="right")).sum() / 2
        # With no correction for ties the test errs on the safe side, also where most values tie.
        p_values[column] = 2 * ndtr(-abs(wins - n_known * n_new / 2) / deviation)
    if two_valued:  # Fisher's exact test, since a rare label is far from normal
        columns, in_both, in_new = np.transpose(two_valued)
        counts = hypergeom(n_known + n_new, in_both, n_new)
        p_values[columns] = 2 * np.minimum(counts.cdf(in_new), counts.sf(in_new - 1))
    return shifts, p_values


def _holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted
