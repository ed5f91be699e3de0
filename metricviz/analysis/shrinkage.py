"""What λ does to one table: the spectrum, the weights, the cloud and the kNN curve."""

from dataclasses import dataclass, replace

import numpy as np

from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.points import PointGroups, point_groups
from metricviz.analysis.study import Study, once_per_scoring, once_per_table
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.penalty import penalty_grid
from metricviz.core.spectrum import Spectrum
from metricviz.core.threads import blas_threads_for
from metricviz.errors import InputError
from metricviz.evaluation.distances import BY_SCATTER, Distance, MetricSettings
from metricviz.evaluation.parallel import Progress
from metricviz.evaluation.sweep import (
    Overlap,
    Sweep,
    scatter_spectrum,
    sweep_overlap,
    sweep_penalties,
)

N_PENALTIES = 41
MAX_CURVES = 30
MAX_CLOUD_POINTS = 300
CLOUD_EIGENVALUE_RATIO = 16  # the raw cloud is then about four times as wide as high


@dataclass(frozen=True, eq=False)
class Shrinkage:
    distance: Distance
    whole: Spectrum
    kept: Spectrum
    penalties: Floats
    curves: Indexes  # the components that get a curve: evenly spaced, where there are many
    weights: Floats  # (λ, curves)
    suggested: float
    end_labels: tuple[str, str]


@dataclass(frozen=True, eq=False)
class Cloud:
    """The rows in two of the spectrum's directions, and how each λ reshapes them."""

    directions: tuple[int, int]
    points: Floats  # centred, in the first direction's standard deviations
    stretches: Floats  # (λ, 2): multiply the points, keeping the larger spread at 1
    semi_axes: Floats  # (λ, 2): of the ellipse of equal distance, the longer one being 2
    groups: PointGroups


def shape_of(settings: MetricSettings) -> MetricSettings:
    """Only the settings that the spectrum depends on, so that λ is no part of a cache key."""
    return replace(settings, penalty=None, n_pairs=None, seed=0)


@once_per_table
def _spectrum(study: Study, shape: MetricSettings) -> Spectrum:
    with blas_threads_for(*study.X.shape):
        return scatter_spectrum(study.X, study.targets, shape)


@once_per_table
def shrinkage(study: Study, shape: MetricSettings) -> Shrinkage:
    whole = _spectrum(study, replace(shape, n_components=None))
    if not whole.eigenvalues.any():
        raise InputError(
            "The rows of each class are identical, so there is no scatter to shrink. "
            "Use the total scatter, or add features that vary within a class."
        )
    kept = whole.top(shape.n_components)
    rank = len(kept.eigenvalues)
    # Two digits, so that a λ read off one slider can be set on the other.
    penalties = np.array([float(f"{value:.2g}") for value in penalty_grid(kept, N_PENALTIES)])
    curves = np.linspace(0, rank - 1, min(rank, MAX_CURVES)).round().astype(np.intp)
    suffix = f", top {rank}" if rank < len(whole.eigenvalues) else ""
    low_end = "Within-class Mahalanobis" if shape.scatter == "within" else "Mahalanobis"
    return Shrinkage(
        distance=BY_SCATTER[shape.scatter],
        whole=whole,
        kept=kept,
        penalties=penalties,
        curves=curves,
        weights=np.array([kept.weights(penalty)[curves] for penalty in penalties]),
        suggested=penalty_in_use(study, shape),
        end_labels=(low_end + suffix, "Euclidean" + suffix),
    )


@once_per_scoring
def sweep(study: Study, shape: MetricSettings, *, progress: Progress | None = None) -> Sweep:
    return sweep_penalties(
        study.folds, study.fold, shrinkage(study, shape).penalties, shape, progress
    )


@once_per_scoring
def overlap(
    study: Study,
    shape: MetricSettings,
    penalties: tuple[float, ...],
    *,
    progress: Progress | None = None,
) -> Overlap:
    return sweep_overlap(study.folds, study.fold, np.array(penalties), shape, progress)


def overlap_in_use(study: Study, settings: MetricSettings, k: int) -> dict[str, float]:
    """The share of neighbours at the λ in use that each end of its range would also pick."""
    found = overlap(study, shape_of(settings), (penalty_in_use(study, settings),))
    row = min(k, study.folds.max_k) - 1
    return {"euclidean": found.euclidean[row, 0], "mahalanobis": found.mahalanobis[row, 0]}


def penalty_in_use(study: Study, settings: MetricSettings) -> float:
    """The user's λ, or else that of leave-one-out kNN; with no target, Ledoit and Wolf's."""
    if settings.penalty is not None:
        return settings.penalty
    return fitted_map(study, BY_SCATTER[settings.scatter].recipe(settings)).step.penalty_


@once_per_scoring
def cloud(study: Study, shape: MetricSettings) -> Cloud:
    result = shrinkage(study, shape)
    spectrum = result.kept
    ratios = spectrum.eigenvalues[1:] / spectrum.eigenvalues[0] * CLOUD_EIGENVALUE_RATIO
    second = 1 + int(np.abs(np.log(ratios + 1e-300)).argmin()) if len(ratios) else 0
    pair = [0, second]
    points = spectrum.coordinates(study.X[study.folds.rows[:MAX_CLOUD_POINTS]])[:, pair]
    points -= points.mean(axis=0)
    if not second:
        points[:, 1] = 0
    points /= points[:, 0].std() or 1.0
    scales = np.array([spectrum.scales(penalty)[pair] for penalty in result.penalties])
    spreads = (scales * points.std(axis=0)).max(axis=1, keepdims=True)
    return Cloud(
        directions=(0, second),
        points=points,
        stretches=scales / np.where(spreads > 0, spreads, scales[:, :1]),
        semi_axes=2 * scales[:, :1] / scales,
        groups=point_groups(study),
    )
