"""Which rows are taken for kin, and what is done about it."""

import calendar

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import pairwise_distances

from metricviz import diagnose
from metricviz.checks.findings import findings
from metricviz.examples.generated import visits
from metricviz.table.kinship import possible_times
from metricviz.table.roles import Role
from tests import misleading
from tests.making import clean_frame, study_of

DAYS = pd.Series(pd.date_range("2021-01-01", periods=240))
STEPS = np.arange(240)


def kin_findings(study):
    kept = ("ungrouped", "time_order", "leak")
    return [(f.code, f.columns, f.severity) for f in findings(study) if f.code in kept]


def walks(seed=0, n_rows=240):
    return misleading.random_walks(seed, n_rows).drop(columns="day")


def test_the_two_scores_are_those_of_a_literal_vote():
    frame = visits(0)
    (kin,) = study_of(frame, "outcome", {"code": Role.ASIDE}).dataset.kin
    X, unwell, code = frame.filter(like="test"), frame["outcome"].eq("unwell"), frame["code"].values
    distances = pairwise_distances((X - X.mean()) / X.std())
    for score, barred in [(kin.seen, np.eye(300)), (kin.new, np.equal.outer(*[list(code)] * 2))]:
        votes = unwell.to_numpy()[np.where(barred, np.inf, distances).argsort()[:, :5]]
        assert score.mean == pytest.approx(np.mean((votes.mean(axis=1) > 0.5) == unwell))


@pytest.mark.parametrize(
    ("role", "expected"),
    [
        (None, [("ungrouped", ("code",), "warning")]),
        (Role.ASIDE, [("ungrouped", ("code",), "serious")]),
        (Role.GROUP, []),
        (Role.CATEGORY, []),
    ],
)
def test_only_a_group_or_an_ordinary_category_ends_the_doubt(role, expected):
    frame = visits(0)
    frame["outcome"] = frame.groupby("code")["outcome"].transform("first")
    study = study_of(frame, "outcome", role and {"code": role})
    assert kin_findings(study) == expected
    assert study.dataset.roles["code"] == (role or Role.GROUP)


def test_a_doctors_id_does_not_end_the_search_for_patients():
    frame = visits(0).assign(doctor_id=np.random.default_rng(0).integers(15, size=300))
    assert study_of(frame, "outcome").dataset.with_role(Role.GROUP) == ["code"]
    insisted = study_of(frame, "outcome", {"doctor_id": Role.GROUP})
    assert kin_findings(insisted) == [("ungrouped", ("code",), "serious")]


def test_the_patient_is_taken_and_not_the_age_that_repeats_with_them():
    frame = visits(0)
    frame.insert(0, "age", np.random.default_rng(0).integers(20, 90, 50).repeat(6))
    assert kin_findings(study_of(frame, "outcome")) == [("ungrouped", ("code",), "warning")]


@pytest.mark.parametrize("form", ["{}_{}", "site 3/{}-{}", "{}v{}", "img/{}_{}.png", "{1}_{0}"])
def test_a_subject_can_be_the_prefix_of_an_id(form):
    frame = visits(0)
    patients = frame["code"].to_numpy()
    frame["code"] = [form.format(code, row % 6) for row, code in enumerate(patients)]
    study = study_of(frame, "outcome")
    (found,) = [finding for finding in findings(study) if finding.code == "ungrouped"]
    part = "ending" if form.endswith("{0}") else "prefix"
    assert f"{part} of “code”" in found.message and patients[0] in found.message
    assert pd.Series(study.folds.fold_of).groupby(patients[study.folds.rows]).nunique().max() == 1


@pytest.mark.parametrize("first", [1, 1001, 1990])
def test_codes_that_could_be_years_are_subjects(first):
    frame = visits(0)
    frame["mouse"] = pd.factorize(frame.pop("code"))[0] + first
    assert kin_findings(study_of(frame, "outcome")) == [("ungrouped", ("mouse",), "warning")]


@pytest.mark.parametrize("levels", [["code"], ["code", "visit"]])
def test_subjects_are_found_in_a_frames_index(levels):
    frame = visits(0).assign(visit=np.arange(300) % 6).set_index(levels)
    result = diagnose(frame, "outcome")
    assert (result.roles["code"], result.split) == ("group", "grouped")
    assert result.unusual(frame[:3]).index.equals(frame.index[:3])


def test_a_constant_year_is_no_part_of_the_time():
    frame = pd.DataFrame({"year": 2021.0, "month": DAYS.dt.month * 1.0, "date": DAYS})
    assert possible_times(frame) == [("date",), ("month",)]


