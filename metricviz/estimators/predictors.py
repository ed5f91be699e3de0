"""What the last steps of a pipeline share: reading the rows, the classes and the responses."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from metricviz.core.arrays import Floats, Indexes
from metricviz.errors import InputError
from metricviz.estimators.saving import Versioned


class Classifier(ClassifierMixin, Versioned):
    """Subclasses give `fit` and `predict_proba`. Class weights move only the decision."""

    def __init__(self, class_weight: str | dict[Any, float] | None = None) -> None:
        self.class_weight = class_weight

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each row, once the class weights multiply the chances."""
        best = (self.predict_proba(X) * self._weights).argmax(axis=1)
        return self.classes_[best]

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Indexes]:
        """The rows, and their classes as codes. Sets `classes_` and their weights."""
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        # scikit-learn takes no fractions for classes, nor booleans that are held as objects.
        if labels.dtype.kind == "f" and len(self.classes_) > len(labels) / 2:
            check_classification_targets(labels)
        self._weights = self._class_weights(labels)
        return rows, codes

    def _class_weights(self, labels: NDArray[Any]) -> Floats:
        if isinstance(self.class_weight, dict) or self.class_weight in (None, "balanced"):
            weights = compute_class_weight(self.class_weight, classes=self.classes_, y=labels)
            if np.isfinite(weights).all() and (weights > 0).all():
                return weights
        raise InputError(
            f"class_weight={self.class_weight!r} cannot work. "
            'Use None, "balanced" or a dictionary that gives classes positive weights.'
        )


class Regressor(MultiOutputMixin, RegressorMixin, Versioned):
    """Subclasses give `fit` and `predict`."""

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """The rows, and the responses with one column each."""
        rows, values = validate_data(
            self, X, y, dtype=np.float64, multi_output=True, y_numeric=True
        )
        self._response_shape = values.shape[1:]
        try:
            return rows, np.array(values, dtype=np.float64).reshape(len(rows), -1)
        except ValueError as error:
            raise InputError(f"y is not numeric ({error}). Use a classifier for labels.") from error

    def _shaped_like_y(self, responses: Floats) -> Floats:
        return responses.reshape(len(responses), *self._response_shape)
