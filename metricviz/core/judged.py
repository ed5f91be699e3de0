"""A metric from some pairs: whiten by the near ones, regress on vᵀBv, and clip.

V has one row for each pair: its difference. What is wanted of it is a squared distance.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from metricviz.core.agreement import pair_scores
from metricviz.core.arrays import Floats, Indexes, row_dots
from metricviz.core.interruption import checkpoint
from metricviz.core.spectrum import principal_axes

PENALTIES = (10.0, 0.3, 0.03)  # multiples of the near pairs' mean eigenvalue
PULLS = (3_000.0, 300.0, 30.0, 3.0)  # counted in pairs. A tie goes to the first of each
MAX_RESHAPED = 100  # directions, the widest after whitening
MAX_TUNING_PAIRS = 3_000
TUNING_FOLDS = 3
EXACT = 1e-9  # the largest relative residual that is still rounding


@dataclass(frozen=True)
class JudgedFit:
    components: Floats
    factor: Floats  # F, where B before clipping is Fᵀ·diag(signs)·F
    signs: Floats
    penalty: float
    pull: float


def fit_judged(
    V: Floats, wanted: Floats, judged: bool, pairs: Indexes, rng: np.random.Generator
) -> JudgedFit:
    """`pairs` numbers the rows, so that tuning can hide a pair with both of them."""
    scales = np.sqrt(np.mean(V**2, axis=0))
    scales = np.divide(1, scales, out=np.zeros_like(scales), where=scales > 0)
    exact = None if judged else _exact(V * scales, wanted)
    if exact is not None:
        return _clipped(exact[0], exact[1] * scales[:, None], 0.0, 0.0)
    penalty, pull = _tuned(V, wanted, judged, pairs, rng)
    whitening = _whitening(V, wanted)(penalty)
    return _clipped(next(_regressions(V @ whitening, wanted, [pull])), whitening, penalty, pull)


def _tuned(
    V: Floats, wanted: Floats, judged: bool, pairs: Indexes, rng: np.random.Generator
) -> tuple[float, float]:
    scores = np.zeros((len(PENALTIES), len(PULLS)))
    fold_of = (rng.permutation(pairs.max() + 1) % TUNING_FOLDS)[pairs]
    for number in range(TUNING_FOLDS):
        inside = np.sum(fold_of == number, axis=1)
        train, test = (
            rng.permutation(np.flatnonzero(inside == n))[:MAX_TUNING_PAIRS] for n in (0, 2)
        )
        if min(len(np.unique(wanted[rows])) for rows in (train, test)) < 2 or not V[train].any():
            continue
        whiten = _whitening(V[train], wanted[train])
        for row, penalty in zip(scores, PENALTIES, strict=True):
            whitening = whiten(penalty)
            for place, M in enumerate(_regressions(V[train] @ whitening, wanted[train], PULLS)):
                found = V[test] @ _clipped(M, whitening, penalty, 0).components.T
                row[place] += pair_scores(row_dots(found, found), wanted[test], judged).mean()
    best = np.unravel_index(scores.round(9).argmax(), scores.shape)
    return PENALTIES[best[0]], PULLS[best[1]]


def _whitening(V: Floats, wanted: Floats) -> Callable[[float], Floats]:
    """For any λ: the map, on the directions that the pairs span, the widest first."""
    _, span = principal_axes(V, np.zeros(V.shape[1]), "auto")
    spanned = V @ span
    near = spanned[wanted <= min(np.median(wanted), wanted.mean())]
    eigenvalues, axes = np.linalg.eigh(near.T @ near)
    spreads = np.mean((spanned @ axes) ** 2, axis=0)

    def at(penalty: float) -> Floats:
        scales = 1 / (np.maximum(eigenvalues, 0) + penalty * (eigenvalues.mean() or 1.0))
        order = np.argsort(-spreads * scales, kind="stable")
        return (span @ axes * np.sqrt(scales / (spreads @ scales)))[:, order]

    return at


def _regressions(Z: Floats, wanted: Floats, pulls: Sequence[float]) -> Iterator[Floats]:
    """For each pull, the M of wanted ≈ zᵀMz + intercept that stays near a multiple of I.

    A pair weighs 1/(‖z‖² + half the mean), so that far pairs do not decide.
    """
    lengths = row_dots(Z, Z)
    roots = 1 / (lengths + lengths.mean() / 2)
    free = np.linalg.pinv(plain := np.column_stack([roots, roots * lengths]))
    leading = Z[:, :MAX_RESHAPED] * np.sqrt(roots)[:, None]
    aim, width = roots * wanted, leading.shape[1]
    curvature = np.mean(row_dots(leading, leading) ** 2) / width**2
    change = np.zeros((width, width))
    for pull in pulls:
        change = _least_squares(
            leading, aim, lambda values: values - plain @ (free @ values), pull * curvature, change
        )
        slope = (free @ (aim - row_dots(leading @ change, leading)))[1]
        # Where distance says nothing, the slope can be negative, and clipping would leave no map.
        M = np.eye(Z.shape[1]) * max(slope, 1e-3 * wanted.mean())
        M[:width, :width] += change
        yield M


def _exact(V: Floats, wanted: Floats) -> tuple[Floats, Floats] | None:
    """M and its whitening, where some quadratic form gives these very distances."""
    eigenvalues, axes = principal_axes(V, np.zeros(V.shape[1]), "auto")
    rank = len(eigenvalues)
    n_unknowns = rank * (rank + 1) // 2
    if len(V) <= n_unknowns or rank > MAX_RESHAPED:
        return None
    whitening = axes / np.sqrt(eigenvalues)
    lengths = np.linalg.norm(Z := V @ whitening, axis=1) + 1e-300
    Z, aim, M = Z / lengths[:, None], wanted / (lengths**2 + 1e-300), np.zeros((rank, rank))
    if not np.isfinite(aim @ aim):
        return None
    for tolerance, allowed in (1e-4, 1e-2), (1e-14, EXACT):  # noise shows after a few steps
        M = _least_squares(Z, aim, lambda values: values, 0.0, M, tolerance)
        if np.linalg.norm(row_dots(Z @ M, Z) - aim) > allowed * np.linalg.norm(aim):
            return None
    return M, whitening


def _least_squares(
    Z: Floats,
    aim: Floats,
    unexplained: Callable[[Floats], Floats],
    ridge: float,
    start: Floats,
    tolerance: float = 1e-2,
) -> Floats:
    """Minimise ‖unexplained(zᵀMz − aim)‖² + ridge·‖M‖², by conjugate gradients."""

    def adjoint(values: Floats) -> Floats:
        checkpoint()
        return (Z.T @ (unexplained(values)[:, None] * Z)).ravel()

    def product(flat: Floats) -> Floats:
        return adjoint(row_dots(Z @ flat.reshape(start.shape), Z)) + ridge * flat

    normal = LinearOperator((start.size, start.size), product, dtype=float)
    found = cg(normal, adjoint(aim), start.ravel(), rtol=tolerance, maxiter=2_000)[0]
    return found.reshape(start.shape)


def _clipped(M: Floats, whitening: Floats, penalty: float, pull: float) -> JudgedFit:
    eigenvalues, axes = np.linalg.eigh(M)
    factor = (whitening @ axes * np.sqrt(np.abs(eigenvalues))).T[::-1]
    signs = np.sign(eigenvalues[::-1])
    return JudgedFit(factor * (signs > 0)[:, None], factor, signs, penalty, pull)
