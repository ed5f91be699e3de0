"""Tables on which shuffled folds, plain accuracy or a 95% test would give bad advice."""

import numpy as np
import pandas as pd
import pytest

from metricviz import InputError, diagnose
from metricviz.checks.findings import findings
from metricviz.table.dataset import build_dataset
from metricviz.table.roles import Role, assign_roles
from metricviz.table.source import frame_source
from tests import misleading
from tests.making import clean_frame, study_of


def found(study):
    return {finding.code: finding for finding in findings(study)}


def dated(frame):
    return frame.assign(day=pd.date_range("2021-01-01", periods=len(frame)))


@pytest.mark.parametrize("seed", range(2))
def test_unrelated_random_walks_get_time_folds_and_no_signal(seed):
    result = diagnose(misleading.random_walks(seed), "y")
    assert "time_order" in [finding.code for finding in result.findings]
    assert (result.split, result.roles["day"]) == ("time", "time")
    assert (result.verdict.distance, result.verdict.confidence) == ("euclidean", "no_signal")


def test_a_drifting_series_with_a_real_link_keeps_its_signal_and_shows_no_leak():
    frame = misleading.random_walks(3, 300)
    frame["y"] = frame["x0"].diff().fillna(0).rolling(12, 1).sum() + 0.1 * frame["y"]
    frame["x0"] = frame["x0"].diff().fillna(0).rolling(12, 1).sum()
    result = diagnose(frame.assign(x5=np.arange(300) ** 1.1), "y", roles={"day": "time"})
    assert result.split == "time" and result.verdict.confidence != "no_signal"
    assert "x5" not in [name for f in result.findings if f.code == "leak" for name in f.columns]


def test_setting_the_date_aside_is_obeyed_and_stands_beside_the_verdict():
    result = diagnose(misleading.random_walks(0), "y", roles={"day": "aside"})
    (serious,) = [finding for finding in result.findings if finding.code == "time_order"]
    assert (result.split, serious.remedy, serious.columns) == ("shuffled", "time", ("day",))
    assert serious.severity == "serious" and "serious finding first" in result.verdict.headline
    text = repr(result)
    assert text.index(serious.heading) < text.index("Baseline")


def test_the_order_of_the_rows_can_be_time():
    frame = misleading.random_walks(0)
    by_date, by_order = (
        study_of(frame, "y"),
        study_of(frame.drop(columns="day"), "y", row_order=True),
    )
    assert np.array_equal(by_date.folds.fold_of, by_order.folds.fold_of)
    assert by_order.folds.split == "time"


def test_a_time_with_one_value_is_refused():
    with pytest.raises(InputError, match="one time"):
        _ = study_of(clean_frame().assign(year=2020), roles={"year": Role.TIME}).folds


@pytest.mark.parametrize("seed", range(5))
def test_independent_rows_are_no_series_however_the_file_is_sorted(seed):
    frame = dated(clean_frame(200, seed).sample(frac=1, random_state=seed))
    monthly = frame.assign(day=frame["day"].dt.to_period("W").dt.start_time)
    for table in (frame, frame.sort_values("label"), monthly.sort_values(["day", "label"])):
        study = study_of(table)
        assert "time_order" not in found(study) and study.folds.split == "shuffled"


@pytest.mark.parametrize("seed", [0, 1], ids=["text", "four digits"])
def test_repeated_subjects_become_the_group_whatever_the_column_is_called(seed):
    frame = misleading.repeated_subjects(seed).rename(columns={"patient_code": "thing"})
    result = diagnose(frame, "y")
    verdict = result.verdict
    assert (result.roles["thing"], verdict.confidence) == ("group", "toss_up")
    assert "only known values of “thing”" in verdict.headline
    assert "no signal" not in verdict.message.lower()


def test_classes_by_their_distance_from_the_centre_are_a_toss_up():
    assert diagnose(misleading.rings(0), "y").verdict.confidence == "toss_up"


def test_a_code_that_is_no_feature_anyway_becomes_the_group():
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(150), 4)
    frame = clean_frame(600).assign(
        who=subject.astype(str), label=rng.choice(["x", "y"], 150)[subject]
    )
    assert study_of(frame.assign(who="w" + frame["who"])).dataset.roles["who"] == Role.GROUP


def test_a_district_or_a_measurement_stays_a_feature_and_raises_no_alarm():
    rng = np.random.default_rng(0)
    district, age = rng.integers(30, size=600), rng.integers(20, 90, size=600)
    price = rng.normal(size=30)[district] + age / 20 + rng.normal(scale=0.5, size=600)
    frame = clean_frame(600).assign(
        district=np.char.add("D", district.astype(str)), age=age, label=price
    )
    study = study_of(frame)
    assert {"district", "age"} <= set(study.dataset.feature_columns) and not found(study)


