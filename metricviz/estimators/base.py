"""What every learned metric shares: all of it derives from `components_`."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from metricviz.core.arrays import Floats
from metricviz.core.targets import Targets
from metricviz.errors import InputError
from metricviz.estimators.saving import Versioned
from metricviz.estimators.targets import (
    TARGET_KINDS,
    check_magnitude,
    encode_targets,
    kin_codes,
    plain_labels,
)


class LinearMetric(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Versioned):
    """A distance ‖A(x − x′)‖. Subclasses set `components_` (A) and `mean_` in `fit`."""

    components_: Floats
    mean_: Floats

    def transform(self, X: ArrayLike) -> Floats:
        """Map rows to the space in which the learned distance is Euclidean."""
        return (new_rows(self, X) - self.mean_) @ self.components_.T

    def get_mahalanobis_matrix(self) -> Floats:
        """AᵀA, one row and one column for each feature."""
        check_is_fitted(self)
        return self.components_.T @ self.components_

    def get_metric(self) -> Callable[..., float]:
        """A function `(u, v, squared=False)` that later fits leave unchanged."""
        check_is_fitted(self)
        return _Distance(self.components_.copy())

    def pair_distance(self, pairs: ArrayLike) -> Floats:
        """The distance within each pair of points, given with shape (pairs, 2, features)."""
        check_is_fitted(self)
        points = np.asarray(pairs, dtype=np.float64)
        if points.shape[1:] != (2, self.n_features_in_):
            raise InputError(
                f"pairs has shape {points.shape}. "
                f"Give pairs of points, with shape (n_pairs, 2, {self.n_features_in_})."
            )
        return np.linalg.norm((points[:, 0] - points[:, 1]) @ self.components_.T, axis=1)

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _validate_supervised(
        self, X: ArrayLike, y: ArrayLike | None, target: str, groups: ArrayLike | None
    ) -> tuple[Floats, Targets]:
        check_choice("target", target, TARGET_KINDS)
        y, target = plain_labels(y, target)
        rows, labels = validate_data(
            self, X, y, dtype=np.float64, multi_output=True, ensure_min_samples=2
        )
        check_magnitude(rows, "X")
        return rows, encode_targets(labels, target).among(kin_codes(groups, len(rows)))


class SupervisedMetric(LinearMetric):
    """One that always needs a target."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        return tags


class _Distance:
    """A class and not a closure, so that a neighbour model that holds it can be pickled."""

    def __init__(self, components: Floats) -> None:
        self.components = components

    def __call__(self, u: ArrayLike, v: ArrayLike, squared: bool = False) -> float:
        mapped = self.components @ (np.asarray(u, dtype=float) - np.asarray(v, dtype=float))
        return float(mapped @ mapped if squared else np.sqrt(mapped @ mapped))


def new_rows(estimator: Any, X: Any) -> Floats:
    """Names mean nothing to an estimator that was fitted without any."""
    check_is_fitted(estimator)
    if hasattr(X, "columns") and not hasattr(estimator, "feature_names_in_"):
        X = np.asarray(X)
    return validate_data(estimator, X, dtype=np.float64, reset=False)


def check_choice(name: str, value: Any, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{name}={value!r} is unknown. Use one of {', '.join(map(repr, choices))}."
        )


def check_count(name: str, value: Any, least: int = 1, none_for_all: bool = False) -> None:
    if not ((value is None and none_for_all) or (is_count(value) and value >= least)):
        raise InputError(
            f"{name}={value!r} cannot work. Give a whole number from {least} up"
            + (", or None for all." if none_for_all else ".")
        )


def generator_of(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.Generator):
        return random_state
    return np.random.default_rng(check_random_state(random_state).randint(2**31))


def is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1
