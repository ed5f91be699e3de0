"""The core of a table: its ordinary rows, whose covariance the odd rows cannot bend."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri
from scipy.stats import median_abs_deviation

from metricviz.core.arrays import Floats, Indexes, centred, row_blocks
from metricviz.core.spectrum import total_spectrum
from metricviz.core.unusual_fit import SAME_VALUE, SMALLEST_PENALTY

Mask = NDArray[np.bool_]

CORE_SHARE = 0.7
# A row's reach is the distance that takes in this share of the table. A clump of a quarter of the
# rows must reach out to the others, and each of three equal clusters need not.
REACH_SHARE = 0.29
MAX_LANDMARKS = 400
ADMITTED = 2.5  # in spreads of the log reach
CORE_PENALTY = 0.01  # λ over the number of rows, while the core is sought; more on a wide table
CAUTION = 1.25  # standard deviations of extra distance that each point of a score needs
TAILS = np.array([0.75, 0.9, 0.98])  # the quantiles that each give an estimate of the spread
LEAST_BLUR = 0.2  # in standard deviations: rows that are closer than this count as alike
LABEL_STEP = np.sqrt(2)  # how far a change of label moves one column, in standard deviations


class Ruler:
    """The penalized covariance of some rows, in the form of axes that each λ only rescales.

    Columns that are not `measured` stay out of the covariance, and count in their `units`.
    """

    def __init__(self, X: Floats, units: Floats, measured: Mask) -> None:
        rows, self._mean = centred(X)
        spreads = rows.std(axis=0)
        self.units = np.where(measured & (spreads > SAME_VALUE * units), spreads, units)
        self._measured = measured
        self._variances, self._directions = np.zeros(0), np.zeros((measured.sum(), 0))
        if (measures := (rows / self.units).compress(measured, axis=1)).any():
            spectrum = total_spectrum(measures, center=False)
            self._variances, self._directions = spectrum.eigenvalues / len(X), spectrum.directions
        self._n_outside = 0 if len(self._variances) == measured.sum() else int(measured.sum())

    def standardised(self, X: Floats) -> Floats:
        return (X - self._mean) / self.units

    def points(self, X: Floats) -> Floats:
        """The principal coordinates, the part that those do not span, and the other columns."""
        rows = self.standardised(X)
        measures = rows.compress(self._measured, axis=1)
        inside = measures @ self._directions
        outside = [measures - inside @ self._directions.T] if self._n_outside else []
        return np.hstack([inside, *outside, rows[:, ~self._measured]])

    def scalings(self, penalties: Floats) -> Floats:
        """(λ, axes). At every λ, a column that is unrelated to the others keeps its length."""
        others = np.append(np.zeros(self._n_outside), np.ones(np.count_nonzero(~self._measured)))
        lam = np.maximum(penalties, SMALLEST_PENALTY)[:, None]
        return np.sqrt((1 + lam) / (np.append(self._variances, others) + lam))

    def by_column(self, differences: Floats) -> Floats:
        """Differences of scaled points, turned back so that each entry belongs to a column."""
        rank = len(self._variances)
        inside, outside, others = np.split(differences, [rank, rank + self._n_outside], axis=1)
        columns = np.empty((len(differences), len(self.units)))
        columns[:, self._measured] = inside @ self._directions.T + (
            outside if self._n_outside else 0
        )
        columns[:, ~self._measured] = others
        return columns


@dataclass(frozen=True, eq=False)
class ReachScale:
    """Turns reaches into scores, which a normal table's rows have as a standard normal variable."""

    centre: float  # of the log reaches
    spread: float

    @classmethod
    def of(cls, reaches: Floats) -> "ReachScale":
        """From the least remote rows, widened to all that they find ordinary until no more join."""
        logs = np.log(np.hypot(reaches, LEAST_BLUR))
        inside = reaches <= np.quantile(reaches, CORE_SHARE)
        while True:
            centre = float(np.median(logs[inside]))
            tails = (np.quantile(logs[inside], TAILS) - centre) / ndtri(TAILS)
            scale = cls(
                centre, max(*tails, median_abs_deviation(logs[inside], scale="normal"), SAME_VALUE)
            )
            if not np.any(joining := ~inside & (scale.scores(reaches) <= ADMITTED)):
                return scale
            inside |= joining

    def scores(self, reaches: Floats) -> Floats:
        blurred = np.hypot(reaches, LEAST_BLUR)
        # Between clusters or whole numbers most reaches nearly tie, and the spread is too narrow
        # to judge by. So a score also needs as many standard deviations of extra distance.
        extra = np.sqrt(np.maximum(blurred**2 - np.exp(2 * self.centre), 0)) / CAUTION
        return np.minimum((np.log(blurred) - self.centre) / self.spread, extra)


