"""The core of a table: its ordinary rows, whose covariance the odd rows cannot bend."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from metricviz.core.arrays import Floats, Mask, centred, row_dots
from metricviz.core.spectrum import total_spectrum
from metricviz.core.tails import bell_bends, levels_of, logged

CORE_SHARE = 0.7
CORE_PENALTY = 0.01  # λ over the number of rows, while the core is sought; more on a wide table
MAX_LANDMARKS = 300
ADMITTED = 2.5  # the score up to which a row helps to set the scale
CAUTION = 1.25  # standard deviations of extra distance that each point of a score needs
TAILS = np.array([0.75, 0.9, 0.98])  # the quantiles that each give an estimate of the spread
BLUR = 0.8  # in standard deviations: rows that are closer than this count as alike
ROUNDING = 1e-12
WILDEST = 1e9  # in standard deviations, so that squares stay within single precision
MAX_FILLING_STEPS = 20


class Units:
    """Puts each column on the scale that suits it, in spreads that odd rows cannot stretch.

    `steps` is positive for a column that encodes labels: the most that another label changes it.
    """

    def __init__(self, X: Floats, steps: Floats) -> None:
        self._bends = np.where(steps > 0, 0, bell_bends(X))
        values = np.sort(logged(X, self._bends), axis=0)
        self._middle = np.nan_to_num(levels_of(values, [0.5])[0])
        offsets = np.sort(np.abs(values - self._middle), axis=0)
        robust, largest = levels_of(offsets, [0.5, 1]) / ndtri(0.75)
        spreads = np.ma.masked_invalid(values, copy=False).std(axis=0).filled(0)
        self._constant = ~(largest > ROUNDING * np.abs(self._middle))
        many = np.count_nonzero(np.diff(values, axis=0) > 0, axis=0) > 1
        self.measured = ~self._constant & (robust > 0) & many & (steps == 0)
        # Where most rows share a value, the core may never vary: any other would be infinitely
        # odd. So a usual departure from that value counts as a change of label does.
        departures = levels_of(np.sort(np.where(offsets > 0, offsets, np.nan), axis=0), [0.75])[0]
        coarse = np.maximum(spreads, np.where(steps > 0, steps, departures) / np.sqrt(2))
        units = np.where(self.measured, np.minimum(robust, spreads), coarse)
        self._units, self._lone = np.where(self._constant, 1, units), np.sqrt(len(X))

    def __call__(self, X: Floats) -> Floats:
        rows = (logged(X, self._bends) - self._middle) / self._units
        # A constant column has no spread, and its units must not matter. Any other value gets √n,
        # the standard score of a row that is alone among n in differing.
        differs = np.abs(rows[:, self._constant]) > ROUNDING * np.abs(self._middle[self._constant])
        rows[:, self._constant] = self._lone * differs
        return rows.clip(-WILDEST, WILDEST, out=rows)


class Ruler:
    """distance² = (1 + λ)·vᵀ(S + λI)⁻¹v, where S holds the correlations of some rows.

    The inverse is the whole one. The part of v that the rows do not span counts by 1/λ, and that
    exposes a contaminant in wide data. Only the `measured` columns enter S. The others count as
    they are, like a column that is unrelated to the rest.
    """

    def __init__(self, X: Floats, measured: Mask) -> None:
        rows, self._mean = centred(X)
        spreads = rows.std(axis=0)
        self._units = np.where(measured & (spreads > ROUNDING), spreads, 1)
        self._measured = measured
        self._variances, self._directions = np.zeros(0), np.zeros((measured.sum(), 0))
        if (measures := (rows / self._units).compress(measured, axis=1)).any():
            spectrum = total_spectrum(measures, center=False)
            self._variances, self._directions = spectrum.eigenvalues / len(X), spectrum.directions
        self._n_outside = 0 if len(self._variances) == measured.sum() else int(measured.sum())

    def points(self, X: Floats) -> Floats:
        """The principal coordinates, the part that those do not span, and the other columns."""
        rows = (X - self._mean) / self._units
        measures = rows.compress(self._measured, axis=1)
        inside = measures @ self._directions
        outside = [measures - inside @ self._directions.T] if self._n_outside else []
        return np.hstack([inside, *outside, rows[:, ~self._measured]])

    def weights(self, penalty: Floats | float) -> Floats:
        """Of each squared coordinate. A column of penalties gives a row for each."""
        others = np.append(np.zeros(self._n_outside), np.ones(np.count_nonzero(~self._measured)))
        return (1 + penalty) / (np.append(self._variances, others) + penalty)

    def by_column(self, points: Floats) -> Floats:
        """Points turned back, so that each entry belongs to a column."""
        rank = len(self._variances)
        inside, outside, others = np.split(points, [rank, rank + self._n_outside], axis=1)
        columns = np.empty((len(points), len(self._units)))
        columns[:, self._measured] = inside @ self._directions.T + (outside if outside.size else 0)
        columns[:, ~self._measured] = others
        return columns

    def filled(self, X: Floats, penalty: float, donors: Floats | None = None) -> Floats:
        """Each gap gets the value that brings its row nearest to the mean, or else to its donor.

        The distance is then the one over the cells that the row has. Conjugate gradients solve
        for all the rows at once, in as many steps as a row has gaps.
        """
        if not len(rows := np.flatnonzero(np.isnan(X).any(axis=1))):
            return X
        gaps, weights = np.isnan(X[rows]), self.weights(penalty)
        origin = self._mean if donors is None else donors[rows]

        def pull(offsets: Floats) -> Floats:
            points = self.points(self._mean + offsets * self._units)
            return gaps * self.by_column(points * weights)

        offsets = np.where(gaps, 0, X[rows] - origin) / self._units
        residual = direction = -pull(offsets)
        for _ in range(min(gaps.sum(axis=1).max(), MAX_FILLING_STEPS)):
            pulled, size = pull(direction), row_dots(residual, residual)[:, None] + ROUNDING**2
            step = size / (row_dots(direction, pulled)[:, None] + ROUNDING)
            offsets, residual = offsets + step * direction, residual - step * pulled
            direction = residual + direction * row_dots(residual, residual)[:, None] / size
        result = X.copy()
        result[rows] = np.where(gaps, origin + offsets * self._units, X[rows])
        return result


@dataclass(frozen=True, eq=False)
class Scale:
    """Turns distances into scores, which a normal table's rows have as a standard normal one."""

    centre: float  # of the log distances
    spread: float

    @classmethod
    def of(cls, distances: Floats) -> "Scale":
        """From the least remote rows, widened to all that they find ordinary until no more join."""
        logs = np.log(np.hypot(distances, BLUR))
        inside = distances <= np.quantile(distances, CORE_SHARE)
        while True:
            centre, *tails = np.quantile(logs[inside], [0.5, *TAILS])
            spreads = (np.array(tails) - centre) / ndtri(TAILS)
            scale = cls(centre, max(*spreads, *robust_spreads(logs[inside, None]), ROUNDING))
            if not np.any(joining := ~inside & (scale.scores(distances) <= ADMITTED)):
                return scale
            inside |= joining

    def scores(self, distances: Floats) -> Floats:
        blurred = np.hypot(distances, BLUR)
        # Between clusters or whole numbers most distances nearly tie, and the spread is too narrow
        # to judge by. So a score also needs as many standard deviations of extra distance.
        extra = np.sqrt(np.maximum(blurred**2 - np.exp(2 * self.centre), 0)) / CAUTION
        return np.minimum((np.log(blurred) - self.centre) / self.spread, extra)


