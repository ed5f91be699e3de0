"""Steps that treat some of the user's columns apart. They read the encoder's output names."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils.validation import has_fit_parameter

from metricviz.core.arrays import Floats, Indexes
from metricviz.errors import InputError
from metricviz.estimators.base import LinearMetric, new_rows
from metricviz.estimators.encoder import output_name
from metricviz.estimators.saving import Versioned

Shares = tuple[tuple[str, float], ...]


class Cosine(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Versioned):
    """Rows of length 1, between which Euclidean distance ranks as the cosine does.

    With `columns`, only those vectors count, each by its own cosine.
    """

    def __init__(self, columns: Sequence[str] = ()) -> None:
        self.columns = columns

    def fit(self, X: Any, y: Any = None, groups: ArrayLike | None = None) -> Self:
        """It needs no groups, and takes them so that every pipeline is refitted alike."""
        self.n_features_in_ = np.shape(X)[1]
        blocks = [_features_of(column, X) for column in self.columns]
        self.blocks_ = blocks or [np.arange(self.n_features_in_)]
        self._n_features_out = sum(map(len, self.blocks_))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        rows = new_rows(self, X)
        return np.hstack([_unit(rows[:, block]) for block in self.blocks_])


class Insisting(LinearMetric):
    """A metric's coordinates, and beside them columns that take set shares of the total variance.

    The metric may use those columns too, so they hold at least those shares of the mean squared
    distance. `metric=None` is Euclidean distance.
    """

    def __init__(self, metric: Any = None, shares: Shares = ()) -> None:
        self.metric = metric
        self.shares = shares

    def fit(self, X: Any, y: Any = None, groups: ArrayLike | None = None) -> Self:
        metric = None if self.metric is None else fit_step(clone(self.metric), X, y, groups)
        return self.fit_around(metric, X)

    def fit_around(self, fitted_metric: Any, X: Any) -> Self:
        rows = np.asarray(X, dtype=np.float64)
        self.metric_, self.n_features_in_ = fitted_metric, rows.shape[1]
        learned = mapped_by(fitted_metric, rows)
        self.scale_ = _scale(learned, 1 - sum(share for _, share in self.shares))
        blocks = [_features_of(column, X) for column, _ in self.shares]
        self.features_, self.mean_ = np.concatenate(blocks), rows.mean(axis=0)
        scales = [_scale(rows[:, b], s) for b, (_, s) in zip(blocks, self.shares, strict=True)]
        self.scales_ = np.repeat(scales, [len(block) for block in blocks])
        self._n_learned = learned.shape[1]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        rows = new_rows(self, X)
        insisted = (rows - self.mean_)[:, self.features_] * self.scales_
        return np.hstack([mapped_by(self.metric_, rows) * self.scale_, insisted])

    @property
    def components_(self) -> Floats:  # type: ignore[override]
        each = np.eye(self.n_features_in_)
        learned = each if self.metric_ is None else components_of(self.metric_)
        if learned is None:
            raise AttributeError("Cosine distance is no linear map, so it has no components_.")
        return np.vstack([learned * self.scale_, each[self.features_] * self.scales_[:, None]])

    @property
    def _n_features_out(self) -> int:
        return self._n_learned + len(self.features_)


class Shortened(LinearMetric):
    """The leading principal components, for a distance that cannot shorten itself."""

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        from sklearn.decomposition import PCA

        rows = np.asarray(X, dtype=np.float64)
        axes = PCA(min(self.n_components, *rows.shape), random_state=0).fit(rows)
        self.components_, self.mean_ = axes.components_, axes.mean_
        self.n_features_in_ = rows.shape[1]
        return self


def fit_step(step: Any, X: Any, y: Any, groups: ArrayLike | None) -> Any:
    """Only a step that reads the features' names is given them, so that all take plain arrays."""
    rows = X if isinstance(step, Cosine) else np.asarray(X)
    return step.fit(rows, y, **({"groups": groups} if has_fit_parameter(step, "groups") else {}))


def mapped_by(step: Any, X: Floats) -> Floats:
    return X if step is None else np.asarray(step.transform(X))


def components_of(step: Any) -> Floats | None:
    """A, where the distance is ‖A(x − x′)‖. None for Euclidean and cosine."""
    if hasattr(step, "scalings_"):  # LDA
        return step.scalings_[:, : len(step.get_feature_names_out())].T
    return getattr(step, "components_", None)


def _features_of(column: str, X: Any) -> Indexes:
    if not hasattr(X, "columns"):
        raise InputError(
            'This step finds columns by name. Give the encoder set_output(transform="pandas").'
        )
    own = output_name(column)
    return np.flatnonzero([name == own or name.startswith(f"{own} = ") for name in X.columns])


def _unit(rows: Floats) -> Floats:
    """scikit-learn's `normalize` would take a very short row for one of zeros."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def _scale(block: Floats, share: float) -> float:
    variance = block.var(axis=0).sum()
    return float(np.sqrt(share / variance)) if variance else 0.0
