import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from metricviz import InputError, PairMetric
from metricviz.core import judged
from metricviz.core.agreement import pair_scores, rank_correlations


def drawn(n_pairs, n_features=6, seed=0):
    pairs = np.random.default_rng(seed).normal(size=(n_pairs, 2, n_features))
    return pairs, pairs[:, 0] - pairs[:, 1]


@pytest.mark.parametrize("rank", [2, 6])
def test_exact_distances_give_the_metric_back(rank):
    units = np.geomspace(1e-3, 1e3, 6)
    A = np.random.default_rng(1).normal(size=(rank, 6))
    pairs, V = drawn(60)
    pairs[0, 1], V[0] = pairs[0, 0], 0
    fit = PairMetric().fit(pairs * units, np.linalg.norm(V @ A.T, axis=1))
    assert fit.get_mahalanobis_matrix() * np.outer(units, units) == pytest.approx(A.T @ A, abs=1e-8)


def test_judgements_find_the_columns_that_matter_in_either_spelling():
    (pairs, V), (new, W) = drawn(400), drawn(1_000, seed=1)
    alike = np.abs(V[:, 0] - V[:, 1]) < 1.3
    fit = PairMetric().fit(pairs, alike)
    assert roc_auc_score(np.abs(W[:, 0] - W[:, 1]) >= 1.3, fit.pair_distance(new)) > 0.97
    for answers in np.where(alike, 1, -1), np.where(alike, 1.0, -1.0):
        assert np.array_equal(clone(fit).fit(pairs, answers).components_, fit.components_)
    assert PairMetric(n_components=2).fit(pairs, alike).transform(new[:, 0]).shape == (1_000, 2)


def test_noisy_distances_are_fitted_in_their_own_units():
    (pairs, V), (new, W) = drawn(600), drawn(500, seed=1)
    noise = np.random.default_rng(2).lognormal(sigma=0.1, size=600)
    fit = PairMetric().fit(pairs, 50 * np.linalg.norm(V[:, :2], axis=1) * noise)
    ratios = fit.pair_distance(new) / (50 * np.linalg.norm(W[:, :2], axis=1))
    assert np.percentile(ratios, [25, 75]) == pytest.approx([1, 1], abs=0.1)


def test_the_regression_is_the_ridge_that_it_stands_for():
    _, Z = drawn(80, 4)
    aim, ridge = np.random.default_rng(1).normal(size=80), 3.0
    features = np.einsum("pi,pj->pij", Z, Z).reshape(80, -1)
    literal = np.linalg.solve(features.T @ features + ridge * np.eye(16), features.T @ aim)
    found = judged._least_squares(Z, aim, lambda values: values, ridge, np.zeros((4, 4)), 1e-12)
    assert found.ravel() == pytest.approx(literal, abs=1e-9)


def test_the_scores_are_scikit_learns_and_scipys_also_with_ties():
    rng = np.random.default_rng(0)
    found, wanted = rng.integers(9, size=(2, 50)).astype(float)
    assert pair_scores(found, 1.0 * (wanted > 5), True).mean() == pytest.approx(
        roc_auc_score(wanted > 5, found)
    )
    rho = spearmanr(found, wanted).statistic
    assert pair_scores(found, wanted, False).mean() == pytest.approx(rho)
    assert rank_correlations(found[None], wanted[None]) == pytest.approx([rho])


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.ones(30), "one kind"),
        (np.full(30, True), "one kind"),
        (np.arange(30) % 2, "distances or answers"),
        (np.linspace(-0.5, 1, 30), "similarities"),
        (np.append(np.arange(29.0), np.nan), "gaps"),
        (np.arange(29.0), "one value for each pair"),
    ],
)
def test_values_that_cannot_work_are_refused(y, cause):
    with pytest.raises(InputError, match=cause):
        PairMetric().fit(drawn(30)[0], y)
