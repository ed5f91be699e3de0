"""The closed-form metric: least squares for a symmetric B, then a projection to A with B ≈ AᵀA."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr

from metricviz.core.arrays import Floats, Indexes, centred, row_blocks, with_fixed_signs
from metricviz.core.least_squares import solve_all_pairs, solve_chosen_pairs
from metricviz.core.pairs import (
    AllPairs,
    ChosenPairs,
    PairProblem,
    count_unknowns,
    is_underdetermined,
)
from metricviz.core.psd import best_psd_root, psd_root
from metricviz.core.spectrum import principal_axes
from metricviz.core.targets import Targets
from metricviz.errors import InputError

PROJECTIONS = ("clip", "optimal")
ROUNDING = 1e-10  # an eigenvalue of M this far under the largest is the solver's noise


@dataclass(frozen=True)
class Eigenform:
    """A symmetric matrix as QΔQᵀ, which takes p×r numbers and not p×p."""

    eigenvalues: Floats  # Δ, descending
    directions: Floats  # Q

    def matrix(self) -> Floats:
        product = (self.directions * self.eigenvalues) @ self.directions.T
        return (product + product.T) / 2

    def all_eigenvalues(self) -> Floats:
        """One for each feature: zero in the directions that the data does not span."""
        n_features, rank = self.directions.shape
        return np.sort(np.pad(self.eigenvalues, (0, n_features - rank)))[::-1]


@dataclass(frozen=True)
class Projection:
    components: Floats  # A = √Δ Qᵀ
    eigenvalues: Floats  # one for each feature, descending
    loss: float
    converged: bool


class ClosedFormFit:
    """The unconstrained fit, from which either projection follows.

    The work is done on whitened rows Z = (X − mean)·W, with B = WMWᵀ.
    """

    def __init__(self, X: Floats, targets: Targets, pairs: Indexes | None = None) -> None:
        Z, self.mean, self._whiten, self._unwhiten = _whitened(X)
        self.problem: PairProblem
        if pairs is None:
            self.problem = AllPairs(Z, targets)
            M, self._converged = solve_all_pairs(self.problem)
        else:
            self.problem = ChosenPairs(Z, pairs, targets.squared_distances(pairs))
            M, self._converged = solve_chosen_pairs(self.problem)
        n_rows, n_features, rank = len(X), X.shape[1], Z.shape[1]
        self.n_unknowns = count_unknowns(n_rows, n_features, rank)
        self.underdetermined = is_underdetermined(n_rows, n_features, rank, self.problem.n_pairs)
        self._M = (M + M.T) / 2
        self.raw_loss = self.problem.loss(self._M)
        # B and M have as many negative eigenvalues, but M's are free of the columns' units.
        inner = np.linalg.eigvalsh(self._M)
        noise = ROUNDING * np.abs(inner).max()
        self.n_negative, self.n_positive = int(np.sum(inner < -noise)), int(np.sum(inner > noise))
        self.raw = _eigenform(self._whiten, self._M)

    def project(self, projection: str) -> Projection:
        converged = self._converged
        if self.n_negative == 0:
            components = self._principal_rows(psd_root(self._M))
        elif projection == "optimal":
            best, converged = best_psd_root(self.problem, self._M)
            components = self._principal_rows(best)
        else:
            components = (self.raw.directions * np.sqrt(np.maximum(self.raw.eigenvalues, 0))).T
        root = self._unwhiten @ components.T
        eigenvalues = np.sort(np.sum(components**2, axis=1))[::-1]
        return Projection(
            components,
            np.pad(eigenvalues, (0, len(self.mean) - len(eigenvalues))),
            self.problem.loss(root @ root.T),
            converged,
        )

    def _principal_rows(self, root: Floats) -> Floats:
        """√Δ Qᵀ, reached by a rotation alone so that no distance suffers from uneven units."""
        factor = self._whiten @ root
        rotation = np.linalg.svd(factor, full_matrices=False)[2]
        return with_fixed_signs(factor @ rotation.T).T


def _whitened(X: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Z with orthonormal columns, the mean, W and the map back: X − mean = Z·back."""
    rows, mean = centred(X)
    # On one scale first, or the rank cut would drop the columns in small units.
    norms = np.sqrt(np.einsum("ij,ij->j", rows, rows))
    varies = norms > 4 * np.spacing(np.abs(mean)) * np.sqrt(len(X))
    if not varies.any():
        raise InputError("Every feature is constant, so all rows are alike. Add one that varies.")
    inverse_norms = np.divide(1, norms, out=np.zeros_like(norms), where=varies)
    rows *= inverse_norms
    eigenvalues, directions = principal_axes(rows, mean * inverse_norms, "auto")
    singular = np.sqrt(eigenvalues)
    to_white = directions / singular
    Z = np.empty((len(X), len(singular)))
    for block in row_blocks(len(rows), rows.shape[1], min_rows=512):
        np.matmul(rows[block], to_white, out=Z[block])
    back = (directions * singular).T * (norms * varies)
    return Z, mean, to_white * inverse_norms[:, None], back


def _eigenform(W: Floats, M: Floats) -> Eigenform:
    """Decompose WMWᵀ at size r. Large entries go first, which keeps small eigenvalues accurate."""
    order = np.argsort(-np.abs(W).max(axis=1), kind="stable")
    basis, triangle, pivots = qr(W[order], mode="economic", pivoting=True)
    eigenvalues, rotation = np.linalg.eigh(triangle @ M[np.ix_(pivots, pivots)] @ triangle.T)
    directions = (basis @ rotation[:, ::-1])[np.argsort(order)]
    return Eigenform(eigenvalues[::-1], with_fixed_signs(directions))
