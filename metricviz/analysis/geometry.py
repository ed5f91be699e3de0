"""Flat views of a metric, decision regions, and one row's neighbours."""

from dataclasses import dataclass

import numpy as np

from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.points import PointGroups, point_groups
from metricviz.analysis.scores import held_out
from metricviz.analysis.study import Study, once_per_scoring
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import nearest
from metricviz.core.spectrum import total_spectrum
from metricviz.core.targets import Classes
from metricviz.evaluation.distances import Recipe
from metricviz.tables.target import ClassTarget

REGION_CELLS = 90
MAX_DISPUTED = 30


@dataclass(frozen=True, eq=False)
class FlatView:
    """The scored rows in the two directions of largest variance after a metric."""

    points: Floats
    shares: Floats  # of the variance, for each direction
    groups: PointGroups


@dataclass(frozen=True, eq=False)
class Regions:
    names: list[str]
    x: Floats
    y: Floats
    predicted: Indexes  # (y, x): a code of `groups`
    points: Floats
    groups: PointGroups


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """One row's held-out neighbours. Rows are positions among the scored rows."""

    row: int
    neighbours: Indexes
    changed: np.ndarray  # not among the other distance's neighbours
    labels: list[str]
    voted_for_prediction: np.ndarray
    truth: str
    prediction: str
    right: bool | None  # None for numeric targets


@once_per_scoring
def flat_view(study: Study, recipe: Recipe | None) -> FlatView:
    mapped = fitted_map(study, recipe).apply(study.X[study.folds.rows])
    spectrum = total_spectrum(mapped)
    leading = spectrum.top(2)
    missing = 2 - len(leading.eigenvalues)
    points = np.pad(leading.coordinates(mapped), ((0, 0), (0, missing)))
    shares = np.pad(leading.eigenvalues / spectrum.eigenvalues.sum(), (0, missing))
    return FlatView(points / (points[:, 0].std() or 1.0), shares, point_groups(study))


@once_per_scoring
def regions(study: Study, recipe: Recipe | None, k: int) -> Regions:
    """For two features, in their own units."""
    encoder, metric, groups = study.encoder, fitted_map(study, recipe), point_groups(study)
    rows = study.X[study.folds.rows]
    points = rows * encoder.scale_ + encoder.mean_
    margin = 0.05 * np.ptp(points, axis=0)
    x, y = np.linspace(points.min(axis=0) - margin, points.max(axis=0) + margin, REGION_CELLS).T
    grid = (
        np.column_stack([axis.ravel() for axis in np.meshgrid(x, y)]) - encoder.mean_
    ) / encoder.scale_
    neighbours = nearest(metric.apply(rows), metric.apply(grid), k)
    predicted = Classes(groups.codes, len(groups.names)).predict(neighbours)[-1]
    return Regions(study.feature_names, x, y, predicted.reshape(len(y), -1), points, groups)


def neighbourhood(
    study: Study, recipe: Recipe | None, other: Recipe | None, row: int, k: int
) -> Neighbourhood:
    targets, target = study.folds.targets, study.dataset.target
    votes = isinstance(target, ClassTarget)
    neighbours = held_out(study, recipe).neighbours[row, :k]
    prediction = targets.predict(neighbours[None])[-1, 0]

    values = targets.values[neighbours]
    return Neighbourhood(
        row=row,
        neighbours=neighbours,
        changed=~np.isin(neighbours, held_out(study, other).neighbours[row, :k]),
        labels=[target.spell(value) for value in values],
        voted_for_prediction=values == prediction if votes else np.ones(k, bool),
        truth=target.spell(targets.values[row]),
        prediction=target.spell(prediction),
        right=bool(prediction == targets.values[row]) if votes else None,
    )


def rows_won(study: Study, recipe: Recipe | None, other: Recipe | None, k: int) -> Indexes:
    """Rows that one distance gets right and the other wrong, in table order.

    For numeric targets, those on which its error is smaller by the most.
    """
    lead = held_out(study, recipe).row_scores[k - 1] - held_out(study, other).row_scores[k - 1]
    won = np.flatnonzero(lead > 1e-9)
    if isinstance(study.dataset.target, ClassTarget):
        return won[np.argsort(study.folds.rows[won])]
    return won[np.argsort(-lead[won])][:MAX_DISPUTED]


def images(study: Study, rows: Indexes) -> Floats | None:
    dataset = study.dataset
    shape = dataset.source.image_shape
    if shape is None:
        return None
    pixels = dataset.source.frame.iloc[dataset.rows[study.folds.rows[rows]], : shape[0] * shape[1]]
    return pixels.to_numpy().reshape(-1, *shape)
