"""kNN scores for every λ and k: one decomposition a fold, one neighbour search a λ."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.neighbours import nearest, nearest_under_scalings
from metricviz.core.spectrum import Spectrum, total_spectrum, within_spectrum
from metricviz.core.targets import Targets
from metricviz.study.distances import MetricSettings
from metricviz.study.folds import Fold, Folds
from metricviz.study.intervals import row_weights
from metricviz.study.parallel import Progress, map_folds
from metricviz.study.scores import FoldAt, shared_neighbours


@dataclass(frozen=True, eq=False)
class Sweep:
    penalties: Floats
    fold_scores: Floats  # (folds, k, λ)
    scores: Floats  # (k, λ), over all scored rows


@dataclass(frozen=True, eq=False)
class Overlap:
    """The share of each row's held-out neighbours that another distance would also pick."""

    penalties: Floats
    euclidean: Floats  # (k, λ)
    mahalanobis: Floats


def scatter_spectrum(X: Floats, targets: Targets | None, settings: MetricSettings) -> Spectrum:
    if settings.scatter == "within" and targets is not None:
        return within_spectrum(X, targets.groups(), settings.solver)
    return total_spectrum(X, settings.center, settings.solver)


def sweep_penalties(
    folds: Folds,
    fold_at: FoldAt,
    penalties: Floats,
    settings: MetricSettings,
    progress: Progress | None = None,
) -> Sweep:
    targets, weights = folds.targets, row_weights(folds, folds.dataset.target.measure)

    def score_fold(number: int) -> Floats:
        fold = fold_at(number)
        return np.hstack(
            [
                targets.row_scores(targets.predict(fold.train[found]), fold.test)
                @ weights[fold.test]
                for found in _neighbours_by_penalty(fold, penalties, settings, folds.max_k)
            ]
        )

    sums = np.array(map_folds(score_fold, len(folds), progress))
    fold_weights = np.bincount(folds.fold_of, weights)
    return Sweep(penalties, sums / fold_weights[:, None, None], sums.sum(axis=0) / weights.sum())


def sweep_overlap(
    folds: Folds,
    fold_at: FoldAt,
    penalties: Floats,
    settings: MetricSettings,
    progress: Progress | None = None,
) -> Overlap:
    """What stands in for a score where there is no target: how much the choice of λ matters."""
    k = folds.max_k

    def count_fold(number: int) -> Floats:
        fold = fold_at(number)
        ends = [
            nearest(fold.X_train, fold.X_test, k),
            next(_neighbours_by_penalty(fold, np.zeros(1), MetricSettings(), k))[0],
        ]
        return np.array(
            [
                [shared_neighbours(found, end).sum(axis=1) for end in ends]
                for block in _neighbours_by_penalty(fold, penalties, settings, k)
                for found in block
            ]
        )

    shares = np.sum(map_folds(count_fold, len(folds), progress), axis=0) / folds.n_scored
    return Overlap(penalties, shares[:, 0].T, shares[:, 1].T)


def _neighbours_by_penalty(
    fold: Fold, penalties: Floats, settings: MetricSettings, k: int
) -> Iterator[Indexes]:
    """Arrays of shape (a few λ, held-out rows, k), of positions among the training rows."""
    spectrum = scatter_spectrum(fold.X_train, fold.targets, settings).top(settings.n_components)
    train, test = spectrum.coordinates(fold.X_train), spectrum.coordinates(fold.X_test)
    scalings = [spectrum.scales(penalty * fold.share) for penalty in penalties]
    n_responses = fold.targets.values[0].size if fold.targets else 1
    for block in row_blocks(len(penalties), len(test) * n_responses * 8):
        yield nearest_under_scalings(train, test, scalings[block], k)
