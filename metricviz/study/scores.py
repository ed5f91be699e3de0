"""Held-out neighbours under a distance, and the scores that follow for every k."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import NOBODY, nearest
from metricviz.core.targets import Classes, Targets
from metricviz.study.distances import DISTANCES, Distance, MetricSettings, Recipe, RivalFailed
from metricviz.study.fitting import fitted_map
from metricviz.study.folds import Folds
from metricviz.study.intervals import Interval, score_interval
from metricviz.study.parallel import Progress, map_folds
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.pairs import PairTarget
from metricviz.table.target import Measure


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each scored row, as seen from the fold that left it out."""

    neighbours: Indexes  # (rows, max k): positions in the sample, nearest first
    row_scores: Floats  # (max k, rows): their mean over rows is the score
    fit_seconds: float  # processor time of one fold's fit, on average
    converged: bool


@once_per_scoring
def held_out(study: Study, recipe: Recipe | None, *, progress: Progress | None = None) -> HeldOut:
    folds = study.folds
    neighbours = np.empty((folds.n_scored, folds.max_k), dtype=np.intp)
    row_scores = np.empty(neighbours.shape[::-1])

    def score_fold(number: int) -> tuple[float, bool]:
        fold, fitted = study.fold(number), fitted_map(study, recipe, number)
        train, test = fitted.apply(fold.X_train), fitted.apply(fold.X_test)
        if not (train.size and np.isfinite(train).all() and np.isfinite(test).all()):
            raise RivalFailed("it finds no direction in this table")
        neighbours[fold.test] = found = fold.train[nearest(train, test, folds.max_k)]
        if isinstance(target := folds.dataset.target, PairTarget):
            scores = target.row_scores(fold.rows, train, folds.rows[fold.test], test)
        else:
            scores = folds.targets.row_scores(folds.targets.predict(found), fold.test)
        row_scores[:, fold.test] = scores
        return fitted.seconds, getattr(fitted.learned, "converged_", True)

    n_cells = len(folds.rows) * folds.dataset.n_features
    seconds, converged = zip(*map_folds(score_fold, len(folds), progress, n_cells), strict=True)
    return HeldOut(neighbours, row_scores, float(np.mean(seconds)), all(converged))


def _guesses(folds: Folds) -> np.ndarray:
    """For each row, the commonest class or the mean of its training rows."""
    guesses = [folds.targets.take(train).baseline() for train in folds.training]
    return np.array(guesses)[folds.fold_of]


@once_per_scoring
def _true_neighbours(study: Study) -> Indexes:
    """Each row's nearest training rows in the numeric targets."""
    folds, Y = study.folds, np.asarray(study.folds.targets.values, dtype=np.float64)
    parts = map(folds.parts, range(len(folds)))
    return folds.in_order([train[nearest(Y[train], Y[test], folds.max_k)] for train, test in parts])


def shared_neighbours(found: Indexes, wanted: Indexes) -> Floats:
    """(k, rows): the share of each row's first k wanted neighbours among its first k found."""
    n_rows, max_k = found.shape
    rows, found_rank, wanted_rank = np.nonzero(found[:, :, None] == wanted[:, None, :])
    first_counted = np.zeros((max_k, n_rows))
    np.add.at(first_counted, (np.maximum(found_rank, wanted_rank), rows), 1)
    return first_counted.cumsum(axis=0) / np.arange(1, max_k + 1)[:, None]


@dataclass(frozen=True, eq=False)
class Score:
    distance: Distance | None  # None for the baseline
    label: str
    interval: Interval  # in the target's measure
    plain: Interval  # accuracy or R², also where the measure is balanced accuracy
    balanced: Interval | None  # for classes
    errors: tuple[float, ...]  # for numbers: each target's root mean squared error, in its units
    true_neighbours: float | None  # for numbers: the share found
    fit_seconds: float

    @property
    def name(self) -> str:
        return self.distance.name if self.distance else "baseline"


@once_per_scoring
def baseline_scores(study: Study) -> Floats:
    folds, target = study.folds, study.dataset.target
    if isinstance(target, PairTarget):
        return np.full(folds.n_scored, target.chance)
    everyone = np.arange(folds.n_scored)
    return folds.targets.row_scores(_guesses(folds), everyone).astype(float)


def usable_k(study: Study, k: int) -> int:
    return min(k, study.folds.max_k)


def score(study: Study, distance: Distance | None, settings: MetricSettings, k: int) -> Score:
    """Of a distance, or with None of the baseline."""
    folds, target = study.folds, study.dataset.target
    recipe = distance.recipe(settings) if distance else None
    result = held_out(study, recipe) if distance else None
    rows = result.row_scores[k - 1] if result else baseline_scores(study)
    label = distance.label if distance else target.baseline_label
    seconds = result.fit_seconds if result else 0.0
    if isinstance(target, PairTarget):
        plain = score_interval(rows, folds, target.measure)
        return Score(distance, label, plain, plain, None, (), None, seconds)
    if target.measure != Measure.R2:
        plain = score_interval(rows, folds, Measure.ACCURACY)
        balanced = score_interval(rows, folds, Measure.BALANCED_ACCURACY)
        judged = plain if target.measure == Measure.ACCURACY else balanced
        return Score(distance, label, judged, plain, balanced, (), None, seconds)
    if result:
        predicted = folds.targets.values[result.neighbours[:, :k]].mean(axis=1)
        found = shared_neighbours(result.neighbours[:, :k], _true_neighbours(study)[:, :k])[
            -1
        ].mean()
    else:
        # A random pick would find this share.
        predicted, found = _guesses(folds), np.mean(k / folds.training_sizes[folds.fold_of])
    errors = np.sqrt(np.mean((predicted - folds.scored_targets.values) ** 2, axis=0))
    plain = score_interval(rows, folds, Measure.R2)
    return Score(distance, label, plain, plain, None, tuple(errors.tolist()), float(found), seconds)


def ranked(results: Sequence[Score]) -> tuple[Score, ...]:
    """Best first, and the simpler of two that tie."""
    names = list(DISTANCES)
    return tuple(sorted(results, key=lambda s: (-round(s.interval.mean, 9), names.index(s.name))))


def ranked_targets(targets: Targets) -> Floats:
    """Classes as one-hot rows, and numbers by rank, so that no far one can decide.

    They are centred and scaled, so that guessing has a squared error of 1.
    """
    cells = pd.DataFrame(targets.values)
    values = pd.get_dummies(cells[0]) if isinstance(targets, Classes) else cells.rank(pct=True)
    centred = (values - values.mean()).to_numpy(dtype=float)
    return centred / np.sqrt(centred.var(axis=0).sum() or 1)


def mean_vote(values: Floats, voters: Indexes) -> Floats:
    """For each row of voters, the mean of their values, or 0 where they are all `NOBODY`."""
    present = voters != NOBODY
    total = sum(
        values[rows] * votes[:, None] for rows, votes in zip(voters.T, present.T, strict=True)
    )
    return total / present.sum(axis=1, keepdims=True).clip(min=1)
