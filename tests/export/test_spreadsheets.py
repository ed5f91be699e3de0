import csv
import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from metricviz.compare.downloads import metric_matrix_csv, transformed_rows_csv
from metricviz.export.rows import rows_csv
from metricviz.neighbours.inspection import neighbourhood
from metricviz.neighbours.restriction import Restriction
from metricviz.reading.cells import as_vectors
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.table.batch import batch_from_file
from metricviz.table.roles import Role
from metricviz.table.spreadsheet import as_text_cell, frame_csv, source_csv
from metricviz.unusual.batch import examine_batch
from metricviz.unusual.disputes import disputes, disputes_csv
from tests.making import AWKWARD_NAMES, awkward_frame, clean_frame, csv_bytes, result_of, study_of
from tests.rows import mixed_rows, read_csv


def as_written(content):
    return read_csv(content, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("insist", [(), (("c", 0.2), ("d", 0.2))], ids=["free", "insisting"])
@pytest.mark.parametrize("name", ["euclidean", "local"])
def test_the_matrix_gives_the_rows_distances_from_the_files_own_units(name, insist):
    frame = clean_frame().assign(a=lambda frame: 1000 * frame.a)
    study, recipe = study_of(frame), DISTANCES[name].recipe(MetricSettings(insist=insist))
    B = read_csv(metric_matrix_csv(study, recipe)).set_index("feature")
    rows = read_csv(transformed_rows_csv(study, recipe)).filter(like="dimension")
    assert pdist(frame[B.columns], "mahalanobis", VI=B) == pytest.approx(pdist(rows))
    if insist:
        held = pdist(frame[["c", "d"]], "seuclidean") ** 2
        assert (pdist(rows) ** 2 >= 0.399 * held * np.mean(pdist(rows) ** 2) / held.mean()).all()


def test_no_cell_is_a_formula_and_a_number_stays_a_number():
    study = study_of(awkward_frame(), "<i>label</i>")
    matrix = as_written(metric_matrix_csv(study, None))
    expected = [*AWKWARD_NAMES[:-1], "'=1+1"]
    assert list(matrix.columns[1:]) == list(matrix.feature) == expected
    rows = as_written(transformed_rows_csv(study, None))
    assert set(rows["<i>label</i>"]) == set(expected)
    for text in ["-1", "+1", "-0.5", "-1e-07", "a-b"]:
        assert as_text_cell(text) == text
    for text in ["-1+A1", "-", "+A1", "@x", "\t1", "-1\n=A1", "-1e"]:
        assert as_text_cell(text) == f"'{text}"


def test_classes_and_years_are_written_as_in_the_file():
    frame = mixed_rows(90)
    signs = frame[["a"]].assign(label=np.where(frame["label"] == "yes", 1, -1))
    signs.loc[frame["a"].argmin(), "label"] = 1
    study = study_of(signs)
    doubted = as_written(disputes_csv(study, disputes(study, None)))
    assert doubted.loc[0, ["label", "neighbours say"]].tolist() == ["1", "-1"]
    rows = as_written(rows_csv(result_of(study))[0])
    assert set(rows["prediction"]) == set(rows["label"]) == {"-1", "1"}

    years = frame.assign(label=(1940 + 5 * frame["a"]).round())
    years.loc[0, "label"] = 1875
    study = study_of(years, task="numeric")
    doubted = as_written(disputes_csv(study, disputes(study, None)))
    assert doubted["label"][0] == "1875"
    assert float(doubted["neighbours say"][0]) == pytest.approx(1940 + 5 * frame["a"][0], abs=8)


def test_every_id_and_the_target_are_written_for_the_table_and_for_a_batch():
    def table(n_rows, seed):
        owners = np.resize(["Ann", "Bo", "Cy"], n_rows)
        return mixed_rows(n_rows, seed).assign(owner=owners, score=np.arange(n_rows) * 7 % 11)

    first, new = table(60, 0), table(8, 1)
    new.loc[[2, 3], "id"] = [None, "s1-4"]
    result = result_of(study_of(first, roles={"owner": Role.NAME, "score": Role.ASIDE}))
    source = batch_from_file(result.study.dataset, "new.csv", csv_bytes(new))
    for frame, batch in [(first, None), (new, examine_batch(result.study, source))]:
        rows = read_csv(rows_csv(result, batch)[0])
        assert list(rows.columns[:3]) == ["row", "owner", "id"] and rows["score"].dtype == float
        kept = rows.drop(columns="score").rename(columns={"score (2)": "score"})
        columns = ["owner", "id", "score", "label"]
        assert (
            kept[columns].fillna("").to_numpy().tolist()
            == frame[columns].fillna("").to_numpy().tolist()
        )
        assert rows["nearest 2"].tolist() == first["owner"][rows["row of nearest 2"] - 1].tolist()


def test_a_place_that_nobody_may_take_stays_empty():
    frame = mixed_rows(60).assign(week=np.arange(60)[::-1] // 2 + 0.5)
    result = result_of(study_of(frame, None, roles={"week": Role.NUMBER}))
    content, note = rows_csv(result, restriction=Restriction(before="week"))
    rows = read_csv(content)
    places = rows[["nearest", "distance", "nearest 2", "nearest 3"]].count(axis=1)
    assert places.tolist() == [4] * 56 + [3, 3, 0, 0] and note.startswith("4 of 60 rows get fewer")
    assert set(rows.loc[57, ["nearest", "nearest 2"]]) == {"s0-58", "s0-59"}
    assert rows["week"].equals(frame["week"])


def test_vectors_are_left_out_of_a_list_and_written_in_full_in_the_table():
    vectors = np.random.default_rng(0).normal(size=(20, 1_100))
    frame = pd.DataFrame({"id": [f"d{n}" for n in range(20)], "v": map(str, vectors.tolist())})
    study = study_of(frame, None)
    listed = read_csv(neighbourhood(study, None, 4, 2).as_csv())
    assert list(listed) == ["row", "id", "rank", "distance"] and listed["id"][0] == "d4"
    written = read_csv(source_csv(study.dataset.source))
    assert as_vectors(written["v"]) == pytest.approx(vectors)


@pytest.mark.parametrize("breaker", ["\r", "\n", "\r\n"])
def test_a_line_break_in_a_cell_starts_no_row(breaker):
    frame = clean_frame(12).assign(name=[f"row {n}{breaker}=1+1" for n in range(12)])
    written = frame_csv(frame).decode("utf-8-sig")
    assert [row[-1] for row in csv.reader(io.StringIO(written, newline=""))][1:] == [*frame.name]
