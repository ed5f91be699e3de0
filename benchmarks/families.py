"""Seeded families of generated data, each built around one difficulty for a learned metric.

The classification families were written after LocalMetric's design was fixed. Tune nothing on them.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ortho_group
from sklearn.datasets import make_friedman1, make_gaussian_quantiles

Data = tuple[NDArray[np.float64], NDArray[np.generic]]
Family = Callable[[np.random.Generator], Data]


def _with_irrelevant(X: NDArray[np.float64], count: int, rng: np.random.Generator) -> NDArray:
    return np.hstack([X, rng.normal(scale=X.std(), size=(len(X), count))])


def _rotated(X: NDArray[np.float64], rng: np.random.Generator) -> NDArray:
    """Spread every direction over all columns, so that weighting columns cannot help."""
    return X @ ortho_group.rvs(X.shape[1], random_state=rng)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


def many_classes_on_a_grid(rng: np.random.Generator) -> Data:
    y = np.arange(720) % 36
    X = np.column_stack(divmod(y, 6)) + 0.25 * rng.normal(size=(720, 2))
    return _rotated(_with_irrelevant(X, 6, rng), rng), y


def many_classes_of_spectra(rng: np.random.Generator) -> Data:
    """Each class is a peak at its own place, on a drifting baseline."""
    y, channels = np.arange(600) % 25, np.arange(40)
    peaks = np.exp(-(((channels - 1.5 * y[:, None] - rng.normal(0, 0.4, (600, 1))) / 3) ** 2))
    return peaks + 0.2 * rng.normal(size=(600, 40)).cumsum(axis=1), y


def many_irrelevant_skewed(rng: np.random.Generator) -> Data:
    X = rng.gamma(2, size=(500, 50))
    return X, (X[:, 0] * X[:, 1] > X[:, 2] + 1).astype(int)


def many_irrelevant_binary(rng: np.random.Generator) -> Data:
    X = rng.integers(2, size=(600, 40)).astype(float)
    return X, (X[:, :5].sum(axis=1) + rng.normal(0, 0.4, 600) > 2.5).astype(int)


def spread_only_shells(rng: np.random.Generator) -> Data:
    X, y = make_gaussian_quantiles(n_samples=600, n_features=3, random_state=_seed(rng))
    return _rotated(_with_irrelevant(X, 9, rng), rng), y


def spread_only_covariances(rng: np.random.Generator) -> Data:
    """Each class has a random covariance of its own, in every column."""
    y = np.arange(600) % 3
    return np.einsum("nij,nj->ni", rng.normal(size=(3, 10, 10))[y], rng.normal(size=(600, 10))), y


def several_clusters_on_a_cube(rng: np.random.Generator) -> Data:
    corners = rng.integers(2, size=(640, 3))
    X = corners + 0.25 * rng.normal(size=(640, 3))
    return _with_irrelevant(X, 9, rng), corners.sum(axis=1) % 2


def several_clusters_with_shared_noise(rng: np.random.Generator) -> Data:
    cluster = np.arange(750) % 15
    shared = rng.normal(size=(750, 3)) @ rng.normal(size=(3, 14))
    return rng.normal(size=(15, 14))[cluster] + 2 * shared + rng.normal(size=(750, 14)), cluster % 5


def spirals(rng: np.random.Generator) -> Data:
    y, turn = np.arange(600) % 2, rng.uniform(1, 9, 600)
    X = turn[:, None] * np.column_stack([np.cos(turn + np.pi * y), np.sin(turn + np.pi * y)])
    return _with_irrelevant(X + 0.5 * rng.normal(size=X.shape), 4, rng), y


def already_round(rng: np.random.Generator) -> Data:
    """Round classes that differ in every direction: Euclidean distance is already right."""
    y = np.arange(360) % 9
    return 3 * np.eye(9)[y] + rng.normal(size=(360, 9)), y


def friedman(rng: np.random.Generator) -> Data:
    return make_friedman1(600, n_features=20, noise=1.0, random_state=_seed(rng))


def linear_with_irrelevant(rng: np.random.Generator) -> Data:
    X = rng.normal(size=(500, 30))
    return X, X[:, :4].sum(axis=1) + 0.5 * rng.normal(size=500)


def two_outputs(rng: np.random.Generator) -> Data:
    X = rng.normal(size=(600, 15))
    Y = np.column_stack([X[:, 0] * X[:, 1], np.sin(2 * X[:, 2]) + X[:, 0]])
    return X, Y + 0.2 * rng.normal(size=Y.shape)


def pure_noise(rng: np.random.Generator) -> Data:
    return rng.normal(size=(300, 20)), np.arange(300) % 2


CLASSIFICATION: tuple[Family, ...] = (
    many_classes_on_a_grid,
    many_classes_of_spectra,
    many_irrelevant_skewed,
    many_irrelevant_binary,
    spread_only_shells,
    spread_only_covariances,
    several_clusters_on_a_cube,
    several_clusters_with_shared_noise,
    spirals,
    already_round,
)
REGRESSION: tuple[Family, ...] = (friedman, linear_with_irrelevant, two_outputs)
