"""How unusual rows are: a table's own, or new ones.

Each fold of the known rows is measured by a ruler from the core's other folds, so that no row
shapes its own measure. The rows of a table and of a later batch meet the same rulers.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit
from sklearn.model_selection import GroupKFold

from metricviz.core.arrays import Floats, Indexes, Mask, row_blocks
from metricviz.core.neighbours import MIN_SINGLE_COLUMNS
from metricviz.core.robust import ROUNDING, Ruler, Scale, Units, find_core, robust_spreads
from metricviz.errors import InputError

FALSE_ALARM_RATE = 0.05
MAX_SAMPLES = 2_000
N_NEIGHBOURS = 5
N_FOLDS, N_FOLDS_OF_MANY = 5, 3
N_BLAMED = 3
# λ over the number of rows, so that 1 is the mean eigenvalue: from Mahalanobis to Euclidean.
BLEND = (1e-5, 0.03, 100.0)
MAX_FILLING_PENALTY = 0.1  # under a larger λ a gap would ignore the row's other cells
# A row's reach is the distance that takes in this share of the table. A clump of a quarter of the
# rows must reach out to the others, and each of three equal clusters need not.
REACH_SHARE = 0.29
EFFICIENCY = 0.37  # of a median absolute deviation: n rows fix the spread as well as 0.37·n would
# Up to this many known rows, a new row gets the median score of all the rulers. With more they
# agree, so fewer are fitted and one is asked.
MAX_AVERAGED_ROWS = 1_000
USUAL = 3.0  # a score that is under the line for any table, at rates up to a fifth
RESOLUTION = 0.01  # in standard deviations, so that a duplicate's log distance is finite
DECIMALS = 8  # rounding noise must not break a tie between scores
MIN_BLOCK_ROWS = 128


@dataclass(frozen=True, eq=False)
class Examination:
    """One entry or row for each row examined."""

    scores: Floats  # higher is more unusual; the known rows' median is near 0
    p_values: Floats
    blamed_columns: Indexes  # (rows, up to 3), the most to blame first
    blamed_shares: Floats  # of the squared distance from the core's centre
    flagged: Mask  # the p-value is at most the rate


class Detector:
    """Fitted on known rows, in which NaN is a gap. `penalty` is λ over the number of rows.

    At each λ, the mean distance to the nearest rows exposes a row that is far off, in a hole or
    off a curve. A table's own odd rows may be each other's nearest, so their reach counts too.
    """

    def __init__(
        self,
        X: Floats,
        folds: Indexes,
        penalty: float | None = None,
        n_neighbours: int = N_NEIGHBOURS,
        steps: Floats | None = None,
    ) -> None:
        self._penalties = np.array(BLEND if penalty is None else [max(penalty, ROUNDING)])
        self._folds, self._k = folds, min(n_neighbours, len(X) - int(np.bincount(folds).max()))
        self.units = Units(X, np.zeros(X.shape[1]) if steps is None else steps)
        rows, measured = self.units(X), self.units.measured
        self.core, self._known = find_core(rows, measured, np.random.default_rng(0))
        # One large group can hold nearly all of the core, and is then its own measure.
        others = (self.core & (folds != fold) for fold in range(folds.max() + 1))
        kept = (each if each.sum() >= self.core.sum() / 4 else self.core for each in others)
        self._rulers = [Ruler(self._known[each], measured) for each in kept]
        # The unit of distance at each λ is the table's robust spread where that is largest.
        points = self._rulers[0].points(self._known)
        variances = np.minimum(robust_spreads(points), points.std(axis=0)) ** 2
        weights = self._rulers[0].weights(self._penalties[:, None])
        self._widest = np.max(variances * weights, axis=1, initial=1, keepdims=True)
        self._distances = self._measure(self._known, folds)
        self._scales = [Scale.of(each) for each in self._distances]
        logs = np.log(self._distances + RESOLUTION)
        self._medians, high = np.quantile(logs, [0.5, 0.9], axis=1, keepdims=True)
        self._spreads = np.maximum(high - self._medians, RESOLUTION) / ndtri(0.9)
        self.known_scores = self._combined(self._own_distances(rows, folds), False)[0]

    def own(self, X: Floats, folds: Indexes, rate: float) -> Examination:
        """Rows of the fitted table, each in its fold."""
        rows = self.units(X)
        firsts = _firsts(rows)
        scores, chosen = self._combined(self._own_distances(rows, folds), own=True)
        p_values = self.chance_of_any(scores, len(X))
        blame = self._blame(rows, folds[firsts], chosen)
        return Examination(scores, p_values, *blame, p_values <= rate)

    def new(self, X: Floats, rate: float) -> Examination:
        """A p-value is (1 + the known rows that score at least as high) / (n + 1)."""
        rows, n_known = self.units(X), len(self._known)
        smallest_first = np.argsort(np.bincount(self._folds), kind="stable")
        used = smallest_first[: 1 if n_known > MAX_AVERAGED_ROWS else None]
        distances = [self._measure(rows, np.full(len(X), fold)) for fold in used]
        scores = np.median([self._combined(each, False)[0] for each in distances], axis=0)
        scores = scores.round(DECIMALS)
        n_lower: Indexes = np.searchsorted(np.sort(self.known_scores), scores)
        p_values = (1 + n_known - n_lower) / (n_known + 1)
        chosen = self._combined(distances[0], False)[1]
        blame = self._blame(rows, np.full(len(X), used[0]), chosen)
        return Examination(scores, p_values, *blame, p_values <= rate)

    def chance_of_any(self, scores: Floats, n_rows: int) -> Floats:
        """That among so many ordinary rows, one would score as high."""
        return np.minimum(n_rows * stdtr(EFFICIENCY * len(self._known), -scores), 1)

    def own_line(self, n_rows: int, rate: float) -> float:
        """The score that a clean table of this size passes with a chance of about `rate`."""
        return float(-stdtrit(EFFICIENCY * len(self._known), rate / n_rows))

    def new_line(self, rate: float) -> float:
        """The score above which a new row's p-value is at most `rate`. Infinite if none can be."""
        n_known = len(self._known)
        n_reachable = np.count_nonzero(np.arange(1, n_known + 1) / (n_known + 1) <= rate)
        return float(np.sort(self.known_scores)[-n_reachable]) if n_reachable else np.inf

    def _combined(self, distances: Floats, own: bool) -> tuple[Floats, Indexes]:
        """Each row's score, and the place of the λ under which it is oddest.

        The cautious scales say who is far out. The other rows are put in order by plain standard
        scores, squeezed to stay under `USUAL`. Reaches under a small λ would only blur that order.
        """
        n_penalties = len(self._penalties)
        cautious = np.array([*map(Scale.scores, self._scales, distances)])
        plain = (np.log(distances + RESOLUTION) - self._medians) / self._spreads
        plain[n_penalties:-1] = -np.inf
        each = np.where(cautious > USUAL, cautious, USUAL * np.tanh(plain / USUAL))
        each = each[: None if own else n_penalties]
        return each.max(axis=0).round(DECIMALS), each.argmax(axis=0) % n_penalties

    def _own_distances(self, rows: Floats, folds: Indexes) -> Floats:
        """Equal rows get equal answers, and a known row is not measured again."""
        n_known = len(self._known)
        firsts = _firsts(np.vstack([self._known, rows]))[n_known:]
        others = np.unique(firsts[firsts >= n_known]) - n_known
        distances = np.pad(self._distances, [(0, 0), (0, len(rows))])
        distances[:, n_known + others] = self._measure(rows[others], folds[others])
        return distances[:, firsts]

    def _measure(self, rows: Floats, folds: Indexes) -> Floats:
        """The mean distances to the nearest rows at each λ, and under them the reaches."""
        n_known = len(self._known)
        found = np.empty((2, len(self._penalties), len(rows)))
        place = min(int(np.ceil(REACH_SHARE * n_known)), n_known - 1)
        for fold in np.unique(folds):
            ruler, hidden = self._rulers[fold], self._folds == fold
            known = ruler.points(self._known[np.argsort(hidden, kind="stable")])
            weights = ruler.weights(self._penalties[:, None]) / self._widest
            precision = np.float32 if known.shape[1] >= MIN_SINGLE_COLUMNS else np.float64
            lengths, known = (weights @ known.T**2).astype(precision), known.astype(precision)
            for block in _blocks(folds == fold, n_known):
                for at, points in enumerate(self._points(ruler, rows[block])):
                    squares = (-2 * weights[at] * points).astype(precision) @ known.T
                    squares += lengths[at]
                    near = np.partition(squares[:, : n_known - hidden.sum()], self._k - 1, axis=1)
                    squares.partition(place, axis=1)
                    picked = np.c_[near[:, : self._k], squares[:, place]]
                    picked = np.sqrt(np.maximum(picked + points**2 @ weights[at, :, None], 0))
                    found[:, at, block] = picked[:, :-1].mean(axis=1), picked[:, -1]
        return np.vstack([*found])

    def _points(self, ruler: Ruler, rows: Floats) -> list[Floats]:
        """One array for each λ."""
        if not np.isnan(rows).any():
            return [ruler.points(rows)] * len(self._penalties)
        penalties = np.minimum(self._penalties, MAX_FILLING_PENALTY)
        return [ruler.points(ruler.filled(rows, penalty)) for penalty in penalties]

    def _blame(self, rows: Floats, folds: Indexes, chosen: Indexes) -> tuple[Indexes, Floats]:
        """The columns with the largest shares of each row's squared distance, and those shares.

        The symmetric root of the inverse whitens without rotating, so its squared entries belong
        to columns, are never negative, and add up.
        """
        columns = np.empty((len(rows), min(N_BLAMED, rows.shape[1])), dtype=np.intp)
        shares = np.empty(columns.shape)
        for fold, ruler in enumerate(self._rulers):
            for at, penalty in enumerate(self._penalties):
                for block in _blocks((folds == fold) & (chosen == at), rows.shape[1]):
                    points = self._points(ruler, rows[block])[at] * np.sqrt(ruler.weights(penalty))
                    squares = np.where(np.isnan(rows[block]), 0, ruler.by_column(points) ** 2)
                    squares /= squares.sum(axis=1, keepdims=True) + ROUNDING
                    columns[block] = np.argsort(-squares, axis=1)[:, :N_BLAMED]
                    shares[block] = np.take_along_axis(squares, columns[block], axis=1)
        return columns, shares


