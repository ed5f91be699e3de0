"""Kernel ridge regression for several penalties γ, with the leave-one-out of each.

With the hat matrix H = K(K + γI)⁻¹, leaving row i out turns its error eᵢ into eᵢ/(1 − Hᵢᵢ).
Leaving a group g out turns its errors into (I − H_gg)⁻¹e_g.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dtrtri

from metricviz.core.arrays import Floats, Indexes, row_blocks, row_dots
from metricviz.core.kernel import Kernel, ridge_factor

PENALTIES = np.logspace(2, -4, 13)  # a tie goes to the first, the smoothest
JITTER = 1e-12  # of the trace; it lets landmarks be twins
BLOCK_ROWS = 1_000
MAX_DECOMPOSED_ROWS = 1_500  # up to here, fitting every penalty takes about half a second


@dataclass(frozen=True)
class RidgePath:
    penalties: Floats
    coefficients: Floats  # (penalties, centres, responses)
    left_out: Floats  # (penalties, judged rows, responses): each predicted from the other rows


def exact_path(
    kernel: Kernel, X: Floats, T: Floats, kin: Indexes | None, pooled: bool
) -> RidgePath:
    """On a long table, only the penalties that its two halves find best are fitted.

    That is one for each response, or one for them all if they are `pooled`.
    """
    K = kernel(X, X)
    if len(X) > MAX_DECOMPOSED_ROWS:
        errors = np.zeros((len(PENALTIES), T.shape[1]))
        # Near rows stay together: without their twins, they would ask for too large a γ.
        for rows in np.array_split(np.argsort(K[K.diagonal().argmax()], kind="stable"), 2):
            half = _decomposed_path(
                K[np.ix_(rows, rows)], T[rows], None if kin is None else kin[rows]
            )
            errors += np.sum((tamed(half.left_out, T) - T[rows]) ** 2, axis=1)
        best = PENALTIES[np.unique((errors.sum(axis=1) if pooled else errors).argmin(axis=0))]
        with suppress(np.linalg.LinAlgError):  # rounding can outweigh the smallest penalties
            return _path(best, (_inverse_root(K, penalty) for penalty in best), T, kin)
    return _decomposed_path(K, T, kin)


def _decomposed_path(K: Floats, T: Floats, kin: Indexes | None) -> RidgePath:
    eigenvalues, U = _decomposed(K)
    return _path(PENALTIES, (U / np.sqrt(eigenvalues + penalty) for penalty in PENALTIES), T, kin)


def _inverse_root(K: Floats, penalty: float) -> Floats:
    return np.tril(dtrtri(ridge_factor(K, penalty)[0], lower=True, overwrite_c=True)[0]).T


def _path(penalties: Floats, roots: Iterable[Floats], T: Floats, kin: Indexes | None) -> RidgePath:
    """Each root F has FFᵀ = (K + γI)⁻¹, which is (I − H)/γ."""
    groups = [] if kin is None else [np.flatnonzero(kin == code) for code in np.unique(kin)]
    coefficients, errors = np.empty((2, len(penalties), *T.shape))
    for F, alphas, misses in zip(roots, coefficients, errors, strict=True):
        alphas[:] = F @ (F.T @ T)
        misses[:] = alphas / row_dots(F, F)[:, None]
        for rows in groups:
            misses[rows] = np.linalg.solve(F[rows] @ F[rows].T, alphas[rows])
    return RidgePath(penalties, coefficients, T - errors)


def tamed(left_out: Floats, T: Floats) -> Floats:
    """Kept near the responses' range, so that one far row's wild guess decides nothing."""
    margin = np.ptp(T, axis=0) / 4
    return np.clip(left_out, T.min(axis=0) - margin, T.max(axis=0) + margin)


def landmark_path(
    kernel: Kernel,
    X: Floats,
    T: Floats,
    landmarks: Floats,
    judged: Indexes,
    penalties: Floats = PENALTIES,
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
    inverses = 1 / (eigenvalues + penalties[:, None])

    left_out = np.empty((len(penalties), len(judged), T.shape[1]))
    for block in row_blocks(len(judged), len(L), BLOCK_ROWS):
        F, truth = kernel(X[judged[block]], landmarks) @ basis, T[judged[block]]
        errors = truth - _for_each_penalty(F, inverses, loadings)
        left_out[:, block] = truth - errors / (1 - inverses @ (F * F).T)[:, :, None]
    return RidgePath(penalties, _for_each_penalty(basis, inverses, loadings), left_out)


def kernel_product(kernel: Kernel, X: Floats, centres: Floats, coefficients: Floats) -> Floats:
    blocks = row_blocks(len(X), len(centres), BLOCK_ROWS)
    return np.vstack([kernel(X[block], centres) @ coefficients for block in blocks])


def _decomposed(matrix: Floats) -> tuple[Floats, Floats]:
    eigenvalues, vectors = np.linalg.eigh(matrix)  # unlike SciPy's, it lets other threads run
    return np.maximum(eigenvalues, 0), vectors


def _for_each_penalty(F: Floats, inverses: Floats, loadings: Floats) -> Floats:
    return np.tensordot(F, inverses[:, :, None] * loadings, axes=(1, 1)).transpose(1, 0, 2)
