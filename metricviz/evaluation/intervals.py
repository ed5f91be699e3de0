"""Intervals for cross-validated means, widened because the training sets overlap."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from metricviz.core.arrays import Floats
from metricviz.evaluation.folds import Folds

ERROR_RATE = 0.05


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float


def standard_error(row_values: Floats, folds: Folds) -> float:
    """Of the mean over rows, with Nadeau and Bengio's correction for overlapping training sets.

    The variance is estimated twice and the larger one taken: between folds, which sees an
    unstable fit but rests on a few numbers, and between rows (or groups), which is steady.
    """
    deviations = row_values - row_values.mean()
    variances = []
    for blocks in (folds.fold_of, folds.units):
        sums = np.bincount(blocks, deviations)
        variances.append(sums @ sums * len(sums) / (len(sums) - 1) / len(row_values) ** 2)
    return float(np.sqrt(max(variances) * _overlap_factor(folds)))


def mean_interval(row_values: Floats, folds: Folds, n_comparisons: int = 1) -> Interval:
    """A 95% interval that holds for this many comparisons at once (Bonferroni)."""
    mean = float(row_values.mean())
    margin = _quantile(folds, n_comparisons) * standard_error(row_values, folds)
    return Interval(mean, mean - margin, mean + margin)


def score_interval(row_scores: Floats, folds: Folds) -> Interval:
    """For R², the plain interval. For accuracy, Wilson's, which keeps a width at 100%."""
    if not folds.dataset.has_classes:
        interval = mean_interval(row_scores, folds)
        return Interval(interval.mean, interval.low, min(interval.high, 1.0))
    share, error = float(row_scores.mean()), standard_error(row_scores, folds)
    n_units = folds.units.max() + 1
    size = share * (1 - share) / error**2 if error > 1e-12 else n_units / _overlap_factor(folds)
    pull = _quantile(folds, 1) ** 2 / size
    middle = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = np.clip([middle - margin, middle + margin], [0, share], [share, 1])
    return Interval(share, float(low), float(high))


def _overlap_factor(folds: Folds) -> float:
    """(1/K + test/train) over the 1/K that independent folds would give."""
    return 1 + len(folds) / (len(folds) - 1)


def _quantile(folds: Folds, n_comparisons: int) -> float:
    return float(stdtrit(folds.units.max(), 1 - ERROR_RATE / (2 * n_comparisons)))
