import numpy as np
import pandas as pd
import pytest

from metricviz import ClosedFormMetric, InputError, LocalMetric, PenalizedMahalanobis
from metricviz.core.targets import are_class_codes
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
def test_whole_number_prices_are_numeric(make, step, dtype):
    X, _ = correlated(300)
    prices = pd.Series(((X[:, 0] / X[:, 0].std() + 9) * 30_000 // step * step), dtype=dtype)
    expected = make(target="numeric").fit(X, prices).components_
    assert make().fit(X, prices).components_ == pytest.approx(expected)


CODES = {
    "digits": lambda rng, n: rng.integers(10, size=n),
    "fifty labels": lambda rng, n: np.arange(n) % 50,
    "three far apart": lambda rng, n: rng.choice([7, 1007, 2007], n),
    "of uneven sizes": lambda rng, n: rng.choice(8, n, p=np.array([9, 1, 14, 3, 2, 12, 1, 8]) / 50),
    "stars": lambda rng, n: rng.binomial(4, 0.7, n) + 1,
}
MEASUREMENTS = {
    "marks": lambda rng, n: rng.normal(11, 3.5, n).round().clip(0, 20),
    "marks with absentees": lambda rng, n: rng.binomial(20, 0.55, n) * (rng.random(n) > 0.05),
    "small counts": lambda rng, n: rng.poisson(3, n),
    "skewed counts": lambda rng, n: rng.poisson(rng.lognormal(1, 1, n)),
    "ages": lambda rng, n: rng.integers(18, 65, n),
}


@pytest.mark.parametrize("name", [*CODES, *MEASUREMENTS])
@pytest.mark.parametrize("n_rows", [150, 2_000])
def test_codes_are_told_from_measurements_nine_times_in_ten(name, n_rows):
    draws = ((CODES | MEASUREMENTS)[name](np.random.default_rng(s), n_rows) for s in range(20))
    assert [are_class_codes(values) for values in draws].count(name in CODES) >= 18
