"""Keeping a few directions, the most useful first."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from metricviz import ClosedFormMetric, InputError, LocalMetric, PenalizedMahalanobis
from tests import oracles
from tests.making import correlated

each_estimator = pytest.mark.parametrize(
    "estimator",
    [
        ClosedFormMetric(),
        ClosedFormMetric(projection="optimal"),
        PenalizedMahalanobis(scatter="within"),
        PenalizedMahalanobis("auto", scatter="within"),
        LocalMetric(),
    ],
    ids=repr,
)


def keeping(estimator, n_components):
    return clone(estimator).set_params(n_components=n_components)


@each_estimator
def test_two_components_classify_wine(estimator):
    model = make_pipeline(StandardScaler(), keeping(estimator, 2), KNeighborsClassifier())
    assert cross_val_score(model, *load_wine(return_X_y=True)).mean() > 0.93


@each_estimator
def test_one_component_is_the_signal_and_not_the_widest_noise(estimator):
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    X = rng.normal(size=(400, 6)) * [5, 4, 3, 2, 2, 0.1] + np.outer(y, [0, 0, 0, 0, 0, 1])
    assert abs(np.corrcoef(keeping(estimator, 1).fit_transform(X, y)[:, 0], y)[0, 1]) > 0.9


@each_estimator
@pytest.mark.filterwarnings("ignore:The fit is underdetermined")
@pytest.mark.parametrize("shape", [(60, 5), (12, 30)])
def test_all_components_keep_every_distance(estimator, shape):
    X, y = correlated(*shape)
    expected = pdist(clone(estimator).fit_transform(X, y))
    assert (
        oracles.relative_error(pdist(keeping(estimator, 99).fit_transform(X, y)), expected) < 1e-9
    )
    assert len(keeping(estimator, 4).fit(X, y).get_feature_names_out()) == 4


@pytest.mark.parametrize("estimator", [ClosedFormMetric(), LocalMetric()], ids=repr)
def test_fewer_components_are_the_first_of_more(estimator):
    X, y = correlated()
    more = keeping(estimator, 4).fit(X, y).components_
    assert keeping(estimator, 2).fit(X, y).components_ == pytest.approx(more[:2])


def test_the_closed_form_reports_on_the_components_that_it_keeps():
    X, y = correlated()
    metric = ClosedFormMetric(n_components=1).fit(X, y)
    B = metric.get_mahalanobis_matrix()
    assert metric.loss_ == pytest.approx(oracles.relative_loss(B, X, oracles.one_hot(y)))
    assert metric.eigenvalues_ == pytest.approx(np.linalg.eigvalsh(B)[::-1])


@each_estimator
def test_a_bad_count_is_named(estimator):
    with pytest.raises(InputError, match="n_components=0 cannot work"):
        keeping(estimator, 0).fit(*correlated())


@pytest.mark.parametrize("estimator", [ClosedFormMetric(), LocalMetric()], ids=repr)
def test_a_pickle_without_the_later_arguments_works(estimator):
    X, y = correlated()
    fitted = clone(estimator).fit(X, y)
    for name in ("n_components", "tol"):
        vars(fitted).pop(name, None)
    loaded = pickle.loads(pickle.dumps(fitted))
    assert repr(loaded) == repr(estimator)
    assert loaded.transform(X) == pytest.approx(clone(loaded).fit_transform(X, y))
