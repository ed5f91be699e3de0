"""Whatever is tuned leaves out a row's kin with it."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsRegressor

from metricviz import (
    InputError,
    KernelClassifier,
    KernelRegressor,
    LocalMetric,
    PenalizedMahalanobis,
    TunedNeighboursRegressor,
)
from metricviz.core.local_pairs import near_pairs
from metricviz.core.targets import Responses
from metricviz.estimators import kernel


def subjects(n_groups, seed):
    """Five similar rows each, which share an effect that no feature explains."""
    rng = np.random.default_rng(seed)
    centres, groups = rng.normal(size=(n_groups, 4)), np.arange(n_groups).repeat(5)
    X = centres[groups] + rng.normal(scale=0.05, size=(len(groups), 4))
    y = (centres[:, 0] + rng.normal(size=n_groups))[groups] + rng.normal(0, 0.1, len(groups))
    return X, y, groups


def test_tuned_neighbours_do_as_well_on_new_groups_as_a_grouped_search():
    scores = []
    for seed in range(4):
        (X, y, groups), new = subjects(80, seed), subjects(400, 100 + seed)[:2]
        grid = {"n_neighbors": [1, 3, 5, 10, 20, 30, 50]}
        search = GridSearchCV(KNeighborsRegressor(), grid, cv=GroupKFold(5))
        models = [
            TunedNeighboursRegressor().fit(X, y, groups),
            search.fit(X, y, groups=groups),
            TunedNeighboursRegressor().fit(X, y),
        ]
        scores.append([model.score(*new) for model in models])
    ours, searched, blind = np.mean(scores, axis=0)
    assert ours > searched - 0.02
    assert ours > blind + 0.2


@pytest.mark.parametrize("most_decomposed", [1_000, 20])
def test_the_kernels_left_out_values_are_those_of_a_refit_without_the_group(
    most_decomposed, monkeypatch
):
    monkeypatch.setattr("metricviz.core.kernel_ridge.MAX_DECOMPOSED_ROWS", most_decomposed)
    X, y, groups = subjects(12, 0)
    groups[:13] = 0
    model = KernelRegressor().fit(X, y, groups)
    K, centred = model.kernel(X, X), y - y.mean()
    for group in np.unique(groups):
        out, rest = groups == group, groups != group
        ridged = K[rest][:, rest] + model.penalty_[0] * np.eye(rest.sum())
        refit = K[out][:, rest] @ np.linalg.solve(ridged, centred[rest]) + y.mean()
        assert model.left_out_[out, 0] == pytest.approx(refit, abs=1e-7)


@pytest.mark.parametrize("most_exact_rows", [2_000, 200], ids=["exact", "landmarks"])
def test_the_kernel_is_humbler_about_new_groups(most_exact_rows, monkeypatch):
    monkeypatch.setattr(kernel, "MAX_EXACT_ROWS", most_exact_rows)
    monkeypatch.setattr(kernel, "N_LANDMARKS", most_exact_rows)
    (X, y, groups), (X_new, y_new, _) = subjects(60, 0), subjects(200, 1)
    losses = [
        np.mean((KernelClassifier().fit(X, y > 0, g).predict_proba(X_new)[:, 1] - (y_new > 0)) ** 2)
        for g in (groups, None)
    ]
    assert losses[0] < min(losses[1] - 0.01, 0.25)


def test_near_pairs_join_strangers_only():
    X, y, groups = subjects(6, 0)
    pairs = near_pairs(X - X.mean(axis=0), Responses(y[:, None]).among(groups), np.arange(30), 30)
    assert pairs.neighbours.shape == (30, 25)
    assert (groups[pairs.neighbours] != groups[:, None]).all()


def test_the_penalty_is_not_chosen_to_recognise_subjects():
    """Twenty faint columns tell subjects apart and nothing else. A small λ magnifies them."""
    X, y, groups = subjects(80, 0)
    faint = np.random.default_rng(1).normal(scale=0.01, size=(80, 20))[groups]
    X = np.column_stack([X[:, 0] + np.random.default_rng(2).normal(0, 0.3, 400), faint])
    grouped, blind = (PenalizedMahalanobis("auto").fit(X, y, g) for g in (groups, None))
    assert grouped.effective_dimension_ < 1.1 < 2 < blind.effective_dimension_


@pytest.mark.parametrize("groups", [np.zeros(60), np.arange(60), [None] * 60])
def test_groups_that_bar_everyone_or_no_one_change_nothing(groups):
    X, y, _ = subjects(12, 0)
    grouped, plain = LocalMetric().fit(X, y, groups), LocalMetric().fit(X, y)
    assert np.array_equal(grouped.components_, plain.components_)


def test_groups_of_another_length_are_refused():
    X, y, groups = subjects(12, 0)
    with pytest.raises(InputError, match="one label for each row"):
        LocalMetric().fit(X, y, groups[1:])
