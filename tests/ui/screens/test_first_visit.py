import pytest

import metricviz
from metricviz.examples.catalogue import example_source


def test_it_shows_euclidean_and_the_local_metric_with_the_librarys_scores(open_app):
    frame = example_source("meats").frame.drop(columns=["water", "protein"])
    result = metricviz.diagnose(frame, "fat")
    expected = result.scores["mean"][["euclidean", "local"]]
    app = open_app()
    shown = [float(metric.value.split()[-1]) for metric in app.metric]
    assert shown == pytest.approx(list(expected), abs=0.005) and shown[1] > shown[0] + 0.3
    assert "which distance to use" in app.text
    assert not app.set("selectbox", "Data set", "iris").metric


def test_the_upload_is_there_before_any_score(open_app, monkeypatch):
    def unfinished(*_):
        raise metricviz.InputError("still scoring")

    monkeypatch.setattr("metricviz.ui.screens.first_visit.score", unfinished)
    app = open_app()
    assert "still scoring" in app.text and app.file_uploader
