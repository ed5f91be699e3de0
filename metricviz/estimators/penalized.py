"""Mahalanobis distance with a ridge penalty."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from metricviz.core.penalty import (
    MIN_HALVED_ROWS,
    halved_penalty,
    leave_one_out_penalty,
    ledoit_wolf_penalty,
)
from metricviz.core.spectrum import SOLVERS, total_spectrum, within_spectrum
from metricviz.core.threads import blas_threads_for
from metricviz.errors import InputError
from metricviz.estimators.base import LinearMetric, check_choice, check_count
from metricviz.estimators.targets import check_magnitude

SCATTERS = ("total", "within")


class PenalizedMahalanobis(LinearMetric):
    """distance²(x, x′) = (x−x′)ᵀ (XᵀX + λI)⁻¹ (x−x′), on the directions that X spans.

    Parameters
    ----------
    penalty : float, "auto" or "largest"
        λ. Zero is Mahalanobis distance and a large λ is Euclidean, each up to scale. "auto"
        chooses by leave-one-out kNN where y is given, and by Ledoit-Wolf where it is not.
        "largest" is the largest eigenvalue, which finds better neighbours than Ledoit-Wolf.
    n_components : int or None
        Keep at most this many directions: those with the largest eigenvalues, or with
        scatter="within" those that separate the classes best.
    center : bool
        Subtract the column means first. The within-class scatter always does.
    solver : "auto", "svd" or "gram"
        "gram" decomposes XᵀX: faster on tall data, but blind to singular values under about
        1e-7 of the largest. "auto" takes it only where it loses nothing.
    scatter : "total" or "within"
        "within" takes the scatter around the class means in place of XᵀX, and needs y. Numeric
        targets are cut into slices of like values, which act as classes.
    target : "auto", "classes" or "numeric"
        How y is read. With "auto", numbers are numeric unless they look like class codes.
    class_weight : None or "balanced"
        With "balanced", `penalty="auto"` aims at balanced accuracy.

    Attributes
    ----------
    components_ : diag(1/√(d+λ))·Vᵀ.
    mean_ : what `transform` subtracts.
    eigenvalues_ : d, descending.
    shrinkage_weights_ : √(d/(d+λ)).
    effective_dimension_ : the sum of the squared weights.
    penalty_ : the λ in use.
    """

    class_weight: str | None = None  # for an estimator that was pickled without the argument

    def __init__(
        self,
        penalty: float | str = 1.0,
        n_components: int | None = None,
        center: bool = True,
        solver: str = "auto",
        scatter: str = "total",
        target: str = "auto",
        class_weight: str | None = None,
    ) -> None:
        self.penalty = penalty
        self.n_components = n_components
        self.center = center
        self.solver = solver
        self.scatter = scatter
        self.target = target
        self.class_weight = class_weight

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """The choice of λ leaves out a row's whole group with it."""
        self._check_parameters(has_target=y is not None)
        targets, balanced = None, self.class_weight == "balanced"
        if y is not None and (self.scatter == "within" or self.penalty == "auto"):
            rows, targets = self._validate_supervised(X, y, self.target, groups)
        else:
            rows = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
            check_magnitude(rows, "X")
        with blas_threads_for(*rows.shape):
            if targets is not None and self.scatter == "within":
                whole = within_spectrum(rows, targets.groups(), self.solver)
            else:
                whole = total_spectrum(rows, self.center, self.solver)
            if not len(whole.eigenvalues):
                raise InputError(
                    "Every feature is constant, so all rows are alike. Add one that varies."
                )
            spectrum = whole.top(self.n_components)
            if self.penalty == "largest":
                self.penalty_ = float(whole.eigenvalues[0])
            elif self.penalty != "auto":
                self.penalty_ = float(self.penalty)
            elif targets is None:
                self.penalty_ = ledoit_wolf_penalty(whole, rows)
            elif (
                self.scatter == "within" and spectrum is not whole and len(rows) >= MIN_HALVED_ROWS
            ):
                self.penalty_ = halved_penalty(len(spectrum.eigenvalues), rows, targets, balanced)
            else:
                self.penalty_ = leave_one_out_penalty(spectrum, rows, targets, balanced)
        self.mean_ = spectrum.mean
        self.components_ = spectrum.components(self.penalty_)
        self.eigenvalues_ = spectrum.eigenvalues
        self.shrinkage_weights_ = spectrum.weights(self.penalty_)
        self.effective_dimension_ = spectrum.effective_dimension(self.penalty_)
        return self

    def _check_parameters(self, has_target: bool) -> None:
        check_choice("solver", self.solver, SOLVERS)
        check_choice("scatter", self.scatter, SCATTERS)
        if self.class_weight is not None:
            check_choice("class_weight", self.class_weight, ["balanced"])
        if not _is_penalty(self.penalty):
            raise InputError(
                f"penalty={self.penalty!r} cannot work. Give a finite number from 0 up, "
                '"auto" or "largest".'
            )
        check_count("n_components", self.n_components, none_for_all=True)
        if not isinstance(self.center, bool | np.bool_):
            raise InputError(f"center={self.center!r} cannot work. Give True or False.")
        if self.scatter == "within" and not has_target:
            raise InputError(
                'scatter="within" requires y to be passed, but the target y is None. '
                'Give the classes, or use scatter="total".'
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.scatter == "within"
        return tags


class Mahalanobis(PenalizedMahalanobis):
    """In textbook units: by the covariance, which is XᵀX over n − 1."""

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        super().fit(X, y, groups)
        self.components_ = self.components_ * np.sqrt(np.shape(X)[0] - 1)
        return self


def _is_penalty(value: Any) -> bool:
    if isinstance(value, str):
        return value in ("auto", "largest")
    return isinstance(value, int | float | np.integer | np.floating) and bool(0 <= value < np.inf)
