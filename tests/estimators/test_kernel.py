import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import ortho_group
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from metricviz import InputError, LocalMetric
from metricviz.core import kernel_ridge
from metricviz.core.kernel import learn_kernel, slope_products
from metricviz.core.trust import chance_of_signal
from metricviz.estimators import kernel
from metricviz.estimators.kernel import KernelClassifier, KernelRegressor


def wavy(n_rows, seed=0, n_columns=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.2, n_rows)


def ridge_fit(model, X):
    return model.kernel(X, model.centres_) @ model.dual_coef_ + model.intercept_


@pytest.fixture
def few_landmarks(monkeypatch):
    monkeypatch.setattr(kernel, "MAX_EXACT_ROWS", 60)
    monkeypatch.setattr(kernel, "N_LANDMARKS", 60)
    monkeypatch.setattr(kernel, "MAX_JUDGED_ROWS", 100)


@pytest.fixture(params=[1_000, 20], ids=["every penalty", "the halves choose"])
def either_route(request, monkeypatch):
    monkeypatch.setattr(kernel_ridge, "MAX_DECOMPOSED_ROWS", request.param)


@parametrize_with_checks([KernelClassifier(), KernelRegressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_predictions_match_kernel_ridge(either_route):
    (X, y), (new, _) = wavy(80), wavy(20, seed=1)
    Y = np.column_stack([y, 1e6 * (X[:, 2] + wavy(80, seed=2)[1]) - 5])
    model = KernelRegressor().fit(X, Y)
    peer = KernelRidge(alpha=model.penalty_, kernel="precomputed")
    peer.fit(model.kernel(X, X), Y - Y.mean(axis=0))
    expected = peer.predict(model.kernel(new, X)) + Y.mean(axis=0)
    assert model.n_landmarks_ is None
    assert model.penalty_[0] < model.penalty_[1]
    np.testing.assert_allclose(ridge_fit(model, new), expected, rtol=1e-6)
    within = np.clip(expected, Y.min(axis=0), Y.max(axis=0))
    np.testing.assert_allclose(model.predict(new), within, rtol=1e-6)


def test_class_scores_match_kernel_ridge(either_route):
    (X, y), (new, _) = wavy(80), wavy(20, seed=1)
    codes = np.digitize(y, [-0.5, 0.5])
    T = np.eye(3)[codes]
    model = KernelClassifier().fit(X, np.array(["a", "b", "c"])[codes])
    peer = KernelRidge(alpha=model.penalty_, kernel="precomputed")
    peer.fit(model.kernel(X, X), T - T.mean(axis=0))
    expected = peer.predict(model.kernel(new, X)) + T.mean(axis=0)
    np.testing.assert_allclose(ridge_fit(model, new), expected, atol=1e-8)


@pytest.mark.parametrize("kind", ["classes", "numbers", "roots"])
def test_left_out_values_match_refits(kind, either_route):
    X, y = wavy(50)
    if kind == "classes":
        model, T = KernelClassifier().fit(X, y > 0), np.eye(2)[1 * (y > 0)]
    elif kind == "numbers":
        model, T = KernelRegressor().fit(X, y), y[:, None]
    else:
        model, T = KernelRegressor().fit(X, (X[:, 0] + 4) ** 2), X[:, :1] + 4
    K, mean = model.kernel(X, X), T.mean(axis=0)
    for row in range(len(X)):
        rest = np.arange(len(X)) != row
        refit = KernelRidge(alpha=model.penalty_, kernel="precomputed")
        refit.fit(K[rest][:, rest], T[rest] - mean)
        expected = refit.predict(K[[row]][:, rest])[0] + mean
        np.testing.assert_allclose(model.left_out_[row], expected, atol=1e-7)


def test_rows_that_come_in_pairs_get_a_small_penalty(either_route):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 3)).repeat(2, axis=0), rng.normal(size=100).repeat(2)
    assert KernelRegressor().fit(X, y).penalty_[0] < 0.01


