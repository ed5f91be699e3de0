"""Ridge regression on near pairs: which change of metric pushes mismatched neighbours away?

Minimise Σ w·(vᵀΔv + aᵢ − t)² + γ‖Δ‖² over symmetric Δ and one intercept aᵢ for each anchor,
where v is the difference of a pair, w its weight and t how much its targets differ.
With the intercepts, only the order of an anchor's neighbours counts, as it does in kNN.
"""

from collections.abc import Callable

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.core.local_pairs import FITTING_DECAY, NearPairs, Singles

DIAGONAL_RIDGE = 100.0
FULL_RIDGE = 250.0
TOLERANCE = 0.03
MAX_ITERATIONS = 4


def diagonal_change(pairs: NearPairs) -> Floats:
    """The diagonal of the best diagonal Δ."""
    squares = pairs.differences()
    squares *= squares
    return _solve(
        pairs,
        fitted=lambda change: squares @ change,
        adjoint=lambda amounts: amounts @ squares,
        ridge=DIAGONAL_RIDGE * _curvature(pairs, squares.mean(axis=1)),
    )


def full_change(pairs: NearPairs, n_columns: int) -> Floats:
    """The best Δ on the leading columns."""
    V = pairs.differences(n_columns)
    return _solve(
        pairs,
        fitted=lambda change: np.einsum("ij,ij->i", V @ change, V),
        adjoint=lambda amounts: V.T @ (amounts[:, None] * V),
        ridge=FULL_RIDGE * _curvature(pairs, np.einsum("ij,ij->i", V, V) / V.shape[1]),
    )


def _curvature(pairs: NearPairs, mean_squares: Singles) -> float:
    return float(pairs.weights(FITTING_DECAY).ravel() @ mean_squares**2) / len(pairs.anchors)


def _solve(
    pairs: NearPairs,
    fitted: Callable[[Singles], Singles],
    adjoint: Callable[[Singles], Singles],
    ridge: float,
) -> Floats:
    """A few steps of conjugate gradients: the ridge is large, so they suffice."""
    weights = pairs.weights(FITTING_DECAY)

    def weighted(values: Singles) -> Singles:
        """Centring each anchor's values eliminates its intercept."""
        values = values.reshape(weights.shape)
        return (weights * (values - (weights * values).sum(axis=1, keepdims=True))).ravel()

    residual = adjoint(weighted(pairs.wanted()))
    change, direction = np.zeros_like(residual), residual.copy()
    size = first_size = np.vdot(residual, residual)
    for _ in range(MAX_ITERATIONS):
        if size <= TOLERANCE**2 * first_size + 1e-20:
            break
        product = adjoint(weighted(fitted(direction))) + ridge * direction
        length = size / np.vdot(direction, product)
        change += length * direction
        residual -= length * product
        previous, size = size, np.vdot(residual, residual)
        direction = residual + size / previous * direction
    return change.astype(np.float64)
