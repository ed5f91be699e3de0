"""Intervals for cross-validated means."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.targets import Classes
from metricviz.study.folds import Folds
from metricviz.table.target import Measure

# Rows are scored by fits that share most of their training rows, so they are not independent.
# With this factor, the interval of a gain holds about 95% of the time.
WIDENING = 1.3


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float


def row_weights(folds: Folds, measure: Measure | None) -> Floats:
    if measure == Measure.BALANCED_ACCURACY and isinstance(folds.scored_targets, Classes):
        return folds.scored_targets.balancing_weights()
    return np.ones(folds.n_scored)


class Estimate:
    """The mean of one value for each scored row, and how uncertain it is.

    The variance is that between rows, or between groups. Rows that drift together are worth fewer,
    so in time folds the variance between the folds is taken where that gives a wider interval.
    """

    def __init__(self, row_values: Floats, folds: Folds, measure: Measure | None = None) -> None:
        weights = row_weights(folds, measure)
        self.mean = float(np.mean(weights * row_values))
        centres: Floats | float = self.mean
        if measure == Measure.BALANCED_ACCURACY:
            # The classes' sizes are fixed, so rows vary about their class's mean. Two imagined
            # rows at the overall mean keep a tiny class from looking certain.
            classes = folds.scored_targets.groups()
            sums = np.bincount(classes, row_values) + 2 * self.mean
            centres = (sums / (np.bincount(classes) + 2))[classes]
        deviations = weights * (row_values - centres) / len(row_values)
        units = np.unique(folds.units[: folds.n_scored], return_inverse=True)[1]
        n_units = int(units.max()) + 1
        self.n_effective = min(n_units, weights.sum() ** 2 / (weights @ weights))

        def error(blocks: Indexes) -> float:
            sums = np.bincount(blocks, deviations)
            return WIDENING * float(np.sqrt(sums @ sums * len(sums) / max(len(sums) - 1, 1)))

        errors, freedoms = [error(units)], [max(self.n_effective - 1, 1)]
        if folds.times is not None:
            errors.append(error(folds.fold_of))
            freedoms.append(max(len(folds) - 1, 1))
        self._errors, self._quantiles = np.array(errors), stdtrit(freedoms, 0.975)

    @property
    def error(self) -> float:
        return float(self._errors.max())

    @property
    def evidence(self) -> float:
        """The mean in standard errors."""
        return self.mean / max(self.error, 1e-12)

    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return float(np.max(self._errors * self._quantiles))

    def interval(self) -> Interval:
        return Interval(self.mean, self.mean - self.margin(), self.mean + self.margin())

    def share_interval(self) -> Interval:
        """Wilson's interval, which stays between 0 and 1 and keeps a width at 100%."""
        share = min(max(self.mean, 0.0), 1.0)
        spread = share * (1 - share)
        if min(spread, self.error) > 1e-12:
            pull = self.margin() ** 2 / spread
        else:
            pull = (self._quantiles[0] * WIDENING) ** 2 / self.n_effective
        middle = (share + pull / 2) / (1 + pull)
        margin = np.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
        low, high = np.clip([middle - margin, middle + margin], [0, share], [share, 1])
        return Interval(share, float(low), float(high))


def score_interval(row_scores: Floats, folds: Folds, measure: Measure) -> Interval:
    estimate = Estimate(row_scores, folds, measure)
    if measure in (Measure.ACCURACY, Measure.BALANCED_ACCURACY):
        return estimate.share_interval()
    interval = estimate.interval()
    return Interval(interval.mean, interval.low, min(interval.high, 1.0))


def interval_cells(interval: Interval, measure: Measure) -> dict[str, str]:
    return {
        measure.label[0].upper() + measure.label[1:]: f"{interval.mean:z.3f}",
        "95% interval": f"{interval.low:z.3f} to {interval.high:z.3f}",
    }
