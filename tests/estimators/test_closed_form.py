import json
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer

from metricviz import ClosedFormMetric, InputError, MetricWarning, make_synthetic
from metricviz.core.pairs import is_underdetermined
from tests import oracles
from tests.making import ROOT, correlated
from tests.oracles import relative_error


@pytest.mark.parametrize("name", ["exact", "noisy"])
def test_matches_the_reference_fit(name):
    reference = json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text())
    metric = ClosedFormMetric(pairs=reference["pairs"]).fit(reference["X"], reference["Y"])
    assert relative_error(metric.raw_metric_, reference["B_raw"]) < 1e-8
    assert relative_error(metric.raw_eigenvalues_, reference["eigenvalues_raw"]) < 1e-8
    assert relative_error(metric.get_mahalanobis_matrix(), reference["B_clipped"]) < 1e-8


@pytest.mark.parametrize("pairs", ["all", 1_250])
def test_recovers_the_true_metric_without_noise(pairs):
    setup = make_synthetic(correlation=0.5, random_state=1)
    metric = ClosedFormMetric(pairs, random_state=0).fit(setup.X, setup.Y)
    assert relative_error(metric.get_mahalanobis_matrix(), setup.A_bar @ setup.A_bar.T) < 1e-8


@given(st.integers(12, 50), st.integers(1, 6), st.booleans(), st.integers(0, 99))
def test_all_pairs_match_explicit_least_squares(n_rows, n_features, classes, seed):
    X, y = correlated(n_rows, n_features, seed)
    Y = oracles.one_hot(y) if classes else np.column_stack([y, X[:, 0] ** 2])
    metric = ClosedFormMetric().fit(X, y if classes else Y)
    B = oracles.least_squares_metric(X, Y)
    assert relative_error(metric.raw_metric_, B) < 1e-6
    assert relative_error(metric.get_mahalanobis_matrix(), oracles.clipped(B)) < 1e-6
    assert metric.raw_loss_ == pytest.approx(oracles.relative_loss(B, X, Y))
    assert metric.loss_ == pytest.approx(oracles.relative_loss(oracles.clipped(B), X, Y), rel=1e-5)


@pytest.mark.parametrize("n_pairs", [6, 15, 200])
def test_the_direct_route_and_lsqr_give_one_fit(n_pairs, monkeypatch):
    X, y = correlated()
    with warnings.catch_warnings(action="ignore", category=MetricWarning):
        direct = ClosedFormMetric(n_pairs, random_state=0).fit(X, y).raw_metric_
        monkeypatch.setattr("metricviz.core.least_squares.MAX_DIRECT_CELLS", 0)
        iterated = ClosedFormMetric(n_pairs, random_state=0).fit(X, y).raw_metric_
    assert direct == pytest.approx(iterated, rel=1e-6, abs=1e-8)


def test_given_pairs_match_explicit_least_squares():
    X, y = correlated()
    pairs = np.random.default_rng(0).integers(len(X), size=(200, 2))
    expected = oracles.least_squares_metric(X, oracles.one_hot(y), pairs)
    assert relative_error(ClosedFormMetric(pairs).fit(X, y).raw_metric_, expected) < 1e-8


def test_components_are_the_root_eigenvalues_times_the_eigenvectors():
    X, _ = correlated()
    metric = ClosedFormMetric().fit(X, X[:, 0] * X[:, 1])
    A = metric.components_
    assert pytest.approx(np.diag(metric.eigenvalues_)) == A @ A.T
    assert metric.raw_eigenvalues_.min() < 0
    assert metric.eigenvalues_ == pytest.approx(np.maximum(metric.raw_eigenvalues_, 0))


def test_too_few_pairs_warn_and_are_fitted_exactly():
    X, y = correlated(n_features=8)
    with pytest.warns(MetricWarning, match="10 pairs for 36 unknowns"):
        metric = ClosedFormMetric(10, random_state=0).fit(X, y)
    assert metric.raw_loss_ < 1e-12


def test_the_seed_decides_the_sample_of_pairs():
    fits = [ClosedFormMetric(99, random_state=seed).fit(*correlated()) for seed in (0, 0, 1)]
    assert np.array_equal(fits[0].components_, fits[1].components_)
    assert not np.allclose(fits[0].components_, fits[2].components_)


