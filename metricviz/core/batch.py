"""Does a second batch of rows, as a whole, look like the first?

Three tests ask it, each for a different kind of change, and Bonferroni's rule joins them. All
three take the rows to be independent of each other.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr
from scipy.stats import betabinom, hypergeom, mannwhitneyu

from metricviz.core.arrays import Floats, Indexes, centred, row_blocks

TAIL = 0.05  # the p-values up to this one are counted by the test for a few very odd rows


@dataclass(frozen=True, eq=False)
class BatchComparison:
    differs: bool
    p_value: float  # of "the batch comes from where the known rows came from"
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
    return BatchComparison(p_value <= level, p_value, shifts, adjusted, moved)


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
    shifts, p_values = np.zeros(known.shape[1]), np.ones(known.shape[1])
    n_pairs = len(known) * len(new)
    deviation = np.sqrt(n_pairs * (len(known) + len(new) + 1) / 12)
    for block in row_blocks(known.shape[1], len(known) + len(new)):
        before, after = known[:, block], new[:, block]
        rows, mean = centred(before)
        change, both = (after - mean).mean(axis=0), np.vstack([before, after])
        with np.errstate(divide="ignore"):
            np.divide(change, rows.std(axis=0), out=shifts[block], where=change != 0)
        high = both == both.max(axis=0)
        # Fisher's exact test where there are two values, since a rare label is far from normal.
        counts, in_new = hypergeom(len(both), high.sum(axis=0), len(new)), high[len(known) :].sum(0)
        p_values[block] = 2 * np.minimum(counts.cdf(in_new), counts.sf(in_new - 1))
        if (many := ~np.all(high | (both == both.min(axis=0)), axis=0)).any():
            wins = mannwhitneyu(before[:, many], after[:, many], method="asymptotic").statistic
            # SciPy's p-value corrects for ties, and is far too small where nearly all values tie.
            p_values[block][many] = 2 * ndtr(-np.abs(wins - n_pairs / 2) / deviation)
    return shifts, p_values


def _holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted
