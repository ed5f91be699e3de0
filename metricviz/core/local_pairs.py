"""Each anchor row's nearest rows, weighted by nearness. The local metric sees nothing else.

The work is in single precision, which halves the time. Its rounding is far below sampling noise.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metricviz.core.arrays import Floats, Indexes, Singles, row_blocks
from metricviz.core.neighbours import Barred
from metricviz.core.targets import Classes, Targets

# A neighbour weighs exp(−decay·depth), where depth runs from 0 at the nearest to about 1 at the
# last. A fit needs many pairs, so its weights fall slowly: the middle one keeps a fifth.
FITTING_DECAY = 3.0
# A score should judge as kNN does, by the first few rows: the middle one keeps a fiftieth.
SCORING_DECAY = 8.0
# This much of the last weight is taken from all. Not the whole, or equal weights would sum to 0.
LAST_WEIGHT_REMOVED = 0.999
# Differences are divided by an anchor's reach, which is 0 where its neighbours are equally far.
# Three floors keep such an anchor from outweighing the rest:
REACH_FLOOR = 0.1  # of the mean reach, for an anchor among duplicates
REMOTE_FLOOR = 1e-3  # of the nearest squared distance, for an anchor far from all other rows
ROUNDING_FLOOR = 1e-6  # about ten roundings of single precision, for a table of only duplicates

WIDE_COLUMNS = 64  # past this many, products take most of the time and are worth arranging


@dataclass(frozen=True)
class NearPairs:
    """Two-dimensional arrays have one row for each anchor and one column for each neighbour."""

    points: Singles
    anchors: Indexes
    neighbours: Indexes
    depths: Singles  # squared distance past the nearest neighbour's, as a share of the reach
    reaches: Singles  # about the farthest squared distance less the nearest; one column
    mismatches: Floats  # ‖yᵢ−yⱼ‖²
    has_classes: bool

    def weights(self, decay: float) -> Singles:
        """Sum to 1 for each anchor.

        They fall to nearly nothing at the last neighbour, so it hardly matters which of several
        equally distant rows took that place.
        """
        weights = np.exp(-decay * self.depths)
        weights -= LAST_WEIGHT_REMOVED * weights.min(axis=1, keepdims=True)
        return weights / weights.sum(axis=1, keepdims=True)

    def wanted(self) -> Singles:
        """1 for another class and 0 for the same. For numbers, a mismatch over the usual one."""
        unit: Floats | float = 2.0  # the squared distance between two one-hot rows
        if not self.has_classes:
            usual = (self.weights(FITTING_DECAY) * self.mismatches).sum(axis=1, keepdims=True)
            # Half the anchor's own and half everyone's, so that a flat region is not all noise.
            # A usual mismatch comes to a quarter, like a neighbourhood of mostly one class.
            unit = 2 * (usual + usual.mean()) + 1e-300
        return (self.mismatches / unit).astype(np.float32)

    def mean_mismatch(self) -> float:
        """A smooth leave-one-out error: how much anchors differ from their nearest rows."""
        return float(np.vdot(self.weights(SCORING_DECAY), self.mismatches)) / len(self.anchors)

    def differences(self, n_columns: int | None = None) -> Singles:
        """(zⱼ−zᵢ)/√reach in the leading columns, one row a pair."""
        points = self.points[:, :n_columns]
        differences = points[self.neighbours]
        differences -= points[self.anchors, None]
        differences /= np.sqrt(self.reaches)[..., None]
        return differences.reshape(-1, points.shape[1])


def near_pairs(points: NDArray[Any], targets: Targets, anchors: Indexes, k: int) -> NearPairs:
    """Pair each anchor with its k nearest strangers. The points are centred, and not all alike."""
    size = max(points.max(), -points.min())
    singles = (points / size).astype(np.float32, copy=False)
    k, barred = min(k, targets.n_strangers), targets.barred(anchors)
    neighbours, distances = _nearest_unordered(singles, anchors, k, barred)
    nearest = distances.min(axis=1, keepdims=True)
    reaches = distances.max(axis=1, keepdims=True) - nearest
    reaches += REACH_FLOOR * reaches.mean() + REMOTE_FLOOR * nearest + ROUNDING_FLOOR
    pairs = np.column_stack([np.repeat(anchors, neighbours.shape[1]), neighbours.ravel()])
    mismatches = targets.squared_distances(pairs).reshape(neighbours.shape)
    depths, has_classes = (distances - nearest) / reaches, isinstance(targets, Classes)
    return NearPairs(singles, anchors, neighbours, depths, reaches, mismatches, has_classes)


def _nearest_unordered(
    points: Singles, anchors: Indexes, k: int, barred: Barred | None
) -> tuple[Indexes, Singles]:
    norms = np.einsum("ij,ij->i", points, points)
    right = np.ascontiguousarray(-2 * points.T)
    neighbours = np.empty((len(anchors), k), dtype=np.intp)
    distances = np.empty((len(anchors), k), dtype=np.float32)
    for block in row_blocks(len(anchors), len(points), min_rows=max(64, points.shape[1])):
        own = anchors[block]
        shifted = points[own] @ right
        shifted += norms
        shifted[np.arange(len(own)), own] = np.inf
        if barred:
            shifted[barred(block)] = np.inf
        neighbours[block] = _smallest_unordered(shifted, k)
        distances[block] = np.take_along_axis(shifted, neighbours[block], axis=1)
    return neighbours, np.maximum(distances + norms[anchors, None], 0)


def _smallest_unordered(values: Singles, k: int) -> Indexes:
    """Partitioning the values is several times quicker than their indexes, unless some tie."""
    cells = np.flatnonzero(values <= np.partition(values, k - 1, axis=1)[:, k - 1 : k])
    if len(cells) == k * len(values):
        return cells.reshape(-1, k) % values.shape[1]
    return np.argpartition(values, k - 1, axis=1)[:, :k]