def find_core(X: Floats, measured: Mask, rng: np.random.Generator) -> tuple[Mask, Floats]:
    """The least remote of the standardised rows X, and X with a likely value in each gap.

    A gap takes its value from another row, and is then corrected for what the row's other cells
    say. The best guess alone would make the rows look more alike than they are.
    """
    complete = X.copy()
    for column in np.flatnonzero(np.isnan(X).any(axis=0)):
        gaps = np.isnan(X[:, column])
        complete[gaps, column] = 0 if gaps.all() else rng.choice(X[~gaps, column], gaps.sum())
    penalty = CORE_PENALTY + (measured.sum() / len(X)) ** 2
    landmarks = rng.permutation(len(X))[:MAX_LANDMARKS]
    remote = _to_half(complete, complete[landmarks])
    for remoteness in (_sideways, _to_half):
        inside = remote <= np.quantile(remote, CORE_SHARE)
        ruler = Ruler(complete[inside], measured)
        complete = ruler.filled(X, penalty, complete[rng.choice(np.flatnonzero(inside), len(X))])
        points = ruler.points(complete) * np.sqrt(ruler.weights(penalty))
        remote = remoteness(points, points[landmarks])
    return remote <= np.quantile(remote, CORE_SHARE), complete


def robust_spreads(X: Floats) -> Floats:
    """The median absolute deviation, as a standard deviation."""
    offsets = np.abs(X - levels_of(np.sort(X, axis=0), [0.5]))
    return levels_of(np.sort(offsets, axis=0), [0.5])[0] / ndtri(0.75)


def _to_half(points: Floats, landmarks: Floats) -> Floats:
    """The radius that takes in half of the landmarks."""
    squares = np.median(row_dots(landmarks, landmarks) - 2 * points @ landmarks.T, axis=1)
    return np.sqrt(np.maximum(squares + row_dots(points, points), 0))


def _sideways(points: Floats, landmarks: Floats) -> Floats:
    """Stahel and Donoho's outlyingness: how far out a point is along any landmark's direction.

    A tight clump beside the trend is near the middle by any distance, and shows only in this way.
    """
    along = points @ landmarks.T
    offsets = np.abs(along - np.median(along, axis=0))
    return np.max(offsets / (robust_spreads(along) + ROUNDING), axis=1)