@pytest.mark.parametrize("n_copies", [2, 5])
def test_near_duplicates_share_a_fold(n_copies):
    result = diagnose(misleading.near_duplicates(0, 200, n_copies), "y")
    folds = result._inquiry.study.folds
    assert [finding.code for finding in result.findings] == ["near_duplicates"]
    assert len(set(zip(folds.rows // n_copies, folds.fold_of, strict=True))) == 200
    assert result.scores["mean"].max() < 0.65


@pytest.mark.parametrize("n_features", [1, 2, 3])
def test_rows_that_are_close_by_chance_are_no_twins(n_features):
    assert not study_of(clean_frame(900).iloc[:, 4 - n_features :]).folds.n_twins


def test_tight_classes_are_no_twins():
    rng, classes = np.random.default_rng(0), np.arange(120) % 15
    X = rng.normal(size=(15, 6))[classes] + rng.normal(scale=0.01, size=(120, 6))
    assert not study_of(pd.DataFrame(X).add_prefix("x").assign(label=classes)).folds.n_twins


def with_exceptions(values, others):
    return np.where(np.arange(len(values)) % 40 == 7, others, values)


def test_a_text_column_that_is_empty_for_one_class_is_a_leak_despite_exceptions():
    rng = np.random.default_rng(0)
    cancelled = rng.random(400) < 0.4
    desk = rng.choice(list("ABCDEFGHIJKLMNO"), 400).astype(object)
    desk[~with_exceptions(cancelled, ~cancelled)] = None
    leak = found(study_of(clean_frame(400).assign(label=cancelled * 1, desk=desk)))["leak"]
    assert (leak.columns, leak.severity, leak.remedy) == (("desk",), "serious", "aside")
    assert "is empty matches the target in 97.5% of rows" in leak.message


def test_a_label_or_a_number_that_copies_the_target_is_a_leak_despite_exceptions():
    frame = clean_frame(400)
    labels = frame.assign(hint=with_exceptions(frame["label"], np.roll(frame["label"], 1)))
    assert found(study_of(labels))["leak"].columns == ("hint",)
    numbers = frame.assign(hint=with_exceptions(frame["a"], np.roll(frame["a"], 1)))
    assert found(study_of(numbers, "a"))["leak"].columns == ("hint",)


def test_a_long_rising_code_that_sometimes_repeats_is_named_and_is_no_feature():
    steps = np.random.default_rng(0).integers(1, 9_000, 90) * (np.arange(90) % 13 > 0)
    frame = clean_frame()
    frame.insert(0, "first", 1_020_000 + steps.cumsum())
    study = study_of(frame)
    assert found(study)["identifier"].columns == ("first",)
    assert "first" not in study.dataset.feature_columns


@pytest.mark.parametrize("kind", misleading.REAL_GAINS)
def test_a_real_gain_is_advised_even_where_it_cannot_be_proven(kind):
    verdict = diagnose(kind(0), "y").verdict
    assert verdict.distance not in ("euclidean", "cosine") and verdict.gain.mean > 0.15
    measures = {"imbalanced": "balanced_accuracy", "skewed": "r2", "sixty_rows": "accuracy"}
    assert verdict.measure == measures[kind.__name__] and verdict.confidence != "no_signal"


def test_grouped_folds_each_get_their_share_of_a_small_class():
    patient = np.repeat(np.arange(15), [30] * 9 + [5] * 6)
    frame = clean_frame(300).assign(patient=patient, label=np.where(patient < 9, "many", "few"))
    folds = study_of(frame, roles={"patient": Role.GROUP}).folds
    few = frame["label"].to_numpy()[folds.rows] == "few"
    assert sorted(np.bincount(folds.fold_of[few])) == [5, 5, 5, 5, 10]
    assert sorted(np.bincount(folds.fold_of[~few])) == [30, 60, 60, 60, 60]


def test_a_usual_target_with_one_value_is_not_silently_replaced():
    source = frame_source(clean_frame().rename(columns={"label": "hue"}).assign(species="gull"))
    with pytest.raises(InputError, match="“species” has only one value"):
        build_dataset(source)


def test_no_target_is_proposed_where_none_is_plain():
    frame = clean_frame().drop(columns="label").assign(State=[f"state {n}" for n in range(90)])
    assert Role.TARGET not in assign_roles(frame_source(frame))
