"""Solvers for the symmetric M of a pair problem. Each also says whether it converged."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky
from scipy.linalg.lapack import dpotrs
from scipy.sparse.linalg import LinearOperator, cg, lsqr

from metricviz.core.arrays import Floats, row_dots
from metricviz.core.interruption import checkpoint
from metricviz.core.pairs import AllPairs, ChosenPairs, weighted_scatter

TOLERANCE = 1e-12
ROUGH_TOLERANCE = 5e-7
ROUGH_ITERATIONS = 20
MAX_ITERATIONS = 5_000
LEVERAGE_ROWS = 256  # their kernel's Cholesky factor then costs about one step of the solver
# With an unknown for each row, a step costs n² in place of 4nr², after n²r to form the kernel.
DUAL_ROWS_PER_RANK = 16
DUAL_MAX_ROWS = 4_096  # the n×n kernel then takes 134 MB


def solve_all_pairs(problem: AllPairs) -> tuple[Floats, bool]:
    """The one solution of G(M) = R."""
    if len(problem.Z) <= min(DUAL_ROWS_PER_RANK * problem.rank, DUAL_MAX_ROWS):
        return _solve_for_rows(problem)
    return _solve_for_entries(problem)


def _solve_for_rows(problem: AllPairs) -> tuple[Floats, bool]:
    """The same equations with one unknown for each row, in place of one for each entry of M.

    With C = ZᵀY and dᵢ = zᵢᵀMzᵢ − ‖yᵢ‖², they read M = CCᵀ − ½·Σ eᵢzᵢzᵢᵀ, where e = (nI + 11ᵀ)d.
    Putting that M into d gives ((nI + 11ᵀ)⁻¹ + ½K)·e = ‖Cᵀzᵢ‖² − ‖yᵢ‖², with Kᵢⱼ = (zᵢᵀzⱼ)².
    """
    Z, n_rows = problem.Z, len(problem.Z)
    system = Z @ Z.T
    system *= system
    system -= 1 / n_rows**2
    system[np.diag_indices(n_rows)] += 2 / n_rows  # twice the matrix above, so this solves for e/2
    explained = Z @ problem.cross
    halves, unfinished = cg(
        system,
        row_dots(explained, explained) - problem.norms,
        M=sparse.diags_array(1 / system.diagonal()),
        rtol=0,
        atol=TOLERANCE / 100 * np.linalg.norm(problem.norms),
        maxiter=MAX_ITERATIONS,
        callback=lambda _: checkpoint(),
    )
    return problem.cross @ problem.cross.T - weighted_scatter(Z, halves), not unfinished


def _solve_for_entries(problem: AllPairs) -> tuple[Floats, bool]:
    """Preconditioned conjugate gradients on M itself.

    Single precision halves the cost of a product. It corrects the double-precision residual for as
    long as that goes quickly, and double precision does whatever is left.
    """
    rank, singles = problem.rank, problem.Z.astype(np.float32, order="F")
    normal = _on_flat_matrices(problem.normal, rank)
    rough_normal = _on_flat_matrices(partial(problem.normal, Z=singles), rank)
    inverse = _leverage_preconditioner(problem.Z)
    rough_inverse = _on_flat_matrices(inverse(np.float32), rank)
    residual = problem.right_side.ravel()
    M, allowed = np.zeros(rank * rank), TOLERANCE * np.linalg.norm(residual)
    slow = False
    while (size := np.linalg.norm(residual)) > allowed and not slow:
        wanted = max(ROUGH_TOLERANCE, allowed / size / 2)
        correction, _ = cg(
            rough_normal, residual / size, M=rough_inverse, rtol=wanted, maxiter=ROUGH_ITERATIONS
        )
        left = residual - normal @ (size * correction)
        if np.linalg.norm(left) < size:
            M, residual = M + size * correction, left
        slow = bool(np.linalg.norm(residual) > size * np.sqrt(ROUGH_TOLERANCE))
    correction, unfinished = cg(
        normal,
        residual,
        M=_on_flat_matrices(inverse(np.float64), rank),
        rtol=0,
        atol=allowed,
        maxiter=MAX_ITERATIONS,
    )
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


def _leverage_preconditioner(Z: Floats) -> Callable[[type], Callable[[Floats], Floats]]:
    """Invert a likeness of G: exact in the rows of highest leverage, isotropic in the rest.

    Those few rows cause G's large eigenvalues. The likeness is a multiple of the identity
    plus one rank-one term for each of them and one for the trace, so Woodbury's formula applies.
    The result takes a precision, and gives the function.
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
    factor = cholesky(kernel + np.diag(multiple / term_weights), check_finite=False)

    identity = np.eye(rank)

    def apply(rounded: Floats, M: Floats) -> Floats:
        overlaps = np.append(row_dots(rounded @ M.astype(rounded.dtype), rounded), np.trace(M))
        amounts = dpotrs(factor, overlaps)[0]
        scatter = weighted_scatter(rounded, amounts[:-1].astype(rounded.dtype))
        return (M - scatter - amounts[-1] * identity) / multiple

    return lambda precision: partial(apply, rows.astype(precision, order="F"))


def _on_flat_matrices(function: Callable[[Floats], Floats], rank: int) -> LinearOperator:
    return LinearOperator(
        (rank * rank, rank * rank),
        matvec=lambda flat: function(flat.reshape(rank, rank)).ravel(),
        dtype=np.float64,
    )
