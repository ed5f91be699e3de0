"""Intervals for cross-validated means, widened because the training sets overlap."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from metricviz.core.arrays import Floats
from metricviz.core.targets import Classes
from metricviz.evaluation.folds import Folds
from metricviz.tables.target import Measure

ERROR_RATE = 0.05


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float


def row_weights(folds: Folds, measure: Measure | None) -> Floats:
    if measure == Measure.BALANCED_ACCURACY and isinstance(folds.targets, Classes):
        return folds.targets.balancing_weights()
    return np.ones(len(folds.rows))


class Estimate:
    """The mean of one value for each scored row, and how uncertain it is.

    The variance is estimated twice: between folds, which sees an unstable fit but rests on a few
    numbers, and between rows (or groups), which is steady. Each gets Nadeau and Bengio's factor
    for overlapping training sets and its own degrees of freedom, and the wider interval is taken.
    """

    def __init__(self, row_values: Floats, folds: Folds, measure: Measure | None = None) -> None:
        weights = row_weights(folds, measure)
        self.mean = float(np.mean(weights * row_values))
        centres: Floats | float = self.mean
        if measure == Measure.BALANCED_ACCURACY:
            # The classes' sizes are fixed, so rows vary about their class's mean. Two imagined
            # rows at the overall mean keep a tiny class from looking certain.
            classes = folds.targets.groups()
            sums = np.bincount(classes, row_values) + 2 * self.mean
            centres = (sums / (np.bincount(classes) + 2))[classes]
        deviations = weights * (row_values - centres) / len(row_values)
        # (1/K + test/train) over the 1/K that independent folds would give.
        self.overlap = 1 + len(folds) / (len(folds) - 1)
        n_units = int(folds.units.max()) + 1
        self.n_effective = min(n_units, weights.sum() ** 2 / (weights @ weights))

        def parts(blocks: np.ndarray) -> Floats:
            sums = np.bincount(blocks, deviations)
            return sums * np.sqrt(self.overlap * len(sums) / max(len(sums) - 1, 1))

        self.unit_parts = parts(folds.units)  # products of these are covariances
        self._errors = np.array(
            [np.linalg.norm(parts(folds.fold_of)), np.linalg.norm(self.unit_parts)]
        )
        self._freedoms = np.array([len(folds) - 1, max(self.n_effective - 1, 1)])

    @property
    def error(self) -> float:
        return float(self._errors.max())

    @property
    def evidence(self) -> float:
        """The mean in standard errors."""
        return self.mean / max(self.error, 1e-12)

    def margin(self, n_comparisons: int = 1) -> float:
        """Of a 95% interval that holds for this many comparisons at once (Bonferroni)."""
        return float(np.max(self._errors * self._quantiles(n_comparisons)))

    def interval(self, n_comparisons: int = 1) -> Interval:
        margin = self.margin(n_comparisons)
        return Interval(self.mean, self.mean - margin, self.mean + margin)

    def share_interval(self) -> Interval:
        """Wilson's interval, which stays between 0 and 1 and keeps a width at 100%."""
        share = min(max(self.mean, 0.0), 1.0)
        spread = share * (1 - share)
        if min(spread, self.error) > 1e-12:
            pull = self.margin() ** 2 / spread
        else:
            pull = self._quantiles(1)[1] ** 2 * self.overlap / self.n_effective
        middle = (share + pull / 2) / (1 + pull)
        margin = np.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
        low, high = np.clip([middle - margin, middle + margin], [0, share], [share, 1])
        return Interval(share, float(low), float(high))

    def _quantiles(self, n_comparisons: int) -> Floats:
        return stdtrit(self._freedoms, 1 - ERROR_RATE / (2 * n_comparisons))


def score_interval(row_scores: Floats, folds: Folds, measure: Measure) -> Interval:
    estimate = Estimate(row_scores, folds, measure)
    if measure != Measure.R2:
        return estimate.share_interval()
    interval = estimate.interval()
    return Interval(interval.mean, interval.low, min(interval.high, 1.0))
