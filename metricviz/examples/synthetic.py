"""The synthetic setup: responses that are an exact linear map of the features, plus noise."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.errors import InputError
from metricviz.reading.limits import MAX_CELLS, MAX_FEATURES, MAX_ROWS

MAP_SPREAD = 10.0


@dataclass(frozen=True)
class Synthetic:
    """Y = X·A_bar + noise, so the true metric is A_bar·A_barᵀ."""

    X: Floats
    Y: Floats
    A_bar: Floats


def make_synthetic(
    n_samples: int = 100,
    n_features: int = 10,
    *,
    n_responses: int | None = None,
    noise: float = 0.0,
    correlation: float = 0.0,
    random_state: Any = None,
) -> Synthetic:
    """Draw X, whose column j is normal with mean j and variance j, and Ā with entries N(0, 10²).

    `n_responses` defaults to `n_features`. `noise` is the standard deviation of the noise in
    each response, as a multiple of that response's noise-free one. `correlation`, from 0 to
    under 1, holds between every two features.
    """
    n_responses = n_features if n_responses is None else n_responses
    for name, count, most in [
        ("n_samples", n_samples, MAX_ROWS),
        ("n_features", n_features, MAX_FEATURES),
        ("n_responses", n_responses, MAX_FEATURES),
    ]:
        if isinstance(count, bool) or not isinstance(count, Integral) or not 1 <= count <= most:
            raise InputError(f"{name}={count!r} cannot work. Give a whole number, 1 to {most:,}.")
    if n_samples * max(n_features, n_responses) > MAX_CELLS:
        raise InputError(f"That is more than {MAX_CELLS:,} cells. Ask for fewer rows or columns.")
    if not 0 <= noise < np.inf:
        raise InputError(f"noise={noise!r} cannot work. Give a finite number from 0 up.")
    if not 0 <= correlation < 1:
        raise InputError(f"correlation={correlation!r} cannot work. Give 0 or more, and under 1.")

    rng = np.random.default_rng(random_state)
    levels = np.arange(1.0, n_features + 1)
    A_bar = rng.normal(scale=MAP_SPREAD, size=(n_features, n_responses))
    X = rng.normal(scale=np.sqrt(1 - correlation), size=(n_samples, n_features))
    X += rng.normal(scale=np.sqrt(correlation), size=(n_samples, 1))
    X *= np.sqrt(levels)
    X += levels
    Y = X @ A_bar
    Y += noise * Y.std(axis=0) * rng.normal(size=Y.shape)
    return Synthetic(X, Y, A_bar)
