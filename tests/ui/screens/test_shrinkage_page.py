"""What the Shrinkage page hands to the λ control."""

from dataclasses import replace

import numpy as np
import pytest

from metricviz.explore.shrinkage import explore
from metricviz.explore.shrinkage_stage import shrinkage_stage
from metricviz.study.distances import BY_SCATTER, MetricSettings
from metricviz.study.scores import score
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View


@pytest.mark.parametrize(
    "settings", [MetricSettings(), MetricSettings(scatter="within", n_components=2)]
)
def test_zero_the_suggested_and_the_chosen_penalty_are_scored_as_compare_scores_them(settings):
    study = built_in_study(View(data="wine"))
    found = explore(study, replace(settings, penalty=12.34), 5)
    scores = dict(zip(found.penalties, found.curves["score"], strict=True))
    assert list(scores) == sorted(scores)
    for penalty in (0.0, found.shrinkage.suggested, 12.34):
        fixed = replace(settings, penalty=penalty)
        expected = score(study, BY_SCATTER[settings.scatter], fixed, 5).interval.mean
        assert scores[penalty] == pytest.approx(expected)


def test_with_no_target_the_shared_neighbours_run_from_one_end_to_the_other():
    found = explore(built_in_study(View(data="cafes")), MetricSettings(), 5)
    assert found.curves["mahalanobis"][0] == 1 and found.curves["euclidean"][-1] > 0.98
    assert found.curves["mahalanobis"][-1] < 0.6 and "Mill West" in found.cloud.names


def test_a_sample_of_rows_is_stated(monkeypatch):
    monkeypatch.setattr("metricviz.explore.shrinkage.MAX_CLOUD_ROWS", 250)
    study = built_in_study(View(data="synthetic", rows=301, features=2, responses=1))
    stage = shrinkage_stage(explore(study, MetricSettings(), 5))
    assert stage["cloud"]["among"] == "among a sample of 250 rows"
    assert "a sample of 250 of the 301 rows" in stage["caption"]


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
