"""What a user is handed is what was scored, and behaves as scikit-learn's own objects do."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.metrics.pairwise import cosine_distances
from sklearn.neighbors import KNeighborsRegressor

from metricviz import (
    ClosedFormMetric,
    InputError,
    LocalMetric,
    PenalizedMahalanobis,
    TableEncoder,
    diagnose,
    read_table,
)
from metricviz.examples import generated
from metricviz.export.snippet import snippet
from metricviz.study.distances import DISTANCES
from tests.making import clean_frame, correlated


def visits(n_patients=24):
    rng = np.random.default_rng(0)
    patient = np.arange(n_patients).repeat(5)
    X = rng.normal(size=(n_patients, 3))[patient] + rng.normal(0, 0.2, (len(patient), 3))
    frame = pd.DataFrame(X, columns=list("abc"))
    frame["ward"] = rng.choice(["east", "west", "north"], len(frame))
    frame["y"] = X[:, 0] + rng.normal(size=n_patients)[patient]
    return frame.assign(patient=patient, day=np.arange(len(frame)))


ROLES = {
    "shuffled": {"patient": "number", "day": "number"},
    "grouped": {"patient": "group", "day": "aside"},
    "time": {"patient": "aside", "day": "time"},
}


@pytest.mark.parametrize(
    ("split", "insist"), [*((split, None) for split in ROLES), ("grouped", {"ward": 0.3})]
)
def test_a_clone_that_is_refitted_on_each_fold_gets_the_reported_score(split, insist):
    frame = visits()
    if split == "shuffled":
        frame = frame.iloc[::5].sample(frac=1, random_state=0)
    result = diagnose(frame, "y", roles=ROLES[split], folds=3, insist=insist)
    folds = result._inquiry.study.folds
    assert result.split == split
    for name in result.scores.index.drop("baseline"):
        pipeline, misses = result.pipeline(name), []
        for train, test in map(folds.parts, range(len(folds))):
            known, hidden = frame.iloc[folds.rows[train]], frame.iloc[folds.rows[test]]
            groups = folds.groups(folds.rows[train])
            if split == "grouped":
                groups = known["patient"]
            refit = clone(pipeline).fit(known, known["y"], metric__groups=groups)
            knn = KNeighborsRegressor(5).fit(refit.transform(known), known["y"])
            misses += list(knn.predict(refit.transform(hidden)) - hidden["y"])
        score = 1 - np.mean(np.square(misses)) / frame["y"].iloc[folds.scored].var(ddof=0)
        assert score == pytest.approx(result.scores.loc[name, "mean"], abs=1e-9), name


def test_suspected_subjects_are_no_feature_of_what_is_handed_over():
    frame = visits(50).drop(columns="day")
    frame["patient"] = "P" + frame["patient"].astype(str)
    result = diagnose(frame, "y")
    assert (result.roles["patient"], result.split) == ("group", "grouped")
    strangers = frame.drop(columns="patient")
    assert result.predictor().predict(strangers).shape == (len(frame),)


@pytest.mark.parametrize("name", ["euclidean", "cosine", "local"])
def test_an_insisted_column_takes_its_share_of_the_mean_squared_distance(name):
    frame = visits().assign(ward="east")
    insist = {("b", "c"): 0.4}
    result = diagnose(frame, "y", roles=ROLES["grouped"], folds=2, insist=insist)
    variances = result.pipeline(name).transform(frame).var(axis=0)
    assert [variances[:-2].sum(), *variances[-2:]] == pytest.approx([0.6, 0.2, 0.2])


@pytest.mark.parametrize(
    ("insist", "cause"),
    [
        ({"a": 0.6, "b": 0.4}, "add up to 1"),
        ({"a": 25}, "no share"),
        ({"a": float("nan")}, "no share"),
        ({"label": 0.2}, "no feature"),
        ({"e": 0.2}, "no column"),
    ],
)
def test_a_share_that_cannot_work_is_refused(insist, cause):
    with pytest.raises(InputError, match=cause):
        diagnose(clean_frame(), "label", insist=insist)


def test_the_cosine_of_a_vector_is_that_of_the_raw_vectors_alone():
    vectors, classes = correlated(40, 8)
    frame = pd.DataFrame({"v": list(vectors), "other": np.sin(np.arange(40)), "y": classes})
    pipeline = diagnose(frame, "y", folds=2).pipeline("cosine")
    for fitted in pipeline, clone(pipeline).fit(frame):
        points = fitted.transform(frame)
        halved = np.sum((points[:, None] - points) ** 2, axis=2) / 2
        assert halved == pytest.approx(cosine_distances(vectors), abs=1e-6)


@pytest.fixture(scope="module")
def clean():
    return diagnose(clean_frame(), "label", folds=2)


def test_every_pipeline_can_be_shortened(clean):
    for name in clean.scores.index.drop("baseline"):
        assert clean.pipeline(name, n_components=2).transform(clean_frame()).shape == (90, 2)


@pytest.mark.parametrize(
    "labels",
    [["0", "1"], [0.5, 1.5], [False, True], [-1, 1], ["1.0", "02"]],
    ids=str,
)
def test_predictions_come_in_the_targets_own_type(labels):
    frame = clean_frame(60).drop(columns="label")
    frame["y"] = np.where(frame["a"] > 0.8, labels[1], labels[0]).tolist()
    if labels[1] is True:
        frame["y"] = frame["y"].astype(object).mask(frame.index == 3)
    predicted = diagnose(frame, "y", task="classes", folds=2).predictor().predict(frame)
    assert {type(label) for label in predicted.tolist()} == {type(labels[0])}
    assert np.mean(predicted == frame["y"]) > 0.9


def test_pandas_output_works_with_kin_text_and_a_shortened_pipeline():
    frame = generated.visits(0).assign(
        note=[f"seen in room {n % 7} on floor {n % 40}" for n in range(300)]
    )
    options = {"roles": {"note": "text"}, "folds": 2}
    expected = diagnose(frame, "outcome", **options).pipeline("euclidean", 2).transform(frame)
    with sklearn.config_context(transform_output="pandas"), warnings.catch_warnings(action="error"):
        found = diagnose(frame, "outcome", **options).pipeline("euclidean", 2).transform(frame)
    assert found.to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("form", ["written tags", "named dates", "dates", "periods"])
def test_the_pipeline_takes_the_very_frame_that_was_diagnosed(form):
    frame, days = clean_frame(), pd.date_range("2021-01-01", periods=90)
    frame = {
        "written tags": frame.assign(tags=[str([*"abcdef"[n % 5 : n % 7]]) for n in range(90)]),
        "named dates": frame.set_axis(days.rename("when")),
        "dates": frame.set_axis(days),
        "periods": frame.set_axis(days.to_period()),
    }[form]
    result = diagnose(frame, "label", folds=2)
    assert len(result._inquiry.study.dataset.features) == clean_frame().shape[1]
    assert result.pipeline("euclidean").transform(frame) == pytest.approx(result._inquiry.study.X)
    assert result.neighbours(frame[:4], k=1)["distance"].max() < 1e-6


def test_a_lone_vector_can_be_asked_about_as_an_array():
    vectors = np.random.default_rng(0).normal(size=(60, 8))
    result = diagnose(pd.DataFrame({"embedding": list(vectors)}))
    assert result.neighbours(vectors[5:7], k=1)["neighbour"].tolist() == [5, 6]
    assert result.pipeline("euclidean").transform(vectors) == pytest.approx(result._inquiry.study.X)


def test_scikit_learns_pandas_output_changes_no_number(clean):
    frame = clean_frame()
    with sklearn.config_context(transform_output="pandas"), warnings.catch_warnings(action="error"):
        result = diagnose(frame, "label", folds=2)
        assert result.scores["mean"].equals(clean.scores["mean"])
        assert isinstance(result.pipeline("local").transform(frame), pd.DataFrame)
        assert np.array_equal(result.predictor().predict(frame), clean.predictor().predict(frame))
        assert result.neighbours().equals(clean.neighbours())
        assert result.why().equals(clean.why())
        assert result.unusual().equals(clean.unusual())
    with warnings.catch_warnings(action="error"):
        named = clean.pipeline("local").set_output(transform="pandas").transform(frame)
    assert named.index.equals(frame.index)
    assert list(clean.predictor().feature_names_in_[:4]) == list("abcd")


def test_a_diagnosis_is_pickled_with_its_results(clean, monkeypatch):
    document = clean.to_dict()
    clean.to_html()
    copy = pickle.loads(pickle.dumps(clean))
    monkeypatch.setattr(LocalMetric, "fit", None)
    assert copy.to_dict() == document


@pytest.mark.parametrize(
    "metric", [ClosedFormMetric(), LocalMetric(), PenalizedMahalanobis("auto")]
)
@pytest.mark.parametrize(("unit", "target_unit"), [(1e58, 1), (1e-58, 1), (1, 1e58), (1, 1e-58)])
def test_extreme_units_within_the_limit_change_no_neighbour(metric, unit, target_unit):
    X, _ = correlated(40, 3)
    y = np.sin(X[:, 0]) + X[:, 1]
    usual = clone(metric).fit(X, y).get_mahalanobis_matrix()
    found = clone(metric).fit(X * unit, y * target_unit).get_mahalanobis_matrix()
    assert found / found.trace() == pytest.approx(usual / usual.trace(), abs=1e-3)


@pytest.mark.parametrize(("unit", "target_unit"), [(1e-100, 1), (1e100, 1), (1, 1e-170)])
def test_units_past_the_limit_are_refused(unit, target_unit):
    X, _ = correlated(40, 3)
    with pytest.raises(InputError, match="units"):
        ClosedFormMetric().fit(X * unit, X[:, 0] * target_unit)
    with pytest.raises(InputError, match="units"):
        diagnose(X[:, 1:] * unit, X[:, 0] * target_unit, standardise=False)


def test_the_snippet_of_a_grouped_and_steered_file_gives_the_same_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    visits().to_csv("visits.csv", index=False)
    result = diagnose("visits.csv", "y", roles=ROLES["grouped"], folds=2, insist={"b": 0.2})
    settings, names = (
        result._inquiry.settings.__class__(penalty=3.0, insist=result._inquiry.settings.insist),
        {},
    )
    exec(snippet(result._inquiry.study, DISTANCES["penalized_mahalanobis"], settings), names)
    pipeline = result.pipeline("penalized_mahalanobis", parameters={"penalty": 3.0})
    assert names["pipeline"][-1].metric_.penalty_ == 3.0
    assert names["transformed"] == pytest.approx(pipeline.transform(read_table("visits.csv").frame))


def test_with_no_target_the_penalty_is_the_largest_eigenvalue():
    X, _ = correlated()
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    assert diagnose(X).penalty == pytest.approx(np.linalg.eigvalsh(standard.T @ standard)[-1])


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        ([f"2020Q{n}" for n in range(1, 5)], "category"),
        ([f"2020-W{n:02}" for n in range(1, 7)], "category"),
        (["[1, 2]", "[2, 1.5]", "[3, 3]"], "category"),
        (["['a', 'b']", "['a']", "['b c']"], "category"),
        (1_600_000_000 + 977 * np.arange(90), "number"),
        (1_600_000_000_000 + 977_001 * np.arange(90), "number"),
    ],
    ids=["quarters", "weeks", "vectors", "tags", "seconds", "milliseconds"],
)
def test_what_the_reader_makes_a_date_or_a_list_can_keep_its_plain_role(cells, role):
    raw = clean_frame().assign(timestamp=np.resize(cells, 90))
    read = read_table(raw.to_csv(index=False).encode()).frame
    encoder = TableEncoder(**{"numbers" if role == "number" else "categories": ["timestamp"]})
    expected = encoder.fit_transform(raw)
    assert encoder.transform(read) == pytest.approx(expected, abs=1e-6)
    result = diagnose(raw, "label", roles={"timestamp": role}, folds=2)
    assert result.roles["timestamp"] == role and result.to_html()
    for rows in raw, read:
        assert result.pipeline("euclidean").transform(rows) == pytest.approx(
            result._inquiry.study.X, abs=1e-6
        )


def test_a_time_since_1970_can_be_the_target():
    frame = clean_frame().assign(timestamp=lambda t: (1.6e12 + 1e9 * t.a).round())
    predicted = diagnose(frame, "timestamp", folds=2).predictor().predict(frame)
    assert predicted == pytest.approx(frame.timestamp, rel=1e-3)
