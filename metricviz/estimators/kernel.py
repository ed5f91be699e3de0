"""Kernel ridge models that tune themselves, as last steps after a learned metric."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from metricviz.core.arrays import Floats, centred
from metricviz.core.calibration import fit_softmax
from metricviz.core.kernel import learn_kernel
from metricviz.core.kernel_ridge import (
    RidgePath,
    exact_path,
    kernel_product,
    landmark_path,
    tamed,
)
from metricviz.core.targets import Responses
from metricviz.core.trust import trust_in
from metricviz.estimators.base import new_rows
from metricviz.estimators.predictors import Classifier, Regressor
from metricviz.estimators.saving import Versioned
from metricviz.estimators.targets import kin_codes

MAX_EXACT_ROWS = 3_000  # up to here, the exact fit is also the quicker one
N_LANDMARKS = 2_000
MAX_JUDGED_ROWS = 10_000
# The metric and the kernel have seen the left-out rows, which flatters them by about this many
# rows' worth for each direction of X.
OPTIMISM = 2.0


class _KernelModel(Versioned):
    dual_coef_: Floats

    def kernel(self, X: ArrayLike, Y: ArrayLike) -> Floats:
        """The fitted kernel's value between each row of X and each row of Y."""
        rows, others = new_rows(self, X), new_rows(self, Y)
        return self._kernel(rows, others)

    def _fit_path(
        self, rows: Floats, responses: Floats, fitted: Floats, groups: ArrayLike | None
    ) -> RidgePath:
        """Learn the kernel from the responses, and fit every column of `fitted` with it.

        Both are centred, and the responses are the first columns of `fitted`.
        """
        order = np.random.default_rng(0).permutation(len(rows))
        sample = np.sort(order[: None if len(rows) <= MAX_EXACT_ROWS else N_LANDMARKS])
        self.centres_, self.judged_rows_ = rows[sample], np.sort(order[:MAX_JUDGED_ROWS])
        self.n_landmarks_ = len(sample) if len(sample) < len(rows) else None
        teaching = np.sort(order[:N_LANDMARKS])
        sampled = centred(responses[teaching])[0]
        self._kernel, whitened = learn_kernel(rows[teaching], sampled)
        kin = Responses(responses).among(kin_codes(groups, len(rows))).take(sample).kin
        pooled = isinstance(self, Classifier)
        if self.n_landmarks_ is None:
            path = exact_path(self._kernel, rows, fitted, kin, pooled)
        elif kin is None:
            path = landmark_path(self._kernel, rows, fitted, self.centres_, self.judged_rows_)
        else:  # a whole group is costly to leave out of all rows, so the landmarks judge
            self.judged_rows_ = sample
            path = exact_path(self._kernel, self.centres_, fitted[sample], kin, pooled)
            fits = landmark_path(
                self._kernel, rows, fitted, self.centres_, sample[:0], path.penalties
            )
            path = replace(path, coefficients=fits.coefficients)

        truth = responses[self.judged_rows_]
        errors = np.sum(
            (tamed(path.left_out, fitted)[..., : truth.shape[1]] - truth) ** 2, axis=(1, 2)
        )
        unexplained = errors.min() / np.sum(truth**2) if truth.any() else 0.0
        self.trust_ = trust_in(unexplained, len(rows), whitened, sampled)
        self._directions_per_row = whitened.shape[1] / len(rows)
        return path

    def _scores(self, X: ArrayLike) -> Floats:
        rows = new_rows(self, X)
        return kernel_product(self._kernel, rows, self.centres_, self.dual_coef_)