class Core:
    """The least remote of the rows X, and for each fold a ruler from those of the other folds.

    `ones` is the length of 1 in each column's original units. In the columns that are `labels`,
    it is the most that a change of label can do.
    """

    def __init__(
        self, X: Floats, folds: Indexes, ones: Floats | float = 1.0, labels: Mask | bool = False
    ) -> None:
        self.X, self.folds = X, folds
        spreads, robust = centred(X)[0].std(axis=0), median_abs_deviation(X, scale="normal")
        varies = spreads > SAME_VALUE * np.abs(X[0])
        steps, n_values = np.transpose([_usual_step(column) for column in X.T])
        # Where most rows share a value, the core may never vary: any other would be infinitely odd.
        self._measured = varies & (robust > 0) & (n_values > 2) & ~np.asarray(labels)
        steps = np.where(labels, ones, np.where(self._measured, steps, np.minimum(steps, ones)))
        units = np.maximum(spreads, steps / LABEL_STEP)
        self._units = np.where(self._measured, np.minimum(robust, spreads), units)
        self._units[~varies] = np.inf
        # One step of the coarsest column, in standard deviations. A label moves two indicators.
        self.step = max(np.sqrt(2) * min(np.max(steps / self._units), LABEL_STEP), 2 * LEAST_BLUR)

        points = (X - np.median(X, axis=0)) / self._units
        self._along = points[:, np.argmax(np.abs(points).mean(axis=0))]
        penalty = np.array([CORE_PENALTY + (self._measured.sum() / len(X)) ** 2])
        self.inside = np.ones(len(X), dtype=bool)
        self._narrow(points, _half_reach)
        for remoteness in (_sideways, _half_reach):
            ruler = self._ruler(self.inside)
            self._narrow(ruler.points(X) * ruler.scalings(penalty), remoteness)
        self.rulers = [
            self._ruler(self.inside & (folds != fold)) for fold in range(folds.max() + 1)
        ]

    def _narrow(self, points: Floats, remoteness: Callable[[Floats, Floats], Floats]) -> None:
        remote = remoteness(points, points[self.landmarks])
        self.inside = remote <= np.quantile(remote, CORE_SHARE)

    def _ruler(self, rows: Mask) -> Ruler:
        # One large group can hold nearly all of the core, and is then its own measure.
        enough = rows.sum() >= self.inside.sum() / 4
        return Ruler(self.X[rows if enough else self.inside], self._units, self._measured)

    @property
    def landmarks(self) -> Indexes:
        """Rows taken evenly from this order keep the shares of a clump and of each cluster."""
        order = np.lexsort((self._along, self.inside))
        return order[np.linspace(0, len(order) - 1, min(len(order), MAX_LANDMARKS)).astype(np.intp)]


def reach(points: Floats, landmarks: Floats, share: float = REACH_SHARE) -> Floats:
    """For each point, the radius that takes in this share of the landmarks."""
    place = min(int(np.ceil(share * len(landmarks))), len(landmarks) - 1)
    squares = np.empty(len(points))
    lengths = np.sum(landmarks**2, axis=1)
    for block in row_blocks(len(points), len(landmarks)):
        rough = lengths - 2 * points[block] @ landmarks.T
        rough.partition(place, axis=1)
        squares[block] = rough[:, place] + np.sum(points[block] ** 2, axis=1)
    return np.sqrt(np.maximum(squares, 0))


def _half_reach(points: Floats, landmarks: Floats) -> Floats:
    return reach(points, landmarks, 0.5)


def _sideways(points: Floats, landmarks: Floats) -> Floats:
    """Stahel and Donoho's outlyingness: how far out a point is along any landmark's direction.

    A tight clump beside the trend is near the middle by any distance, and shows only in this way.
    """
    along = points @ landmarks.T
    spreads = median_abs_deviation(along) + SAME_VALUE
    return np.max(np.abs(along - np.median(along, axis=0)) / spreads, axis=1)


def _usual_step(column: Floats) -> tuple[float, int]:
    """The median gap between a column's distinct values, and their number."""
    values = np.unique(column)
    gaps = np.sort(np.diff(values))
    return (gaps[(len(gaps) - 1) // 2] if len(gaps) else 0.0), len(values)
