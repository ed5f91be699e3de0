import json
import re

import numpy as np
import pandas as pd
import pytest

import metricviz
from metricviz.cli import main
from metricviz.study import method as workload
from metricviz.study.distances import DISTANCES
from metricviz.ui.widgets import display
from tests.making import SAMPLES, clean_frame, csv_bytes


def ranking(app):
    """Each row's label and printed score, as the chart has them."""
    spec = json.loads(app.get("plotly_chart")[0].proto.spec)
    scores = (float(note["text"].replace("−", "-")) for note in spec["layout"]["annotations"])
    return dict(zip(ticks(app, 0), scores, strict=True))


def ticks(app, number):
    return json.loads(app.get("plotly_chart")[number].proto.spec)["layout"]["yaxis"]["ticktext"]


def test_the_first_screen_is_the_advice_the_ranking_the_why_and_the_downloads(open_app):
    app = open_app("compare", data="wine")
    assert len(app.get("plotly_chart")) == 2 and "Fit time" not in app.text
    (marked,) = (label for label in ranking(app) if "advised" in label)
    label = marked.split("<b>")[1].split("</b>")[0]
    assert label in app.subheader[0].value and f"{label} learns" in app.text
    assert "proline" in ticks(app, 1)
    assert "Report (HTML)" in [button.proto.label for button in app.get("download_button")]
    assert len(app.tabs) == 3 and "folds of" in app.expander[0].caption[0].value
    assert "Fit time" in open_app("compare", data="wine", panel="curves").text


def test_insisting_shares_the_distance_and_says_what_that_costs(open_app):
    app = open_app("compare", data="iris")
    before = ranking(app)
    app.set("multiselect", "Insist", app.widget("multiselect", "Insist").options[:2])
    app.set("slider", "Their share", 90)
    assert [share for _, share in app.view.insist] == [0.45, 0.45]
    marked, after = next(item for item in ranking(app).items() if "advised" in item[0])
    before = before.get(marked) or before[marked[3:].split("<")[0]]
    stated = re.search(r"held-out accuracy by (\S+)", app.text)[1].replace("−", "-")
    assert after < before and float(stated) == pytest.approx(after - before, abs=0.0011)
    assert not app.set("multiselect", "Insist", []).view.insist and "you give" not in app.text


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
        assert shown[f"<b>{label}</b> · advised" if advised else label] == round(mean, 3)
        assert result.scores.loc[name, "mean"] == pytest.approx(mean, abs=1e-9)
    assert app.subheader[0].value == result.verdict.headline


def leaky():
    rng = np.random.default_rng(0)
    survived = rng.random(200) < 0.4
    frame = pd.DataFrame(rng.normal(size=(200, 2)).round(2), columns=["age", "fare"])
    return frame.assign(boat=np.where(survived, "yes", "no"), survived=survived.astype(int))


def test_a_leak_stands_before_the_advice_until_one_click_sets_it_aside(open_app):
    app = open_app().upload("ship.csv", csv_bytes(leaky())).go("compare")
    assert ranking(app)["Mahalanobis"] > 0.95 and "“boat”" in app.markdown[0].value
    app.click("Set “boat” aside")
    assert "Serious" not in app.text and max(ranking(app).values()) < 0.7


def test_subjects_are_held_out_until_the_user_says_that_they_are_none(open_app):
    rng = np.random.default_rng(0)
    patient = np.arange(240) % 30
    frame = clean_frame(240).select_dtypes("number")
    frame += 4 * rng.normal(size=(30, 4))[patient]
    frame = frame.assign(ward=[f"w{n}" for n in patient], outcome=rng.normal(size=30)[patient])
    app = open_app().upload("visits.csv", csv_bytes(frame)).go("compare")
    assert "share a fold" in app.text and max(ranking(app).values()) < 0.3
    app.click("It is an ordinary")
    assert "shuffled" in app.text and max(ranking(app).values()) > 0.7


def test_a_users_own_settings_stand_under_the_headline(open_app):
    text = open_app("compare", data="iris", penalty="0", components="2").markdown[0].value
    assert "λ = 0 (effective dimension 2 of 4) and the top 2 components" in text.replace("\\", "")


def test_other_models_are_compared_on_demand(open_app):
    app = open_app("compare", data="iris", panel="models")
    (table,) = (part.proto.body for part in app.get("html") if "<table" in part.proto.body)
    assert table.count('data-heading="Model"') == 4 and "flatters both" in app.text


def test_the_why_and_the_downloads_follow_the_distance_of_an_old_link(open_app):
    app = open_app("compare", v="1", data="iris", panel="download", distance="cosine")
    assert not any("matrix" in button.proto.label for button in app.get("download_button"))
    assert "Cosine compares" in app.text and "malformed" not in app.text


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
    monkeypatch.setattr("metricviz.compare.inquiry.Inquiry.comparison", interrupted)
    app = open_app("compare", data="digits")
    assert "may take a minute" in app.text
    assert app.set("number_input", "Most rows", 1000).view.sample == 1000
