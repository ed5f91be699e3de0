import numpy as np
import pandas as pd
import pytest

from metricviz import ClosedFormMetric, InputError, LocalMetric, MetricWarning, PenalizedMahalanobis
from tests.making import correlated

pytestmark = pytest.mark.filterwarnings("error::metricviz.MetricWarning")
each_estimator = pytest.mark.parametrize(
    "make",
    [ClosedFormMetric, LocalMetric, lambda **more: PenalizedMahalanobis(scatter="within", **more)],
)


@each_estimator
@pytest.mark.parametrize(
    "dtype", ["Int64", "UInt8", "int64[pyarrow]", "category", "string", "object", "boolean"]
)
def test_labels_of_any_pandas_type_are_classes(make, dtype):
    X, y = correlated()
    y = y % 2 if dtype == "boolean" else y
    expected = make(target="classes").fit(X, y).components_
    assert make().fit(X, pd.Series(y).astype(dtype)).components_ == pytest.approx(expected)


@pytest.mark.parametrize(
    ("dtype", "kind"),
    [("Float64", "numeric"), ("double[pyarrow]", "numeric"), ("category", "classes")],
)
def test_floats_are_numeric_unless_categorical(dtype, kind):
    X, y = correlated()
    expected = ClosedFormMetric(target=kind).fit(X, y / 2).components_
    found = ClosedFormMetric().fit(X, pd.Series(y / 2).astype(dtype)).components_
    assert found == pytest.approx(expected)


def test_a_missing_label_is_refused():
    X, y = correlated()
    with pytest.raises(InputError, match="missing values"):
        LocalMetric().fit(X, pd.Series([None, *y[1:]], dtype="Int64"))


@each_estimator
@pytest.mark.parametrize("step", [1, 5_000])
@pytest.mark.parametrize("dtype", ["int64", "Int64"])
def test_whole_number_prices_warn_unless_their_kind_is_given(make, step, dtype):
    X, _ = correlated(300)
    prices = pd.Series(((X[:, 0] / X[:, 0].std() + 9) * 30_000 // step * step), dtype=dtype)
    with pytest.warns(MetricWarning, match='target="numeric"') as caught:
        make().fit(X, prices)
    assert caught[0].filename == __file__
    make(target="numeric").fit(X, prices)
    make(target="classes").fit(X, prices)


@pytest.mark.parametrize("labels", [np.arange(300) % 50, np.arange(300) % 3 * 1000 + 7])
def test_class_codes_do_not_warn(labels):
    assert ClosedFormMetric().fit(correlated(300)[0], labels).converged_
