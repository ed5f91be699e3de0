import numpy as np
import pytest

from metricviz.charts.funnel import MAX_ROWS, funnel_stage
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from tests.making import clean_frame, study_of


def stage_of(data, row=7, barred=None):
    study = built_in_study(View(data=data))
    distances = np.linalg.norm(study.X - study.X[row], axis=1)
    nearest = np.argsort(distances)[1:6]
    return study, distances, nearest, funnel_stage(study, row, distances, nearest, barred)


def test_a_sample_of_rows_holds_the_nearest_and_is_measured_by_the_median_of_all():
    barred = np.arange(2930) % 2 == 0
    study, distances, nearest, stage = stage_of("houses", barred=barred)
    drawn = stage["rows"]["numbers"] - 1
    assert MAX_ROWS <= len(set(drawn)) == len(drawn) <= MAX_ROWS + 6
    assert drawn[stage["picked"]] == 7
    assert drawn[stage["nearest"]].tolist() == nearest.tolist()
    assert set(drawn[stage["barred"]]) == set(drawn[drawn % 2 == 0])
    median = np.median(np.delete(distances, 7))
    assert stage["distances"] == pytest.approx(distances[drawn] / median, abs=1e-3)
    assert stage["rows"]["heights"][0].tolist() == study.dataset.frame["price"][drawn].tolist()
    assert "of the 2,930 rows" in stage["caption"]


def test_each_class_has_a_strip():
    study, _, _, stage = stage_of("iris")
    rows = stage["rows"]
    strips = dict(rows["axis"]["ticks"])
    species = study.dataset.frame["species"][rows["numbers"] - 1].tolist()
    assert [strips[round(height)] for height in rows["heights"][0]] == species


def test_given_pairs_are_drawn_at_their_dissimilarity_from_the_picked_row():
    study, _, _, stage = stage_of("juices")
    rows = stage["rows"]
    given = study.dataset.target.distances[7, rows["numbers"] - 1]
    assert rows["heights"][0] == pytest.approx(given)


def test_with_no_target_euclidean_distance_lies_on_the_diagonal():
    *_, stage = stage_of("cafes")
    assert stage["rows"]["heights"][0] == pytest.approx(stage["distances"], abs=1e-3)


def test_long_class_names_keep_what_tells_them_apart():
    roles = ["Research Director", "Research Scientist"]
    labels = [f"Works as a {role} in the northern regional office" for role in roles]
    study = study_of(clean_frame().assign(label=labels * 45))
    ticks = funnel_stage(study, 0, np.arange(90.0), np.array([1]))["rows"]["axis"]["ticks"]
    assert ticks == [(0, "Director"), (1, "Scientist")]
