import json

import pytest

from metricviz.examples.catalogue import EXAMPLES
from tests.making import ROOT, SAMPLES

PANELS = {
    "data": ["preview", "columns", "correlations"],
    "closed-form": ["repair", "matrix"],
    "shrinkage": ["weights", "score"],
    "compare": ["table", "models"],
}


@pytest.mark.parametrize("page", PANELS)
@pytest.mark.parametrize(
    "query",
    [
        {"data": "penguins", "scatter": "within", "components": "2", "pairs": "10"},
        {"data": "synthetic", "rows": "10", "features": "1", "responses": "1", "k": "25"},
        {"data": "two-features", "standardise": "0", "centre": "0", "penalty": "0"},
    ],
    ids=["penguins", "smallest", "two features"],
)
@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
def test_every_panel_draws_figures_with_labelled_axes(open_app, page, query):
    charts = []
    for panel in PANELS[page]:
        app = open_app(page, panel=panel, **query)
        assert not app.error and "malformed" not in app.text and len(app.tabs) <= 3
        charts += app.get("plotly_chart")
    assert charts or page == "shrinkage"
    for chart in charts:
        layout = json.loads(chart.proto.spec)["layout"]
        axis = layout.get("xaxis2", layout["xaxis"])
        assert axis["title"]["text"]


@pytest.mark.parametrize("example", [k for k, e in EXAMPLES.items() if "Lesson" not in e.name])
@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
def test_every_example_opens_on_every_page(open_app, example):
    app = open_app(data=example, sample="100", folds="2")
    for page in [*PANELS, "neighbours"]:
        assert not app.go(page).error and app.query_params["data"] == example


def test_the_target_its_kind_and_the_features_can_be_changed(open_app):
    app = open_app(data="penguins", panel="columns")
    app.set("multiselect", "Target", [])
    assert "no target" in app.text
    app.set("multiselect", "Target", ["year"])
    assert "(3 classes)" in app.text
    app.set("button_group", "The target", "numeric")
    others = set(app.widget("multiselect", "Columns to set").options) - {"species", "body_mass_g"}
    app.set("multiselect", "Columns to set", sorted(others))
    assert "2 features · target “year” (numeric)" in app.text
    assert open_app(**app.query_params).view == app.view


def test_a_malformed_link_falls_back_and_says_so(open_app):
    app = open_app("compare", data="iris", k="many", roles="99-target")
    assert "“k” and “roles” could not be used" in app.text
    assert (app.view.data, app.view.k, app.view.roles) == ("iris", 5, ())


def test_both_entry_points_share_safe_settings():
    checkout, installed = (
        (folder / ".streamlit/config.toml").read_text() for folder in (ROOT, ROOT / "metricviz/ui")
    )
    assert checkout == installed
    assert 'address = "127.0.0.1"' in checkout and "gatherUsageStats = false" in checkout


def test_a_new_class_target_replaces_the_old_and_survives_rereading(open_app):
    app = open_app().upload("penguins.csv", (SAMPLES / "penguins.csv").read_bytes())
    app.set("multiselect", "Target", ["species", "island"])
    app.set("selectbox", "Encoding", "utf-8")
    assert "target “island”" in app.text
    for data in ("iris", app.view.data):
        app.set("selectbox", "Data set", data)
    assert "target “island”" in app.text


def test_a_reset_keeps_the_data(open_app):
    app = open_app("compare", data="iris", k="1", standardise="0")
    app.click("Reset")
    assert (app.view.data, app.view.k, app.view.standardise) == ("iris", 5, True)
