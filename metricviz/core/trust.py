"""Whether a fit's skill is real, or only what a metric that has seen the rows finds in noise."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import expit

from metricviz.core.arrays import Floats
from metricviz.core.kernel import (
    decay,
    distances,
    leading_combinations,
    median_distance,
    ridge_factor,
)

# On pure noise, after a learned metric, explained/unexplained variance stays under about this
# multiple of columns/rows.
NOISE_GAIN = 8.0
SPARE_COLUMNS = 5  # the gain varies most where the columns are few
NOISE_LEVELS = (1.0, 0.1, 10.0)  # the usual one first
PRIOR_ODDS = 0.1
CERTAIN_ODDS = 100.0


def trust_in(unexplained: float, n_rows: int, whitened: Floats, T: Floats) -> float:
    """From 0, for noise, to 1. `unexplained` is the share of variance that leave-one-out leaves.

    Either of two signs is enough: the fit explains more than noise would allow, or the responses
    T depend on the whitened rows. With under two rows for each direction, neither can show.
    """
    n_directions = whitened.shape[1]
    if 2 * n_directions > len(whitened):
        return 1.0
    allowed = NOISE_GAIN * (n_directions + SPARE_COLUMNS) / n_rows * unexplained
    excess = 1 - unexplained - allowed
    if excess >= allowed:
        return 1.0
    return max(float(excess / allowed), chance_of_signal(whitened, T))


def chance_of_signal(whitened: Floats, T: Floats) -> float:
    """The posterior probability that T is a smooth function of the rows, and not only noise.

    Whitening undoes any invertible linear map, so nothing that a metric learned from T is left.
    The odds compare a Gaussian process, at the best of a few noise levels, with noise alone.
    """
    responses = leading_combinations(T)
    responses /= np.linalg.norm(responses, axis=0)
    n_rows, n_responses = responses.shape
    points = whitened / median_distance(whitened)
    K = decay(distances(points, points))
    K -= K.mean(axis=0)
    K -= K.mean(axis=1, keepdims=True)
    log_odds = -np.inf
    for level in NOISE_LEVELS:
        L, _ = ridge_factor(K / level, 1.0)
        solved = solve_triangular(L, responses, lower=True, check_finite=False)
        fit = -(n_rows - 1) / 2 * np.linalg.slogdet(solved.T @ solved)[1]
        log_odds = max(
            log_odds, fit - n_responses * np.log(L.diagonal()).sum() + np.log(PRIOR_ODDS)
        )
        if log_odds > np.log(CERTAIN_ODDS):
            return 1.0
    return float(expit(log_odds))