def sample_and_folds(
    n_rows: int, groups: Indexes | None, max_samples: int | None, rng: np.random.Generator
) -> tuple[Indexes, Indexes]:
    """The sampled rows, and every row's fold. A group stays within one fold."""
    sample = np.sort(rng.permutation(n_rows)[:max_samples])
    codes = np.arange(n_rows) if groups is None else np.unique(groups, return_inverse=True)[1]
    codes = rng.permutation(codes.max() + 1)[codes]
    n_folds = N_FOLDS_OF_MANY if len(sample) > MAX_AVERAGED_ROWS else N_FOLDS
    n_folds = min(n_folds, len(np.unique(codes[sample])))
    if n_folds < 2:
        raise InputError(
            "All the known rows are in one group, so none can be judged by the others. "
            "Give at least two groups, or none."
        )
    fold_of_group = np.arange(codes.max() + 1) % n_folds
    for fold, (_, hidden) in enumerate(GroupKFold(n_folds).split(sample, groups=codes[sample])):
        fold_of_group[codes[sample[hidden]]] = fold
    return sample, fold_of_group[codes]


def _blocks(wanted: Mask, width: int) -> Iterator[Indexes]:
    rows = np.flatnonzero(wanted)
    return (rows[block] for block in row_blocks(len(rows), width, MIN_BLOCK_ROWS))


def _firsts(rows: Floats) -> Indexes:
    """For each row, the first that equals it."""
    hashes = [hash(row.tobytes()) for row in rows]
    _, firsts, copies = np.unique(hashes, return_index=True, return_inverse=True)
    return firsts[copies]
