"""Ridge regression on near pairs: which change of metric pushes mismatched neighbours away?

Minimise Σ w·(vᵀΔv + aᵢ − t)² + γ‖Δ‖² over symmetric Δ and one intercept aᵢ for each anchor,
where v is the difference of a pair, w its weight and t how much its targets differ.
With the intercepts, only the order of an anchor's neighbours counts, as it does in kNN.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from metricviz.core.arrays import Floats, Singles, row_blocks
from metricviz.core.interruption import checkpoint
from metricviz.core.local_pairs import FITTING_DECAY, WIDE_COLUMNS, NearPairs

# γ is counted in anchors: it is this many times what one anchor's pairs add to the curvature of
# one entry of Δ. So a small table barely moves the metric, and a large one outvotes the ridge.
# The sizes are empirical. The full Δ has far more entries and is applied six times, so it is held
# back harder.
DIAGONAL_RIDGE = 100.0
FULL_RIDGE = 250.0
# Δ is only a step, after which the neighbours change, so a residual of 3% is close enough. The
# ridge keeps the equations well conditioned, and stopping early only shrinks Δ a little more.
TOLERANCE = 0.03
MAX_ITERATIONS = 4
# Expanding vᵀΔv cancels digits. Up to this ratio of squared length to reach, four are left.
MAX_CANCELLATION = 1e3
FEW_ROWS = 500  # a product with all of them is quicker than gathering each anchor's own


def diagonal_change(pairs: NearPairs) -> Floats:
    """The diagonal of the best diagonal Δ."""
    if _can_expand(pairs):
        return _expanded_diagonal_change(pairs)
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
    if _can_expand(pairs):
        return _expanded_full_change(pairs, n_columns)
    V = pairs.differences(n_columns)
    return _solve(
        pairs,
        fitted=lambda change: np.einsum("ij,ij->i", V @ change, V),
        adjoint=lambda amounts: V.T @ (amounts[:, None] * V),
        ridge=FULL_RIDGE * _curvature(pairs, np.einsum("ij,ij->i", V, V) / V.shape[1]),
    )


def _can_expand(pairs: NearPairs) -> bool:
    """Whether to work on the rows, with vᵀΔv = zᵢᵀΔzᵢ + zⱼᵀΔzⱼ − 2zᵢᵀΔzⱼ, and form no v.

    A row is in some thirty pairs, so on a wide table that saves most of the work and memory.
    """
    n_rows, n_columns = pairs.points.shape
    return n_columns > WIDE_COLUMNS and bool(
        np.vdot(pairs.points, pairs.points) / n_rows < MAX_CANCELLATION * pairs.reaches.mean()
    )


def _expanded_diagonal_change(pairs: NearPairs) -> Floats:
    Z = pairs.points
    anchors, squares = Z[pairs.anchors], Z * Z

    def fitted(change: Singles) -> Singles:
        return _pair_values(pairs, Z, squares @ change, anchors * change)

    def adjoint(amounts: Singles) -> Singles:
        row_totals, pulls = _spread_over_rows(pairs, Z, amounts)
        return row_totals @ squares - 2 * np.einsum("ij,ij->j", anchors, pulls)

    mean_squares = fitted(np.full(Z.shape[1], 1 / Z.shape[1], dtype=np.float32))
    return _solve(pairs, fitted, adjoint, DIAGONAL_RIDGE * _curvature(pairs, mean_squares))


def _expanded_full_change(pairs: NearPairs, n_columns: int) -> Floats:
    Z = np.ascontiguousarray(pairs.points[:, :n_columns])
    anchors = Z[pairs.anchors]

    def values(mapped: Singles) -> Singles:
        return _pair_values(pairs, Z, np.einsum("ij,ij->i", mapped, Z), mapped[pairs.anchors])

    def adjoint(amounts: Singles) -> Singles:
        row_totals, pulls = _spread_over_rows(pairs, Z, amounts)
        cross = anchors.T @ pulls
        return Z.T @ (row_totals[:, None] * Z) - cross - cross.T

    ridge = FULL_RIDGE * _curvature(pairs, values(Z) / Z.shape[1])
    return _solve(pairs, lambda change: values(Z @ change), adjoint, ridge)


def _pair_values(pairs: NearPairs, Z: Singles, lengths: Singles, mapped: Singles) -> Singles:
    """vᵀΔv over the reach, from every row's zᵀΔz and every anchor's Δz."""
    values = lengths[pairs.neighbours] + lengths[pairs.anchors, None]
    if len(Z) <= FEW_ROWS:
        values -= 2 * np.take_along_axis(mapped @ Z.T, pairs.neighbours, axis=1)
    else:
        for block in row_blocks(len(values), values.shape[1] * Z.shape[1]):
            near = Z.take(pairs.neighbours[block], axis=0)
            values[block] -= 2 * (near @ mapped[block, :, None])[..., 0]
    return (values / pairs.reaches).ravel()


def _spread_over_rows(pairs: NearPairs, Z: Singles, amounts: Singles) -> tuple[Singles, Singles]:
    """The total amount on each row as a neighbour, and each anchor's Σ amount·zⱼ.

    An anchor's amounts sum to zero, which is why its own zᵢzᵢᵀ has no term.
    """
    n_anchors, k = pairs.neighbours.shape
    scaled, rows = (amounts.reshape(-1, k) / pairs.reaches).ravel(), pairs.neighbours.ravel()
    links = sparse.csr_array((scaled, rows, np.arange(n_anchors + 1) * k), (n_anchors, len(Z)))
    pulls = (links.toarray() if len(Z) <= FEW_ROWS else links) @ Z
    return np.bincount(rows, scaled, len(Z)).astype(np.float32), pulls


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

    wanted = adjoint(weighted(pairs.wanted()))

    def normal(flat: Singles) -> Singles:
        checkpoint()
        change = flat.reshape(wanted.shape)
        return (adjoint(weighted(fitted(change))) + ridge * change).ravel()

    operator = LinearOperator((wanted.size, wanted.size), normal, dtype=np.float32)
    change, _ = cg(operator, wanted.ravel(), rtol=TOLERANCE, atol=1e-10, maxiter=MAX_ITERATIONS)
    return change.reshape(wanted.shape).astype(np.float64)
