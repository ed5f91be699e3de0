"""Which rows are taken for kin, and what is done about it."""

import calendar
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, pairwise_distances, r2_score
from sklearn.preprocessing import scale

from metricviz import diagnose
from metricviz.checks.findings import check_scores
from metricviz.examples.generated import visits
from metricviz.table.kinship import possible_times
from metricviz.table.roles import Role
from tests import misleading
from tests.making import clean_frame, study_of

FILES = Path(__file__).parent / "files"
DAYS = pd.Series(pd.date_range("2021-01-01", periods=240))
STEPS = np.arange(240)


def kin_findings(study):
    kept = ("ungrouped", "time_order", "leak")
    return [(f.code, f.columns, f.severity) for f in check_scores(study) if f.code in kept]


def walks(seed=0, n_rows=240):
    return misleading.random_walks(seed, n_rows).drop(columns="day")


def test_the_two_errors_are_those_of_a_literal_vote():
    frame = visits(0)
    (kin,) = study_of(frame, "outcome", {"code": Role.ASIDE}).dataset.kin
    X, unwell = frame.filter(like="test"), 1.0 * frame["outcome"].eq("unwell").to_numpy()
    ends = np.sort(X, axis=0)[[2, -3]]
    distances = pairwise_distances(scale(X.clip(*ends, axis=1)))
    errors = []
    for barred in (np.eye(300), np.equal.outer(*[frame["code"].tolist()] * 2)):
        votes = unwell[np.where(barred, np.inf, distances).argsort()[:, :5]].mean(axis=1)
        errors.append(min(np.mean((votes - unwell) ** 2) / unwell.var(), 1))
    assert [kin.seen, kin.new] == pytest.approx(errors)


def test_product_codes_stay_a_feature_and_both_scores_are_given():
    frame = pd.read_csv(FILES / "product_codes.csv")
    result = diagnose(frame[:320], "y")
    assert (result.roles["product"], result.split) == ("group", "grouped")
    assert r2_score(frame["y"][320:], result.predictor().predict(frame[320:])) > 0.94
    subjects = result.to_dict()["subjects"]
    assert subjects["new"]["mean"] == pytest.approx(result.scores["mean"][subjects["distance"]])
    assert subjects["new"]["mean"] < 0.3 and subjects["seen"]["mean"] > 0.9
    assert f"scores {subjects['seen']['mean']:.3f}." in result.verdict.explanation


@pytest.mark.parametrize(("role", "is_feature"), [(None, True), (Role.GROUP, False)])
def test_a_repeating_id_stays_a_feature_unless_it_is_named_as_the_group(role, is_feature):
    frame = clean_frame().assign(shop_id=np.arange(90) // 6)
    dataset = study_of(frame, roles=role and {"shop_id": role}).dataset
    assert (dataset.roles["shop_id"], "shop_id" in dataset.categories) == ("group", is_feature)


def test_folds_for_known_codes_spread_each_subject_and_still_tune_by_subject():
    folds = study_of(visits(0), "outcome").folds.with_known_codes()
    patients = folds.rows // 6
    assert pd.Series(folds.fold_of).groupby(patients).nunique().min() >= 4
    fold = folds.fold(0)
    assert adjusted_rand_score(fold.targets.kin, fold.rows // 6) == 1


def test_a_subject_is_no_leak_and_excuses_none():
    result = diagnose(FILES / "leak_among_visits.csv", "readmitted")
    assert kin_findings(result._inquiry.study) == [
        ("leak", ("followup_cost",), "serious"),
        ("ungrouped", ("patient_code",), "warning"),
    ]
    assert "clearly" not in result.verdict.message


def test_stores_of_many_sizes_drift_and_only_their_levels_are_told():
    result = diagnose(FILES / "stores_of_many_sizes.csv", "sales")
    assert (result.split, result.roles["date"]) == ("time", "time")
    assert (
        result.verdict.confidence != "clear" and "level of each “store”" in result.verdict.headline
    )


def test_a_faint_drift_and_a_faint_subject_raise_nothing():
    rng, site = np.random.default_rng(0), np.arange(3_000) % 300
    faint = 0.25 * rng.normal(size=300)[site] + 0.3 * np.sin(np.arange(3_000) / 40)
    frame = clean_frame(3_000).assign(
        label=faint + rng.normal(size=3_000),
        site=np.char.add("S", site.astype(str)),
        day=pd.date_range("2015-01-01", periods=3_000),
    )
    assert not study_of(frame).dataset.kin


@pytest.mark.parametrize("odd", [2, 2005.5, 1e9])
def test_one_odd_cell_does_not_change_the_split(odd):
    rng = np.random.default_rng(0)
    year = 1.0 * rng.integers(1995, 2020, 300)
    cars = clean_frame(300).assign(
        built=year, label=np.exp(year / 8 - 250 + rng.normal(size=300) / 4)
    )
    series = walks().assign(built=1780.0 + STEPS).rename(columns={"y": "label"})
    for frame, split in [(cars, "shuffled"), (series, "time")]:
        frame.loc[7, "built"] = odd
        assert study_of(frame).folds.split == split


def test_a_group_that_the_user_names_is_not_given_up_for_a_guessed_time():
    frame = misleading.walks_side_by_side(0, 12)
    frame["y"] = np.repeat(walks()["y"].to_numpy(), 12)[: len(frame)]
    study = study_of(frame, "y", {"store": Role.GROUP})
    assert study.folds.split == "grouped"
    assert kin_findings(study) == [("time_order", ("day",), "warning")]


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
    (found,) = [finding for finding in check_scores(study) if finding.code == "ungrouped"]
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


@pytest.mark.parametrize("seed", range(2))
def test_a_seasonal_target_that_follows_a_feature_is_a_signal(seed):
    rng, days = np.random.default_rng(seed), pd.date_range("2021-01-01", periods=500)
    warmth = 10 * np.sin(np.arange(500) / 58) + rng.normal(0, 2, 500)
    frame = pd.DataFrame({"day": days, "warmth": warmth, "wind": rng.normal(size=500)})
    frame["sales"] = 4 * warmth + 60 * np.sin(np.arange(500) / 58) + rng.normal(0, 20, 500)
    result = diagnose(frame, "sales", roles={"day": "time"})
    assert result.verdict.confidence != "no_signal"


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


@pytest.mark.parametrize("n_stores", [2, 5, 12, 30])
def test_series_side_by_side_drift(n_stores):
    folds = study_of(misleading.walks_side_by_side(n_stores, n_stores), "y").folds
    assert (folds.split, folds.series) == ("time", ["store"])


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
