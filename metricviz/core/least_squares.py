"""Solvers for the symmetric M of a pair problem. Each also says whether it converged."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse.linalg import LinearOperator, cg, lsqr

from metricviz.core.arrays import Floats, row_dots
from metricviz.core.pairs import AllPairs, ChosenPairs, weighted_scatter

TOLERANCE = 1e-12
ROUGH_TOLERANCE = 5e-7
ROUGH_ITERATIONS = 20
MAX_ITERATIONS = 5_000
LEVERAGE_ROWS = 256


def solve_all_pairs(problem: AllPairs) -> tuple[Floats, bool]:
    """Preconditioned conjugate gradients on G(M) = R, which has one solution.

    Single precision halves the cost of a product. It corrects the double-precision residual for as
    long as that goes quickly, and double precision does whatever is left.
    """
    rank, singles = problem.rank, problem.Z.astype(np.float32)
    normal = _on_flat_matrices(problem.normal, rank)
    rough_normal = _on_flat_matrices(partial(problem.normal, Z=singles), rank)
    solve = partial(cg, M=_on_flat_matrices(_leverage_preconditioner(problem.Z), rank))
    residual = problem.right_side.ravel()
    M, allowed = np.zeros(rank * rank), TOLERANCE * np.linalg.norm(residual)
    slow = False
    while (size := np.linalg.norm(residual)) > allowed and not slow:
        wanted = max(ROUGH_TOLERANCE, allowed / size / 2)
        correction, _ = solve(rough_normal, residual / size, rtol=wanted, maxiter=ROUGH_ITERATIONS)
        M += size * correction
        residual = problem.right_side.ravel() - normal @ M
        slow = bool(np.linalg.norm(residual) > size * np.sqrt(ROUGH_TOLERANCE))
    correction, unfinished = solve(normal, residual, rtol=0, atol=allowed, maxiter=MAX_ITERATIONS)
    return (M + correction).reshape(rank, rank), not unfinished


def solve_chosen_pairs(problem: ChosenPairs) -> tuple[Floats, bool]:
    """LSQR from zero, which gives the minimum-norm M when the pairs leave it open."""
    rank = problem.rank
    operator = LinearOperator(
        (problem.n_pairs, rank * rank),
        matvec=lambda flat: problem.fitted(flat.reshape(rank, rank)),
        rmatvec=lambda weights: problem.adjoint(weights).ravel(),
        dtype=np.float64,
    )
    # LSQR's stopping rule is not scale-free, so both sides are brought to about unit size.
    gain = float(np.linalg.norm(problem.fitted(np.eye(rank)))) or 1.0
    size = np.sqrt(problem.zero_loss) or 1.0
    solution, _, iterations, *_ = lsqr(
        operator / gain,
        problem.squared_distances / size,
        atol=TOLERANCE / 100,
        btol=TOLERANCE / 100,
        conlim=0,
        iter_lim=MAX_ITERATIONS,
    )
    return solution.reshape(rank, rank) * size / gain, iterations < MAX_ITERATIONS


def _leverage_preconditioner(Z: Floats) -> Callable[[Floats], Floats]:
    """Invert a likeness of G: exact in the rows of highest leverage, isotropic in the rest.

    Those few rows cause G's large eigenvalues. The likeness is a multiple of the identity
    plus one rank-one term for each of them and one for the trace, so Woodbury's formula applies.
    """
    n_rows, rank = Z.shape
    leverages = row_dots(Z, Z)
    n_exact = min(n_rows, LEVERAGE_ROWS, 4 * rank)
    order = np.argpartition(-leverages, n_exact - 1)
    exact, rest = order[:n_exact], order[n_exact:]
    isotropic = n_rows * np.sum(leverages[rest] ** 2) / (rank * (rank + 2))
    multiple = 2 + 2 * isotropic
    rows = Z[exact]
    kernel = np.block(
        [[(rows @ rows.T) ** 2, leverages[exact, None]], [leverages[exact], np.array(rank)]]
    )
    term_weights = np.append(np.full(n_exact, n_rows), 1 + isotropic)
    factor = cho_factor(kernel + np.diag(multiple / term_weights), check_finite=False)

    def apply(M: Floats) -> Floats:
        overlaps = np.append(row_dots(rows @ M, rows), np.trace(M))
        amounts = cho_solve(factor, overlaps, check_finite=False)
        return (M - weighted_scatter(rows, amounts[:-1]) - amounts[-1] * np.eye(rank)) / multiple

    return apply


def _on_flat_matrices(function: Callable[[Floats], Floats], rank: int) -> LinearOperator:
    return LinearOperator(
        (rank * rank, rank * rank),
        matvec=lambda flat: function(flat.reshape(rank, rank)).ravel(),
        dtype=np.float64,
    )
