import json

import numpy as np
import pandas as pd
import pytest
from tests.ui.test_data_page import walks

import metricviz
from metricviz.analysis import workload
from metricviz.cli import main
from metricviz.evaluation.distances import DISTANCES
from metricviz.ui.widgets import display
from tests.making import SAMPLES, clean_frame, csv_bytes


def ranking(app):
    """Each row's label and printed score, as the chart has them."""
    spec = json.loads(app.get("plotly_chart")[0].proto.spec)
    return dict(zip(spec["layout"]["yaxis"]["ticktext"], spec["data"][-1]["text"], strict=True))


def test_the_default_view_is_the_advice_and_one_chart_that_marks_it(open_app):
    app = open_app("compare", data="wine")
    assert len(app.get("plotly_chart")) == 1 and not app.table and "Fit time" not in app.text
    (marked,) = (label for label in ranking(app) if "advised" in label)
    assert marked.split("<b>")[1].split("</b>")[0] in app.header[0].value
    assert "Fit time" in open_app("compare", data="wine", panel="table").table[0].value


def test_the_app_the_command_and_diagnose_agree_on_a_messy_file(open_app, tmp_path, capsys):
    frame = pd.read_csv(SAMPLES / "penguins.csv").iloc[::2]
    frame.insert(0, "ring id", [f"R{number}" for number in range(len(frame))])
    frame.loc[frame.index[::9], "island"] = frame["island"].str.upper()
    frame.loc[frame.index[::25], "body_mass_g"] = np.nan
    path = tmp_path / "messy.csv"
    body = frame.to_csv(index=False, sep=";", decimal=",", na_rep="n/a")
    path.write_bytes(f"Pingüinos, campaña 2009\n\n{body}".encode("cp1252"))

    app = open_app().upload(path.name, path.read_bytes())
    app.set("multiselect", "Target", ["body_mass_g"]).go("compare")
    main(["diagnose", str(path), "--target", "body_mass_g", "--json"])
    command = json.loads(capsys.readouterr().out)
    result = metricviz.diagnose(path, "body_mass_g")
    shown = ranking(app)
    assert len(shown) == len(command["scores"]) == len(result.scores) > 5
    for name in command["scores"].keys() - {"baseline"}:
        label, mean = DISTANCES[name].label, command["scores"][name]["mean"]
        advised = name == command["verdict"]["distance"]
        assert shown[f"<b>{label}</b><br>advised" if advised else label] == f"{mean:.3f}"
        assert result.scores.loc[name, "mean"] == pytest.approx(mean, abs=1e-9)
    assert app.header[0].value == result.verdict.headline


def leaky():
    rng = np.random.default_rng(0)
    survived = rng.random(200) < 0.4
    frame = pd.DataFrame(rng.normal(size=(200, 2)).round(2), columns=["age", "fare"])
    return frame.assign(boat=np.where(survived, "yes", "no"), survived=survived.astype(int))


def test_one_click_sets_a_leak_aside_and_scores_again(open_app):
    app = open_app().upload("ship.csv", csv_bytes(leaky())).go("compare")
    assert float(ranking(app)["Mahalanobis"]) > 0.95 and "“boat”" in app.warning[0].value
    app.click("Set “boat” aside")
    assert not app.warning and max(map(float, ranking(app).values())) < 0.7


def test_the_only_feature_is_not_offered_for_setting_aside(open_app):
    app = open_app().upload("ship.csv", csv_bytes(leaky()[["boat", "survived"]])).go("compare")
    assert "no feature would be left" in app.text and not app.button


@pytest.mark.parametrize(
    ("button", "split"), [("Group by", "share a fold"), ("It is an ordinary", "shuffled")]
)
def test_a_doubtful_subject_is_scored_both_ways_until_it_is_settled(open_app, button, split):
    rng = np.random.default_rng(0)
    patient = np.arange(240) % 30
    frame = clean_frame(240).select_dtypes("number")
    frame = frame.assign(ward=[f"w{n}" for n in patient], outcome=rng.normal(size=30)[patient])
    app = open_app().upload("visits.csv", csv_bytes(frame)).go("compare")
    seen, new = (float(metric.value.replace("−", "-")) for metric in app.metric)
    assert seen > 0.7 > 0.2 > new
    app.click(button)
    assert not app.metric and split in app.text and "new subjects" not in app.text


def test_one_click_splits_by_time(open_app):
    app = open_app(panel="columns").upload("walks.csv", csv_bytes(walks()))
    app.set("selectbox", "Time", app.widget("selectbox", "Time").options[0]).go("compare")
    assert "shuffled into" in app.text
    assert "stretch of time" in app.click("Split by time").text


def test_other_models_are_compared_on_demand(open_app):
    app = open_app("compare", data="iris", panel="models")
    labels = json.loads(app.get("plotly_chart")[1].proto.spec)["layout"]["yaxis"]["ticktext"]
    assert len(labels) == 4 and "**Use " in app.text


def test_cosine_has_no_matrix_and_finds_nothing(open_app):
    app = open_app("compare", data="iris", panel="download", distance="cosine")
    assert not any("matrix" in button.proto.label for button in app.get("download_button"))
    app = open_app("compare", data="iris", panel="found", distance="cosine")
    assert "Cosine learns nothing" in app.text and len(app.get("plotly_chart")) == 1


def test_euclidean_is_drawn_first_and_the_rest_as_they_come(open_app, monkeypatch):
    open_app()
    drawn, show = [], display.show

    def record(chart, *args, **options):
        drawn.append(chart.figure.layout.yaxis.ticktext)
        show(chart, *args, **options)

    monkeypatch.setattr(display, "PROGRESS_DELAY_SECONDS", 0)
    monkeypatch.setattr(display, "PROGRESS_STEP_SECONDS", 0)
    monkeypatch.setattr(display, "show", record)
    open_app("compare", data="iris", seed="404")
    assert drawn[0] == ("Euclidean",) and [*map(len, drawn[:4])] == [1, 2, 3, 4]


def test_a_long_run_offers_the_setting_that_shortens_it(open_app, monkeypatch):
    def interrupted(*_):
        raise metricviz.InputError("still scoring")

    monkeypatch.setattr(workload, "LONG_RUN_CELLS", 0)
    monkeypatch.setattr(metricviz.Diagnosis, "comparison", interrupted)
    app = open_app("compare", data="digits")
    assert "may take a minute" in app.text
    assert app.click("Score 1,000 rows").view.sample == 1000
