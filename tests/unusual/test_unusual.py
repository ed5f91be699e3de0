import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from metricviz import InputError, MetricWarning, diagnose
from metricviz.export.rows import rows_csv
from metricviz.opening import file_source, open_inquiry
from metricviz.study.folds import Scoring
from metricviz.study.naming import batch_names
from metricviz.table.batch import batch_from_file, batch_from_frame
from metricviz.table.roles import Role
from metricviz.unusual.batch import examine_batch
from metricviz.unusual.disputes import disputes, disputes_csv
from metricviz.unusual.oddness import odd_rows_csv, own_oddness
from metricviz.unusual.words import headline, odd_rows, sample_note
from tests.making import csv_bytes, diagnosis_of, result_of, study_of
from tests.rows import mixed_rows, read_csv, spectra

FIRST, NEW = mixed_rows(150), mixed_rows(30, seed=1)
FEATURES = ["a", "b", "c", "colour", "size"]
FILES = Path(__file__).parent / "files"
GERMAN = {"sep": ";", "decimal": ","}


@pytest.fixture(scope="module")
def study():
    return study_of(FIRST)


def opened_file(path, target="label"):
    return open_inquiry(file_source(path), [(target, Role.TARGET)], None, Scoring(), 5).study


def examined(study, frame):
    return examine_batch(study, batch_from_file(study.dataset, "new.csv", csv_bytes(frame)))


def test_neighbours_are_the_nearest_in_the_pipelines_coordinates_under_the_callers_names():
    first, new = (frame.set_index("id")[FEATURES] for frame in (FIRST, NEW))
    result = diagnose(first)
    known, mapped = map(result.pipeline().transform, (first, new))
    for rows, points, itself in [(None, known, 1), (new, mapped, 0)]:
        found, distances = result.neighbours(rows, k=2), cdist(points, known)
        order = distances.argsort(axis=1)[:, itself : itself + 2]
        assert found["neighbour"].tolist() == first.index[order.ravel()].tolist()
        assert found["distance"].to_numpy() == pytest.approx(
            np.take_along_axis(distances, order, axis=1).ravel()
        )
    assert found["row"].tolist() == new.index.repeat(2).tolist()
    assert result.unusual(new).index.equals(new.index)


def test_a_row_that_breaks_a_relation_is_the_oddest_in_and_outside_the_sample():
    frame = mixed_rows(400)[["id", "a", "b", "label"]].assign(twin=lambda f: f["b"] * 2)
    frame["twin"] += np.random.default_rng(0).normal(scale=0.02, size=400)
    frame.loc[5, "label"] = None
    study = study_of(frame, sample=100)
    scored = study.dataset.rows[study.folds.rows]
    planted = [5, scored[0], np.setdiff1d(np.arange(6, 400), scored)[0]]
    frame.loc[planted, "twin"] += [1, -1, 1]
    found = diagnosis_of(study_of(frame, sample=100)).unusual()
    assert found["row"].tolist() == frame["id"].tolist()
    assert set(found.nlargest(3, "score").index) == set(planted)
    assert all("twin" in text for text in found["columns"][planted])
    assert "a sample of 100 known rows" in found.attrs["summary"]


def normal_frame(n_rows, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n_rows, 4)), columns=list("abcd"))


@pytest.mark.parametrize(
    ("n_moved", "expected"),
    [
        (0, "No row stands apart."),
        (1, "1 row stands apart, mostly in “c”."),
        (10, "10 rows stand apart; they form one group, low in “a” and high in “c”."),
        (60, "60 rows stand apart; they form a second population, low in “a” and high in “c”."),
    ],
)
def test_the_headline_gives_the_answer(n_moved, expected):
    frame = normal_frame(300)
    frame[:n_moved] = frame[:n_moved] / 2 + [-10, 0, 20, 0]
    result = diagnose(frame)
    assert headline(result._inquiry.study) == result.unusual().attrs["summary"] == expected
    assert result.unusual()["flagged"].tolist() == [row < n_moved for row in range(300)]


