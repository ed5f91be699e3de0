"""Which rows stand apart from a table's core, allowing for how many rows there are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.special import bdtrc, ndtri_exp, stdtr, stdtrit

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.neighbours import nearest_under_scalings, search
from metricviz.core.robust import Core, Mask, ReachScale, Ruler, reach
from metricviz.core.unusual import (
    BLEND,
    FALSE_ALARM_RATE,
    MIN_SPREAD,
    N_BLAMED,
    N_NEIGHBOURS,
    Examination,
    largest_shares,
)

EFFICIENCY = 0.37  # of a median absolute deviation: n rows fix the spread as well as 0.37·n would
MAX_CHAINED = 500
MIN_BLOCK_ROWS = 2_048


class Yardstick:
    """Scores rows by two distances at each λ, each on the scale of a standard normal variable.

    A row's reach exposes it even in a clump. The distance to its nearest rows exposes a row in a
    hole, or off a curve. `penalties` are λ over the number of rows, and None is the blend.
    """

    def __init__(
        self,
        core: Core,
        penalties: Sequence[float] | Floats | None = None,
        n_neighbours: int = N_NEIGHBOURS,
    ) -> None:
        self.core = core
        self._penalties = np.asarray(BLEND if penalties is None else penalties, dtype=np.float64)
        self._k = min(n_neighbours, len(core.X) - int(np.bincount(core.folds).max()))
        self._freedom = EFFICIENCY * len(core.X)
        distances = np.empty((2, len(self._penalties), len(core.X)))
        for rows, measured in self._measure(core.X, core.folds, np.arange(len(core.X))):
            distances[..., rows] = measured.distances
        self._far = ReachScale.of(distances[0][:, core.inside])
        logs = np.log(np.hypot(distances[1], core.step))
        self._centre, high = np.quantile(logs, [0.5, 0.9], axis=1, keepdims=True)
        # No less than what one step adds, so that a rare label or whole number alone is never odd.
        one_step = np.log(np.hypot(np.exp(self._centre), core.step)) - self._centre
        self._spread = np.maximum(high - self._centre, one_step + MIN_SPREAD)
        self.scores_by_penalty = self._scores(distances).max(axis=0)  # of the core's own table

    def examine(self, X: Floats, folds: Indexes, rate: float = FALSE_ALARM_RATE) -> Examination:
        """Each row meets the ruler of its fold. Equal rows get the answer of the first of them."""
        hashes = pd.util.hash_pandas_object(pd.DataFrame(X, copy=False), index=False)
        _, firsts, copies = np.unique(hashes, return_index=True, return_inverse=True)
        shape = len(X), min(N_BLAMED, X.shape[1])
        scores, columns, shares = np.empty(len(X)), np.empty(shape, np.intp), np.empty(shape)
        for rows, measured in self._measure(X, folds, np.sort(firsts)):
            each = self._scores(measured.distances).reshape(-1, len(rows))
            scores[rows] = each.max(axis=0)
            columns[rows], shares[rows] = largest_shares(measured.shares(each.argmax(axis=0)))
        scores, columns, shares = (part[firsts[copies]] for part in (scores, columns, shares))
        p_values = np.minimum(len(X) * stdtr(self._freedom, -scores), 1)
        return Examination(scores, p_values, columns, shares, p_values <= rate)

    def standing_clear(self, X: Floats, p_values: Floats) -> Mask:
        """Which new rows pass the line, and are not like the known rows that pass it too.

        `p_values` are their ranks among the known rows.
        """
        oddest = p_values * len(self.core.X) <= 1
        beyond = self.examine(X, np.zeros(len(X), dtype=np.intp)).flagged
        beyond &= oddest | (p_values <= FALSE_ALARM_RATE)
        usual = np.mean(self.scores_by_penalty.max(axis=0) > self.line(len(X), FALSE_ALARM_RATE))
        more_than_usual = bdtrc(beyond.sum() - 1, len(X), usual) <= FALSE_ALARM_RATE
        return beyond & (oddest | more_than_usual)

    def line(self, n_rows: int, rate: float) -> float:
        """The score that a clean table of this size passes with a chance of about `rate`."""
        return float(-stdtrit(self._freedom, rate / n_rows))

    def _scores(self, distances: Floats) -> Floats:
        far = self._far.scores(distances[0])
        near = (np.log(np.hypot(distances[1], self.core.step)) - self._centre) / self._spread
        # The log distance to near rows has an exponential tail, from a half at 0 to a tenth at 1.
        tail = -ndtri_exp(np.log(0.5) - np.log(5) * np.maximum(near, 0))
        return np.stack([far, np.where(near > 0, tail, 1.28 * near)])

    def _measure(
        self, X: Floats, folds: Indexes, wanted: Indexes
    ) -> Iterator[tuple[Indexes, "_Measured"]]:
        core = self.core
        for fold, ruler in enumerate(core.rulers):
            if not len(members := wanted[folds[wanted] == fold]):
                continue
            table, scalings = ruler.points(core.X), ruler.scalings(self._penalties)
            others, landmarks = table[core.folds != fold], table[core.landmarks]
            for block in row_blocks(len(members), table.shape[1], MIN_BLOCK_ROWS):
                points = ruler.points(X[members[block]])
                found = nearest_under_scalings(others, points, scalings, self._k)
                far = [reach(points * scaling, landmarks * scaling) for scaling in scalings]
                near = [
                    np.mean(
                        [np.sqrt((others[rows] - points) ** 2 @ scaling**2) for rows in each.T],
                        axis=0,
                    )
                    for each, scaling in zip(found, scalings, strict=True)
                ]
                distances = np.array([far, near])
                yield members[block], _Measured(distances, ruler, points, others, found, scalings)


@dataclass(frozen=True, eq=False)
class _Measured:
    distances: Floats  # (reach and near distance, λ, rows)
    ruler: Ruler
    points: Floats
    others: Floats
    found: Indexes  # (λ, rows, k)
    scalings: Floats

    def shares(self, chosen: Indexes) -> Floats:
        """Each column's share of the distance that was chosen for each row.

        For the reach it is measured from the core's centre, as the nearest rows may be as odd.
        """
        is_near, penalty = np.divmod(chosen, len(self.scalings))
        neighbours = self.found[penalty, np.arange(len(chosen))]
        centres = sum(self.others[rows] for rows in neighbours.T) / neighbours.shape[1]
        differences = (self.points - centres * is_near[:, None]) * self.scalings[penalty]
        squares = self.ruler.by_column(differences) ** 2
        totals = squares.sum(axis=1, keepdims=True)
        return np.divide(squares, totals, out=np.zeros_like(squares), where=totals > 1e-12)


def largest_group(core: Core, X: Floats) -> tuple[Indexes, Floats]:
    """The most rows of X that a chain of ordinary reaches joins.

    With them comes their median's offset from the core, in each column's standard deviations.
    """
    ruler = core.rulers[0]
    points, landmarks = ruler.standardised(X), ruler.standardised(core.X[core.landmarks])
    radius = max(float(np.median(reach(landmarks, landmarks))), core.step)
    few = points[:: len(X) // MAX_CHAINED + 1]
    groups = connected_components(cdist(few, few) <= radius)[1]
    members = few[groups == np.bincount(groups).argmax()]
    rows = np.flatnonzero(search(members, points, 1).distances <= radius)
    return rows, np.median(members, axis=0)
