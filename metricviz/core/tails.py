"""The logarithmic scale for money, counts and other columns with a long tail.

A value x becomes log(1 + x/c). That is nearly a straight line under the bend c, so a zero has a
place, and a logarithm above it. A bend of 0 stands for a column that is left as it is.

Distances take the scale only for a very long tail. The search for odd rows takes it more readily,
because even a mild tail reaches past its line.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import ndtri

from metricviz.core.arrays import Floats, Mask, centred

BENDS = np.geomspace(0.01, 10, 7)  # times the median of the positive values
MIN_VALUES = 10
MIN_SKEW = 2.0
MAX_ROWS = 5_000
LEVELS = np.linspace(0.02, 0.98, 49)  # the quantiles at which a column is held against a bell
FAR = 3.5  # in interquartile ranges over the median: a bell has no such value
FOOT = 1.8  # in interquartile ranges of the logarithms, under their median
MIN_RATIO = 1.2  # of the quartiles; under it, a logarithm is nearly a straight line
MIN_CURVE_COLUMNS, CURVE_CORRELATION = 15, 0.95


def logged(X: Floats, bends: Floats) -> Floats:
    """A negative value mirrors a positive one, so that every new row has a place."""
    if not (bent := bends > 0).any():
        return X
    result = X.copy()
    result[:, bent] = np.copysign(np.log1p(np.abs(X[:, bent]) / bends[bent]), X[:, bent])
    return result


def long_tailed(X: Floats) -> Mask:
    """Never negative, with ten values or more, and skewed even with its top hundredth capped."""
    ordered = np.sort(X, axis=0)
    many = np.count_nonzero(np.diff(ordered, axis=0) > 0, axis=0) + 1 >= MIN_VALUES
    return (ordered[0] >= 0) & many & (_skews(_capped(ordered)) > MIN_SKEW) & ~_in_a_curve(X)


def least_skewed_bends(X: Floats) -> Floats:
    """To two digits, so that a feature's name can state its scale exactly."""
    sizes = np.sort(np.abs(X), axis=0)
    typical = np.nan_to_num(levels_of(_positive(sizes), [0.5])[0], nan=1)
    skews = [_skews(np.log1p(_capped(sizes) / (typical * bend))) for bend in BENDS]
    return np.array([float(f"{c:.2g}") for c in typical * BENDS[np.abs(skews).argmin(axis=0)]])


def bell_bends(X: Floats) -> Floats:
    """A bend for each column that has far values, and is more like a bell on the new scale.

    No level adds more than 1 to the misfit, so odd rows cannot buy a logarithm that would hide
    them. That is the idea of Raymaekers and Rousseeuw's "central normality".
    """
    bulk = _short_of_a_leap(_positive(X))
    levels = levels_of(bulk, LEVELS)
    low, middle, high = levels[np.searchsorted(LEVELS, [0.25, 0.49, 0.73])]
    # Near the foot of the bell, so that a zero is no odder than a small value. Many zeros raise it.
    bends = middle * (low / high) ** (FOOT * (1 - np.mean(X == 0, axis=0)))
    far = middle + FAR * (high - low)
    suits = np.fmax.reduce(X, axis=0) > far
    suits &= (high > MIN_RATIO * low) & (np.count_nonzero(X > 0, axis=0) >= MIN_VALUES)
    suits &= (np.mean(X < 0, axis=0) < LEVELS[0]) & ~_in_a_curve(X)
    # Where only odd rows are far, the others must plainly ask for it.
    share = np.where(np.fmax.reduce(bulk, axis=0) > far, 1, 0.5)[suits]
    suits[suits] = _misfit(np.log1p(levels / bends)[:, suits]) <= share * _misfit(levels[:, suits])
    return np.where(suits, bends, 0)


def levels_of(ordered: Floats, shares: Sequence[float] | Floats) -> Floats:
    """The quantiles of sorted columns, whose gaps come last. `nanquantile` is far slower."""
    counts = len(ordered) - np.count_nonzero(np.isnan(ordered), axis=0)
    places = np.rint(np.outer(shares, counts - 1)).astype(np.intp)
    return np.take_along_axis(ordered, places, axis=0)


def _short_of_a_leap(ordered: Floats) -> Floats:
    """A far clump would pass for a tail. It starts with a leap as wide as the middle half."""
    low, high = levels_of(ordered, [0.25, 0.7])
    leaps = (ordered[1:] * low > ordered[:-1] * high) & (ordered[:-1] >= high)
    ordered[1:][np.logical_or.accumulate(leaps, axis=0)] = np.nan
    return ordered


def _misfit(levels: Floats) -> Floats:
    errors = levels - np.median(levels, axis=0)
    bell = ndtri(LEVELS)[:, None]
    spreads = np.median(np.abs(errors), axis=0) / np.median(np.abs(bell))
    errors = errors / np.where(spreads > 0, spreads, np.inf) - bell
    return np.minimum(errors**2, 1).sum(axis=0)


def _positive(X: Floats) -> Floats:
    return np.sort(np.where(X > 0, X, np.nan), axis=0)


def _capped(ordered: Floats) -> Floats:
    return np.minimum(ordered, levels_of(ordered, [0.99]))[:: len(ordered) // MAX_ROWS + 1]


def _skews(X: Floats) -> Floats:
    """Past any gaps, and 0 for a column that never varies."""
    values = np.ma.masked_invalid(X / (np.fmax.reduce(np.abs(X), axis=0) + np.finfo(float).tiny))
    offsets = values - values.mean(axis=0)
    return ((offsets * offsets * offsets).mean(axis=0) / values.var(axis=0) ** 1.5).filled(0)


def _in_a_curve(X: Floats) -> Mask:
    """A spectrum's channels rise and fall together, and a logarithm would bend their relations."""
    if X.shape[1] <= MIN_CURVE_COLUMNS:
        return np.zeros(X.shape[1], dtype=bool)
    rows = centred(np.nan_to_num(X[:: len(X) // 300 + 1]))[0]
    rows /= np.linalg.norm(rows, axis=0) + np.finfo(float).tiny
    with_next = np.append(np.einsum("ij,ij->j", rows[:, :-1], rows[:, 1:]), 0)
    return median_filter(with_next, MIN_CURVE_COLUMNS, mode="mirror") > CURVE_CORRELATION