def test_the_headline_counts_a_group_among_other_odd_rows_and_states_a_sample(monkeypatch):
    frame = normal_frame(300)
    frame[:10] = frame[:10] / 2 + [0, 20, 0, 0]
    frame.loc[10:11, "d"] = [30, -30]
    assert headline(study_of(frame, None)).startswith("12 rows stand apart; 10 of them form one")
    study = study_of(frame, None, sample=100)
    assert headline(study).startswith("12 rows stand apart")
    monkeypatch.setattr("metricviz.unusual.oddness.MAX_SUMMARISED", 200)
    study = study_of(frame, None, sample=100)
    n_sampled = np.sum(study.folds.rows < 12)
    assert headline(study).startswith(f"{n_sampled} rows stand apart among a sample of 100")


@pytest.mark.parametrize("n_numbers", [0, 1, 4])
def test_a_rare_label_tag_text_or_flag_alone_makes_no_row_odd(n_numbers):
    frame = normal_frame(300).iloc[:, :n_numbers]
    frame["kind"] = ["rare", *["usual"] * 250, *["other"] * 49]
    frame["flag"] = (np.arange(300) == 1).astype(float)
    frame["tags"] = ["a|b", "a|b", "x|y|z", *["a|b", "a|b", "b|a|c"] * 99]
    frame["note"] = [*["all is well today"] * 3, "zyx quux", *["all is well", "all well"] * 148]
    roles = {"flag": "number", "tags": "tags", "note": "text"}
    found = diagnose(frame, roles=roles).unusual()
    assert not found["flagged"].any()
    assert (found["score"].groupby([frame[name] for name in frame]).nunique() == 1).all()


def test_a_filled_gap_makes_no_row_odd_and_hides_no_gross_error():
    frame = normal_frame(300).assign(b=lambda rows: rows["a"] + rows["b"] / 50)
    frame.loc[:19, "b"], frame.loc[0, "a"] = np.nan, 40
    result = diagnose(frame)
    assert result.unusual().query("flagged").index.tolist() == [0]
    assert result.unusual(frame[:40] * 1.01).query("stands_clear").index.tolist() == [0]


def test_a_slipped_date_and_an_odd_vector_are_blamed_by_their_columns():
    rng, frame = np.random.default_rng(0), normal_frame(200)
    frame["when"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=200), "D")
    frame.loc[3, "when"] = pd.Timestamp("1920-03-01")
    assert headline(study_of(frame, None)) == "1 row stands apart, mostly in “when”."
    frame["emb"] = list(rng.normal(size=(200, 16)) * np.where(np.arange(200) == 7, 9, 1)[:, None])
    found = diagnose(frame).unusual().query("flagged")
    assert found["columns"].to_dict() == {3: "when", 7: "emb"}


def test_a_batch_is_headed_by_its_gross_errors():
    new = normal_frame(64, seed=1)
    new.loc[[2, 9, 30, 31, 60], "b"] = [90, 80, -70, 60, 50]
    batch = examined(study_of(normal_frame(200), None), new)
    odd = batch.frame(0.05).query("flagged").index
    assert batch.summary().startswith(
        f"{len(odd)} of 64 new rows are odd, where chance gives about 3, and the oddest lie far "
        "out, mostly in “b”; the batch"
    )
    assert batch.frame(0.05).query("stands_clear").index.tolist() == [2, 9, 30, 31, 60]
    assert batch.oddness.ranking[:5].tolist() == [2, 9, 30, 31, 60]


@pytest.mark.parametrize(("before", "after"), [(0, 500), ("ok", "failed")])
def test_a_column_that_never_varied_is_named_when_it_moves(before, after):
    study, new = study_of(normal_frame(150).assign(errors=before), None), normal_frame(50, seed=1)
    batch = examined(study, new.assign(errors=after))
    assert batch.whole.differs and batch.whole.moved == ("errors",)
    assert "errors" not in examined(study, new.assign(errors=before)).message
    assert "errors" not in examined(study, new).message


def test_each_new_row_says_which_of_its_cells_were_filled_in(study):
    new = NEW.dropna(subset="c").astype(object).reset_index(drop=True)
    new.loc[0, ["a", "b", "c"]] = ["#REF!", None, None]
    new.loc[1, "b"] = None
    batch = examined(study, new)
    assert batch.frame(0.05)["filled_in"][:3].tolist() == ["a, b, c", "b", ""]
    assert f"Nothing at all is measured for {new['id'][0]}," in batch.message


