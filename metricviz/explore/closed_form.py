"""The closed form on all rows: its fit, its repair, and a sample of pairs to follow through."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes, row_dots
from metricviz.core.closed_form import ROUNDING, ClosedFormFit, Eigenform, Projection
from metricviz.core.pairs import count_pairs, sample_pairs
from metricviz.core.spectrum import total_spectrum
from metricviz.core.threads import blas_threads_for
from metricviz.estimators.closed_form import choose_pairs
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.study.fitting import fitted_map
from metricviz.study.study import Study, once_per_table
from metricviz.table.pairs import PairList
from metricviz.table.target import ClassTarget

DAMAGE_RATIO = 1.25
DAMAGE_MARGIN = 0.05
# A `choice` of pairs sets only `n_pairs` and `seed`, since it is a cache key.
ALL_PAIRS = MetricSettings()
MAX_ROWS = 300
MAX_PAIRS = 200
MAX_FITTED_PAIRS = 50  # drawn beside those, where the fit has only a sample
QUICK_WORK = 1.1e7  # about a second, for a fit and its folds


@once_per_table
def raw_fit(study: Study, choice: MetricSettings) -> ClosedFormFit:
    pairs = choose_pairs(choice.n_pairs or "all", study.X.shape, choice.seed)
    with blas_threads_for(*study.X.shape):
        return ClosedFormFit(study.X, study.targets or study.dataset.targets, pairs)


def _without_rounding(fit: ClosedFormFit) -> Eigenform:
    eigenvalues = fit.raw.eigenvalues.copy()
    eigenvalues[fit.n_positive : len(eigenvalues) - fit.n_negative] = 0
    return Eigenform(eigenvalues, fit.raw.directions)


@once_per_table
def projected(study: Study, choice: MetricSettings, projection: str) -> Projection:
    """Its eigenvalues are those on the directions that the data spans, free of rounding noise."""
    fit = raw_fit(study, choice)
    with blas_threads_for(*study.X.shape):
        result = fit.project(projection)
    eigenvalues = np.maximum(_without_rounding(fit).eigenvalues, 0)
    if projection == "optimal" and fit.n_negative:
        eigenvalues = result.eigenvalues[: len(eigenvalues)].copy()
        eigenvalues[eigenvalues < 1e-18 * eigenvalues[0]] = 0
    return replace(result, eigenvalues=eigenvalues)


def clipping_did_damage(clipped: Projection, optimal: Projection) -> bool:
    return clipped.loss > max(DAMAGE_RATIO * optimal.loss, optimal.loss + DAMAGE_MARGIN)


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


@dataclass(frozen=True, eq=False)
class FollowedPairs:
    """A fit, and the sample of pairs that is drawn. Each array has one entry for each of those."""

    study: Study
    raw: Eigenform  # B
    loss: float
    repaired: Projection
    pairs: Indexes
    in_fit: np.ndarray
    wanted: Floats
    constant: float | None = None  # added to vᵀBv, where the regression has one

    @property
    def n_negative(self) -> int:
        return int(np.sum(self.raw.eigenvalues < 0))

    @cached_property
    def differences(self) -> Floats:
        return np.subtract(*self.study.X[self.pairs.T])

    @cached_property
    def terms(self) -> Floats:
        """(pairs, eigenvalues): what each of B's directions adds to vᵀBv."""
        return (self.differences @ self.raw.directions) ** 2 * self.raw.eigenvalues

    @property
    def fitted(self) -> Floats:
        return self.terms.sum(axis=1) + (self.constant or 0)


def is_quick(study: Study, n_pairs: int | None, projection: str) -> bool:
    """Whether this fit may be made before anybody has asked for it."""
    n_rows, rank = len(study.X), min(study.X.shape)
    # The solver is slowest where there are about as many pairs as unknowns.
    is_tight = n_pairs and 1 / 4 < n_pairs / count_pairs(rank + 1) < 4
    work = (n_rows / 20 + (n_pairs or 0) * (10 if is_tight else 1)) * rank**2
    return work * (10 if projection == "optimal" else 1) <= QUICK_WORK


def follow_pairs(study: Study, choice: MetricSettings, projection: str) -> FollowedPairs:
    """It draws the same pairs for every fit, so that they can be watched, and a few of its own."""
    if isinstance(study.dataset.target, PairList):
        return _follow_given_pairs(study, study.dataset.target, choice)
    fit, rows = raw_fit(study, choice), study.folds.rows[:MAX_ROWS]
    pairs = rows[sample_pairs(len(rows), MAX_PAIRS, np.random.default_rng(0))]
    pairs = np.sort(pairs[_long_one_first(study, pairs)])[:, ::-1]  # the fit's order of two
    in_fit = np.ones(len(pairs), dtype=bool)
    if fit.pairs is not None:
        both = pd.DataFrame(np.vstack([pairs, fit.pairs[:MAX_FITTED_PAIRS]]))
        pairs, code = both.drop_duplicates().to_numpy(), np.array([len(study.X), 1])
        in_fit = np.isin(pairs @ code, fit.pairs @ code)
    B, repaired = _without_rounding(fit), projected(study, choice, projection)
    wanted = (study.targets or study.dataset.targets).squared_distances(pairs)
    return FollowedPairs(study, B, fit.raw_loss, repaired, pairs, in_fit, wanted)


def _follow_given_pairs(study: Study, given: PairList, choice: MetricSettings) -> FollowedPairs:
    """The pair metric keeps neither its constant nor its loss, so both are of the drawn pairs."""
    metric = fitted_map(study, DISTANCES["pairs"].recipe(MetricSettings(seed=choice.seed))).learned
    drawn = np.random.default_rng(0).permutation(len(given.pairs))[:MAX_PAIRS]
    drawn = drawn[_long_one_first(study, given.pairs[drawn])]
    pairs, wanted = given.pairs[drawn], given.distances[drawn] ** 2
    V, B, A = study.X[pairs[:, 0]] - study.X[pairs[:, 1]], metric.raw_metric_, metric.components_
    misses = [wanted - row_dots(V @ form, V) for form in (B, A.T @ A)]
    raw_loss, loss = (float(miss.var() / (np.mean(wanted**2) or 1)) for miss in misses)
    repaired = Projection(A, _descending(A.T @ A).eigenvalues, loss, True)
    in_fit, constant = np.ones(len(pairs), dtype=bool), float(misses[0].mean())
    return FollowedPairs(study, _descending(B), raw_loss, repaired, pairs, in_fit, wanted, constant)


def _descending(B: Floats) -> Eigenform:
    values, directions = np.linalg.eigh(B)
    values[np.abs(values) < ROUNDING * np.abs(values).max()] = 0
    return Eigenform(values[::-1], directions[:, ::-1])


def _long_one_first(study: Study, pairs: Indexes) -> Indexes:
    """An order of the pairs. The first is picked out at the start, so it must be easy to see."""
    widest = total_spectrum(study.X[study.folds.rows[:MAX_ROWS]]).directions[:, :2]
    by_length = np.argsort(np.linalg.norm(np.subtract(*study.X[pairs.T]) @ widest, axis=1))
    return np.roll(np.arange(len(pairs)), -by_length[int(0.85 * len(pairs))])
