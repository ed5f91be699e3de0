import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from metricviz import InputError, LocalMetric
from metricviz.core import local_solve
from metricviz.core.local_pairs import FITTING_DECAY, near_pairs
from metricviz.core.targets import Classes
from tests import oracles
from tests.making import correlated


def gain_over_euclidean(X, y, knn):
    learned = cross_val_score(make_pipeline(LocalMetric(), knn), X, y, cv=3)
    return learned.mean() - cross_val_score(knn, X, y, cv=3).mean()


@pytest.fixture
def pairs():
    X, y = correlated(80, 4)
    return near_pairs(X - X.mean(axis=0), Classes(y, 3), np.arange(80), 10)


def test_near_pairs_are_the_nearest_rows(pairs):
    expected = oracles.nearest_rows(pairs.points, pairs.points, 10, own=np.arange(80))
    assert np.array_equal(np.sort(pairs.neighbours), np.sort(expected))


@pytest.mark.parametrize("diagonal", [True, False])
def test_a_change_matches_explicit_ridge_regression_with_intercepts(pairs, diagonal):
    V, weights = pairs.differences().astype(float), pairs.weights(FITTING_DECAY).ravel()
    features = V**2 if diagonal else np.einsum("ia,ib->iab", V, V).reshape(len(V), -1)
    design = np.hstack([features, np.repeat(np.eye(80), 10, axis=0)])
    ridge = local_solve.DIAGONAL_RIDGE if diagonal else local_solve.FULL_RIDGE
    ridge *= weights @ np.mean(V**2, axis=1) ** 2 / 80
    penalty = np.diag([ridge] * features.shape[1] + [0] * 80)
    weighted = design.T * weights
    expected = np.linalg.solve(weighted @ design + penalty, weighted @ pairs.wanted().ravel())
    found = local_solve.diagonal_change(pairs) if diagonal else local_solve.full_change(pairs, 4)
    assert oracles.relative_error(found.ravel(), expected[:-80]) < local_solve.TOLERANCE


@pytest.mark.parametrize("seed", range(3))
def test_finds_classes_that_differ_only_in_spread(seed):
    X, y = np.random.default_rng(seed).normal(size=(450, 12)), np.arange(450) % 2
    X[y == 1, :2] *= 4
    X /= X.std(axis=0)
    assert gain_over_euclidean(X, y, KNeighborsClassifier(3)) > 0.05


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_ignores_features_that_numeric_targets_ignore(n_outputs):
    X = np.random.default_rng(0).normal(size=(400, 12))
    Y = np.column_stack([np.abs(X[:, 0]) + X[:, 1], X[:, 2]])[:, :n_outputs]
    assert gain_over_euclidean(X, Y, KNeighborsRegressor()) > 0.2


def test_distances_ignore_each_column_s_units():
    X, y = correlated()
    scaled = LocalMetric().fit_transform(X * [1e-6, 1, 30, 1e8, 2], y)
    assert oracles.relative_error(pdist(scaled), pdist(LocalMetric().fit_transform(X, y))) < 1e-3


def test_a_large_table_is_sampled_by_the_seed():
    X, y = correlated(300)
    first, again, other = (LocalMetric(max_samples=99, random_state=s).fit(X, y) for s in (0, 0, 1))
    assert first.n_samples_used_ == 99
    assert np.array_equal(first.components_, again.components_)
    assert not np.allclose(first.components_, other.components_)


@pytest.mark.parametrize("name", ["n_neighbors", "max_samples"])
def test_a_bad_parameter_is_named(name):
    with pytest.raises(InputError, match=f"{name}=1 cannot work"):
        LocalMetric(**{name: 1}).fit(*correlated())


@pytest.mark.parametrize("n_columns", [None, 70])
def test_a_wide_change_from_the_rows_matches_that_from_the_differences(n_columns, monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(150, 90)), np.arange(150) % 3
    pairs = near_pairs(X + y[:, None] / 4, Classes(y, 3), np.arange(20, 140), 10)

    def change():
        if n_columns is None:
            return local_solve.diagonal_change(pairs)
        return local_solve.full_change(pairs, n_columns)

    expanded = change()
    monkeypatch.setattr(local_solve, "WIDE_COLUMNS", 1_000)
    assert 0 < oracles.relative_error(expanded, change()) < 1e-4


@pytest.mark.parametrize("anchors", [np.arange(100), np.arange(149, 40, -1)])
def test_wide_near_pairs_are_the_nearest_rows(anchors):
    X, y = np.random.default_rng(0).normal(size=(150, 140)), np.arange(150) % 3
    pairs = near_pairs(X, Classes(y, 3), anchors, 10)
    expected = oracles.nearest_rows(X, X[anchors], 10, own=anchors)
    assert np.array_equal(np.sort(pairs.neighbours), np.sort(expected))