def test_a_batch_is_written_with_its_target_and_any_id():
    study = study_of(FIRST[[*FEATURES, "label"]])
    new = NEW.assign(id=[None, "twice", "twice", *NEW["id"][3:]])
    written = read_csv(rows_csv(result_of(study), examined(study, new))[0])
    assert written[["id", "label"]].equals(new[["id", "label"]])


def test_a_rate_that_the_table_cannot_reach_is_stated():
    result = diagnose(FIRST[FEATURES][:20])
    with pytest.warns(MetricWarning, match="no p-value can be under 1/21"):
        assert not result.unusual(NEW.assign(a=99.0), false_alarm_rate=0.04)["flagged"].any()
    with pytest.raises(InputError, match="between 0 and 1"):
        result.unusual(false_alarm_rate=5)


def test_clean_mixed_batches_raise_false_alarms_at_the_stated_rate():
    flagged, differs = [], []
    for seed in range(10):
        study = study_of(mixed_rows(200, seed).drop(columns="label"), None)
        batch = examine_batch(study, batch_from_frame(study.dataset, mixed_rows(200, 100 + seed)))
        flagged.append(np.mean(batch.oddness.p_values <= 0.05))
        differs.append(batch.whole.differs)
    assert 0.025 < np.mean(flagged) < 0.07 and sum(differs) <= 2


def test_spiked_spectra_are_flagged_and_their_channel_is_named():
    new = spectra(40, seed=1)
    new.loc[:14, "1140 nm"] += 0.05
    batch = examined(study_of(spectra(100), "fat"), new)
    flagged = batch.oddness.p_values <= 0.05
    assert flagged[:15].all() and flagged[15:].sum() <= 4
    assert batch.whole.differs and "mostly in “1140 nm”" in batch.message


def test_a_shifted_column_is_named_with_its_direction(study):
    batch = examined(study, NEW.assign(b=NEW["b"] - 2))
    assert batch.whole.moved == ("b",) and "“b” (down" in batch.message
    assert "looks like the first table" in examined(study, NEW).message


@pytest.mark.parametrize(
    ("first", "new"),
    [
        ({}, GERMAN),
        (GERMAN, {}),
        (GERMAN, {"sep": ";"}),
        ({"sep": ";"}, GERMAN),
        ({"encoding": "utf-16"}, {}),
        ({"encoding": "cp1252"}, {}),
        ({}, {"columns": NEW.columns[::-1]}),
        ({}, {"columns": FEATURES}),
        ({}, {"header": [name.upper() for name in NEW.columns]}),
        ({}, {"header": False}),
        ({"header": False}, {}),
        ({"header": False}, {"header": False}),
        ({"header": False}, {"header": False, "columns": NEW.columns[:-1]}),
    ],
    ids=str,
)
@pytest.mark.parametrize("n_rows", [1, 30])
def test_a_batch_in_another_layout_is_encoded_alike(study, tmp_path, first, new, n_rows):
    FIRST.to_csv(tmp_path / "first.csv", index=False, **first)
    NEW[:n_rows].to_csv(tmp_path / "new.csv", index=False, **new)
    opened = opened_file(tmp_path / "first.csv", "column 7" if "header" in first else "label")
    source = batch_from_file(opened.dataset, "new.csv", tmp_path / "new.csv")
    batch = examine_batch(opened, source)
    assert pytest.approx(study.encoder.transform(NEW[:n_rows])) == opened.encoder.transform(
        batch.source.frame
    )
    assert ("by their order" in batch.message) == (first.get("header", 1) == 0) ^ (
        new.get("header", 1) == 0
    )
    if new.get("columns") is not FEATURES:
        assert batch_names(opened.dataset, source)[0] == "s1-0"


def test_a_title_above_either_header_changes_nothing(study, tmp_path):
    title = b"Report of March\n\n"
    (tmp_path / "first.csv").write_bytes(title + csv_bytes(FIRST))
    for opened, above in [(study, title), (opened_file(tmp_path / "first.csv"), b"")]:
        source = batch_from_file(opened.dataset, "new.csv", above + csv_bytes(NEW))
        assert source.frame["id"].tolist() == NEW["id"].tolist()


