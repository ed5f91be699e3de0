"""The flat view of a metric."""

from dataclasses import dataclass

import numpy as np

from metricviz.charts.groups import PointGroups
from metricviz.core.arrays import Floats
from metricviz.core.spectrum import total_spectrum


@dataclass(frozen=True, eq=False)
class FlatView:
    """The scored rows in the two directions of largest variance after a metric."""

    points: Floats
    shares: Floats  # of the variance, for each direction
    groups: PointGroups


def flattened(mapped: Floats, groups: PointGroups) -> FlatView:
    """`mapped` holds the first of the scored rows."""
    spectrum = total_spectrum(mapped)
    points = spectrum.top(2).coordinates(mapped)
    points = np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
    shares = np.pad(spectrum.eigenvalues / spectrum.eigenvalues.sum(), (0, 2))[:2]
    # The groups rise to the right and upwards, so that like fits are not each other's mirror.
    signs = np.where(groups.codes[: len(points)] @ points < 0, -1, 1)
    units = signs * (points[:, 0].std() or 1.0)
    return FlatView(points / units, shares, groups)
