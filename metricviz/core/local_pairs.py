"""Each anchor row's nearest rows, weighted by nearness. The local metric sees nothing else."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.targets import Classes, Targets

# Single precision halves the time, and its rounding is far below the sampling noise.
Singles = NDArray[np.float32]

FITTING_DECAY = 3.0
SCORING_DECAY = 8.0
REACH_FLOOR = 0.1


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
        weights -= 0.999 * weights.min(axis=1, keepdims=True)
        return weights / weights.sum(axis=1, keepdims=True)

    def wanted(self) -> Singles:
        """1 for another class and 0 for the same. For numbers, a mismatch over the usual one."""
        unit: Floats | float = 2.0
        if not self.has_classes:
            usual = (self.weights(FITTING_DECAY) * self.mismatches).sum(axis=1, keepdims=True)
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


def near_pairs(points: Floats, targets: Targets, anchors: Indexes, k: int) -> NearPairs:
    """Pair each anchor with its k nearest other points, which must be centred and not all alike."""
    singles = (points / np.abs(points).max()).astype(np.float32)
    neighbours, distances = _nearest_unordered(singles, anchors, min(k, len(points) - 1))
    nearest = distances.min(axis=1, keepdims=True)
    reaches = distances.max(axis=1, keepdims=True) - nearest
    # An anchor among duplicates, or far from all other rows, must not outweigh the rest.
    reaches += REACH_FLOOR * reaches.mean() + 1e-3 * nearest + 1e-6
    pairs = np.column_stack([np.repeat(anchors, neighbours.shape[1]), neighbours.ravel()])
    mismatches = targets.squared_distances(pairs).reshape(neighbours.shape)
    depths, has_classes = (distances - nearest) / reaches, isinstance(targets, Classes)
    return NearPairs(singles, anchors, neighbours, depths, reaches, mismatches, has_classes)


def _nearest_unordered(points: Singles, anchors: Indexes, k: int) -> tuple[Indexes, Singles]:
    norms = np.einsum("ij,ij->i", points, points)
    right = np.ascontiguousarray(-2 * points.T)
    neighbours = np.empty((len(anchors), k), dtype=np.intp)
    distances = np.empty((len(anchors), k), dtype=np.float32)
    for block in row_blocks(len(anchors), len(points), min_rows=64):
        own = anchors[block]
        shifted = points[own] @ right
        shifted += norms
        shifted[np.arange(len(own)), own] = np.inf
        neighbours[block] = np.argpartition(shifted, k - 1, axis=1)[:, :k]
        distances[block] = np.take_along_axis(shifted, neighbours[block], axis=1)
    return neighbours, np.maximum(distances + norms[anchors, None], 0)
