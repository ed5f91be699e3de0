"""What every estimator promises."""

import pickle
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from metricviz import ClosedFormMetric, InputError, LocalMetric, PenalizedMahalanobis
from metricviz.core.interruption import Abandoned, abandoned_when
from tests.making import correlated
from tests.oracles import relative_error

ESTIMATORS = [
    ClosedFormMetric(),
    ClosedFormMetric(projection="optimal"),
    PenalizedMahalanobis("auto"),
    PenalizedMahalanobis("auto", scatter="within"),
    LocalMetric(),
]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)


def distances(estimator, X, y):
    """Up to scale, which changes no neighbour."""
    found = pdist(clone(estimator).fit_transform(X, y))
    return found / found.mean()


@estimator_checks.parametrize_with_checks(
    [*ESTIMATORS, PenalizedMahalanobis(), ClosedFormMetric(200, random_state=0)]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_estimator
@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_scikit_learn_checks_of_pandas_output(estimator, check):
    check(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (ClosedFormMetric(), {"closedformmetric__projection": ["clip", "optimal"]}),
        (PenalizedMahalanobis(), {"penalizedmahalanobis__penalty": [0.1, 100.0, "auto"]}),
        (LocalMetric(), {"localmetric__n_neighbors": [10, 20]}),
    ],
)
def test_works_in_a_grid_search_with_pandas_output(estimator, grid):
    X, y = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), estimator, KNeighborsClassifier())
    search = GridSearchCV(pipeline.set_output(transform="pandas"), grid, cv=3).fit(X, y)
    assert search.best_score_ > 0.9
    assert isinstance(search.best_estimator_[:-1].transform(X), pd.DataFrame)


@each_estimator
def test_every_form_of_the_distance_agrees(estimator):
    X, y = correlated()
    metric = clone(estimator).fit(X, y)
    v, expected = X[0] - X[1], pdist(metric.transform(X[:2]))[0]
    assert metric.pair_distance([X[:2]]) == pytest.approx([expected])
    assert pickle.loads(pickle.dumps(metric.get_metric()))(X[0], X[1]) == pytest.approx(expected)
    assert v @ metric.get_mahalanobis_matrix() @ v == pytest.approx(expected**2)


@each_estimator
@given(st.sampled_from([1e-9, 1.0, 1e9]), st.sampled_from([0, 1e4]), st.integers(0, 99))
def test_neighbours_ignore_units_and_origin(estimator, unit, offset, seed):
    X, y = correlated(40, 4, seed)
    moved = distances(estimator, (X + offset) * unit, y)
    assert relative_error(moved, distances(estimator, X, y)) < 1e-3


@each_estimator
@given(st.integers(0, 99))
def test_distances_ignore_the_order_of_columns_and_a_constant_one(estimator, seed):
    X, y = correlated(40, 4, seed)
    changed = np.column_stack([X[:, ::-1], np.full(40, 0.7)])
    assert relative_error(distances(estimator, changed, y), distances(estimator, X, y)) < 1e-3


@each_estimator
@pytest.mark.parametrize("kind", ["wide", "collinear", "copied rows", "one feature", "lone class"])
@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.filterwarnings("ignore:The fit is underdetermined")
def test_awkward_data_gives_finite_distances(estimator, kind, numeric):
    X, y = correlated(30, 4)
    X, y = {
        "wide": correlated(12, 150),
        "collinear": (np.column_stack([X, X[:, 0] + X[:, 1], X[:, 2]]), y),
        "copied rows": (np.repeat(X[:4], 40, axis=0), np.arange(160) // 80),
        "one feature": (X[:, :1], y),
        "lone class": (X, np.append(y[1:], 7)),
    }[kind]
    found = distances(estimator, X, np.column_stack([y, X[:, 0]]) if numeric else y)
    assert np.isfinite(found).all()


@each_estimator
def test_nothing_to_learn_is_refused(estimator):
    X, y = correlated()
    with pytest.raises(InputError, match="Every feature is constant"):
        clone(estimator).fit(np.full_like(X, 0.1), y)
    with pytest.raises(InputError, match="one value only"):
        clone(estimator).fit(X, np.zeros_like(y))


def test_the_library_loads_without_streamlit():
    script = "import sys; from metricviz import *; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@each_estimator
def test_an_abandoned_fit_stops(estimator):
    abandoned = threading.Event()
    abandoned.set()
    with abandoned_when(abandoned), pytest.raises(Abandoned):
        clone(estimator).fit(*correlated())
