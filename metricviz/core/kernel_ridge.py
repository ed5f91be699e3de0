"""Kernel ridge regression for every penalty γ from one decomposition, with its leave-one-out.

With the hat matrix H = K(K + γI)⁻¹, leaving row i out turns its error eᵢ into eᵢ/(1 − Hᵢᵢ).
Leaving a group g out turns its errors into (I − H_gg)⁻¹e_g.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.kernel import Kernel, ridge_factor

PENALTIES = np.logspace(2, -4, 13)  # a tie goes to the first, the smoothest
JITTER = 1e-12  # of the trace; it lets landmarks be twins
BLOCK_ROWS = 1_000


@dataclass(frozen=True)
class RidgePath:
    """The coefficients at a penalty γ are basis · loadings/(eigenvalues + γ)."""

    eigenvalues: Floats
    basis: Floats
    loadings: Floats
    left_out: Floats  # (penalties, judged rows, responses): each predicted from the other rows

    def coefficients(self, penalties: Floats | float) -> Floats:
        """For one penalty, or one for each response."""
        return self.basis @ (self.loadings / (self.eigenvalues[:, None] + penalties))


def exact_path(kernel: Kernel, X: Floats, T: Floats, kin: Indexes | None = None) -> RidgePath:
    eigenvalues, U = _decomposed(kernel(X, X))
    loadings = U.T @ T
    inverses = 1 / (eigenvalues + PENALTIES[:, None])
    errors = _for_each_penalty(U, inverses, loadings)  # over γ, as I − H = γ·U·diag(inverses)·Uᵀ
    if kin is None:
        errors /= (inverses @ (U * U).T)[:, :, None]
    else:
        for rows in (np.flatnonzero(kin == code) for code in np.unique(kin)):
            for of_penalty, inverse in zip(errors, inverses, strict=True):
                of_penalty[rows] = np.linalg.solve(U[rows] * inverse @ U[rows].T, of_penalty[rows])
    return RidgePath(eigenvalues, U, loadings, T - errors)


def landmark_path(
    kernel: Kernel, X: Floats, T: Floats, landmarks: Floats, judged: Indexes
) -> RidgePath:
    """Nyström's approximation: ridge regression of all rows on their kernel values at landmarks.

    With LLᵀ the landmarks' own kernel, a row's features are L⁻¹ times those values.
    """
    K = kernel(landmarks, landmarks)
    L, _ = ridge_factor(K, JITTER * K.trace())

    def features(rows: Floats) -> Floats:
        values = kernel(rows, landmarks).T
        return solve_triangular(L, values, lower=True, overwrite_b=True, check_finite=False).T

    gram, cross = np.zeros(L.shape), np.zeros((len(L), T.shape[1]))
    for block in row_blocks(len(X), len(L), BLOCK_ROWS):
        F = features(X[block])
        gram += F.T @ F
        cross += F.T @ T[block]
    eigenvalues, V = _decomposed(gram)
    basis, loadings = solve_triangular(L, V, lower=True, trans="T"), V.T @ cross
    inverses = 1 / (eigenvalues + PENALTIES[:, None])

    left_out = np.empty((len(PENALTIES), len(judged), T.shape[1]))
    for block in row_blocks(len(judged), len(L), BLOCK_ROWS):
        F, truth = kernel(X[judged[block]], landmarks) @ basis, T[judged[block]]
        errors = truth - _for_each_penalty(F, inverses, loadings)
        left_out[:, block] = truth - errors / (1 - inverses @ (F * F).T)[:, :, None]
    return RidgePath(eigenvalues, basis, loadings, left_out)


def kernel_product(kernel: Kernel, X: Floats, centres: Floats, coefficients: Floats) -> Floats:
    blocks = row_blocks(len(X), len(centres), BLOCK_ROWS)
    return np.vstack([kernel(X[block], centres) @ coefficients for block in blocks])


def _decomposed(matrix: Floats) -> tuple[Floats, Floats]:
    eigenvalues, vectors = np.linalg.eigh(matrix)  # unlike SciPy's, it lets other threads run
    return np.maximum(eigenvalues, 0), vectors


def _for_each_penalty(F: Floats, inverses: Floats, loadings: Floats) -> Floats:
    return np.tensordot(F, inverses[:, :, None] * loadings, axes=(1, 1)).transpose(1, 0, 2)