def test_what_was_filled_in_or_never_seen_is_stated(study):
    batch = examined(study, NEW.assign(b=np.nan, size=["huge", *NEW["size"][1:]]))
    assert "Most cells of “b” hold no usable value" in batch.message
    assert "“huge” in “size”" in batch.message and np.isfinite(batch.oddness.scores).all()
    assert "too small to judge" in examined(study, NEW[:1]).message


def test_missing_columns_are_named(study):
    with pytest.raises(InputError, match="are no columns “a” and “size” in new"):
        examined(study, NEW.drop(columns=["a", "size"]))
    with pytest.raises(InputError, match="no column “b”"):
        diagnosis_of(study).unusual(NEW.rename(columns={"b": "B2"}))
    with pytest.raises(InputError, match="Cannot read new"):
        batch_from_file(study.dataset, "new.csv", b"")


@pytest.mark.parametrize("spelling", ["{}", "{:05}", "9007199254740{:04}", "Ünï, {}"])
@pytest.mark.parametrize("n_rows", [1, 30])
def test_ids_are_written_as_the_files_spell_them(spelling, n_rows):
    ids = [spelling.format(number) for number in range(1, 151 + n_rows)]
    study = study_of(FIRST[FEATURES].assign(id=ids[:150]), None)
    batch = examined(study, NEW[:n_rows].assign(id=ids[150:]))
    written = read_csv(rows_csv(result_of(study), batch)[0], dtype=str)
    assert written["id"].tolist() == ids[150:] and written["nearest"].isin(ids[:150]).all()
    odd = read_csv(odd_rows_csv(study, 0.05), dtype={"id": str})
    assert odd["id"].tolist() == [ids[row - 1] for row in odd["row"]]
    assert odd["score"].is_monotonic_decreasing


def test_a_batch_keeps_ids_that_the_first_table_lacks():
    study = study_of(FIRST[FEATURES], None)
    batch = examined(study, NEW[:3].drop(columns="label"))
    assert read_csv(rows_csv(result_of(study), batch)[0])["id"].tolist() == NEW["id"][:3].tolist()


def test_users_text_is_no_formula_in_any_cell():
    frame = FIRST.assign(id="=" + FIRST["id"], label="@" + FIRST["label"])
    frame.loc[0, "label"] = "@no" if frame["label"][0] == "@yes" else "@yes"
    study = study_of(frame.rename(columns={"id": "+id", "a": "=a()", "b": "-b"}))
    result = result_of(study)
    for content in [
        rows_csv(result)[0],
        odd_rows_csv(study, 0.05),
        disputes_csv(study, disputes(study, None)),
    ]:
        texts = read_csv(content).select_dtypes(exclude=["number", "bool"])
        assert "'=s0-0" in texts["'+id"].tolist()
        assert not any(text.startswith(tuple("=+-@")) for text in texts.stack().dropna())


def test_planted_wrong_labels_are_disputed_also_when_the_neighbours_are_split():
    rng = np.random.default_rng(0)
    truth = np.arange(240) % 4
    centres = np.array([[0, 0], [0.5, 0], [8, 0], [0, 8]])  # the first two classes overlap
    frame = pd.DataFrame(centres[truth] + rng.normal(size=(240, 2)), columns=["a", "b"])
    planted = np.arange(12)
    labels = np.array(list("pqrs"))[np.where(np.arange(240) < 12, 2 + (truth == 2), truth)]
    found = disputes(study_of(frame.assign(label=labels)), None)
    assert np.isin(planted, found.rows).sum() >= 11 and len(found.rows) <= 18
    assert found.labels == labels[found.rows].tolist()
    assert all(a != b for a, b in zip(found.labels, found.neighbours_say, strict=True))


def test_planted_wrong_values_are_disputed_and_clean_labels_are_not():
    frame = FIRST[["a", "b"]].assign(y=FIRST["a"] + FIRST["b"])
    frame.loc[[3, 70], "y"] += [12, -9]
    assert disputes(study_of(frame, "y"), None).rows.tolist() == [3, 70]
    assert not len(disputes(study_of(FIRST[["a", "b", "label"]]), None).rows)


