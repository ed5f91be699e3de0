import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from metricviz.core.neighbours import nearest, nearest_under_scalings
from metricviz.core.pairs import sample_pairs
from metricviz.core.targets import Classes, Responses
from tests import oracles


@given(st.integers(2, 700), st.integers(1, 6), st.integers(1, 25), st.integers(0, 99))
def test_blocked_search_matches_a_full_sort(n_rows, n_columns, k, seed):
    rng = np.random.default_rng(seed)
    reference, queries = rng.normal(size=(n_rows, n_columns)), rng.normal(size=(300, n_columns))
    k = min(k, n_rows)
    assert np.array_equal(
        nearest(reference, queries, k), oracles.nearest_rows(reference, queries, k)
    )


def test_each_scaling_matches_a_search_of_its_own():
    rng = np.random.default_rng(0)
    reference, queries = rng.normal(size=(200, 6)), rng.normal(size=(40, 6))
    scalings = rng.lognormal(size=(5, 6))
    for scale, found in zip(
        scalings, nearest_under_scalings(reference, queries, scalings, 7), strict=True
    ):
        assert np.array_equal(found, oracles.nearest_rows(reference * scale, queries * scale, 7))


def test_equal_distances_go_to_the_lower_index():
    grid = np.random.default_rng(0).integers(3, size=(300, 3)).astype(float)
    assert np.array_equal(nearest(grid, grid, 20), oracles.nearest_rows(grid, grid, 20))


def test_a_row_is_not_its_own_neighbour_but_its_twin_is():
    X = np.repeat(np.random.default_rng(0).normal(size=(20, 3)), 2, axis=0)
    assert np.array_equal(nearest(X, X, 1, own=np.arange(40))[:, 0], np.arange(40) ^ 1)


def test_neighbours_ignore_a_huge_offset():
    X = np.random.default_rng(0).normal(size=(100, 4)) + 1e9
    expected = oracles.nearest_rows(X - 1e9, X - 1e9, 5, own=np.arange(100))
    assert np.array_equal(nearest(X, X, 5, own=np.arange(100)), expected)


@pytest.mark.parametrize("n_classes", [2, 5, 40])
def test_votes_for_every_k_match_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    X, queries, y = rng.normal(size=(200, 3)), rng.normal(size=(50, 3)), np.arange(200) % n_classes
    votes = Classes(y, n_classes).predict(nearest(X, queries, 25))
    for k in range(1, 26):
        assert np.array_equal(votes[k - 1], KNeighborsClassifier(k).fit(X, y).predict(queries))


def test_means_for_every_k_match_scikit_learn():
    rng = np.random.default_rng(0)
    X, queries, Y = rng.normal(size=(80, 3)), rng.normal(size=(20, 3)), rng.normal(size=(80, 2))
    means = Responses(Y).predict(nearest(X, queries, 9))
    for k in range(1, 10):
        assert means[k - 1] == pytest.approx(KNeighborsRegressor(k).fit(X, Y).predict(queries))


def test_sampling_every_pair_gives_each_once():
    pairs = sample_pairs(12, 66, np.random.default_rng(0))
    assert sorted(pairs[:, ::-1].tolist()) == oracles.all_pairs(12).tolist()


def wide_rows(kind, rng):
    X = rng.normal(size=(700, 90))
    return {
        "plain": X,
        "close calls": np.repeat(X[:350], 2, axis=0) + 1e-6 * X,
        "twins": np.repeat(X[:350], 2, axis=0),
        "ties": (X > 1).astype(float),
        "tight clusters": X + 1e4 * X[rng.integers(5, size=700)],
        "an outlier": X * np.where(np.arange(700) == 400, 1e6, 1)[:, None],
        "huge units": X * 1e60,
        "tiny units": X * 1e-60,
        "constant columns": X * (np.arange(90) > 9),
    }[kind][rng.permutation(700)]


@pytest.mark.parametrize("own", [None, np.arange(200), np.arange(300, 500)])
@pytest.mark.parametrize(
    "kind",
    [
        *("plain", "close calls", "twins", "ties", "tight clusters", "an outlier"),
        *("huge units", "tiny units", "constant columns"),
    ],
)
def test_single_precision_finds_the_neighbours_of_double(kind, own, monkeypatch):
    monkeypatch.setattr("metricviz.core.neighbours.SINGLE_BLOCK_CELLS", 150_000)
    rng = np.random.default_rng(0)
    X = wide_rows(kind, rng)
    reference, queries = (X[:400], X[300:]) if own is None else (X, X[own])
    scalings = [np.ones(90), 2.0 ** rng.integers(-3, 3, size=90)]
    found = nearest_under_scalings(reference, queries, scalings, 7, own)
    for scale, neighbours in zip(scalings, found, strict=True):
        expected = oracles.nearest_rows(reference * scale, queries * scale, 7, own)
        assert np.array_equal(neighbours, expected)
