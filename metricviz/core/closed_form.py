"""The closed-form metric: least squares for a symmetric B, then a projection to A with B ≈ AᵀA."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr

from metricviz.core.arrays import Floats, Indexes, centred, row_blocks, row_dots, with_fixed_signs
from metricviz.core.interruption import checkpoint
from metricviz.core.least_squares import (
    PSD_TOLERANCE,
    best_psd_root,
    psd_root,
    solve_all_pairs,
    solve_chosen_pairs,
)
from metricviz.core.pairs import AllPairs, ChosenPairs, count_unknowns, is_underdetermined
from metricviz.core.spectrum import principal_axes, rank_cut
from metricviz.core.targets import Targets
from metricviz.errors import InputError

PROJECTIONS = ("clip", "optimal")
ROUNDING = 1e-10  # an eigenvalue of M this far under the largest is the solver's noise


@dataclass(frozen=True)
class Eigenform:
    """A symmetric matrix as QΔQᵀ, which takes p×r numbers and not p×p."""

    eigenvalues: Floats  # Δ, descending
    directions: Floats  # Q; a direction with no weight may be left as zeros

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
    loss: float  # over that of the zero metric, like `raw_loss`: 0 is perfect, 1 is nothing learned
    converged: bool


class ClosedFormFit:
    """The unconstrained fit, from which either projection follows.

    The work is done on whitened rows Z = (X − mean)·W, with B = WMWᵀ.
    """

    raw: Eigenform  # B

    def __init__(self, X: Floats, targets: Targets, pairs: Indexes | None = None) -> None:
        Z, self.mean, self._whiten, self._unwhiten = _whitened(X)
        n_rows, n_features, rank = len(X), X.shape[1], Z.shape[1]
        self.pairs = pairs
        self.problem: AllPairs | ChosenPairs
        self._exact_root: Floats | None = None
        if pairs is not None:
            self.problem = ChosenPairs(Z, pairs, targets.squared_distances(pairs))
            self._take_solution(*solve_chosen_pairs(self.problem))
        else:
            self.problem = AllPairs(Z, targets)
            if rank == n_rows - 1:
                self._take_root(self.problem.cross)
            else:
                self._take_solution(*solve_all_pairs(self.problem))
        self.n_unknowns = count_unknowns(n_rows, n_features, rank)
        self.underdetermined = is_underdetermined(n_rows, n_features, rank, self.problem.n_pairs)

    def _take_solution(self, M: Floats, converged: bool) -> None:
        self._M, self._converged = (M + M.T) / 2, converged
        self.raw_loss = self._relative(self.problem.loss(self._M))
        checkpoint()
        # B and M have as many negative eigenvalues, but M's are free of the columns' units.
        inner = np.linalg.eigvalsh(self._M)
        noise = ROUNDING * np.abs(inner).max()
        self.n_negative, self.n_positive = int(np.sum(inner < -noise)), int(np.sum(inner > noise))
        self.raw = _eigenform(self._whiten, self._M)

    def _take_root(self, cross: Floats) -> None:
        """Rows that span all they can reproduce any Y, as Y = ZC. So M = CCᵀ fits every pair."""
        axes, singular, _ = np.linalg.svd(cross, full_matrices=False)
        kept = singular > singular[0] * rank_cut(cross.shape)
        self._exact_root, self._converged = axes[:, kept] * singular[kept], True
        self.raw_loss = self._relative(self.problem.loss_of_root(self._exact_root))
        self.n_negative = 0
        self.n_positive = int(np.sum(singular**2 > ROUNDING * singular[0] ** 2))
        rows = self._principal_rows(self._exact_root)
        eigenvalues = row_dots(rows, rows)
        unused = (0, len(cross) - len(rows))
        directions = np.pad(rows.T / np.sqrt(eigenvalues), [(0, 0), unused])
        self.raw = Eigenform(np.pad(eigenvalues, unused), directions)

    def project(
        self, projection: str, n_components: int | None = None, tolerance: float = PSD_TOLERANCE
    ) -> Projection:
        """`tolerance` ends the search for the optimal projection."""
        converged = self._converged
        if self._exact_root is not None:
            components = self._principal_rows(self._exact_root)
        elif self.n_negative == 0:
            components = self._principal_rows(psd_root(self._M))
        elif projection == "optimal":
            best, converged = best_psd_root(self.problem, self._M, tolerance)
            components = self._principal_rows(best)
        else:
            positive = self.raw.eigenvalues > 0
            components = (
                self.raw.directions[:, positive] * np.sqrt(self.raw.eigenvalues[positive])
            ).T
        root = self._unwhiten @ components.T
        if n_components is None:
            eigenvalues = np.sort(np.sum(components**2, axis=1))[::-1]
        else:
            # The principal axes of the mapped rows keep the most of the fitted distances.
            rotation = np.linalg.svd(root, full_matrices=False)[2][:n_components]
            components, root = with_fixed_signs(components.T @ rotation.T).T, root @ rotation.T
            eigenvalues = np.linalg.svd(components, compute_uv=False) ** 2
        n_kept = min(n_components or self.problem.rank, self.problem.rank)
        return Projection(
            np.pad(components, [(0, n_kept - len(components)), (0, 0)]),
            np.pad(eigenvalues, (0, len(self.mean) - len(eigenvalues))),
            self._relative(self.problem.loss_of_root(root)),
            converged,
        )

    def _relative(self, loss: float) -> float:
        return loss / self.problem.zero_loss if self.problem.zero_loss else 0.0

    def _principal_rows(self, root: Floats) -> Floats:
        """√Δ Qᵀ, reached by a rotation alone so that no distance suffers from uneven units."""
        factor = self._whiten @ root[:, root.any(axis=0)]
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
    checkpoint()
    order = np.argsort(-np.abs(W).max(axis=1), kind="stable")
    basis, triangle, pivots = qr(W[order], mode="economic", pivoting=True)
    checkpoint()
    eigenvalues, rotation = np.linalg.eigh(triangle @ M[np.ix_(pivots, pivots)] @ triangle.T)
    directions = (basis @ rotation)[np.argsort(order), ::-1]
    return Eigenform(eigenvalues[::-1], with_fixed_signs(directions))
