import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from metricviz.estimators import voting
from metricviz.estimators.voting import TunedNeighboursClassifier, TunedNeighboursRegressor


def noisy(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 2))
    return X, X[:, 0] + rng.normal(0, 0.7, n_rows)


@parametrize_with_checks([TunedNeighboursClassifier(), TunedNeighboursRegressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [True, False])
def test_the_choice_and_the_votes_match_literal_refits(classes):
    (X, y), (new, _) = noisy(20), noisy(30, seed=1)
    if classes:
        y = 1 * (y > 0)
        model, peer, method = TunedNeighboursClassifier(), KNeighborsClassifier, "predict_proba"
    else:
        model, peer, method = TunedNeighboursRegressor(), KNeighborsRegressor, "predict"

    def error(choice):
        k, weights = choice
        values = cross_val_predict(peer(k, weights=weights), X, y, cv=LeaveOneOut(), method=method)
        return np.sum((values - (np.eye(2)[y] if classes else y)) ** 2)

    choices = [(k, w) for k in (1, 2, 3, 5, 7, 10, 15) for w in ("uniform", "distance")]
    k, weights = min(choices, key=error)
    model.fit(X, y)
    assert (model.n_neighbors_, model.weights_) == (k, weights)
    expected = getattr(peer(k, weights=weights).fit(X, y), method)(new)
    np.testing.assert_allclose(getattr(model, method)(new), expected)


def test_twins_take_the_whole_vote():
    X, y = noisy(30)
    model = TunedNeighboursRegressor().fit(np.tile(X, (2, 1)), np.tile(y, 2))
    np.testing.assert_allclose(model.predict(X), y)


@pytest.mark.parametrize("labels", ["a", "ab", "abb", "abbbc"])
def test_tiny_tables_and_classes_of_one_row(labels):
    X = np.arange(len(labels), dtype=float)[:, None]
    model = TunedNeighboursClassifier("balanced").fit(X, list(labels))
    assert model.n_neighbors_ <= max(len(labels) - 1, 1)
    np.testing.assert_allclose(model.predict_proba(X + 0.1).sum(axis=1), 1)


def test_balanced_weights_raise_balanced_accuracy():
    (X, y), (new, new_y) = noisy(400), noisy(2_000, seed=1)
    plain, balanced = (
        balanced_accuracy_score(
            new_y > 1.6, TunedNeighboursClassifier(weight).fit(X, y > 1.6).predict(new)
        )
        for weight in (None, "balanced")
    )
    assert balanced > plain + 0.07


def test_a_sample_judges_a_long_table(monkeypatch):
    monkeypatch.setattr(voting, "MAX_JUDGED_ROWS", 100)
    model = TunedNeighboursRegressor().fit(*noisy(500))
    assert model.n_judged_ == 100
    assert model.n_neighbors_ >= 10