def test_a_kernel_that_rounding_left_indefinite_is_still_fitted(either_route):
    X = wavy(40)[0]
    path = kernel_ridge.exact_path(
        lambda A, B: A @ B.T - 0.01 * np.eye(40), X, X[:, :1], None, False
    )
    assert X @ X.T @ path.coefficients[-1] == pytest.approx(X[:, :1], abs=0.01)


def test_landmark_fit_and_left_out_values_match_the_literal_solves(few_landmarks):
    X, y = wavy(1_200)
    model = KernelRegressor().fit(X, y)
    C, W = model.kernel(X, model.centres_), model.kernel(model.centres_, model.centres_)

    def solved(rows):
        normal = C[rows].T @ C[rows] + model.penalty_ * W
        return C @ np.linalg.solve(normal, C[rows].T @ (y[rows] - y.mean())) + y.mean()

    assert (model.n_landmarks_, len(model.judged_rows_)) == (60, 100)
    np.testing.assert_allclose(ridge_fit(model, X)[:, 0], solved(slice(None)), atol=1e-6)
    refits = [solved(np.arange(len(X)) != row)[row] for row in model.judged_rows_]
    np.testing.assert_allclose(model.left_out_[:, 0], refits, atol=1e-6)


def test_landmarks_may_be_twins_and_miss_a_class(few_landmarks):
    X = wavy(600)[0][:, :2].round()
    y = np.where(X[:, 0] > 0, "high", "low").astype(object)
    y[-1] = "alone"
    model = KernelClassifier().fit(X, y)
    assert model.predict_proba(X).shape == (600, 3)
    assert model.score(X, y) > 0.99


def test_the_kernel_follows_its_formula():
    X, y = wavy(40)
    learned, _ = learn_kernel(X, (y - y.mean())[:, None])
    expected = 0
    for view in learned.views:
        U = (X - X.mean(axis=0)) @ view
        assert np.median(pdist(U)) == pytest.approx(1)
        expected += (np.exp(-cdist(U, U) / 2) + U @ U.T) / 2
    np.testing.assert_allclose(learned(X, X), expected, atol=1e-7)


def test_slope_products_match_finite_differences():
    X, y = wavy(30)
    T = np.column_stack([y, X[:, 2] ** 2])
    alphas = np.linalg.solve(np.exp(-cdist(X, X) / 2) + 0.1 * np.eye(30), T)

    def fit(rows):
        return np.exp(-cdist(rows, X) / 2) @ alphas

    slopes = np.array([(fit(X + step) - fit(X - step)) / 2e-5 for step in 1e-5 * np.eye(4)])
    expected = np.einsum("air,bir->ab", slopes, slopes)
    np.testing.assert_allclose(slope_products(X, T) / 4, expected, atol=1e-5)


def test_predictions_ignore_rotation_shift_and_scale():
    (X, y), (new, _) = wavy(80), wavy(20, seed=1)
    turn = 1e4 * ortho_group.rvs(4, random_state=0)
    moved = KernelRegressor().fit(X @ turn + 1e6, y).predict(new @ turn + 1e6)
    np.testing.assert_allclose(moved, KernelRegressor().fit(X, y).predict(new), atol=1e-5)


def test_a_skewed_response_is_fitted_as_its_root_without_bias():
    (X, y), (new, new_y) = wavy(300), wavy(2_000, seed=1)
    model = KernelRegressor().fit(X, np.column_stack([np.exp(y / 2), y]))
    assert model.power_.tolist() == [0.5, 1]
    assert model.predict(new)[:, 0].mean() == pytest.approx(np.exp(new_y / 2).mean(), rel=0.02)
    assert r2_score(np.exp(new_y / 2), model.predict(new)[:, 0]) > 0.85


