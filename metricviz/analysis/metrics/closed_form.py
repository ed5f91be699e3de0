"""The closed form on all rows: its spectrum, its loss, and what each projection costs."""

from dataclasses import dataclass

import numpy as np

from metricviz.analysis.study import Study, once_per_table
from metricviz.core.arrays import Floats, Indexes, row_dots
from metricviz.core.closed_form import ClosedFormFit
from metricviz.core.pairs import sample_pairs
from metricviz.core.threads import blas_threads_for
from metricviz.estimators.closed_form import choose_pairs
from metricviz.evaluation.distances import BY_PROJECTION, Distance
from metricviz.tables.target import ClassTarget

MAX_PLOTTED_PAIRS = 800
MAX_PLOTTED_FEATURES = 64
DAMAGE_RATIO = 1.25
DAMAGE_MARGIN = 0.05


@dataclass(frozen=True)
class PairChoice:
    n_pairs: int | None
    seed: int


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
    loss: float
    relative_loss: float
    converged: bool


@dataclass(frozen=True, eq=False)
class MetricMatrix:
    names: list[str]
    n_features: int
    raw: Floats
    projected: Floats


@dataclass(frozen=True, eq=False)
class Recovery:
    """In the features' own units."""

    names: list[str]
    fitted: Floats
    true: Floats
    error: float  # ‖B − ĀĀᵀ‖ / ‖ĀĀᵀ‖


@dataclass(frozen=True, eq=False)
class PairFit:
    distance: Distance
    wanted: Floats
    raw: Floats
    projected: Floats
    n_pairs: int
    two_valued: bool  # for classes, a pair's target is 0 or 2


@once_per_table
def raw_fit(study: Study, choice: PairChoice) -> RawFit:
    X = study.X
    pairs = choose_pairs(choice.n_pairs or "all", X.shape, choice.seed)
    with blas_threads_for(*X.shape):
        fit = ClosedFormFit(X, study.dataset.targets, pairs)
    eigenvalues = fit.raw.eigenvalues.copy()
    eigenvalues[fit.n_positive : len(eigenvalues) - fit.n_negative] = 0
    return RawFit(fit, pairs, eigenvalues)


@once_per_table
def projected(study: Study, choice: PairChoice, projection: str) -> Projected:
    raw = raw_fit(study, choice)
    with blas_threads_for(*study.X.shape):
        result = raw.fit.project(projection)
    if projection == "clip" or not raw.fit.n_negative:
        eigenvalues = np.maximum(raw.eigenvalues, 0)
    else:
        eigenvalues = result.eigenvalues[: len(raw.eigenvalues)].copy()
        eigenvalues[eigenvalues < 1e-18 * eigenvalues[0]] = 0
    relative = raw.fit.problem.relative(result.loss)
    return Projected(
        BY_PROJECTION[projection],
        result.components,
        eigenvalues,
        result.loss,
        relative,
        result.converged,
    )


def clipping_did_damage(clipped: Projected, optimal: Projected) -> bool:
    best = optimal.relative_loss
    return clipped.relative_loss > max(DAMAGE_RATIO * best, best + DAMAGE_MARGIN)


@once_per_table
def metric_matrix(study: Study, choice: PairChoice, projection: str) -> MetricMatrix:
    """B on the features with the largest diagonal entries, where there are too many to draw."""
    raw, A = raw_fit(study, choice).fit.raw, projected(study, choice, projection).components
    shown = np.sort(np.argsort(-np.sum(A**2, axis=0), kind="stable")[:MAX_PLOTTED_FEATURES])
    names, Q = study.feature_names, raw.directions[shown]
    return MetricMatrix(
        [names[i] for i in shown],
        len(names),
        (Q * raw.eigenvalues) @ Q.T,
        A[:, shown].T @ A[:, shown],
    )


@once_per_table
def recovery(study: Study, choice: PairChoice, projection: str) -> Recovery | None:
    """None unless the data is the synthetic setup with all its columns in their first roles."""
    dataset, true = study.dataset, study.dataset.source.true_metric
    if (
        true is None
        or isinstance(dataset.target, ClassTarget)
        or dataset.target.names != dataset.source.targets
    ):
        return None
    if not len(true) == len(dataset.numbers) == dataset.n_features:
        return None
    A = projected(study, choice, projection).components / study.encoder.scale_
    fitted = A.T @ A
    error = float(np.linalg.norm(fitted - true) / np.linalg.norm(true))
    return Recovery(study.feature_names, fitted, true, error)


@once_per_table
def pair_fit(study: Study, choice: PairChoice, projection: str) -> PairFit:
    raw, result = raw_fit(study, choice), projected(study, choice, projection)
    if raw.pairs is None:
        pairs = sample_pairs(len(study.X), MAX_PLOTTED_PAIRS, np.random.default_rng(choice.seed))
    else:
        pairs = raw.pairs[:MAX_PLOTTED_PAIRS]
    differences = study.X[pairs[:, 0]] - study.X[pairs[:, 1]]
    mapped = differences @ result.components.T
    return PairFit(
        distance=result.distance,
        wanted=study.dataset.targets.squared_distances(pairs),
        raw=(differences @ raw.fit.raw.directions) ** 2 @ raw.fit.raw.eigenvalues,
        projected=row_dots(mapped, mapped),
        n_pairs=raw.fit.problem.n_pairs,
        two_valued=isinstance(study.dataset.target, ClassTarget),
    )
