import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.covariance import LedoitWolf
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from metricviz import InputError, PenalizedMahalanobis
from metricviz.core.penalty import TUNING_CANDIDATES, penalty_grid
from metricviz.core.spectrum import total_spectrum
from metricviz.examples.catalogue import EXAMPLES
from tests import oracles
from tests.making import correlated


@pytest.mark.parametrize("solver", ["auto", "svd", "gram"])
@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("penalty", [0, 0.3, 500.0])
def test_distances_of_new_rows_match_scipy(solver, center, penalty):
    X, new = correlated()[0], correlated(seed=1)[0]
    metric = PenalizedMahalanobis(penalty, center=center, solver=solver).fit(X)
    expected = pdist(new, "mahalanobis", VI=oracles.penalized_inverse(X, penalty, center))
    assert pdist(metric.transform(new)) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("shape", [(60, 5), (12, 30)])
def test_within_class_distances_match_scipy(shape):
    X, y = correlated(*shape)
    metric = PenalizedMahalanobis(2.0, scatter="within").fit(X, y)
    expected = pdist(X, "mahalanobis", VI=oracles.penalized_inverse(X, 2.0, labels=y))
    assert pdist(metric.transform(X)) == pytest.approx(expected, rel=1e-8)


def test_wide_data_gives_new_rows_the_neighbours_of_the_full_inverse():
    X, new = correlated(20, 50)[0], correlated(10, 50, seed=1)[0]
    metric = PenalizedMahalanobis(3.0).fit(X)
    full = cdist(new, X, "mahalanobis", VI=oracles.penalized_inverse(X, 3.0))
    found = cdist(metric.transform(new), metric.transform(X))
    assert np.array_equal(found.argsort(), full.argsort())


def test_training_rows_map_to_the_weighted_singular_vectors():
    X, _ = correlated()
    U, singular, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    weights = np.sqrt(singular**2 / (singular**2 + 40))[:3]
    metric = PenalizedMahalanobis(40, n_components=3).fit(X)
    assert metric.eigenvalues_ == pytest.approx(singular[:3] ** 2)
    assert metric.shrinkage_weights_ == pytest.approx(weights)
    assert metric.effective_dimension_ == pytest.approx(weights @ weights)
    assert np.abs(metric.transform(X)) == pytest.approx(np.abs(U[:, :3]) * weights)


def test_a_huge_penalty_is_euclidean():
    X, _ = correlated()
    assert 1e6 * pdist(PenalizedMahalanobis(1e12).fit_transform(X)) == pytest.approx(pdist(X))


@pytest.mark.parametrize("solver", ["auto", "svd", "gram"])
def test_mahalanobis_ignores_a_constant_and_a_copied_column(solver):
    X, _ = correlated()
    padded = np.column_stack([X, np.full(len(X), 0.1), X[:, 0]])
    metric = PenalizedMahalanobis(0, solver=solver)
    assert pdist(metric.fit_transform(padded)) == pytest.approx(pdist(metric.fit_transform(X)))


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_distances_ignore_units_when_the_penalty_follows(unit):
    X, _ = correlated()
    scaled = PenalizedMahalanobis(5 * unit**2).fit_transform(X * unit)
    assert pdist(scaled) == pytest.approx(pdist(PenalizedMahalanobis(5).fit_transform(X)))


@pytest.mark.parametrize("shape", [(60, 5), (15, 40)])
def test_auto_without_a_target_is_ledoit_wolf(shape):
    X, _ = correlated(*shape)
    ratios = pdist(PenalizedMahalanobis("auto").fit_transform(X)) / pdist(
        X, "mahalanobis", VI=LedoitWolf().fit(X).precision_
    )
    assert ratios == pytest.approx(ratios[0])


def test_auto_with_a_target_has_the_best_leave_one_out_score():
    X, y = correlated(24, 4, seed=2)

    def score(penalty):
        rows = PenalizedMahalanobis(penalty).fit_transform(X)
        voters = [KNeighborsClassifier(k).fit(rows, y) for k in (1, 3, 5, 7)]
        return np.mean([knn.predict(None) == y for knn in voters])  # each row without itself

    scores = {p: score(p) for p in penalty_grid(total_spectrum(X), TUNING_CANDIDATES, 10.0)}
    chosen = PenalizedMahalanobis("auto").fit(X, y).penalty_
    assert scores[chosen] == pytest.approx(max(scores.values()))
    assert scores[chosen] > min(scores.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": -1}, "from 0 up"),
        ({"penalty": np.nan}, "finite"),
        ({"n_components": 0}, "from 1 up"),
        ({"center": "no"}, "True or False"),
        ({"solver": "qr"}, "'gram'"),
        ({"scatter": "within"}, "requires y"),
    ],
)
def test_a_bad_parameter_is_named_with_its_remedy(options, message):
    with pytest.raises(InputError, match=message):
        PenalizedMahalanobis(**options).fit(correlated()[0])


def test_a_balanced_penalty_has_the_best_balanced_leave_one_out_score():
    X, y = correlated(80, 6, seed=1)
    y = (y == 2) & (np.arange(80) % 2 == 0)

    def balanced_score(penalty):
        places = PenalizedMahalanobis(penalty).fit_transform(X)
        votes = y[NearestNeighbors(n_neighbors=7).fit(places).kneighbors()[1]]
        return np.mean(
            [balanced_accuracy_score(y, votes[:, :k].mean(axis=1) > 0.5) for k in (1, 3, 5, 7)]
        )

    chosen = PenalizedMahalanobis("auto", class_weight="balanced").fit(X, y)
    candidates = np.geomspace(chosen.eigenvalues_[-1] / 10, chosen.eigenvalues_[0] * 10, 13)
    assert balanced_score(chosen.penalty_) == pytest.approx(max(map(balanced_score, candidates)))
    assert balanced_score(chosen.penalty_) > balanced_score(
        PenalizedMahalanobis("auto").fit(X, y).penalty_
    )


def test_directions_that_the_targets_chose_do_not_win_too_small_a_penalty():
    meats = EXAMPLES["meats"].load(0)
    X, y = meats.drop(columns=["water", "fat", "protein"]), meats["fat"]
    metric = PenalizedMahalanobis("auto", 12, scatter="within")
    model = make_pipeline(StandardScaler(), metric, KNeighborsRegressor(5))
    assert cross_val_score(model, X, y, cv=KFold(5, shuffle=True, random_state=0)).mean() > 0.945


def test_a_half_of_the_rows_may_be_all_alike():
    X = np.zeros((24, 3))
    X[[0, 2, 4]] = np.eye(3)
    assert (
        PenalizedMahalanobis("auto", 1, scatter="within").fit(X, [0] * 12 + [1] * 12).penalty_ > 0
    )