@pytest.mark.parametrize("seed", range(3))
def test_a_seasonal_target_that_follows_a_feature_is_a_signal(seed):
    rng, days = np.random.default_rng(seed), pd.date_range("2021-01-01", periods=500)
    warmth = 10 * np.sin(np.arange(500) / 58) + rng.normal(0, 2, 500)
    frame = pd.DataFrame({"day": days, "warmth": warmth, "wind": rng.normal(size=500)})
    frame["sales"] = 4 * warmth + 60 * np.sin(np.arange(500) / 58) + rng.normal(0, 20, 500)
    result = diagnose(frame, "sales", roles={"day": "time"})
    assert result.verdict.confidence != "no_signal"


def test_names_in_uneven_numbers_stay_a_feature_and_the_user_is_asked():
    rng = np.random.default_rng(0)
    names = np.array(["".join(rng.choice(list("aeioubdklmnrst"), 7)) for _ in range(25)])
    artist = rng.choice(25, 300, p=np.arange(5, 30) / np.arange(5, 30).sum())
    study = study_of(
        clean_frame(300).assign(
            artist=names[artist], label=rng.random(25)[artist] + 0.1 * rng.random(300)
        )
    )
    assert "artist" in study.dataset.features
    assert kin_findings(study) == [("ungrouped", ("artist",), "warning")]


@pytest.mark.parametrize("seed", range(3))
def test_a_count_that_decides_the_target_is_no_subject(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(200, size=600)
    frame = pd.DataFrame(rng.normal(size=(600, 15))).add_prefix("x")
    frame = frame.assign(count=count, label=np.sin(count / 20) + 0.3 * rng.normal(size=600))
    assert not study_of(frame).dataset.kin


def test_a_count_that_repeats_with_near_duplicates_is_no_subject():
    counts = np.random.default_rng(0).integers(60, size=100).repeat(3)
    assert not study_of(misleading.near_duplicates(0, 100, 3).assign(n=counts), "y").dataset.kin


def test_a_copy_of_many_classes_is_a_leak_and_no_subject():
    frame = clean_frame(300).assign(label=np.char.add("c", (np.arange(300) % 20).astype(str)))
    study = study_of(frame.assign(shelf=frame["label"] + "x"))
    assert kin_findings(study) == [("leak", ("shelf",), "serious")]


@pytest.mark.parametrize(
    "columns",
    [
        {"year": 1780 + STEPS},
        {"Jahr": 1780 + STEPS},
        {"time_step": STEPS},
        {"quarter": [f"{1960 + step // 4}Q{1 + step % 4}" for step in STEPS]},
        {"timestamp": 1_600_000_000 + 3_600 * STEPS},
        {"date": DAYS.mask(STEPS % 5 == 4)},
        {"month": DAYS.dt.month, "day": DAYS.dt.day},
        {"year": 2020 + STEPS // 60, "month": 1 + STEPS // 5 % 12, "day": 1 + STEPS % 5},
        {
            "year": 2020 + STEPS // 60,
            "month": np.take(calendar.month_name[1:], STEPS // 5 % 12),
        },
        {"date": DAYS[STEPS // 24].to_numpy(), "clock": [f"{step % 24}:00" for step in STEPS]},
    ],
    ids=" ".join,
)
def test_a_time_is_found_however_it_is_written(columns):
    study = study_of(walks().assign(**columns), "y")
    assert kin_findings(study) == [("time_order", tuple(columns), "warning")]
    assert np.corrcoef(study.folds.fold_of, study.folds.scored)[0, 1] > 0.9


def test_durations_and_months_of_the_year_are_no_times():
    rng = np.random.default_rng(0)
    columns = {"lead_time": rng.integers(200, size=240), "month": 1 + STEPS % 12}
    assert possible_times(pd.DataFrame(columns | {"day_minutes": rng.random(240)}) * 1.0) == []


@pytest.mark.parametrize("n_stores", [5, 12])
def test_series_that_share_their_dates_drift(n_stores):
    stores = [
        misleading.random_walks(seed, 80).assign(store=f"S{seed}") for seed in range(n_stores)
    ]
    assert "time_order" in [code for code, *_ in kin_findings(study_of(pd.concat(stores), "y"))]


@pytest.mark.parametrize("n_noisy", [0, 20])
def test_a_walk_is_found_where_only_its_date_tells_the_time(n_noisy):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, n_noisy))).add_prefix("x")
    frame = misleading.random_walks(1)[["day", "y"]].join(noise)
    assert study_of(frame, "y").folds.split == "time"


@pytest.mark.parametrize(("shuffled", "severity"), [(False, "warning"), (True, "serious")])
def test_the_order_of_the_rows_mends_drift_only_if_it_is_the_order_in_time(shuffled, severity):
    frame = misleading.random_walks(0)
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    study = study_of(frame, "y", {"day": Role.ASIDE}, row_order=True)
    assert kin_findings(study) == [("time_order", ("day",), severity)]
