import json

import pytest

from tests.making import awkward_frame, csv_bytes
from tests.rows import spectra


def words(app):
    return app.text.replace("\u2060", "")


def panel(app, page, name):
    session = app.session_state.metricviz
    session.tables[session.data] = session.open.changed(panel=name)
    return app.go(page)


def charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def test_with_no_target_a_row_is_found_by_name_and_shown_beside_its_neighbours(open_app):
    app = open_app("neighbours", data="cafes")
    assert "(Ledoit-Wolf) · centred" in words(app) and "all 79 other rows" in words(app)
    app.set("selectbox", "Row", "Mill West")
    for table in app.dataframe:
        assert table.value["Row"][0] == "★ Mill West" and len(table.value) == 6
        assert table.value["Distance"][1:].is_monotonic_increasing and "rent" in table.value
    assert app.view.row == 44 and "Mill West" in charts(app)[0]["data"][0]["text"]

    panel(app, "neighbours", "why").set("selectbox", "Compared", "Harbour East")
    assert app.dataframe[0].value["Row"].tolist() == ["Mill West", "Harbour East"]
    assert "78 of 79 rows are nearer" in words(app) and len(charts(app)) == 2
    assert "needs a target" in words(panel(app, "neighbours", "regions"))


def test_it_opens_on_the_distance_last_explored_unless_a_link_names_one(open_app):
    app = open_app("shrinkage", data="iris", penalty="2", centre="0").go("neighbours")
    assert app.widget("selectbox", "Second").value == "penalized_mahalanobis"
    assert "λ = 2 · not centred · 5-NN accuracy 0." in words(app)
    app = open_app("neighbours", data="iris", left="cosine", right="mahalanobis", row="7")
    assert "**Mahalanobis** votes setosa (5 of 5)" in words(app) and "**Cosine**" in words(app)
    assert app.dataframe[0].value["Row"][0] == "★ Row 7"


def test_a_large_table_is_searched_on_the_server(open_app, monkeypatch):
    monkeypatch.setattr("metricviz.ui.widgets.row_views.MAX_LISTED_ROWS", 50)
    app = open_app("neighbours", data="cafes", sample="50")
    picker = app.widget("selectbox", "Row")
    assert picker.options == ["Abbey North"]
    picker.options.append("mill")  # what the browser does with text that is entered
    picker.set_value("mill").run()
    assert "“mill” matches 4 rows" in words(app) and app.view.row == 41
    assert app.widget("selectbox", "Row").options[-1] == "Mill West"


def test_a_rival_that_fails_leaves_the_other_distance_on_show(open_app, monkeypatch):
    def refuse(*_):
        raise ValueError("no such luck")

    monkeypatch.setattr("sklearn.discriminant_analysis.LinearDiscriminantAnalysis.fit", refuse)
    app = open_app("neighbours", data="two-features", draw="77", rivals="1", right="lda")
    assert "no such luck" in words(app) and len(app.dataframe) == 1
    for name in ("why", "flat", "regions"):
        assert charts(panel(app, "neighbours", name)) and not app.error


def test_uploaded_spectra_are_curves(open_app):
    app = open_app().upload("meat.csv", csv_bytes(spectra(60))).go("neighbours")
    assert [trace["mode"] for trace in charts(app)[0]["data"]] == ["lines"] * 6
    assert list(app.dataframe[0].value) == ["Row", "Distance", "fat"]


@pytest.mark.parametrize(
    "query",
    [
        {"data": "penguins", "roles": "2-target_1-aside", "row": "4", "standardise": "0"},
        {"data": "synthetic", "rows": "10", "features": "1", "responses": "2", "penalty": "0"},
        {"data": "visits", "sample": "60", "row": "999999", "penalty": "1e300"},
    ],
    ids=lambda query: query["data"],
)
def test_every_panel_opens(open_app, query):
    app = open_app("neighbours", **query)
    for name in ("inspector", "why"):
        assert not panel(app, "neighbours", name).error and app.dataframe


def test_users_text_stays_text(open_app):
    frame = awkward_frame().assign(name=[f"<b>![{number}](x)</b>" for number in range(75)])
    app = open_app().upload("table.csv", csv_bytes(frame))
    for page, name in [("neighbours", "inspector"), ("neighbours", "why")]:
        panel(app, page, name)
        assert "<b>![" in app.dataframe[0].value["Row"][0]
        marked_up = [element.value for element in [*app.markdown, *app.caption]]
        assert not any("<b>" in text or "![" in text for text in marked_up)
        assert "<b>" not in str(charts(app))
