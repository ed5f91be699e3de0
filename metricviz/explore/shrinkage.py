"""What λ does to one table: its spectrum, and the held-out score at every λ and k.

A sweep takes one decomposition a fold, and one search for neighbours a λ.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.neighbours import nearest, nearest_under_scalings
from metricviz.core.spectrum import Spectrum, total_spectrum, within_spectrum
from metricviz.core.threads import blas_threads_for
from metricviz.study.distances import BY_SCATTER, MetricSettings
from metricviz.study.fitting import fitted_map
from metricviz.study.folds import Fold, Folds
from metricviz.study.intervals import row_weights
from metricviz.study.parallel import Progress, map_folds
from metricviz.study.scores import shared_neighbours, usable_k
from metricviz.study.study import Study, once_per_scoring, once_per_table
from metricviz.table.pairs import PairTarget

ENDS = ("mahalanobis", "euclidean")


def shape_of(settings: MetricSettings) -> MetricSettings:
    """Only the settings that the spectrum depends on, so that λ is no part of a cache key."""
    return replace(settings, penalty=None, n_pairs=None, seed=0, insist=())


def whole_spectrum(study: Study, settings: MetricSettings) -> Spectrum:
    """Of all the rows, before any direction is dropped."""
    return _whole_spectrum(study, replace(shape_of(settings), n_components=None))


@once_per_table
def _whole_spectrum(study: Study, shape: MetricSettings) -> Spectrum:
    with blas_threads_for(*study.X.shape):
        return _spectrum(study.fold(None), shape)


def _spectrum(fold: Fold, shape: MetricSettings) -> Spectrum:
    if shape.scatter == "within" and fold.targets is not None:
        whole = within_spectrum(fold.X_train, fold.targets.groups(), shape.solver)
    else:
        whole = total_spectrum(fold.X_train, shape.center, shape.solver)
    return whole.top(shape.n_components)


def penalty_in_use(study: Study, settings: MetricSettings) -> float:
    """The user's λ, or else that of leave-one-out kNN; with no target, the largest eigenvalue."""
    if settings.penalty is not None:
        return settings.penalty
    return fitted_map(study, BY_SCATTER[settings.scatter].recipe(settings)).learned.penalty_


def overlap_in_use(study: Study, settings: MetricSettings, k: int) -> dict[str, float]:
    """The share of neighbours at the λ in use that each end of its range would also pick."""
    shares = sweep(study, shape_of(settings), (penalty_in_use(study, settings),), overlap=True)
    return dict(zip(ENDS, shares[0, :, usable_k(study, k) - 1], strict=True))


@once_per_scoring
def sweep(
    study: Study,
    shape: MetricSettings,
    penalties: tuple[float, ...],
    *,
    overlap: bool = False,
    progress: Progress | None = None,
) -> Floats:
    """(λ, curves, k). The one curve is the score. With `overlap`, which needs no target, there is
    one for each of the `ENDS`: the share of a hidden row's neighbours that it would also pick."""
    folds = study.folds
    weights = row_weights(folds, None if overlap else study.dataset.target.measure)
    measure = _overlaps if overlap else _scores

    def add_up(number: int) -> Floats:
        fold = study.fold(number)
        return np.array(
            [rows @ weights[fold.test] for rows in measure(folds, fold, shape, penalties)]
        )

    return np.sum(map_folds(add_up, len(folds), progress), axis=0) / weights.sum()


def _scores(
    folds: Folds, fold: Fold, shape: MetricSettings, penalties: tuple[float, ...]
) -> Iterator[Floats]:
    """For each λ, an array of shape (1, k, hidden rows)."""
    if isinstance(target := folds.dataset.target, PairTarget):
        train, test, scalings = _scaled(fold, shape, penalties)
        for scales in scalings:
            scores = target.row_scores(
                fold.rows, train * scales, folds.rows[fold.test], test * scales
            )
            yield np.tile(scores, (1, folds.max_k, 1))
    else:
        for found in _neighbours(fold, shape, penalties, folds.max_k):
            yield folds.targets.row_scores(folds.targets.predict(fold.train[found]), fold.test)[
                None
            ]


def _overlaps(
    folds: Folds, fold: Fold, shape: MetricSettings, penalties: tuple[float, ...]
) -> Iterator[Floats]:
    k = folds.max_k
    ends = *_neighbours(fold, MetricSettings(), (0.0,), k), nearest(fold.X_train, fold.X_test, k)
    for found in _neighbours(fold, shape, penalties, k):
        yield np.array([shared_neighbours(found, end) for end in ends])


def _neighbours(
    fold: Fold, shape: MetricSettings, penalties: tuple[float, ...], k: int
) -> Iterator[Indexes]:
    """For each λ, the hidden rows' neighbours, as positions among the training rows."""
    train, test, scalings = _scaled(fold, shape, penalties)
    for block in row_blocks(len(penalties), len(test) * k):
        yield from nearest_under_scalings(train, test, scalings[block], k)


def _scaled(
    fold: Fold, shape: MetricSettings, penalties: tuple[float, ...]
) -> tuple[Floats, Floats, list[Floats]]:
    """The training and the hidden rows' coordinates, and what each λ multiplies them by."""
    spectrum = _spectrum(fold, shape)
    scalings = [spectrum.scales(penalty * fold.share) for penalty in penalties]
    return spectrum.coordinates(fold.X_train), spectrum.coordinates(fold.X_test), scalings
