"""Flat views of a metric, and decision regions."""

from dataclasses import dataclass

import numpy as np

from metricviz.charts.groups import PointGroups, point_groups
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import nearest
from metricviz.core.spectrum import Spectrum, total_spectrum
from metricviz.core.targets import Classes
from metricviz.study.distances import Recipe
from metricviz.study.fitting import fitted_map
from metricviz.study.study import Study, once_per_scoring

REGION_CELLS = 90


@dataclass(frozen=True, eq=False)
class FlatView:
    """The scored rows in the two directions of largest variance after a metric."""

    points: Floats
    shares: Floats  # of the variance, for each direction
    groups: PointGroups
    plane: Spectrum
    units: Floats  # what the two directions are divided by

    def place(self, mapped: Floats) -> Floats:
        return _in_plane(self.plane, mapped) / self.units


@dataclass(frozen=True, eq=False)
class Regions:
    names: list[str]
    x: Floats
    y: Floats
    predicted: Indexes  # (y, x): a code of `groups`
    points: Floats
    groups: PointGroups


@once_per_scoring
def flat_view(study: Study, recipe: Recipe | None) -> FlatView:
    mapped = fitted_map(study, recipe).apply(study.X[study.folds.rows])
    return flattened(mapped, point_groups(study))


def flattened(mapped: Floats, groups: PointGroups) -> FlatView:
    """`mapped` holds the first of the scored rows."""
    spectrum = total_spectrum(mapped)
    leading = spectrum.top(2)
    points = _in_plane(leading, mapped)
    shares = np.pad(spectrum.eigenvalues / spectrum.eigenvalues.sum(), (0, 2))[:2]
    # The groups rise to the right and upwards, so that like fits are not each other's mirror.
    signs = np.where(groups.codes[: len(points)] @ points < 0, -1, 1)
    units = signs * (points[:, 0].std() or 1.0)
    return FlatView(points / units, shares, groups, leading, units)


def flat_points(study: Study, recipe: Recipe | None, rows: Indexes) -> Floats:
    """Where any rows of the source lie in the flat view."""
    X = study.encoder.transform(study.dataset.source.frame.iloc[rows])
    return flat_view(study, recipe).place(fitted_map(study, recipe).apply(X))


def _in_plane(plane: Spectrum, mapped: Floats) -> Floats:
    return np.pad(plane.coordinates(mapped), ((0, 0), (0, 2 - len(plane.eigenvalues))))


def has_regions(study: Study) -> bool:
    return len(study.dataset.numbers) == len(study.dataset.features) == 2


@once_per_scoring
def regions(study: Study, recipe: Recipe | None, k: int) -> Regions:
    """For two numeric features, in their own units."""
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
