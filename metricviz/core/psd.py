"""The positive semidefinite M that fits the pairs best."""

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.core.pairs import PairProblem

TOLERANCE = 1e-8
MAX_ITERATIONS = 3_000
BALANCING_ROUNDS = 4


def psd_root(M: Floats) -> Floats:
    """L such that LLᵀ is M with its negative eigenvalues set to zero."""
    eigenvalues, directions = np.linalg.eigh(M)
    return directions * np.sqrt(np.maximum(eigenvalues, 0))


def best_psd_root(
    problem: PairProblem, unconstrained: Floats, tolerance: float = TOLERANCE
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
    for _ in range(MAX_ITERATIONS):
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
