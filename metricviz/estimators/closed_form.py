"""A metric learned by least squares over pairs of rows."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.closed_form import PROJECTIONS, ClosedFormFit, Eigenform
from metricviz.core.least_squares import PSD_TOLERANCE
from metricviz.core.pairs import count_pairs, sample_pairs
from metricviz.core.threads import blas_threads_for
from metricviz.errors import InputError, warn
from metricviz.estimators.base import (
    SupervisedMetric,
    check_choice,
    check_count,
    generator_of,
    is_count,
)

MAX_PAIR_CELLS = 100_000_000
NOT_CONVERGED = (
    "The closed form stopped at its iteration limit, so that metric is approximate. More pairs "
    "make it settle sooner."
)


class ClosedFormMetric(SupervisedMetric):
    """Minimise Σ ((xᵢ−xⱼ)ᵀB(xᵢ−xⱼ) − ‖yᵢ−yⱼ‖²)² over symmetric B, then make B a metric.

    Parameters
    ----------
    pairs : "all", int or array of shape (m, 2)
        Every pair (exact, and no pair is ever formed), a number of distinct pairs to sample,
        or row indexes.
    projection : "clip" or "optimal"
        Set B's negative eigenvalues to zero, or find the PSD matrix that fits the pairs best.
    target : "auto", "classes" or "numeric"
        With "auto", numbers are numeric unless they look like class codes.
        Classes count as one-hot responses.
    random_state : int, RandomState, Generator or None
        Seeds the sample of pairs.
    n_components : int or None
        Keep at most this many directions, first those in which the mapped rows spread most.
    tol : float
        The search for the optimal projection ends at a step this small, relative to the targets.

    Attributes
    ----------
    components_ : A = √Δ Qᵀ, one row for each direction that X spans. With `n_components`,
        the leading rows of a rotation of it.
    mean_ : the column means, which `transform` subtracts.
    raw_metric_ : B before the projection.
    raw_eigenvalues_, eigenvalues_ : B's eigenvalues before and after it, descending.
    raw_loss_, loss_ : Σ(residual²) before and after it, over that of the zero metric.
    n_pairs_ : the number of pairs fitted.
    converged_ : False, with a warning, where the solver stopped at its iteration limit.
    """

    # An estimator that was pickled without these arguments finds them here.
    n_components: int | None = None
    tol = PSD_TOLERANCE

    _raw: Eigenform

    def __init__(
        self,
        pairs: str | int | ArrayLike = "all",
        projection: str = "clip",
        target: str = "auto",
        random_state: Any = None,
        n_components: int | None = None,
        tol: float = PSD_TOLERANCE,
    ) -> None:
        self.pairs = pairs
        self.projection = projection
        self.target = target
        self.random_state = random_state
        self.n_components = n_components
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Nothing is tuned, so `groups` changes nothing."""
        check_choice("projection", self.projection, PROJECTIONS)
        check_count("n_components", self.n_components, none_for_all=True)
        if not (isinstance(self.tol, Real) and 0 < self.tol < 1):
            raise InputError(f"tol={self.tol!r} cannot work. Give a number between 0 and 1.")
        rows, targets = self._validate_supervised(X, y, self.target, groups)
        pairs = choose_pairs(self.pairs, rows.shape, self.random_state)
        with blas_threads_for(*rows.shape):
            fit = ClosedFormFit(rows, targets, pairs)
            projected = fit.project(self.projection, self.n_components, self.tol)
        if fit.underdetermined:
            warn(
                f"The fit is underdetermined: {fit.problem.n_pairs:,} pairs for "
                f"{fit.n_unknowns:,} unknowns. This is the minimum-norm solution, one of many "
                "that fit as well. Use more pairs or fewer features."
            )
        if not projected.converged:
            warn(NOT_CONVERGED)
        self._raw = fit.raw
        self.converged_ = projected.converged
        self.mean_ = fit.mean
        self.components_ = projected.components
        self.raw_eigenvalues_ = fit.raw.all_eigenvalues()
        self.eigenvalues_ = projected.eigenvalues
        self.raw_loss_ = fit.raw_loss
        self.loss_ = projected.loss
        self.n_pairs_ = fit.problem.n_pairs
        return self

    @property
    def raw_metric_(self) -> Floats:
        # Built on demand: for wide data it is far larger than everything else.
        check_is_fitted(self)
        return self._raw.matrix()


def choose_pairs(request: Any, shape: tuple[int, ...], random_state: Any) -> Indexes | None:
    """The row indexes that a `pairs` parameter asks for. None stands for all pairs."""
    n_rows, n_features = shape
    if isinstance(request, str) and request == "all":
        return None
    if is_count(request):
        if request >= count_pairs(n_rows):
            return None
        _check_size(request, min(n_rows, n_features))
        return sample_pairs(n_rows, request, generator_of(random_state))
    pairs = np.asarray(request)
    if pairs.dtype.kind not in "iu" or pairs.shape[1:] != (2,) or not len(pairs):
        given = repr(request) if pairs.ndim == 0 else f"{pairs.dtype} with shape {pairs.shape}"
        raise InputError(
            f'pairs is {given}. Give "all", a positive whole number, '
            "or integer row indexes with shape (m, 2)."
        )
    if pairs.min() < 0 or pairs.max() >= n_rows:
        raise InputError(
            f"pairs has indexes from {pairs.min()} to {pairs.max()}, but X has {n_rows} rows. "
            f"Use indexes from 0 to {n_rows - 1}."
        )
    _check_size(len(pairs), min(n_rows, n_features))
    return pairs.astype(np.intp)


def _check_size(n_pairs: int, rank: int) -> None:
    if n_pairs * rank > MAX_PAIR_CELLS:
        raise InputError(
            f"{n_pairs:,} pairs of {rank:,} features pass the limit of {MAX_PAIR_CELLS:,} cells. "
            "Use fewer pairs, or all of them, which takes no such memory."
        )