class KernelClassifier(Classifier, _KernelModel):
    """Kernel ridge regression on one-hot classes, with calibrated probabilities.

    Parameters
    ----------
    class_weight : None, "balanced" or dict
        `predict` takes the class with the largest probability times weight. "balanced" aims at
        balanced accuracy. The probabilities stay those of the true rates.

    Attributes
    ----------
    classes_ : the labels, in the order of `predict_proba`'s columns.
    n_landmarks_ : None where the fit is exact, or else the number of rows that stand in for all.
    penalty_ : the ridge penalty, chosen by leave-one-out.
    trust_ : from 0 to 1. The rest of the probability goes to the classes' shares.
    centres_, dual_coef_, intercept_ : the ridge fit, which is
        `kernel(X, centres_) @ dual_coef_ + intercept_`.
    judged_rows_, left_out_ : training rows, and that fit's value at each when it is left out.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """The penalty and the calibration leave out a row's whole group with it."""
        rows, codes = self._training_rows(X, y)
        responses, self.intercept_ = centred(1.0 * (codes[:, None] == np.arange(codes.max() + 1)))
        path = self._fit_path(rows, responses, responses, groups)
        guesses = tamed(path.left_out, responses)
        best = np.sum((guesses - responses[self.judged_rows_]) ** 2, axis=(1, 2)).argmin()
        self.penalty_ = float(path.penalties[best])
        self.dual_coef_ = path.coefficients[best].copy()
        self.left_out_ = path.left_out[best] + self.intercept_
        caution = 1 + OPTIMISM * self._directions_per_row
        self._slope, self._offsets = fit_softmax(
            guesses[best], codes[self.judged_rows_], self.intercept_, caution
        )
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's probability, for each row."""
        calibrated = softmax(self._scores(X) * self._slope + self._offsets, axis=1)
        return self.trust_ * calibrated + (1 - self.trust_) * self.intercept_


class KernelRegressor(Regressor, _KernelModel):
    """Kernel ridge regression on one or several responses, which share the kernel.

    A response that is never negative is fitted as its square root where that predicts it better.
    Predictions stay within the range of the training responses.

    Attributes
    ----------
    n_landmarks_ : None where the fit is exact, or else the number of rows that stand in for all.
    penalty_ : each response's ridge penalty, chosen by leave-one-out.
    power_ : for each response, 1 if it is fitted as it is, and 0.5 if as its square root.
    trust_ : from 0 to 1. Predictions go this far from the mean towards the fit.
    centres_, dual_coef_, intercept_ : the ridge fit of `y ** power_`, which is
        `kernel(X, centres_) @ dual_coef_ + intercept_`.
    judged_rows_, left_out_ : training rows, and that fit's value at each when it is left out.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """The penalty and the power leave out a row's whole group with it."""
        rows, Y = self._training_rows(X, y)
        n_responses, roots = Y.shape[1], np.sqrt(np.abs(Y))
        forms, means = centred(np.hstack([Y, roots]))
        spreads = np.where(forms.any(axis=0), forms.std(axis=0), 1.0)
        forms /= spreads
        path = self._fit_path(rows, forms[:, :n_responses], forms, groups)

        guesses, truth = tamed(path.left_out, forms) * spreads + means, Y[self.judged_rows_]
        self._mean, self._range = means[:n_responses], (Y.min(axis=0), Y.max(axis=0))
        plain, squared = guesses[..., :n_responses], _squared(guesses[..., n_responses:])
        # The square of a mean root falls short of the mean.
        shortfalls = np.mean(truth - squared, axis=1, keepdims=True)
        errors = np.sum((np.stack([plain, squared + shortfalls]) - truth) ** 2, axis=2)
        errors[1, :, (Y < 0).any(axis=0)] = np.inf
        rooted, best = np.divmod(
            errors.reshape(-1, n_responses).argmin(axis=0), len(path.penalties)
        )

        responses = np.arange(n_responses)
        chosen = responses + rooted * n_responses
        self.power_, self.penalty_ = np.where(rooted, 0.5, 1.0), path.penalties[best]
        self.dual_coef_ = path.coefficients[best, :, chosen].T * spreads[chosen]
        self.intercept_ = means[chosen]
        self.left_out_ = path.left_out[best, :, chosen].T * spreads[chosen] + self.intercept_
        self._shortfall = shortfalls[best, 0, responses]
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """One value for each row, or a column for each response if y had columns."""
        fit = self._scores(X) + self.intercept_
        values = np.where(self.power_ == 1, fit, _squared(fit) + self._shortfall)
        # The linear part would follow one far row to any value.
        values = np.clip(values, *self._range)
        return self._shaped_like_y(self._mean + self.trust_ * (values - self._mean))


def _squared(roots: Floats) -> Floats:
    return np.maximum(roots, 0) ** 2
