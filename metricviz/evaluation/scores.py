"""Held-out neighbours under a distance, and the scores that follow for every k."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import nearest
from metricviz.evaluation.distances import RivalFailed
from metricviz.evaluation.fitting import FittedMap
from metricviz.evaluation.folds import Fold, Folds
from metricviz.evaluation.parallel import Progress, map_folds
from metricviz.tables.pairs import PairTarget

FoldAt = Callable[[int], Fold]  # `Folds.fold`, or one that remembers, so that distances share it


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each scored row, as seen from the fold that left it out."""

    neighbours: Indexes  # (rows, max k): positions among the scored rows, nearest first
    row_scores: Floats  # (max k, rows): their mean over rows is the score
    fit_seconds: float  # processor time of one fold's fit, on average
    converged: bool


def cross_validate(
    folds: Folds,
    fold_at: FoldAt,
    fit_at: Callable[[int], FittedMap],
    progress: Progress | None = None,
) -> HeldOut:
    neighbours = np.empty((len(folds.rows), folds.max_k), dtype=np.intp)
    row_scores = np.empty(neighbours.shape[::-1])

    def score_fold(number: int) -> tuple[float, bool]:
        fold, fitted = fold_at(number), fit_at(number)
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


def baseline_predictions(folds: Folds) -> np.ndarray:
    """For each row, the commonest class or the mean of its training rows."""
    guesses = [folds.targets.take(train).baseline() for train in folds.training]
    return np.array(guesses)[folds.fold_of]


def true_neighbours(folds: Folds) -> Indexes:
    """Each row's nearest training rows in the numeric targets."""
    Y = np.asarray(folds.targets.values, dtype=np.float64)
    neighbours = np.empty((len(Y), folds.max_k), dtype=np.intp)
    for train, test in map(folds.parts, range(len(folds))):
        neighbours[test] = train[nearest(Y[train], Y[test], folds.max_k)]
    return neighbours


def shared_neighbours(found: Indexes, wanted: Indexes) -> Floats:
    """(k, rows): the share of each row's first k wanted neighbours among its first k found."""
    n_rows, max_k = found.shape
    rows, found_rank, wanted_rank = np.nonzero(found[:, :, None] == wanted[:, None, :])
    first_counted = np.zeros((max_k, n_rows))
    np.add.at(first_counted, (np.maximum(found_rank, wanted_rank), rows), 1)
    return first_counted.cumsum(axis=0) / np.arange(1, max_k + 1)[:, None]