def test_the_optimal_projection_repairs_breast_cancer():
    X, y = load_breast_cancer(return_X_y=True)
    assert ClosedFormMetric().fit(X, y).loss_ == pytest.approx(3.99, abs=0.005)
    assert ClosedFormMetric(projection="optimal").fit(X, y).loss_ == pytest.approx(0.284, abs=5e-4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_pairs", [None, 300])
def test_the_optimal_projection_meets_the_optimality_conditions(seed, n_pairs):
    X, _ = correlated(60, 6, seed)
    Y, pairs = X[:, 0] * X[:, 1], oracles.all_pairs(60)
    pairs = np.random.default_rng(seed).permutation(pairs)[:n_pairs]
    metric = ClosedFormMetric(pairs if n_pairs else "all", "optimal").fit(X, Y)
    B = metric.get_mahalanobis_matrix()
    V, wanted = oracles.pair_terms(X, Y, pairs)
    gradient = V.T @ (oracles.pair_residuals(B, X, Y, pairs)[:, None] * V)
    size = np.linalg.norm(V.T @ (wanted[:, None] * V))
    assert metric.raw_eigenvalues_.min() < 0
    assert np.linalg.eigvalsh(gradient).min() > -1e-6 * size
    assert np.linalg.norm(gradient @ B) < 1e-6 * size * np.linalg.norm(B)


@given(st.integers(0, 99))
def test_the_optimal_projection_ignores_each_column_s_units(seed):
    X, _ = correlated(seed=seed)
    y = X[:, 0] * X[:, 1]
    units = 10.0 ** np.random.default_rng(seed).uniform(-6, 6, X.shape[1])
    plain, scaled = (ClosedFormMetric(projection="optimal").fit(Z, y) for Z in (X, X * units))
    restored = scaled.get_mahalanobis_matrix() * np.outer(units, units)
    assert relative_error(restored, plain.get_mahalanobis_matrix()) < 1e-4


def test_whole_numbers_are_classes_unless_told_otherwise():
    X, y = correlated()
    as_floats = ClosedFormMetric().fit(X, y.astype(float)).raw_metric_
    assert ClosedFormMetric(target="numeric").fit(X, y).raw_metric_ == pytest.approx(as_floats)
    assert ClosedFormMetric().fit(X, y).raw_metric_ != pytest.approx(as_floats)


def test_no_pair_is_ever_formed():
    X, y = correlated(1_000, 120)
    tracemalloc.start()
    ClosedFormMetric().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 2**20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": 0}, "positive whole number"),
        ({"pairs": "some"}, "positive whole number"),
        ({"pairs": [[0, 60]]}, "from 0 to 59"),
        ({"projection": "nearest"}, "'clip', 'optimal'"),
        ({"target": "labels"}, "'classes'"),
    ],
)
def test_a_bad_parameter_is_named_with_its_remedy(options, message):
    with pytest.raises(InputError, match=message):
        ClosedFormMetric(**options).fit(*correlated())


@pytest.mark.parametrize("n_rows", [14, 60, 200])
@pytest.mark.parametrize("standardised", [False, True])
def test_few_and_many_rows_a_feature_match_least_squares(n_rows, standardised):
    X, y = correlated(n_rows, 6)
    X = X / X.std(axis=0) if standardised else X
    metric, Y = ClosedFormMetric().fit(X, y), oracles.one_hot(y)
    expected = oracles.least_squares_metric(X, Y)
    assert oracles.relative_error(metric.raw_metric_, expected) < 1e-8
    assert metric.raw_loss_ == pytest.approx(oracles.relative_loss(expected, X, Y))
    assert metric.loss_ == pytest.approx(oracles.relative_loss(oracles.clipped(expected), X, Y))


@pytest.mark.parametrize("n_features", [12, 40])
def test_a_wide_table_warns_and_is_fitted_exactly(n_features):
    X, y = correlated(12, n_features)
    unknowns = n_features * (n_features + 1) // 2
    with pytest.warns(MetricWarning, match=f"66 pairs for {unknowns} unknowns"):
        metric = ClosedFormMetric().fit(X, y)
    assert metric.components_.shape == (11, n_features)
    for B in (metric.raw_metric_, metric.get_mahalanobis_matrix()):
        assert oracles.relative_loss(B, X, oracles.one_hot(y)) < 1e-16
    assert metric.raw_eigenvalues_ == pytest.approx(np.linalg.eigvalsh(B)[::-1])


@pytest.mark.parametrize(
    ("shape", "rank", "n_pairs", "expected"),
    [
        ((100, 10), 10, None, False),
        ((100, 10), 10, 55, False),
        ((100, 10), 10, 54, True),
        ((100, 10), 9, 45, False),
        ((11, 10), 10, None, False),
        ((10, 10), 9, 10_000, True),
    ],
)
def test_underdetermined_means_fewer_pairs_than_unknowns(shape, rank, n_pairs, expected):
    assert is_underdetermined(*shape, rank, n_pairs) is expected


@pytest.mark.filterwarnings("ignore:The fit is underdetermined")
@pytest.mark.parametrize("n_components", [None, 2])
def test_pairs_that_never_differ_give_the_zero_metric(n_components):
    X, y = correlated()[0], np.arange(60) // 30
    metric = ClosedFormMetric([[0, 1], [2, 3]], n_components=n_components).fit(X, y)
    assert metric.components_.shape == (n_components or 5, 5)
    assert not metric.components_.any()


def test_a_loose_tolerance_comes_close_to_the_optimal_loss():
    X, y = load_breast_cancer(return_X_y=True)
    exact, loose = (ClosedFormMetric(projection="optimal", tol=t).fit(X, y) for t in (1e-8, 1e-3))
    assert exact.loss_ < loose.loss_ < exact.loss_ + 1e-3
    with pytest.raises(InputError, match="tol=0 cannot work"):
        ClosedFormMetric(tol=0).fit(X, y)
