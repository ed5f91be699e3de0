"""Which rows stand apart from a table's core, allowing for how many rows there are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.special import ndtri, ndtri_exp, stdtr, stdtrit
from scipy.stats import median_abs_deviation

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.neighbours import nearest_under_scalings, search
from metricviz.core.robust import Core, ReachScale, Ruler, reach
from metricviz.core.unusual import (
    BLEND,
    FALSE_ALARM_RATE,
    MIN_SPREAD,
    N_NEIGHBOURS,
    Examination,
    largest_shares,
)
from metricviz.core.unusual_fit import RESOLUTION, shares_of

EFFICIENCY = 0.37  # of a median absolute deviation: n rows fix the spread as well as 0.37·n would
HIGHEST_USUAL = 2.5  # a score that is under the line for any table, at the default rate
MAX_CHAINED = 500
MIN_BLOCK_ROWS = 2_048


class Yardstick:
    """Scores rows by two distances at each λ, each on the scale of a standard normal variable.

    A row's reach exposes it even in a clump. The distance to its nearest rows exposes a row in a
    hole, or off a curve. `penalties` are λ over the number of rows. None is the blend, with the
    city-block distance to the nearest rows, which notices a row that is a little off everywhere.
    """

    def __init__(
        self,
        core: Core,
        penalties: Sequence[float] | Floats | None = None,
        n_neighbours: int = N_NEIGHBOURS,
    ) -> None:
        self.core, self._blended = core, penalties is None
        self._penalties = np.asarray(BLEND if penalties is None else penalties, dtype=np.float64)
        self._k = min(n_neighbours, len(core.X) - int(np.bincount(core.folds).max()))
        self._freedom = EFFICIENCY * len(core.X)
        # The unit of distance at each λ is the table's robust spread where that is largest.
        points = core.rulers[0].points(core.X)
        spreads = np.minimum(median_abs_deviation(points, scale="normal"), points.std(axis=0))
        scaled = spreads * core.rulers[0].scalings(self._penalties)
        self._widest = scaled.max(axis=1, initial=1, keepdims=True)
        parts = list(self._measure(core.X, core.folds, np.arange(len(core.X))))
        order = np.argsort(np.concatenate([part.rows for part in parts]))
        far = np.hstack([part.far for part in parts])[:, order]
        near = np.hstack([part.near for part in parts])[:, order]
        self._far = list(map(ReachScale.of, far))
        self._coarse, self._fine = (_NearScale.of(near, blur) for blur in (core.step, RESOLUTION))
        self._known = [self._judged(part) for part in parts]
        each = self._scores(far, near)[: 2 * len(far)]
        self.scores_by_penalty = each.reshape(2, *far.shape).max(axis=0)  # of the known rows

    def examine(self, X: Floats, folds: Indexes, rate: float = FALSE_ALARM_RATE) -> Examination:
        """Each row meets the ruler of its fold. Equal rows get the answer of the first of them."""
        n_known = len(self.core.X)
        hashes = np.concatenate([_hashes(self.core.X), _hashes(X)])
        _, firsts, copies = np.unique(hashes, return_index=True, return_inverse=True)
        others = self._measure(X, folds, np.sort(firsts[firsts >= n_known]) - n_known)
        judged = [*self._known, *(self._judged(part, n_known) for part in others)]
        rows, *answers = map(np.concatenate, zip(*judged, strict=True))
        places = pd.Index(rows).get_indexer(firsts[copies[n_known:]])
        scores, columns, shares = (each[places] for each in answers)
        p_values = self.p_values(scores)
        return Examination(scores, p_values, columns, shares, p_values <= rate)

    def p_values(self, scores: Floats) -> Floats:
        """The chance that any of as many ordinary rows would score as high."""
        return np.minimum(len(scores) * stdtr(self._freedom, -scores), 1)

    def line(self, n_rows: int, rate: float) -> float:
        """The score that a clean table of this size passes with a chance of about `rate`."""
        return float(-stdtrit(self._freedom, rate / n_rows))

    def _scores(self, far: Floats, near: Floats) -> Floats:
        # The blurred distance decides who is odd. The fine one only orders the usual rows.
        order = HIGHEST_USUAL * np.tanh(self._fine.scores(near) / HIGHEST_USUAL)
        near = np.maximum(self._coarse.scores(near), order)
        return np.vstack([*map(ReachScale.scores, self._far, far), near])

    def _judged(self, part: "_Measured", start: int = 0) -> tuple[Indexes, Floats, Indexes, Floats]:
        """The rows, their largest scores, and the columns to blame for those."""
        each, n_penalties = self._scores(part.far, part.near), len(part.far)
        chosen = np.minimum(each.argmax(axis=0), 2 * n_penalties - 1)  # city block: the last λ
        is_near, penalty = np.divmod(chosen, n_penalties)
        neighbours = part.found[penalty, np.arange(len(chosen))]
        # A long reach is blamed from the core's centre, since the nearest rows may be as odd.
        centres = part.others[neighbours].mean(axis=1) * is_near[:, None]
        scalings = part.ruler.scalings(self._penalties)[penalty]
        shares = shares_of(part.ruler.by_column((part.points - centres) * scalings))
        return start + part.rows, each.max(axis=0), *largest_shares(shares)

    def _measure(self, X: Floats, folds: Indexes, wanted: Indexes) -> Iterator["_Measured"]:
        core = self.core
        for fold, ruler in enumerate(core.rulers):
            if not len(members := wanted[folds[wanted] == fold]):
                continue
            table = ruler.points(core.X)
            scalings = ruler.scalings(self._penalties) / self._widest
            others, landmarks = table[core.folds != fold], table[core.landmarks]
            raw = core.X[core.folds != fold]
            for block in row_blocks(len(members), table.shape[1], MIN_BLOCK_ROWS):
                rows = members[block]
                points = ruler.points(X[rows])
                found = nearest_under_scalings(others, points, scalings, self._k)
                far = np.array([reach(points * by, landmarks * by) for by in scalings])
                near = [
                    sum(np.sqrt((others[at] - points) ** 2 @ by**2) for at in each.T)
                    for each, by in zip(found, scalings, strict=True)
                ]
                if self._blended:
                    by = 1 / (ruler.units * np.sqrt(X.shape[1]) * self._widest[-1])
                    near.append(sum(np.abs(raw[at] - X[rows]) @ by for at in found[-1].T))
                yield _Measured(rows, far, np.array(near) / self._k, ruler, points, others, found)


@dataclass(frozen=True, eq=False)
class _NearScale:
    """Turns the distances to near rows into scores. The arrays have a row for each distance."""

    blur: float  # rows that are closer than this count as alike
    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, near: Floats, blur: float) -> "_NearScale":
        centre, high = np.quantile(np.log(np.hypot(near, blur)), [0.5, 0.9], axis=1, keepdims=True)
        # No less than what a step adds, so that a rare label or whole number alone is never odd.
        step = np.log(np.hypot(np.exp(centre), blur)) - centre
        return cls(blur, centre, np.maximum(high - centre, step + MIN_SPREAD))

    def scores(self, near: Floats) -> Floats:
        """The log distance has an exponential tail, from a half at 0 to a tenth at 1."""
        units = (np.log(np.hypot(near, self.blur)) - self.centre) / self.spread
        tail = -ndtri_exp(np.log(0.5) - np.log(5) * np.maximum(units, 0))
        return np.where(units > 0, tail, ndtri(0.9) * units)


@dataclass(frozen=True, eq=False)
class _Measured:
    rows: Indexes
    far: Floats  # (λ, rows): the reaches
    near: Floats  # (λ and then any city block, rows): the mean distances to the nearest rows
    ruler: Ruler
    points: Floats
    others: Floats  # the known rows' points
    found: Indexes  # (λ, rows, k): the nearest of those


def _hashes(X: Floats) -> np.ndarray:
    return pd.util.hash_pandas_object(pd.DataFrame(X, copy=False), index=False).to_numpy()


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
