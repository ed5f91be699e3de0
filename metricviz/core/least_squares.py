"""Solvers for the M of a pair problem, free or positive semidefinite. Each says if it converged."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, lstsq
from scipy.linalg.lapack import dpotrs
from scipy.sparse.linalg import LinearOperator, cg, lsqr

from metricviz.core.arrays import Floats, row_dots
from metricviz.core.interruption import checkpoint
from metricviz.core.pairs import AllPairs, ChosenPairs, PairProblem, weighted_scatter

TOLERANCE = 1e-12
MAX_ITERATIONS = 5_000
MAX_DIRECT_CELLS = 1_000_000  # chosen pairs × entries of M
LEVERAGE_ROWS = 256  # their kernel's Cholesky factor then costs about one step of the solver
# With an unknown for each row, a step costs n² in place of 4nr², after n²r to form the kernel.
DUAL_ROWS_PER_RANK = 16
DUAL_MAX_ROWS = 4_096  # the n×n kernel then takes 134 MB

PSD_TOLERANCE = 1e-8
MAX_PSD_STEPS = 3_000
BALANCING_ROUNDS = 4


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
    """Preconditioned conjugate gradients on M itself."""
    rank = problem.rank
    M, unfinished = cg(
        _on_flat_matrices(problem.normal, rank),
        problem.right_side.ravel(),
        M=_on_flat_matrices(_leverage_preconditioner(problem.Z), rank),
        rtol=TOLERANCE,
        maxiter=MAX_ITERATIONS,
    )
    return M.reshape(rank, rank), not unfinished


def solve_chosen_pairs(problem: ChosenPairs) -> tuple[Floats, bool]:
    """The minimum-norm M where the pairs leave it open: directly, or else by LSQR from zero."""
    rank = problem.rank
    if problem.n_pairs * rank * rank <= MAX_DIRECT_CELLS:
        return _solve_directly(problem), True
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


def _solve_directly(problem: ChosenPairs) -> Floats:
    """LSQR takes thousands of steps where there are about as many pairs as unknowns."""
    first, second = np.triu_indices(problem.rank)
    roots = np.where(first == second, 1, np.sqrt(2))  # so that the unknowns have M's own norm
    features = problem.vectors[:, first] * problem.vectors[:, second] * roots
    unknowns = lstsq(features, problem.squared_distances, TOLERANCE, lapack_driver="gelsy")[0]
    M = np.empty((problem.rank, problem.rank))
    M[first, second] = M[second, first] = unknowns / roots
    return M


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
    factor = cholesky(kernel + np.diag(multiple / term_weights), check_finite=False)

    def inverse(M: Floats) -> Floats:
        amounts = dpotrs(factor, np.append(row_dots(rows @ M, rows), np.trace(M)))[0]
        return (M - weighted_scatter(rows, amounts[:-1]) - amounts[-1] * np.eye(rank)) / multiple

    return inverse


def _on_flat_matrices(function: Callable[[Floats], Floats], rank: int) -> LinearOperator:
    return LinearOperator(
        (rank * rank, rank * rank),
        matvec=lambda flat: function(flat.reshape(rank, rank)).ravel(),
        dtype=np.float64,
    )


def psd_root(M: Floats) -> Floats:
    """L such that LLᵀ is M with its negative eigenvalues set to zero."""
    eigenvalues, directions = np.linalg.eigh(M)
    return directions * np.sqrt(np.maximum(eigenvalues, 0))


def best_psd_root(
    problem: PairProblem, unconstrained: Floats, tolerance: float = PSD_TOLERANCE
) -> tuple[Floats, bool]:
    """L such that LLᵀ minimises the loss over PSD matrices, and whether the search converged.

    Accelerated projected gradient with restarts, from the clipped solution. It runs on N, where
    M = TNTᵀ, and bounds the curvature by step·‖ΔN‖² + tr(ΔN)²/r. The trace is G's one stiff
    direction: giving it a term of its own lets all the others take long steps.
    """
    rank = problem.rank
    T = _balancing_map(problem)
    right_side = T.T @ problem.right_side @ T

    def normal(N: Floats) -> Floats:
        return T.T @ problem.normal(T @ N @ T.T) @ T

    root = psd_root(np.linalg.solve(T, np.linalg.solve(T, unconstrained).T))
    current = ahead = root @ root.T
    normal_current = normal_ahead = normal(current)
    curvature, momentum = 1 / rank, 1.0
    for _ in range(MAX_PSD_STEPS):
        root = _projected_step(ahead, normal_ahead - right_side, curvature)
        proposal = root @ root.T
        move = proposal - ahead
        bound = curvature * np.vdot(move, move) + np.trace(move) ** 2 / rank
        if bound <= tolerance**2 * problem.zero_loss:
            return T @ root, True
        normal_proposal = normal(proposal)
        if np.vdot(move, normal_proposal - normal_ahead) > bound * (1 + 1e-6):
            curvature *= 1.5
            continue
        if np.vdot(move, proposal - current) < 0:
            momentum = 1.0
        previous, momentum = momentum, (1 + np.sqrt(1 + 4 * momentum**2)) / 2
        push = (previous - 1) / momentum
        ahead = proposal + push * (proposal - current)
        normal_ahead = normal_proposal + push * (normal_proposal - normal_current)
        current, normal_current = proposal, normal_proposal
    return T @ psd_root(current), False


def _balancing_map(problem: PairProblem) -> Floats:
    """T with TᵀG(TTᵀ)T ≈ I. It keeps the PSD cone and evens out directions with outliers."""
    T = np.eye(problem.rank)
    for _ in range(BALANCING_ROUNDS):
        eigenvalues, directions = np.linalg.eigh(T.T @ problem.normal(T @ T.T) @ T)
        reached = eigenvalues > 1e-12 * eigenvalues[-1]  # few pairs may miss a direction
        T = T @ directions * np.where(reached, eigenvalues, eigenvalues[-1]) ** -0.25
    return T


def _projected_step(start: Floats, gradient: Floats, curvature: float) -> Floats:
    """The root of the PSD minimiser of the quadratic bound: eigenvalues shifted, then clipped."""
    rank = len(start)
    eigenvalues, directions = np.linalg.eigh(start - gradient / curvature)
    top_sums = np.append(0, np.cumsum(eigenvalues[::-1]))
    shift = np.max((top_sums - np.trace(start)) / (curvature * rank + np.arange(rank + 1)))
    return directions * np.sqrt(np.maximum(eigenvalues - shift, 0))
