import numpy as np
import pandas as pd
import pytest

from metricviz import InputError
from metricviz.checks.findings import findings
from metricviz.checks.structure import structure
from metricviz.compare.words import score_table
from metricviz.table.roles import Role
from tests.making import clean_frame, correlated, result_of, study_of


def finding(study, code, **settings):
    """The one finding with this code, once every distance has been seen to stay finite."""
    result = result_of(study, **settings)
    assert np.isfinite([score.interval.low for score in result.comparison().scores]).all()
    (found,) = [finding for finding in result.findings if finding.code == code]
    return found


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("n_rows", [21, 300])
def test_a_clean_table_raises_no_alarm(n_rows, seed):
    assert findings(study_of(clean_frame(n_rows, seed)), None) == ()


def test_missing_and_infinite_cells_are_counted():
    frame = clean_frame()
    frame.loc[[1, 2], "a"], frame.loc[3, "b"] = np.nan, np.inf
    found = finding(study_of(frame), "missing")
    assert found.columns == ("a", "b")
    assert "3 cells" in found.message


def test_rows_with_no_target_are_left_out_and_counted():
    frame = clean_frame()
    frame.loc[[4, 5], "label"] = None
    study = study_of(frame)
    assert "2 rows" in finding(study, "missing").message
    assert len(study.dataset) == 88


@pytest.mark.parametrize(
    ("code", "values"),
    [
        ("constant", 7.5),
        ("constant", "same"),
        ("identifier", np.arange(1, 91)),
        ("identifier", [f"S-{n}" for n in range(90)]),
    ],
)
def test_a_useless_column_is_set_aside(code, values):
    study = study_of(clean_frame().assign(extra=values))
    assert finding(study, code).columns == ("extra",)
    assert study.dataset.feature_columns == list("abcd")


def test_an_identifier_can_be_switched_back_on():
    study = study_of(clean_frame().assign(extra=np.arange(90)), roles={"extra": Role.NUMBER})
    assert "extra" in study.dataset.feature_columns
    assert "identifier" not in [found.code for found in findings(study, None)]


@pytest.mark.parametrize("codes", [(1.5, 9.0, 4.0), ("x", "y", "z")])
def test_a_leak_is_flagged_first(codes):
    frame = clean_frame().assign(constant=1, hint=np.tile(codes, 30))
    study = study_of(frame)
    assert finding(study, "leak").columns == ("hint",)
    assert findings(study, None)[0].code == "leak"


def test_a_leak_of_a_numeric_target_is_flagged():
    frame = clean_frame().assign(hint=lambda frame: np.exp(frame["a"]))
    assert finding(study_of(frame, "a"), "leak").columns == ("hint",)


def test_copies_are_counted_and_share_a_fold():
    frame = clean_frame()
    study = study_of(pd.concat([frame, frame[:30]]))
    assert "30 rows" in finding(study, "duplicate_rows").message
    fold_of = study.folds.fold_of[np.argsort(study.folds.rows)]
    assert np.array_equal(fold_of[:30], fold_of[90:])


def test_a_combination_of_columns_is_named():
    study = study_of(clean_frame().assign(total=lambda frame: frame["a"] + 2 * frame["c"]))
    found = finding(study, "collinear")
    assert found.columns == ("a", "c", "total")
    assert "worked out exactly" in found.message


def test_correlations_match_numpy():
    study = study_of(clean_frame())
    X = study.dataset.number_values()
    assert structure(study).correlations == pytest.approx(np.corrcoef(X.T))


@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
def test_a_wide_table_works_and_says_why_mahalanobis_fails():
    X, y = correlated(24, 60)
    study = study_of(pd.DataFrame(X).add_prefix("x").assign(label=y))
    assert "Mahalanobis fails" in finding(study, "wide").message
    assert "276 pairs for 1,830 unknowns" in finding(study, "underdetermined").message


@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
def test_too_few_sampled_pairs_are_not_unique():
    assert "not unique" in finding(study_of(clean_frame()), "underdetermined", n_pairs=6).message


def test_uneven_spreads_are_named():
    study = study_of(clean_frame().assign(d=lambda frame: frame["d"] * 1e5))
    assert finding(study, "scale").columns[0] == "d"
    assert study.X.std(axis=0) == pytest.approx(1)


def test_a_class_of_one_row_works():
    frame = clean_frame()
    frame.loc[0, "label"] = "violet"
    assert "violet" in finding(study_of(frame), "rare_class").message


def test_imbalance_brings_balanced_accuracy():
    study = study_of(clean_frame().assign(label=["rest"] * 81 + ["few"] * 9))
    assert "90%" in finding(study, "imbalance").message
    baseline = score_table(result_of(study), detailed=False)[-1]
    assert (baseline["Accuracy"], baseline["Balanced accuracy"]) == ("0.900", "0.500")


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (clean_frame(6), "Too few rows"),
        (clean_frame().assign(label="red"), "only one value"),
        (clean_frame()[["label"]].assign(a=1), "No usable feature"),
        (clean_frame().assign(label=[f"n{n}" for n in range(90)]), "no classmate"),
        (clean_frame().assign(a=lambda frame: frame["a"] * 1e200), "overflow"),
    ],
)
def test_a_table_that_cannot_work_is_refused(frame, message):
    with pytest.raises(InputError, match=message):
        study_of(frame)


def codes(study):
    return {finding.code for finding in findings(study, None)}


@pytest.mark.parametrize("n_distinct", [15, 60])
def test_copies_share_a_fold_even_when_their_labels_differ(n_distinct):
    frame = pd.concat([clean_frame(n_distinct)] * 5, ignore_index=True)
    frame.loc[::7, "label"] = "red"
    assert study_of(frame).folds.units.max() + 1 == n_distinct


def test_answers_that_repeat_by_chance_do_not_join_groups():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(1, 6, (400, 4)), columns=list("abcd"))
    frame = frame.assign(label=rng.choice(["x", "y"], 400))
    assert study_of(frame).folds.units.max() + 1 == 400
    assert study_of(frame.assign(subject=np.arange(400) // 10)).folds.units.max() + 1 == 40


def test_an_id_that_sometimes_repeats_is_a_group():
    assert study_of(clean_frame().assign(patient_id=np.arange(90) % 80)).folds.units.max() + 1 == 80


def test_a_label_that_settles_the_target_should_be_a_group():
    frame = clean_frame().assign(site=[f"site {row % 15}" for row in range(90)])
    assert finding(study_of(frame), "ungrouped").columns == ("site",)
    assert "ungrouped" not in codes(study_of(frame, roles={"site": Role.GROUP}))
    unrelated = frame.assign(site=[f"site {row // 6}" for row in range(90)])
    assert "ungrouped" not in codes(study_of(unrelated))


def test_a_column_that_is_empty_for_one_class_is_a_leak():
    frame = clean_frame().replace({"green": "blue"})
    assert finding(
        study_of(frame.assign(d=frame.d.where(frame.label == "red"))), "leak"
    ).columns == ("d",)


def test_a_slip_is_an_outlier_but_a_long_tail_is_not():
    frame = clean_frame(300).assign(d=lambda frame: np.exp(2 * frame.d))
    frame.loc[[4, 9], "a"] = -987
    found = finding(study_of(frame), "outlier")
    assert found.columns == ("a",) and "lines 6 and 11" in found.message


def test_a_class_that_the_sample_misses_is_named():
    frame = clean_frame(3_000)
    frame.loc[0, "label"] = "odd"
    assert "no row of “odd”" in finding(study_of(frame, sample=60), "rare_class").message
