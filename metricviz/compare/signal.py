"""Whether neighbours say anything at all about the target."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import nearest
from metricviz.core.targets import Classes
from metricviz.study.folds import Folds
from metricviz.study.intervals import Estimate

# In standard errors, which are widened. Few tables of pure noise reach it: see docs/advice.md.
MIN_EVIDENCE = 2.4
MANY_NEIGHBOURS = 15  # their mean is steadier, and shows a faint signal that a few do not
MIN_EVIDENCE_OVER_CLOCK = 4.0  # drifting rows amount to only a few independent ones


def has_signal(folds: Folds, neighbour_sets: Sequence[Indexes], k: int) -> bool:
    """Under some distance, held-out rows resemble their neighbours more than chance allows.

    That shows with far fewer rows than a lead over the commonest class does. In time folds it is
    not enough, since features that drift are a clock. There the neighbours must outdo the rows
    nearest in time, or follow the target's moves from one row to the next.
    """
    likeness = _Likeness(folds)
    if folds.times is None:
        sets = (found[:, :n] for n in (k, MANY_NEIGHBOURS) for found in neighbour_sets)
        return is_convincing(folds, map(likeness.beyond_chance, sets))
    by_clock = likeness.beyond_chance(_nearest_in_time(folds, k))
    if by_clock.mean() < 0:
        by_clock = np.zeros_like(by_clock)
    moves = (
        likeness.in_moves(found[:, :k], folds.times[: folds.n_scored]) for found in neighbour_sets
    )
    over_clock = (likeness.beyond_chance(found[:, :k]) - by_clock for found in neighbour_sets)
    # The moves of one series do not drift, so each row counts. Gaps between several series do.
    by_row = replace(folds, times=None) if likeness.is_one_series(folds.times) else folds
    return is_convincing(by_row, moves) or is_convincing(folds, over_clock, MIN_EVIDENCE_OVER_CLOCK)


def is_convincing(folds: Folds, tests: Iterable[Floats], least: float = MIN_EVIDENCE) -> bool:
    """Whether the mean of any test's values, one for each row, lies clearly above zero."""
    measure = folds.dataset.target.measure
    return any(Estimate(values, folds, measure).evidence >= least for values in tests)


class _Likeness:
    """Products of rows' targets with the mean target of rows' neighbours, one for each row.

    Classes count as one-hot rows, which are never formed, and numbers by their ranks.
    """

    def __init__(self, folds: Folds) -> None:
        self._folds, self._targets = folds, folds.targets
        self._values: np.ndarray = self._targets.values
        if not isinstance(self._targets, Classes):
            self._values = pd.DataFrame(self._values).rank(pct=True).to_numpy()

    def beyond_chance(self, neighbours: Indexes) -> Floats:
        """Both sides are centred on the training rows, so the commonest class gains nothing."""
        products = self._products(np.arange(len(neighbours)), neighbours)
        for train, test in map(self._folds.parts, range(len(self._folds))):
            if isinstance(self._targets, Classes):
                mean = np.bincount(self._values[train], minlength=self._targets.n_classes) / len(
                    train
                )
                with_mean = mean[self._values]
            else:
                mean = self._values[train].mean(axis=0)
                with_mean = self._values @ mean
            products[test] += (
                mean @ mean - with_mean[test] - with_mean[neighbours[test]].mean(axis=1)
            )
        return products

    def is_one_series(self, times: Floats) -> bool:
        """Whether a target is far nearer to the one before it than to a random row's."""
        order, rows = np.argsort(times, kind="stable"), np.arange(len(times))  # rows are shuffled
        itself, in_time, at_random = (
            self._products(each, np.roll(each, shift)[:, None]).mean()
            for each, shift in [(rows, 0), (order, 1), (rows, 1)]
        )
        return bool(itself - in_time < (itself - at_random) / 2)

    def in_moves(self, neighbours: Indexes, times: Floats) -> Floats:
        """Both sides are changes since the row before, in the same fold."""
        rows, order = np.arange(len(times)), np.argsort(times, kind="stable")
        before = rows.copy()
        follows = np.diff(self._folds.fold_of[order]) == 0
        before[order[1:][follows]] = order[:-1][follows]
        now, then = (
            self._products(rows, found) - self._products(before, found)
            for found in (neighbours, neighbours[before])
        )
        return now - then

    def _products(self, rows: Indexes, neighbours: Indexes) -> Floats:
        if isinstance(self._targets, Classes):
            return np.mean(self._values[neighbours] == self._values[rows, None], axis=1)
        return np.sum(self._values[rows] * self._values[neighbours].mean(axis=1), axis=1)


def _nearest_in_time(folds: Folds, k: int) -> Indexes:
    times = np.asarray(folds.times)[:, None]
    neighbours = np.empty((folds.n_scored, k), dtype=np.intp)
    for train, test in map(folds.parts, range(len(folds))):
        neighbours[test] = train[nearest(times[train], times[test], k)]
    return neighbours