def test_swapped_labels_are_found_outside_the_scored_sample_and_written_as_numbers():
    frame = normal_frame(3_000).assign(y=np.arange(3_000) % 2 * 2 - 1)
    frame["a"] += 6 * frame["y"]
    frame.loc[:9, "y"] *= -1
    study = study_of(frame, "y", sample=200)
    written = read_csv(disputes_csv(study, disputes(study, None)))
    assert sorted(written["row"]) == [*range(1, 11)]
    assert (written["neighbours say"] == -written["y"]).all()


@pytest.mark.parametrize(("column", "reported"), [("a", True), ("b", False)])
def test_odd_rows_are_a_finding_only_where_they_change_the_scores(column, reported):
    frame = normal_frame(300).assign(y=lambda rows: rows["a"] > 0)
    frame.loc[:8, column] += 60 if reported else 12
    study = study_of(frame, "y")
    assert headline(study).startswith("9 rows stand apart")
    found = [finding for finding in diagnosis_of(study).findings if finding.code == "odd_rows"]
    assert [finding.columns for finding in found] == [("a",)] * reported
    assert all(re.search(r"goes from 0\.[4-6]\d to 0\.9", finding.message) for finding in found)


def test_a_gap_in_one_column_hides_no_broken_relation_between_two_others():
    found = diagnose(FILES / "clump_with_gaps.csv", "yield").unusual().query("flagged")
    assert found.index.tolist() == [*range(200, 212)]
    assert {frozenset(text.split(", ")) for text in found["columns"]} == {
        frozenset({"temp", "pressure"})
    }


def test_odd_targets_are_named_alike_by_the_sentence_the_list_and_both_files():
    study = opened_file(FILES / "odd_targets.csv", "target")
    wrong = np.flatnonzero(study.dataset.frame["target"] > 500) + 1
    sentence, table = odd_rows(study, by_number=True)
    assert sentence == "12 rows stand apart; they form one group, high in “target”."
    assert {int(line["Row"]) for line in table} < set(wrong)
    for content in (odd_rows_csv(study, 0.05), rows_csv(result_of(study))[0]):
        assert sorted(read_csv(content).query("flagged")["row"]) == wrong.tolist()


def patients(seed, n_patients=30):
    rng = np.random.default_rng(seed)
    values = np.repeat(rng.normal(size=(n_patients, 3)), 8, axis=0)
    frame = pd.DataFrame(values + 0.3 * rng.normal(size=values.shape), columns=list("abc"))
    return frame.assign(patient=[f"P{seed}-{row // 8}" for row in range(len(frame))])


def test_the_test_of_a_batch_counts_subjects():
    studies = [study_of(patients(seed), None, {"patient": Role.GROUP}) for seed in range(10)]
    batches = [examined(study, patients(100 + seed)) for seed, study in enumerate(studies)]
    assert sum(batch.whole.differs for batch in batches) <= 2
    assert "on 30 subjects" in batches[0].message
    assert examined(studies[0], patients(50).eval("b = b + 2")).whole.moved == ("b",)
    nameless = examined(studies[0], patients(50).drop(columns="patient"))
    assert nameless.whole.p_value is None and "without “patient”" in nameless.summary()


def test_rows_in_time_get_no_claim_and_are_not_odd_for_coming_later():
    frame = normal_frame(400).assign(day=pd.date_range("2020-01-01", periods=400, freq="5D"))
    study = study_of(frame[:200], None, {"day": Role.TIME})
    batch = examined(study, frame[200:])
    assert batch.whole.p_value is None and "not tested" in batch.summary()
    assert batch.oddness.flagged().mean() < 0.1


def test_the_sentence_needs_no_second_fit_once_the_detectors_are_forgotten(monkeypatch):
    X = np.random.default_rng(0).normal(size=(300, 4))
    X[:10] = X[:10] / 2 + [0, 0, 20, 0]
    frame = pd.DataFrame(X, columns=list("abcd"))
    oddness = own_oddness(study_of(frame, None))
    monkeypatch.delattr("metricviz.unusual.oddness.Detector")
    study = study_of(frame, None)
    assert headline(study, oddness) == "10 rows stand apart; they form one group, high in “c”."
    assert not sample_note(study)
