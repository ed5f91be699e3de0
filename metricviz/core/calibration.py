"""Turning class scores into probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from metricviz.core.arrays import Floats, Indexes


def fit_softmax(scores: Floats, codes: Indexes, shares: Floats) -> tuple[float, Floats]:
    """The slope and offsets under which softmax(slope·scores + offsets) fits the classes best.

    The slope is never negative: at zero the probabilities are the classes' shares. As in Platt's
    method, the labels are softened by one row's worth, so that a clean split keeps it finite.
    """
    n_rows, n_classes = scores.shape
    labels = np.tile(shares / (n_rows + 1), (n_rows, 1))
    labels[np.arange(n_rows), codes] += n_rows / (n_rows + 1)
    spread = float(scores.std()) or 1.0
    scaled = scores / spread

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        logs = log_softmax(parameters[0] * scaled + parameters[1:], axis=1)
        errors = np.exp(logs) - labels
        return -np.sum(labels * logs), np.r_[np.sum(errors * scaled), errors.sum(axis=0)]

    bounds = [(0, None)] + [(None, None)] * n_classes
    best = minimize(loss_and_gradient, np.r_[0, np.log(shares)], jac=True, bounds=bounds).x
    return best[0] / spread, best[1:]
