"""Kernel ridge models that tune themselves, as last steps after a learned metric."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from metricviz.core.arrays import Floats
from metricviz.core.calibration import fit_softmax
from metricviz.core.kernel import fit_kernel
from metricviz.estimators.predictors import Classifier, Predictor, Regressor

MAX_EXACT_ROWS = 2_000
N_LANDMARKS = 1_500


class _KernelModel(Predictor):
    def _fit_kernel(self, rows: Floats, responses: Floats) -> None:
        self.n_landmarks_ = N_LANDMARKS if len(rows) > MAX_EXACT_ROWS else None
        landmarks = np.random.default_rng(0).permutation(len(rows))[:N_LANDMARKS]
        self.intercept_ = responses.mean(axis=0)
        self._fit = fit_kernel(
            rows.copy(), responses - self.intercept_, landmarks if self.n_landmarks_ else None
        )


class KernelClassifier(Classifier, _KernelModel):
    """Kernel ridge regression on the classes, with calibrated probabilities."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, codes, weights = self._training_rows(X, y)
        self._fit_kernel(rows, np.eye(len(weights))[codes])
        self._slope, offsets = fit_softmax(self._fit.left_out, codes, self.intercept_)
        self._offsets = offsets + np.log(weights)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        rows = self._new_rows(X)
        return softmax(self._slope * self._fit.predict(rows) + self._offsets, axis=1)


class KernelRegressor(Regressor, _KernelModel):
    """Kernel ridge regression on one or several responses."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._fit_kernel(*self._training_rows(X, y))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        rows = self._new_rows(X)
        return self._shaped_like_y(self._fit.predict(rows) + self.intercept_)
