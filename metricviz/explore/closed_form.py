"""The closed form on all rows: its spectrum, its loss, and what each projection costs."""

from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.closed_form import ClosedFormFit
from metricviz.core.threads import blas_threads_for
from metricviz.estimators.closed_form import choose_pairs
from metricviz.study.distances import BY_PROJECTION, Distance, MetricSettings
from metricviz.study.study import Study, once_per_table
from metricviz.table.target import ClassTarget

DAMAGE_RATIO = 1.25
DAMAGE_MARGIN = 0.05
ALL_PAIRS = (
    MetricSettings()
)  # a `choice` of pairs sets only `n_pairs` and `seed`: it is a cache key


@dataclass(frozen=True, eq=False)
class RawFit:
    fit: ClosedFormFit
    pairs: Indexes | None
    eigenvalues: Floats  # on the directions that the data spans, with rounding noise set to zero

    @property
    def relative_loss(self) -> float:
        return self.fit.problem.relative(self.fit.raw_loss)


@dataclass(frozen=True, eq=False)
class Projected:
    distance: Distance
    components: Floats
    eigenvalues: Floats
    relative_loss: float
    converged: bool


@once_per_table
def raw_fit(study: Study, choice: MetricSettings) -> RawFit:
    X = study.X
    pairs = choose_pairs(choice.n_pairs or "all", X.shape, choice.seed)
    with blas_threads_for(*X.shape):
        fit = ClosedFormFit(X, study.targets or study.dataset.targets, pairs)
    eigenvalues = fit.raw.eigenvalues.copy()
    eigenvalues[fit.n_positive : len(eigenvalues) - fit.n_negative] = 0
    return RawFit(fit, pairs, eigenvalues)


@once_per_table
def projected(study: Study, choice: MetricSettings, projection: str) -> Projected:
    raw = raw_fit(study, choice)
    with blas_threads_for(*study.X.shape):
        result = raw.fit.project(projection)
    if projection == "clip" or not raw.fit.n_negative:
        eigenvalues = np.maximum(raw.eigenvalues, 0)
    else:
        eigenvalues = result.eigenvalues[: len(raw.eigenvalues)].copy()
        eigenvalues[eigenvalues < 1e-18 * eigenvalues[0]] = 0
    relative = raw.fit.problem.relative(result.loss)
    distance = BY_PROJECTION[projection]
    return Projected(distance, result.components, eigenvalues, relative, result.converged)


def clipping_did_damage(clipped: Projected, optimal: Projected) -> bool:
    best = optimal.relative_loss
    return clipped.relative_loss > max(DAMAGE_RATIO * best, best + DAMAGE_MARGIN)


def map_and_truth(
    study: Study, choice: MetricSettings, projection: str
) -> tuple[Floats, Floats | None]:
    """A, and ĀĀᵀ where the data is the synthetic setup with its columns in their first roles."""
    A, dataset = projected(study, choice, projection).components, study.dataset
    true = dataset.source.true_metric
    if (
        true is None
        or isinstance(dataset.target, ClassTarget)
        or dataset.target.names != dataset.source.targets
        or not len(true) == len(dataset.numbers) == dataset.n_features
    ):
        return A, None
    return A / study.encoder.scale_, true


def recovery_error(study: Study, choice: MetricSettings, projection: str) -> float | None:
    """‖B − ĀĀᵀ‖ / ‖ĀĀᵀ‖."""
    A, true = map_and_truth(study, choice, projection)
    return None if true is None else float(np.linalg.norm(A.T @ A - true) / np.linalg.norm(true))