@pytest.mark.parametrize("n_columns", [5, 40])
def test_noise_after_a_metric_gives_the_base_rates_and_the_mean(n_columns):
    gaps, scores = [], []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, new = rng.normal(size=(2, 200, n_columns))
        y, new_y = rng.normal(size=(2, 200))
        classifier = make_pipeline(LocalMetric(), KernelClassifier()).fit(X, y > 0.5)
        gaps.append(np.abs(classifier.predict_proba(new)[:, 1] - np.mean(y > 0.5)).mean())
        scores.append(make_pipeline(LocalMetric(), KernelRegressor()).fit(X, y).score(new, new_y))
    assert np.mean(gaps) < 0.04
    assert np.mean(scores) > -0.04


def test_a_signal_with_no_linear_part_is_trusted_among_irrelevant_columns():
    X, new = wavy(400, n_columns=12)[0], wavy(400, seed=1, n_columns=12)[0]
    model = make_pipeline(LocalMetric(), KernelRegressor()).fit(X, X[:, 0] * X[:, 1])
    assert model[-1].trust_ == 1
    assert model.score(new, new[:, 0] * new[:, 1]) > 0.8


def test_the_chance_of_signal_does_not_depend_on_the_metric():
    X, _ = wavy(100)
    T = np.random.default_rng(5).normal(size=(100, 1))
    T -= T.mean()
    mapped = LocalMetric().fit_transform(X, T)
    before, after = (chance_of_signal(learn_kernel(rows, T)[1], T) for rows in (X, mapped))
    assert after == pytest.approx(before, rel=1e-5)
    assert 0 < before < 0.5


def overlapping(n_rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    chances = 1 / (1 + np.exp(2.5 - 1.5 * X[:, 0]))
    return X, rng.random(n_rows) < chances, chances


def test_probabilities_are_near_the_true_ones():
    (X, y, _), (new, _, chances) = overlapping(600, 0), overlapping(2_000, 1)
    predicted = KernelClassifier().fit(X, y).predict_proba(new)[:, 1]
    assert np.abs(predicted - chances).mean() < 0.04


def test_balanced_weights_raise_balanced_accuracy():
    (X, y, _), (new, new_y, _) = overlapping(400, 0), overlapping(2_000, 1)
    plain, balanced = (
        balanced_accuracy_score(new_y, KernelClassifier(weight).fit(X, y).predict(new))
        for weight in (None, "balanced")
    )
    assert balanced > plain + 0.07


def test_one_absurd_row_does_not_spoil_the_rest():
    (X, y), (new, new_y) = wavy(200), wavy(200, seed=1)
    X[0] = 1e12
    assert KernelClassifier().fit(X, y > 0).score(new, new_y > 0) > 0.8


def test_a_far_new_row_is_predicted_within_the_range_seen():
    X, y = wavy(100)
    far = np.array([[0, 500, 0, 0], [0, -500, 0, 0]])
    np.testing.assert_allclose(KernelRegressor().fit(X, y).predict(far), [y.max(), y.min()])


def test_constant_features_or_targets_give_the_plain_answer():
    X, y = wavy(20)
    np.testing.assert_allclose(KernelRegressor().fit(0 * X, y).predict(X), y.mean())
    np.testing.assert_allclose(KernelRegressor().fit(X, 0 * y + 0.1).predict(X), 0.1)
    shares = KernelClassifier().fit(0 * X, np.arange(20) < 5).predict_proba(X)
    np.testing.assert_allclose(shares[:, 1], 0.25, atol=1e-3)
    assert set(KernelClassifier().fit(X, ["a"] * 20).predict(X)) == {"a"}


def test_a_fit_keeps_its_own_rows_and_survives_pickling():
    X, y = wavy(30)
    model, new = KernelRegressor().fit(X, y), X.copy()
    before = model.predict(new)
    X[:] = 0
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).predict(new), before)


def test_bad_input_names_the_remedy():
    X, y = wavy(10)
    for weight in "even", {True: 0}:
        with pytest.raises(InputError, match="balanced"):
            KernelClassifier(weight).fit(X, y > 0)
    with pytest.raises(InputError, match="classifier"):
        KernelRegressor().fit(X, list("ababababab"))
