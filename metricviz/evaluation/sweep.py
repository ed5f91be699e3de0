"""kNN scores for every λ and k: one decomposition a fold, one neighbour search a λ."""

from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Floats, row_blocks
from metricviz.core.neighbours import nearest_under_scalings
from metricviz.core.spectrum import Spectrum, total_spectrum, within_spectrum
from metricviz.core.targets import Targets
from metricviz.evaluation.distances import MetricSettings
from metricviz.evaluation.folds import Folds
from metricviz.evaluation.parallel import Progress, map_folds


@dataclass(frozen=True, eq=False)
class Sweep:
    penalties: Floats
    fold_scores: Floats  # (folds, k, λ)
    scores: Floats  # (k, λ), over all scored rows


def scatter_spectrum(X: Floats, targets: Targets, settings: MetricSettings) -> Spectrum:
    if settings.scatter == "within":
        return within_spectrum(X, targets.groups(), settings.solver)
    return total_spectrum(X, settings.center, settings.solver)


def sweep_penalties(
    folds: Folds, penalties: Floats, settings: MetricSettings, progress: Progress | None = None
) -> Sweep:
    targets = folds.targets

    def score_fold(number: int) -> Floats:
        fold = folds.fold(number)
        spectrum = scatter_spectrum(fold.X_train, fold.targets, settings).top(settings.n_components)
        train, test = spectrum.coordinates(fold.X_train), spectrum.coordinates(fold.X_test)
        scalings = [spectrum.scales(penalty * fold.share) for penalty in penalties]
        scores = []
        for block in row_blocks(len(penalties), targets.values[fold.test].size * 8):
            found = fold.train[nearest_under_scalings(train, test, scalings[block], folds.max_k)]
            scores.append(targets.row_scores(targets.predict(found), fold.test).mean(axis=-1))
        return np.hstack(scores)

    fold_scores = np.array(map_folds(score_fold, len(folds), progress))
    scores = np.average(fold_scores, axis=0, weights=np.bincount(folds.fold_of))
    return Sweep(penalties, fold_scores, scores)
