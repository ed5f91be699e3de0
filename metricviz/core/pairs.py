"""Least squares over pairs of rows: minimise Σ (vᵀMv − t)², v = zᵢ−zⱼ, t = ‖yᵢ−yⱼ‖².

The loss is ⟨M, G(M)⟩ − 2⟨M, R⟩ + Σt², so the best symmetric M solves G(M) = R. Each problem
here applies G without forming the pair features: G is its `normal`, R its `right_side`, and Σt²
its `zero_loss`.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from metricviz.core.arrays import Floats, Indexes, row_blocks, row_dots
from metricviz.core.interruption import checkpoint
from metricviz.core.targets import Targets

MIN_BLOCK_ROWS = 512


class AllPairs:
    """Every pair i<j, at O(nr²) a product. Z must be centred, with orthonormal columns."""

    def __init__(self, Z: Floats, targets: Targets) -> None:
        self.Z = Z
        n_rows, self.rank = Z.shape
        self.n_pairs = count_pairs(n_rows)
        self._blocks = list(row_blocks(n_rows, self.rank, max(MIN_BLOCK_ROWS, 2 * self.rank)))
        self.norms, self.cross, self.zero_loss = targets.moments(Z)

    @cached_property
    def right_side(self) -> Floats:
        total = self.norms.sum() * np.eye(self.rank) + 2 * self.cross @ self.cross.T
        for block in self._blocks:
            total += len(self.Z) * weighted_scatter(self.Z[block], self.norms[block])
        return total

    def normal(self, M: Floats) -> Floats:
        scatter = np.zeros_like(M)
        for block in self._blocks:
            checkpoint()
            rows = self.Z[block]
            scatter += weighted_scatter(rows, row_dots(rows @ M, rows))
        return len(self.Z) * scatter + np.trace(M) * np.eye(self.rank) + 2 * M

    def loss(self, M: Floats) -> float:
        lengths = np.concatenate(
            [row_dots(self.Z[rows] @ M, self.Z[rows]) for rows in self._blocks]
        )
        return self._loss(lengths, np.vdot(M, M), np.vdot(M @ self.cross, self.cross))

    def loss_of_root(self, root: Floats) -> float:
        """The loss of M = root·rootᵀ."""
        lengths = np.concatenate(
            [np.sum((self.Z[rows] @ root) ** 2, axis=1) for rows in self._blocks]
        )
        return self._loss(lengths, np.sum((root.T @ root) ** 2), np.sum((root.T @ self.cross) ** 2))

    def _loss(self, lengths: Floats, squared_size: Any, overlap: Any) -> float:
        """⟨M, G(M)⟩ − 2⟨M, R⟩ + Σt², from each zᵢᵀMzᵢ, ‖M‖² and ⟨M, CCᵀ⟩."""
        gaps = lengths - 2 * self.norms
        terms = len(lengths) * (lengths @ gaps) + lengths.sum() * gaps.sum()
        return max(float(terms + 2 * squared_size - 4 * overlap) + self.zero_loss, 0.0)


class ChosenPairs:
    """m given pairs, at O(nr² + mr) a product."""

    def __init__(self, Z: Floats, pairs: Indexes, squared_distances: Floats) -> None:
        self.rank, self.n_pairs = Z.shape[1], len(pairs)
        used, ends = np.unique(pairs.ravel(), return_inverse=True)
        self._rows = Z[used]
        self._difference = sparse.csr_array(
            (np.tile([1.0, -1.0], len(pairs)), ends, np.arange(0, pairs.size + 1, 2))
        )
        self.vectors = self._difference @ self._rows
        self.squared_distances = squared_distances
        self.zero_loss = float(squared_distances @ squared_distances)
        self.right_side = self.adjoint(squared_distances)

    def fitted(self, M: Floats) -> Floats:
        """vᵀMv for each pair."""
        checkpoint()
        return row_dots(self._difference @ (self._rows @ M), self.vectors)

    def adjoint(self, weights: Floats) -> Floats:
        """Σ w·vvᵀ."""
        scatter = self._rows.T @ (self._difference.T @ (weights[:, None] * self.vectors))
        return (scatter + scatter.T) / 2

    def normal(self, M: Floats) -> Floats:
        return self.adjoint(self.fitted(M))

    def loss(self, M: Floats) -> float:
        return float(np.sum((self.fitted(M) - self.squared_distances) ** 2))

    def loss_of_root(self, root: Floats) -> float:
        return self.loss(root @ root.T)


PairProblem = AllPairs | ChosenPairs


def weighted_scatter(rows: Floats, weights: Floats) -> Floats:
    """Σ w·zzᵀ."""
    return rows.T @ (weights[:, None] * rows)


def count_pairs(n_rows: int) -> int:
    return n_rows * (n_rows - 1) // 2


def count_unknowns(n_rows: int, n_features: int, rank: int) -> int:
    """The entries of B that the pairs have to settle.

    On a tall table, a direction that the rows do not span is a constant or redundant column, in
    which new rows will not vary either. On a wide one it is merely unseen, so it counts.
    """
    free = n_features if n_features >= n_rows else rank
    return free * (free + 1) // 2


def is_underdetermined(n_rows: int, n_features: int, rank: int, n_pairs: int | None) -> bool:
    """Whether the closed form has fewer pairs than unknowns. None stands for all pairs."""
    n_used = count_pairs(n_rows) if n_pairs is None else min(n_pairs, count_pairs(n_rows))
    return n_used < count_unknowns(n_rows, n_features, rank)


def sample_pairs(n_rows: int, n_pairs: int, rng: np.random.Generator) -> Indexes:
    """Distinct pairs i>j, drawn uniformly; all of them if there are no more than asked for."""
    total = count_pairs(n_rows)
    numbers = rng.choice(total, size=min(n_pairs, total), replace=False)
    row_starts = np.cumsum(np.arange(n_rows)) - np.arange(n_rows)
    first = np.searchsorted(row_starts, numbers, side="right") - 1
    return np.column_stack([first, numbers - row_starts[first]])
