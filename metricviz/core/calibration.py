"""Turning class scores into probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from metricviz.core.arrays import Floats, Indexes


def fit_softmax(
    scores: Floats, codes: Indexes, shares: Floats, caution: float
) -> tuple[float, Floats]:
    """The slope and offsets under which softmax(slope·scores + offsets) fits the classes best.

    The slope is never negative: at zero the probabilities are the classes' shares. As in Platt's
    method, the labels are softened by one row's worth, so that a clean split keeps it finite.
    The best slope is then divided by `caution`, and the offsets are fitted again to suit it.
    """
    n_rows, n_classes = scores.shape
    labels = np.tile(shares[:, None] / (n_rows + 1), n_rows)  # one column a row: sums are quicker
    labels[codes, np.arange(n_rows)] += n_rows / (n_rows + 1)
    spread = float(scores.std()) or 1.0
    scaled = np.ascontiguousarray(scores.T) / spread

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        logs = log_softmax(parameters[0] * scaled + parameters[1:, None], axis=0)
        errors = np.exp(logs) - labels
        return -np.vdot(labels, logs), np.append(np.vdot(errors, scaled), errors.sum(axis=1))

    def fitted(start: Floats, lowest: float, highest: float) -> Floats:
        bounds = [(lowest, highest)] + [(-np.inf, np.inf)] * n_classes
        return minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-7).x

    best = fitted(np.append(0, np.log(shares)), 0, np.inf)
    best = fitted(best / caution, best[0] / caution, best[0] / caution)
    return best[0] / spread, best[1:]
