"""Probabilities and ranges, held to what the predictions of hidden rows bear out."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from metricviz.core.arrays import Floats, Indexes, row_dots

DOUBT = 1.5

ALIKE_SHARE, MIN_ALIKE = 0.1, 30  # of the hidden rows: those that give a row its usual miss
FLOOR = 0.01  # of the mean miss, so that a stretch of exact predictions divides by no zero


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


def share_borne_out(claimed: Floats, found: Floats, units: Indexes) -> float:
    """From 0 to 1: how much of what a model claims for hidden rows turns out true.

    Both arrays are departures from the base rates or the means, one row for each hidden row. The
    share is the least-squares slope of one on the other. It is cut by its own uncertainty, to
    nothing within `DOUBT` standard errors of zero, in which the rows of one unit err together.
    """
    size, agreement = np.vdot(claimed, claimed), np.vdot(claimed, found)
    if agreement <= 0:
        return 0.0
    slope = agreement / size
    error = np.linalg.norm(np.bincount(units, row_dots(claimed, found - slope * claimed))) / size
    return float(np.clip(slope - (DOUBT * error) ** 2 / slope, 0, 1))


def units_needed(level: float) -> int:
    """The largest of n misses bounds the next one n times in n + 1."""
    return max(int(np.ceil(round(level / (1 - level), 9))), 2)


def half_widths(hidden: Floats, misses: Floats, n_units: int, new: Floats, level: float) -> Floats:
    """For `new` predictions. The `hidden` ones come from `n_units` independent rows or groups.

    A miss is measured against the usual miss of the hidden rows with like predictions. A new row's
    half-width is its own usual miss, times the conformal quantile of those ratios.
    """
    if n_units < units_needed(level):
        return np.full(len(new), np.nan)
    order = np.argsort(hidden, kind="stable")
    hidden, misses = hidden[order], np.abs(misses[order])
    if not misses.any():
        return np.zeros(len(new))
    n_alike = min(max(int(ALIKE_SHARE * len(hidden)), MIN_ALIKE), len(hidden) - 1)
    sums, floor = np.r_[0, np.cumsum(misses)], FLOOR * misses.mean()

    places = np.arange(len(hidden))
    starts = np.clip(_window_starts(hidden, hidden, n_alike + 1), places - n_alike, places)
    usual = (sums[starts + n_alike + 1] - sums[starts] - misses) / n_alike + floor
    share = min(level * (n_units + 1) / n_units, 1)
    factor = np.quantile(misses / usual, share, method="inverted_cdf")

    starts = _window_starts(hidden, new, n_alike)
    return factor * ((sums[starts + n_alike] - sums[starts]) / n_alike + floor)


def _window_starts(ordered: Floats, queries: Floats, size: int) -> np.ndarray:
    """Where each query's `size` nearest values begin."""
    return np.searchsorted(ordered[: len(ordered) - size] + ordered[size:], 2 * queries)
