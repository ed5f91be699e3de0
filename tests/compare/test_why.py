import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

import metricviz
from metricviz.compare import why
from metricviz.compare.inquiry import Inquiry
from metricviz.core.moved import nearest_when_moved
from metricviz.diagnosis import Diagnosis
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.study.fitting import fitted_map
from metricviz.table.roles import Role
from tests import oracles
from tests.making import clean_frame, study_of

SETTINGS = MetricSettings()


def frame_of(study, name="local"):
    return Diagnosis(Inquiry(study, SETTINGS, 5)).why(name)


def three_of_twenty(seed, n_rows=500):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 17))).add_prefix("x")
    for name in ("kind", "shop", "day"):
        frame[name] = rng.choice(list("abcd"), n_rows)
    effect = frame.kind.map({"a": -1.2, "b": 1.2, "c": 0.4, "d": -0.4})
    return frame.assign(label=frame.x4 + 0.7 * frame.x9**2 + effect + rng.normal(0, 0.3, n_rows))


@pytest.mark.parametrize(("seed", "classes"), [(0, False), (1, False), (2, True)])
def test_the_three_columns_of_twenty_that_decide_the_target_lead(seed, classes):
    frame = three_of_twenty(seed)
    if classes:
        frame["label"] = pd.qcut(frame.label, 3, labels=list("uvw")).astype(str)
    found = frame_of(study_of(frame))
    assert set(found.index[:3]) == {"x4", "x9", "kind"} and len(found) == 20
    assert (found.match > found.euclidean_match)[:3].all()


@pytest.mark.parametrize("name", ["euclidean", "cosine", "penalized_within"])
@pytest.mark.parametrize("insist", [(), (("x0", 0.3),)], ids=["", "insisting"])
def test_importance_and_match_are_the_literal_formulas(name, insist, monkeypatch):
    settings = MetricSettings(insist=insist)
    monkeypatch.setattr(why, "STEADY_SHUFFLES", 1)
    frame = three_of_twenty(0, 120)[["x4", "x9", "x0", "kind", "label"]]
    study = study_of(frame)
    table, y = study.folds.table, study.folds.targets.values[:, 0]
    lost, near, far = (pd.Series(0.0, frame.columns[:-1]) for _ in range(3))
    for number in range(5):
        fold, fitted = (
            study.fold(number),
            fitted_map(study, DISTANCES[name].recipe(settings), number),
        )
        knn = KNeighborsRegressor(5).fit(fitted.apply(fold.X_train), y[fold.train])
        hidden = table.iloc[fold.test]
        found = knn.kneighbors(fitted.apply(fold.X_test), return_distance=False)
        for column in lost.index:
            for sign, rows in [
                (-1, hidden),
                (1, hidden.assign(**{column: np.roll(hidden[column], 1)})),
            ]:
                predicted = knn.predict(fitted.apply(fold.encoder.transform(rows)))
                lost[column] += sign * np.sum((predicted - y[fold.test]) ** 2) / len(y) / y.var()
            own = np.array(fold.encoder.owners_) == column
            squares = np.sum((fold.X_test[:, None, own] - fold.X_train[:, own]) ** 2, axis=2)
            near[column] += np.take_along_axis(squares, found, axis=1).mean(axis=1).sum()
            far[column] += squares.mean(axis=1).sum()
    found = why.explain(study, DISTANCES[name], settings, 5).columns.loc[lost.index]
    assert found.importance.to_numpy() == pytest.approx(lost.to_numpy())
    assert found.match.to_numpy() == pytest.approx(1 - (near / far).to_numpy())


@pytest.mark.parametrize("seed", range(5))
def test_the_neighbours_of_moved_rows_are_those_of_a_new_search(seed):
    rng = np.random.default_rng(seed)
    known, asked, changes = (rng.normal(size=(n, 6)) + 50 for n in (rng.integers(3, 90), 20, 20))
    A, blocks = rng.normal(size=(4, 6)), [np.array(b, dtype=int) for b in ([], [2], [0, 3, 5])]
    found = nearest_when_moved(known @ A.T, asked @ A.T, A, changes - 50, blocks, 3)
    for block, rows in zip(blocks, found, strict=True):
        moved = asked + (changes - 50) * np.isin(range(6), block)
        assert np.array_equal(rows, oracles.nearest_rows(known @ A.T, moved @ A.T, 3))


@pytest.mark.parametrize("name", ["local", "mahalanobis"])
def test_copies_share_their_importance_and_are_named(name):
    frame = three_of_twenty(0, 200)[["x4", "x0", "kind", "label"]]
    noise = np.random.default_rng(0).normal(0, 0.01, 200)
    copied = frame.assign(inches=2.54 * frame.x4 + noise, again=frame.x0, sort=frame.kind * 2)
    found = frame_of(study_of(copied), name)
    assert found.importance["x4"] == found.importance["inches"] > 0.2
    assert found.importance["kind"] == found.importance["sort"] > 0.2
    assert found.importance["x0"] == found.importance["again"] < 0.1
    assert "copies, such as" in found.attrs["note"]


def test_copies_are_found_where_the_encoder_reorders_the_columns():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 200))
    frame = pd.DataFrame({"sex": rng.choice(["f", "m"], 200), "a": a, "b": b, "twin": b})
    found = metricviz.diagnose(frame.assign(y=a + b), "y").why()
    assert "such as “b” and “twin”" in found.attrs["note"]


def test_columns_that_only_tell_groups_apart_are_not_called_important():
    for seed in range(3):
        rng, site = np.random.default_rng(seed), np.arange(600) // 15
        frame = pd.DataFrame(rng.normal(size=(40, 7))[site], columns=[*"abcdef", "label"])
        frame[[*"abcdef"]] += rng.normal(0, 0.1, (600, 6))
        study = study_of(frame.assign(site=site), roles={"site": Role.GROUP})
        assert not why.explain(study, DISTANCES["euclidean"], SETTINGS, 5).clear


def test_a_sample_of_the_hidden_rows_is_stated(monkeypatch):
    monkeypatch.setattr(why, "MAX_COMPARISONS", 1)
    found = frame_of(study_of(clean_frame(300)), "euclidean")
    assert found.attrs["note"] == "Importance is measured on 125 of the 300 hidden rows."
    assert found.index[0] == "a"


def test_with_no_target_there_is_the_match_alone():
    frame = clean_frame().drop(columns="label")
    found = metricviz.diagnose(frame).why("euclidean")
    assert list(found) == ["match", "euclidean_match"] and set(found.index) == set("abcd")
    assert found.match.between(0.5, 1).all() and found.match.equals(found.euclidean_match)


def test_given_distances_are_explained_by_the_columns_that_make_them():
    frame = clean_frame().drop(columns="label")
    distances = np.hypot(*(np.subtract.outer(v, v) for v in frame[["b", "d"]].to_numpy().T))
    found = metricviz.diagnose(frame, pairs=distances).why()
    assert set(found.index[:2]) == {"b", "d"}
    assert found.importance.iloc[1] > 0.2 > 0.02 > found.importance.iloc[2]
