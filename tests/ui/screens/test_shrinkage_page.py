"""What the Shrinkage page hands to the λ control."""

from dataclasses import replace

import numpy as np
import pytest

from metricviz.explore.shrinkage_stage import shrinkage_stage
from metricviz.study.distances import BY_SCATTER, MetricSettings
from metricviz.study.scores import score
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View


def stage_of(data, **options):
    return shrinkage_stage(built_in_study(View(data=data)), MetricSettings(), 5, **options)


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ("wine", MetricSettings()),
        ("wine", MetricSettings(scatter="within", n_components=2)),
        ("juices", MetricSettings()),
    ],
)
def test_zero_the_suggested_and_the_chosen_penalty_are_scored_as_on_compare(data, settings):
    study = built_in_study(View(data=data))
    stage = shrinkage_stage(study, replace(settings, penalty=12.34), 5)
    scores = dict(zip(stage["score"]["penalties"], stage["score"]["curves"][0]["y"], strict=True))
    assert list(scores) == sorted(scores)
    for penalty in (0.0, stage["dial"]["suggested"], 12.34):
        fixed = replace(settings, penalty=penalty)
        expected = score(study, BY_SCATTER[settings.scatter], fixed, 5).interval.mean
        assert scores[penalty] == pytest.approx(expected)


def test_with_no_target_the_shared_neighbours_run_from_one_end_to_the_other():
    stage = stage_of("cafes")
    mahalanobis, euclidean = (curve["y"] for curve in stage["score"]["curves"])
    assert mahalanobis[0] == 1 and euclidean[-1] > 0.98
    assert mahalanobis[-1] < 0.6 and "Mill West" in stage["rows"]["names"]


@pytest.mark.parametrize(("data", "blamed"), [("meats", True), ("two-features", False)])
def test_noise_is_blamed_only_where_a_penalty_of_zero_fails(data, blamed):
    assert ("equally far" in stage_of(data)["stops"][0]["text"]) == blamed


def test_a_sample_of_rows_is_stated():
    study = built_in_study(View(data="synthetic", rows=1_001, features=2, responses=1, sample=250))
    stage = shrinkage_stage(study, MetricSettings(), 5)
    assert stage["subject"] == "250 sampled rows" and "250 of the 1,001 rows" in stage["caption"]


def test_compare_is_not_said_to_choose_a_penalty_that_the_user_has_set(open_app):
    assert "repeats that choice" in open_app("shrinkage", data="iris").text
    assert "repeats that choice" not in open_app("shrinkage", data="iris", penalty="3").text


@pytest.mark.parametrize(
    ("query", "n_weights"),
    [
        ({"data": "wine", "components": "50"}, 13),
        ({"data": "wine", "components": "1", "scatter": "within"}, 1),
        ({"data": "cafes", "scatter": "within"}, 7),
        ({"data": "coffee"}, 59),
    ],
)
def test_every_weight_can_be_read(open_app, query, n_weights):
    app = open_app("shrinkage", penalty="3", **query)
    _, eigenvalues, weights = app.dataframe[0].value.to_numpy().T
    assert len(weights) == n_weights and not app.error
    assert weights == pytest.approx(np.sqrt(eigenvalues / (eigenvalues + 3)))


@pytest.mark.parametrize("panel", ["score", "flat"])
def test_released_panels_open_with_no_target(open_app, panel):
    app = open_app("shrinkage", data="cafes", panel=panel)
    assert not app.error and "largest eigenvalue" in app.text
    assert app.dataframe
