"""Ranges around numeric predictions, from how far predictions of hidden rows missed.

A miss is measured against the usual miss of the hidden rows with like predictions. A new row's
half-width is its own usual miss, times the conformal quantile of those ratios.
"""

import numpy as np

from metricviz.core.arrays import Floats

ALIKE_SHARE, MIN_ALIKE = 0.1, 30  # of the hidden rows: those that give a row its usual miss
FLOOR = 0.01  # of the mean miss, so that a stretch of exact predictions divides by no zero


def units_needed(level: float) -> int:
    """The largest of n misses bounds the next one n times in n + 1."""
    return max(int(np.ceil(round(level / (1 - level), 9))), 2)


def half_widths(hidden: Floats, misses: Floats, n_units: int, new: Floats, level: float) -> Floats:
    """For `new` predictions. The `hidden` ones come from `n_units` independent rows or groups."""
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
