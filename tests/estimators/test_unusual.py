import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import sqrtm
from scipy.spatial.distance import cdist
from sklearn.utils import estimator_checks

from metricviz import InputError, MetricWarning
from metricviz.estimators.unusual import UnusualRows
from tests import oracles
from tests.making import correlated

too_few_rows = pytest.mark.filterwarnings("ignore:With .* known rows")


def known_and_new(n_known, n_columns, n_new=200, seed=0):
    return np.split(correlated(n_known + n_new, n_columns, seed)[0], [n_known])


@too_few_rows
@estimator_checks.parametrize_with_checks([UnusualRows(), UnusualRows(penalty=0, max_samples=200)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
def test_scikit_learn_check_of_column_names():
    estimator_checks.check_dataframe_column_names_consistency("UnusualRows", UnusualRows())


def literal_remoteness(known, new, penalty):
    """The log of the mean distance to five neighbours, by inverting XᵀX + λI outright.

    An infinite penalty stands for the blend's city-block distance.
    """
    known, new = ((rows - known.mean(axis=0)) / known.std(axis=0) for rows in (known, new))
    if penalty == np.inf:
        inverse = oracles.penalized_inverse(known, 100 * len(known))
        nearest = np.argsort(cdist(new, known, "mahalanobis", VI=inverse))[:, :5]
        distances = np.take_along_axis(cdist(new, known, "cityblock"), nearest, axis=1)
        return np.log1p(100 * distances.mean(axis=1) / known.shape[1])
    inverse = oracles.penalized_inverse(known, penalty)
    distances = np.sort(cdist(new, known, "mahalanobis", VI=inverse))[:, :5].mean(axis=1)
    radius = np.sqrt(np.mean(np.sum(known @ inverse * known, axis=1)))
    return np.log1p(100 * distances / radius)


@pytest.mark.parametrize(
    ("n_columns", "penalty"), [(5, 0), (5, 3.0), (5, None), (90, 0.01), (90, 300.0), (90, None)]
)
def test_scores_and_p_values_match_the_whole_inverse(n_columns, penalty):
    X, new = known_and_new(40, n_columns, 30)
    folds = np.arange(40) % 5  # five groups make five folds
    penalties = 40 * np.array([1e-6, 1e-3, 0.1, 100, np.inf]) if penalty is None else [penalty]
    held_out, of_new = np.empty((len(penalties), 40)), np.empty((5, len(penalties), 30))
    for fold in range(5):
        known = X[folds != fold]
        for number, value in enumerate(penalties):
            held_out[number, folds == fold] = literal_remoteness(
                known, X[folds == fold], 0.8 * value
            )
            of_new[fold, number] = literal_remoteness(known, new, 0.8 * value)
    median, high = np.quantile(held_out, [0.5, 0.9], axis=1, keepdims=True)
    own = ((held_out - median) / (high - median)).max(axis=0)
    expected = ((of_new - median) / (high - median)).max(axis=1).mean(axis=0)

    detector = UnusualRows(penalty=penalty).fit(X, groups=folds)
    assert -detector.score_samples(new) == pytest.approx(expected, abs=1e-5)
    assert detector.p_values(new) == pytest.approx((1 + (own >= expected[:, None]).sum(1)) / 41)


@pytest.mark.parametrize("n_columns", [2, 6, 60])
def test_shares_match_the_symmetric_root_of_the_inverse(n_columns):
    (X, new), folds = known_and_new(40, n_columns, 20), np.arange(40) % 2
    found, shares = UnusualRows(penalty=4.0).fit(X, groups=folds).examine(new), 0
    for half in (X[::2], X[1::2]):
        known, rows = ((each - half.mean(axis=0)) / half.std(axis=0) for each in (half, new))
        root = sqrtm(oracles.penalized_inverse(known, 2.0)).real
        centres = known[oracles.nearest_rows(known @ root, rows @ root, 5)].mean(axis=1)
        squares = ((rows - centres) @ root) ** 2
        shares += squares / squares.sum(axis=1, keepdims=True) / 2
    assert np.array_equal(found.blamed_columns, np.argsort(-shares)[:, :3])
    assert found.blamed_shares == pytest.approx(-np.sort(-shares)[:, :3])


@pytest.mark.parametrize("n_known", [19, 99, 1_200])
@pytest.mark.parametrize("rate", [0.05, 0.29])
def test_every_method_tells_one_story(n_known, rate):
    X, new = (rows.round() for rows in known_and_new(n_known, 3))
    detector = UnusualRows(rate).fit(X)
    found = detector.examine(new)
    assert found.scores == pytest.approx(-detector.score_samples(new))
    assert np.array_equal(found.p_values, detector.p_values(new))
    assert np.array_equal(detector.predict(new) == -1, found.p_values <= rate)
    assert np.array_equal(detector.decision_function(new) < 0, found.flagged)


@pytest.mark.parametrize("shape", [(150, 6), (40, 120)])
def test_clean_rows_are_flagged_at_about_the_rate(shape):
    tables = [known_and_new(*shape, seed=seed) for seed in range(20)]
    flagged = np.mean([UnusualRows(0.1).fit(X).predict(new) == -1 for X, new in tables])
    assert 0.05 < flagged < 0.125


@pytest.mark.parametrize("penalty", [None, 0])
def test_a_spike_outside_the_span_is_caught_and_blamed(penalty):
    rng = np.random.default_rng(0)
    peaks = np.exp(-(((np.arange(200) - rng.uniform(0, 200, size=(8, 1))) / 40) ** 2))
    known, new = np.split(
        rng.normal(size=(90, 8)) @ peaks + 1e-3 * rng.normal(size=(90, 200)), [60]
    )
    channels = rng.integers(200, size=30)
    new += 0.05 * np.eye(200)[channels]
    found = UnusualRows(penalty=penalty).fit(known).examine(new)
    assert found.p_values.max() <= 0.05
    assert np.array_equal(found.blamed_columns[:, 0], channels)
    assert np.mean(UnusualRows(penalty=1e6).fit(known).predict(new) == -1) < 0.3


@given(st.integers(0, 99), st.sampled_from([None, 0, 5.0]))
def test_scores_ignore_units_origin_and_the_order_of_columns(seed, penalty):
    X, new = (np.column_stack([rows, np.ones(len(rows))]) for rows in known_and_new(30, 3, 9, seed))
    new[0, 3] = 2

    def scores(change):
        return UnusualRows(penalty=penalty).fit(change(X)).score_samples(change(new))

    moved = scores(lambda rows: ((rows + 100) * [1e-9, 1, 1e9, 1e-6])[:, ::-1])
    assert moved == pytest.approx(scores(np.asarray), abs=1e-4)


def test_a_change_in_a_constant_column_is_flagged_and_blamed():
    X = np.column_stack([correlated()[0], np.full(60, 0.1)])
    found = UnusualRows().fit(X).examine([[*X[0, :5], 0.2]])
    assert (found.p_values[0], found.blamed_columns[0, 0]) == (1 / 61, 5)


def test_twins_of_one_group_do_not_vouch_for_new_rows_at_the_wrong_rate():
    rng = np.random.default_rng(0)
    rows = correlated(250)[0]
    X, groups = np.repeat(rows[:50], 10, axis=0), np.repeat(np.arange(50), 10)
    X, new = X + rng.normal(scale=1e-3, size=X.shape), rows[50:]
    grouped = UnusualRows().fit(X, groups=pd.Series(groups).astype(str))
    assert (
        np.mean(grouped.predict(new) == -1) < 0.2 < np.mean(UnusualRows().fit(X).predict(new) == -1)
    )


def test_rows_outside_the_sample_are_examined_too():
    X = correlated(600)[0]
    X[::100, 2] += 40 * np.array([1, -1, 2, -2, 4, -4])
    detector = UnusualRows(max_samples=100).fit(X)
    found = detector.examine(X, own=True)
    assert detector.n_samples_used_ == 100
    assert set(np.flatnonzero(found.flagged)) == set(range(0, 600, 100))


@too_few_rows
@pytest.mark.parametrize("penalty", [None, 0])
@pytest.mark.parametrize(
    "X",
    [np.ones((30, 3)), np.eye(10), np.eye(3)[np.arange(90) % 3], np.eye(2), np.arange(10)[:, None]],
    ids=["constant", "all labels differ", "duplicates", "two rows", "one column"],
)
def test_awkward_tables_get_finite_scores(X, penalty):
    detector = UnusualRows(penalty=penalty).fit(X)
    own, far = detector.examine(X, own=True), detector.examine(X[:1] + 1_000)
    assert np.isfinite([*own.scores, *own.blamed_shares.ravel(), *far.scores]).all()
    assert not own.flagged.any() and far.scores[0] >= detector.examine(X).scores.max()


def test_duplicates_of_known_rows_are_never_flagged():
    X = np.eye(4)[np.arange(200) % 4] * [0.1, 0.3, 7, 1e3]
    detector = UnusualRows().fit(X)
    assert (detector.p_values(X) == 1).all()
    assert not detector.examine(X).blamed_shares.any()


def test_a_table_too_small_for_the_rate_warns_and_flags_nothing():
    X = correlated(10)[0]
    with pytest.warns(MetricWarning, match="no p-value is under 1/11"):
        detector = UnusualRows().fit(X)
    assert (detector.predict(X + 1e3) == 1).all()


@pytest.mark.parametrize(
    ("options", "groups", "message"),
    [
        ({"false_alarm_rate": 5}, None, "between 0 and 1"),
        ({"penalty": np.nan}, None, "finite number"),
        ({"penalty": "auto"}, None, "None for a blend"),
        ({"n_neighbors": 0}, None, "from 1 up"),
        ({"max_samples": 1}, None, "from 2 up"),
        ({}, [1, 2], "one label a row"),
        ({}, np.zeros(60), "one group"),
    ],
)
def test_bad_input_is_named_with_its_remedy(options, groups, message):
    with pytest.raises(InputError, match=message):
        UnusualRows(**options).fit(correlated()[0], groups=groups)


def test_another_table_is_not_taken_for_the_fitted_one():
    X = correlated()[0]
    with pytest.raises(InputError, match="the table that was fitted"):
        UnusualRows().fit(X).examine(X[:9], own=True)
