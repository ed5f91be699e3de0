"""Seeded families of generated data, each built around one difficulty for a learned metric."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ortho_group
from sklearn.datasets import make_classification, make_friedman1

Data = tuple[NDArray[np.float64], NDArray[np.generic]]
Family = Callable[[np.random.Generator], Data]


def _with_irrelevant(X: NDArray[np.float64], count: int, rng: np.random.Generator) -> NDArray:
    return np.hstack([X, rng.normal(scale=X.std(), size=(len(X), count))])


def _rotated(X: NDArray[np.float64], rng: np.random.Generator) -> NDArray:
    """Spread every direction over all columns, so that weighting columns cannot help."""
    return X @ ortho_group.rvs(X.shape[1], random_state=rng)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


def many_classes(rng: np.random.Generator) -> Data:
    y = np.arange(900) % 30
    X = 1.6 * rng.normal(size=(30, 8))[y] + rng.normal(size=(900, 8))
    return _with_irrelevant(X, 8, rng), y


def many_classes_correlated(rng: np.random.Generator) -> Data:
    y = np.arange(800) % 20
    noise = _rotated(rng.normal(size=(800, 18)) * np.geomspace(0.5, 4, 18), rng)
    return 0.7 * rng.normal(size=(20, 18))[y] + noise, y


def many_irrelevant(rng: np.random.Generator) -> Data:
    y = np.arange(500) % 3
    return _with_irrelevant(1.2 * np.eye(3)[y] + 0.6 * rng.normal(size=(500, 3)), 60, rng), y


def many_irrelevant_rotated(rng: np.random.Generator) -> Data:
    X = rng.normal(size=(600, 2))
    return _rotated(_with_irrelevant(X, 22, rng), rng), (X[:, 1] > np.sin(2 * X[:, 0])).astype(int)


def spread_only(rng: np.random.Generator) -> Data:
    y = np.arange(700) % 2
    X = rng.normal(size=(700, 4)) * np.array([0.6, 1.6])[y, None]
    return _with_irrelevant(X, 10, rng), y


def spread_only_rotated(rng: np.random.Generator) -> Data:
    """Each class is wide along a direction of its own."""
    y = np.arange(750) % 3
    X = rng.normal(size=(750, 3)) * (0.5 + 2 * np.eye(3)[y])
    return _rotated(_with_irrelevant(X, 9, rng), rng), y


def several_clusters(rng: np.random.Generator) -> Data:
    return make_classification(
        800, 24, n_informative=6, n_classes=4, n_clusters_per_class=3, class_sep=1.5,
        random_state=_seed(rng),
    )  # fmt: skip


def several_clusters_rotated(rng: np.random.Generator) -> Data:
    cluster = np.arange(720) % 12
    X = 2.5 * rng.normal(size=(12, 4))[cluster] + rng.normal(size=(720, 4))
    return _rotated(_with_irrelevant(X, 11, rng), rng), cluster % 3


def checkerboard(rng: np.random.Generator) -> Data:
    X = rng.uniform(0, 3, size=(700, 7))
    return X, X[:, :2].astype(int).sum(axis=1) % 2


def nothing_to_learn(rng: np.random.Generator) -> Data:
    """Round classes that differ equally in every column: Euclidean distance is already right."""
    y = np.arange(400) % 4
    return 0.55 * rng.choice([-1, 1], size=(4, 16))[y] + rng.normal(size=(400, 16)), y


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
    many_classes,
    many_classes_correlated,
    many_irrelevant,
    many_irrelevant_rotated,
    spread_only,
    spread_only_rotated,
    several_clusters,
    several_clusters_rotated,
    checkerboard,
    nothing_to_learn,
)
REGRESSION: tuple[Family, ...] = (friedman, linear_with_irrelevant, two_outputs)
