import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.utils import estimator_checks

from metricviz import InputError, MetricWarning
from metricviz.core.unusual import Detector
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


@pytest.mark.parametrize(("n_columns", "penalty"), [(5, 0.1), (5, 30.0), (90, 300.0)])
def test_the_distances_are_those_of_the_whole_inverse_from_the_cores_other_folds(
    n_columns, penalty
):
    X, folds = correlated(40, n_columns)[0], np.arange(40) % 5
    X -= X.mean(axis=0)
    detector, expected = Detector(X, folds, penalty / 40), np.empty((2, 40))
    for fold in range(5):
        core = X[detector.core & (folds != fold)]
        rows = (X - core.mean(axis=0)) / core.std(axis=0)
        inverse = oracles.penalized_inverse(
            rows[detector.core & (folds != fold)], penalty * len(core) / 40
        )
        distances = cdist(rows[folds == fold], rows, "mahalanobis", VI=inverse * len(core))
        expected[0, folds == fold] = np.sort(distances[:, folds != fold])[:, :5].mean(axis=1)
        expected[1, folds == fold] = np.sort(distances)[:, 12]  # takes in 29% of the 40 rows
    ratios = detector._distances / expected
    assert ratios == pytest.approx(ratios[0, 0], rel=1e-4)


def test_a_new_rows_p_value_is_its_rank_among_the_known_rows():
    X, new = known_and_new(40, 5)
    detector = Detector(X, np.arange(40) % 5)
    found = detector.new(new, 0.05)
    at_least = (detector.known_scores >= found.scores[:, None]).sum(axis=1)
    assert found.p_values == pytest.approx((1 + at_least) / 41)


def test_rows_with_no_group_are_unrelated():
    X = correlated()[0]
    for gap in (None, np.nan):
        groups = [*(np.arange(10) // 2), *[gap] * 50]
        apart = [*groups[:10], *range(10, 60)]
        scores = [
            UnusualRows().fit(X, groups=each).score_samples(X + 1) for each in (groups, apart)
        ]
        assert scores[0] == pytest.approx(scores[1])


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
    assert (detector.predict(X) == 1).all()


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
        ({}, [1, 2], "one label for each row"),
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
