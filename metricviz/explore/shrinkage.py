"""What λ does to one table: the spectrum, the weights, the cloud and the kNN curve."""

from bisect import bisect
from dataclasses import dataclass, replace

import numpy as np

from metricviz.charts.groups import PointGroups, point_groups
from metricviz.core.arrays import Floats
from metricviz.core.neighbours import nearest_under_scalings
from metricviz.core.penalty import penalty_grid
from metricviz.core.spectrum import Spectrum
from metricviz.core.threads import blas_threads_for
from metricviz.errors import InputError
from metricviz.explore.sweep import Overlap, Sweep, scatter_spectrum, sweep_overlap, sweep_penalties
from metricviz.study.distances import BY_SCATTER, Distance, MetricSettings
from metricviz.study.fitting import fitted_map
from metricviz.study.method import describe_method, describe_rows
from metricviz.study.naming import row_label
from metricviz.study.parallel import Progress
from metricviz.study.scores import shared_neighbours, usable_k
from metricviz.study.study import Study, once_per_scoring, once_per_table
from metricviz.table.names import row_names, shown_column

N_PENALTIES = 41
MAX_CLOUD_ROWS = 2_000
MIN_CLOUD_ROWS = 200
MAX_CLOUD_CELLS = 150_000  # the browser is sent every coordinate of the rows that it searches
CLOUD_EIGENVALUE_RATIO = 16  # the raw cloud is then about four times as wide as high
TELLING_CANDIDATES = 100


@dataclass(frozen=True, eq=False)
class Shrinkage:
    distance: Distance
    whole: Spectrum
    kept: Spectrum
    penalties: Floats  # rising: zero, a grid on a log scale, and the suggested λ
    suggested: float
    end_labels: tuple[str, str]


@dataclass(frozen=True, eq=False)
class Cloud:
    """The first of the scored rows, which are in random order."""

    coordinates: Floats  # centred, in every kept direction
    directions: tuple[int, int]  # the two to draw
    names: list[str]
    groups: PointGroups
    telling_row: int  # one whose neighbours depend on λ


@dataclass(frozen=True, eq=False)
class Exploration:
    """Everything that follows the λ control."""

    shrinkage: Shrinkage
    cloud: Cloud
    k: int
    measure: str | None  # None with no target
    penalties: Floats  # where the curves were measured: the control's stops and the λ in use
    curves: dict[str, Floats]  # the score; with no target, the overlap with each end of λ
    method: str
    table: str


def shape_of(settings: MetricSettings) -> MetricSettings:
    """Only the settings that the spectrum depends on, so that λ is no part of a cache key."""
    return replace(settings, penalty=None, n_pairs=None, seed=0, insist=())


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
    suggested = penalty_in_use(study, shape)
    # Two digits, so that a λ read off the page can be typed in.
    grid = [float(f"{value:.2g}") for value in penalty_grid(kept, N_PENALTIES)]
    suffix = f", top {rank}" if rank < len(whole.eigenvalues) else ""
    low_end = "Within-class Mahalanobis" if shape.scatter == "within" else "Mahalanobis"
    return Shrinkage(
        distance=BY_SCATTER[shape.scatter],
        whole=whole,
        kept=kept,
        penalties=np.unique([0.0, *grid, suggested]),
        suggested=suggested,
        end_labels=(low_end + suffix, "Euclidean" + suffix),
    )


@once_per_scoring
def sweep(
    study: Study,
    shape: MetricSettings,
    penalties: tuple[float, ...],
    *,
    progress: Progress | None = None,
) -> Sweep:
    return sweep_penalties(study.folds, study.fold, np.array(penalties), shape, progress)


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
    """The user's λ, or else that of leave-one-out kNN; with no target, the largest eigenvalue."""
    if settings.penalty is not None:
        return settings.penalty
    return fitted_map(study, BY_SCATTER[settings.scatter].recipe(settings)).learned.penalty_


@once_per_scoring
def cloud(study: Study, shape: MetricSettings) -> Cloud:
    spectrum, groups = shrinkage(study, shape).kept, point_groups(study)
    values, dataset = spectrum.eigenvalues, study.dataset
    n_rows = np.clip(MAX_CLOUD_CELLS // len(values), MIN_CLOUD_ROWS, MAX_CLOUD_ROWS)
    rows = study.folds.rows[:n_rows]
    coordinates = spectrum.coordinates(study.X[rows])
    coordinates -= coordinates.mean(axis=0)
    ratios = values[1:] / (values[0] or 1.0) * CLOUD_EIGENVALUE_RATIO
    second = 1 + int(np.abs(np.log(ratios + 1e-300)).argmin()) if len(ratios) else 0
    names = row_names(dataset.source, shown_column(dataset))[dataset.rows[rows]]
    telling = _telling_row(coordinates, spectrum, [0, second])
    return Cloud(coordinates, (0, second), [row_label(name) for name in names], groups, telling)


def _telling_row(coordinates: Floats, spectrum: Spectrum, drawn: list[int]) -> int:
    """Of a few rows well inside the picture, the one whose neighbours change most with λ."""
    reach = np.abs(coordinates[:, drawn] / (coordinates[:, drawn].std(axis=0) + 1e-300)).max(axis=1)
    rows = np.argsort(np.abs(reach[:TELLING_CANDIDATES] - 1))[: TELLING_CANDIDATES // 4]
    ends = [spectrum.scales(0), np.ones(coordinates.shape[1])]
    k = min(5, len(coordinates) - 1)
    found = nearest_under_scalings(coordinates, coordinates[rows], ends, k=k, own=rows)
    return int(rows[shared_neighbours(found[0], found[1])[-1].argmin()])


def explore(
    study: Study,
    settings: MetricSettings,
    k: int,
    thinning: int = 1,
    progress: Progress | None = None,
) -> Exploration:
    """With a `thinning` of 3, the curves are measured at every third λ of the grid."""
    shape, k = shape_of(settings), usable_k(study, k)
    result, has_target = shrinkage(study, shape), study.dataset.has_target

    def measured(penalties: tuple[float, ...]) -> dict[str, Floats]:
        if has_target:
            return {"score": sweep(study, shape, penalties, progress=progress).scores[k - 1]}
        found = overlap(study, shape, penalties, progress=progress)
        return {"mahalanobis": found.mahalanobis[k - 1], "euclidean": found.euclidean[k - 1]}

    stops = result.penalties.tolist()
    penalties = sorted({*stops[::thinning], stops[-1], result.suggested})
    curves = measured(tuple(penalties))
    if settings.penalty is not None and settings.penalty not in penalties:
        place, own = bisect(penalties, settings.penalty), measured((settings.penalty,))
        penalties.insert(place, settings.penalty)
        curves = {name: np.insert(values, place, own[name]) for name, values in curves.items()}
    measure = study.dataset.target.measure.label if has_target else None
    method = f"The curve is {describe_method(study, k)}"
    if not has_target:
        method = (
            "With no target to predict, the curves show how much λ matters: the share "
            "of neighbours that each end of its range would also pick. They are for "
            f"{k} neighbours over {len(study.folds)} folds of {describe_rows(study)}."
        )
    rows, name = cloud(study, shape), study.dataset.source.name
    return Exploration(result, rows, k, measure, np.array(penalties), curves, method, name)
