import json

import pytest

from metricviz.examples.catalogue import EXAMPLES
from tests.making import ROOT, SAMPLES, clean_frame, csv_bytes

PANELS = {
    "data": ["preview", "columns", "correlations"],
    "closed-form": ["repair", "matrix"],
    "shrinkage": ["weights", "score"],
    "compare": ["table", "models", "curves"],
    "neighbours": ["inspector", "flat", "regions"],
}
CLEAN = csv_bytes(clean_frame())


def labelled(widgets, start):
    return next(widget for widget in widgets if widget.label.startswith(start))


@pytest.mark.parametrize("page", PANELS)
@pytest.mark.parametrize(
    "query",
    [
        {"data": "penguins", "scatter": "within", "components": "2", "pairs": "10"},
        {"data": "synthetic", "noise": "1", "projection": "optimal", "penalty": "0"},
        {"data": "synthetic", "rows": "10", "features": "1", "responses": "1", "k": "25"},
        {"data": "two-features", "standardise": "0", "centre": "0", "rivals": "1"},
    ],
    ids=["penguins", "noisy", "smallest", "two features"],
)
@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
def test_every_panel_draws_figures_with_labelled_axes(open_app, page, query):
    charts = []
    for panel in PANELS[page]:
        app = open_app(page, panel=panel, **query)
        assert not app.error and "malformed" not in app.text
        charts += app.get("plotly_chart")
    assert charts or page == "shrinkage"
    for chart in charts:
        layout = json.loads(chart.proto.spec)["layout"]
        axis = layout.get("xaxis2", layout["xaxis"])
        is_a_map = False in (axis.get("visible"), axis.get("showticklabels"))
        assert is_a_map or axis["title"]["text"]


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
def test_every_example_opens_on_every_page(open_app, example):
    app = open_app(data=example, sample="100", folds="2")
    for page in PANELS:
        assert not app.go(page).error and app.query_params["data"] == example
        assert app.tabs or "needs a target" in app.text


@pytest.mark.parametrize("name", ["penguins.csv", "wine_semicolon.csv", "iris_titled.xlsx"])
def test_a_sample_file_reaches_a_verdict_and_stays_out_of_the_url(open_app, name):
    app = open_app().upload(name, (SAMPLES / name).read_bytes())
    assert "Read as" in app.text
    app.go("compare")
    assert name in app.text and "95% interval" in app.text
    assert app.query_params.keys() == {"v", "data"}


def test_a_correction_rereads_the_file(open_app):
    app = open_app().upload("table.csv", CLEAN)
    labelled(app.selectbox, "Separator").set_value(";").run()
    assert app.error
    labelled(app.selectbox, "Separator").set_value(",").run()
    assert not app.error and "4 features" in app.text


def test_the_target_its_kind_and_the_features_can_be_changed(open_app):
    app = open_app(data="penguins", panel="columns")
    labelled(app.multiselect, "Target").set_value([]).run()
    assert "no target" in app.text
    labelled(app.multiselect, "Target").set_value(["year"]).run()
    assert "(3 classes)" in app.text
    labelled(app.button_group, "The target").set_value("numeric").run()
    labelled(app.multiselect, "Features").set_value(["species", "body_mass_g"]).run()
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
    labelled(app.multiselect, "Target").set_value(["species", "island"]).run()
    labelled(app.selectbox, "Encoding").set_value("utf-8").run()
    assert "target “island”" in app.text
    for data in ("iris", app.view.data):
        labelled(app.selectbox, "Data set").set_value(data).run()
    assert "target “island”" in app.text


def test_a_reset_keeps_the_data(open_app):
    app = open_app("compare", data="iris", k="1", standardise="0")
    labelled(app.button, "Reset").click().run()
    assert (app.view.data, app.view.k, app.view.standardise) == ("iris", 5, True)
