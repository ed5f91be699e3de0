"""A metric learned from pairs that come with a distance, or with a yes or no."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from metricviz.core.arrays import Floats
from metricviz.core.judged import fit_judged
from metricviz.core.threads import blas_threads_for
from metricviz.errors import InputError
from metricviz.estimators.base import LinearMetric, check_count, generator_of
from metricviz.estimators.targets import check_magnitude

MAX_CELLS = 100_000_000


class PairMetric(LinearMetric):
    """Whiten by the near pairs' differences, regress on vᵀBv by ridge, and clip.

    λ and the ridge are chosen on pairs whose rows are both hidden. Distances that some metric
    gives exactly are fitted by plain least squares, which recovers it.

    Parameters
    ----------
    n_components : int or None
        Keep at most this many directions, first those that are stretched most.
    random_state : int, RandomState, Generator or None
        Seeds the choice of hidden rows.

    Attributes
    ----------
    components_ : the map, with at most one row for each direction that the pairs span.
    mean_ : the mean point, which `transform` subtracts.
    raw_metric_ : B before clipping.
    penalty_, pull_ : the chosen λ and ridge. Both are 0 for an exact fit.
    """

    def __init__(self, n_components: int | None = None, random_state: Any = 0) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, pairs: ArrayLike, y: ArrayLike) -> Self:
        """`pairs` has shape (m, 2, features). In y, booleans or ±1 say alike (True, +1) or not,
        and other numbers are distances."""
        check_count("n_components", self.n_components, none_for_all=True)
        shape = np.shape(pairs)
        if len(shape) != 3 or shape[1] != 2 or np.shape(y) != shape[:1]:
            raise InputError(
                f"pairs has shape {shape}, and y has shape {np.shape(y)}. Give pairs of points, "
                "with shape (n_pairs, 2, n_features), and one value for each pair."
            )
        if np.prod(shape) > MAX_CELLS:
            raise InputError(f"pairs passes the limit of {MAX_CELLS:,} cells. Use fewer pairs.")
        points = check_array(pairs, dtype=np.float64, allow_nd=True, input_name="pairs")
        wanted, judged = _wanted(np.asarray(y))
        differences, rng = points[:, 0] - points[:, 1], generator_of(self.random_state)
        check_magnitude(differences, "pairs")
        if not differences.any():
            raise InputError("In all pairs the two points are equal. Give pairs that differ.")
        marks = np.einsum("pij,j->pi", points, rng.normal(size=shape[2]))  # equal for equal rows
        rows = np.unique(marks.ravel(), return_inverse=True)[1].reshape(-1, 2)
        with blas_threads_for(*differences.shape):
            fit = fit_judged(differences, wanted, judged, rows, rng)
        self.n_features_in_, self.mean_ = shape[2], points.mean(axis=(0, 1))
        self.components_ = fit.components[: self.n_components]
        self.penalty_, self.pull_ = fit.penalty, fit.pull
        self._factor, self._signs = fit.factor, fit.signs
        return self

    @property
    def raw_metric_(self) -> Floats:
        check_is_fitted(self)
        return self._factor.T * self._signs @ self._factor


def _wanted(y: np.ndarray) -> tuple[Floats, bool]:
    """The squared distances, and whether they stand for judgements."""
    if y.dtype.kind not in "biuf" or not np.isfinite(y).all():
        raise InputError("y holds text or gaps. Give all pairs a distance, or True or False.")
    if y.min() == y.max():
        raise InputError(
            "The pairs are all of one kind, so there is nothing to learn. Give pairs that are "
            "alike and pairs that are not."
        )
    if y.dtype.kind == "b" or np.isin(y, (-1, 1)).all():
        return 1.0 * (y != 1), True
    if y.dtype.kind != "f" and np.isin(y, (0, 1)).all():
        raise InputError(
            "y holds 0 and 1, which could be distances or answers. Give the pairs booleans or ±1 "
            "to say which are alike, or floats for distances."
        )
    if y.min() < 0:
        raise InputError(
            "Some pairs have a negative value, as similarities can and distances cannot. Give "
            "distances, such as the largest value less each value."
        )
    check_magnitude(y.astype(float), "y")
    return y.astype(float) ** 2, False
