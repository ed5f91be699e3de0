import json

import numpy as np
import pandas as pd
import pytest

from tests.making import awkward_frame, csv_bytes
from tests.rows import mixed_rows, spectra


def words(app):
    return app.text.replace("\u2060", "")


def panel(app, name):
    session = app.session_state.metricviz
    session.open = session.open.changed(panel=name)
    assert app.follow({}).view.panel == name
    return app


def charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def test_with_no_target_a_row_is_found_by_name_and_shown_beside_its_neighbours(open_app):
    app = open_app("neighbours", data="cafes").set("text_input", "Row", "mill w")
    for table in app.dataframe:
        assert table.value["Row"][0] == "★ Mill West" and len(table.value) == 6
        assert table.value["Distance"][1:].is_monotonic_increasing and "rent" in table.value
    nearest = app.dataframe[1].value["Row"][1][2:]
    assert f"Penalized Mahalanobis finds {nearest} nearest" in words(app)
    assert app.view.row == 44 and "Mill West" in charts(app)[0]["data"][0]["text"]

    app.set("text_input", "Row", "nowhere")
    assert not app.dataframe and not charts(app) and app.widget("selectbox", "0 matches").disabled
    assert app.set("text_input", "Row", "mill").view.row == 41
    assert app.set("selectbox", "4 matches", 43).dataframe[0].value["Row"][0] == "★ Mill West"

    panel(app, "why").set("text_input", "Compared", "Harbour East")
    assert app.dataframe[0].value["Row"].tolist() == ["Mill West", "Harbour East"]
    assert "78 of 79 rows are nearer" in words(app) and len(charts(app)) == 2
    assert len(app.tabs) == 3  # nothing to vote on


def test_a_link_names_the_distances_and_the_row_that_votes(open_app):
    query = {"left": "cosine", "right": "penalized_mahalanobis", "penalty": "2", "centre": "0"}
    app = open_app("neighbours", data="iris", row="7", panel="inspector", **query)
    assert "on hidden rows · λ = 2 · not centred" in words(app) and "**Cosine**" in words(app)
    assert "**Penalized Mahalanobis** votes setosa (5 of 5)" in words(app)
    assert app.dataframe[0].value["Row"][0] == "★ Row 7"


def test_the_list_leads_with_what_matters_and_holds_only_rows_that_are_allowed(open_app):
    frame = mixed_rows(90)[["id", "size", "c", "colour", "b", "a", "label"]]
    frame = frame.assign(shop=["rare"] * 3 + ["usual"] * 87)
    app = open_app().upload("table.csv", csv_bytes(frame)).go("neighbours")
    assert list(app.dataframe[1].value)[:4] == ["Row", "Distance", "label", "a"]
    app.set("selectbox", "Row", 0).set("multiselect", "Only rows with the same", ["shop"])
    assert "Only 2 rows have the same “shop”" in words(app)
    assert app.dataframe[1].value.iloc[:, 3].tolist() == ["rare"] * 3
    app.set("selectbox", "Row", int(frame["b"][:3].argmin()))
    app.set("selectbox", "Only rows with an earlier", "b")
    assert "No other row has the same “shop” and an earlier “b”" in words(app)
    assert [len(table.value) for table in app.dataframe] == [1, 1]


def test_rows_with_dates_text_tags_and_a_vector_go_by_their_text(open_app):
    rng, frame = np.random.default_rng(0), mixed_rows(60)[["id", "label"]]
    vocabulary = ["river", "stone", "over", "green", "slowly", "market", "under", "bright"]
    frame["note"] = [" ".join(rng.choice(vocabulary, 14)) for _ in range(60)]
    frame["tags"] = ["|".join(rng.choice(vocabulary, 2, replace=False)) for _ in range(60)]
    frame["day"] = rng.permutation(pd.date_range("2020-01-01", periods=60))
    frame["vector"] = [str(row) for row in rng.normal(size=(60, 4)).tolist()]
    app = open_app().upload("notes.csv", csv_bytes(frame)).go("neighbours")
    shown = app.set("text_input", "Row", "s0-7").dataframe[0].value.iloc[0]
    assert shown["Row"].startswith(f"★ {frame['note'][7][:40]}") and "vector" not in shown
    assert (shown["note"], shown["day"]) == (frame["note"][7], f"{frame['day'][7]:%F}")
    assert set(charts(panel(app, "why"))[0]["data"][0]["y"]) == {"note", "tags", "day", "vector"}


def test_a_rival_that_fails_leaves_the_other_distance_on_show(open_app, monkeypatch):
    def refuse(*_):
        raise ValueError("no such luck")

    monkeypatch.setattr("sklearn.discriminant_analysis.LinearDiscriminantAnalysis.fit", refuse)
    app = open_app("neighbours", data="two-features", draw="77", rivals="1", right="lda")
    assert "no such luck" in words(app) and len(app.dataframe) == 1
    for name in ("why", "flat", "regions"):
        assert charts(panel(app, name)) and not app.error


def test_uploaded_spectra_are_curves(open_app):
    app = open_app().upload("meat.csv", csv_bytes(spectra(60))).go("neighbours")
    assert [trace["mode"] for trace in charts(app)[1]["data"]] == ["lines"] * 6
    assert list(app.dataframe[0].value) == ["Row", "Distance", "fat"]


@pytest.mark.parametrize(
    "query",
    [
        {"data": "penguins", "roles": "2-target_1-aside", "row": "4", "standardise": "0"},
        {"data": "synthetic", "rows": "10", "features": "1", "responses": "2", "penalty": "0"},
        {"data": "juices", "right": "cosine"},
        {"data": "visits", "sample": "60", "row": "999999", "penalty": "1e300"},
    ],
    ids=lambda query: query["data"],
)
def test_every_panel_opens(open_app, query):
    app = open_app("neighbours", **query)
    assert not app.error and app.dataframe
    for name in ("inspector", "why"):
        assert not panel(app, name).error and app.dataframe


def test_users_text_stays_text(open_app):
    frame = awkward_frame().assign(name=[f"<b>![{number}](x)</b>" for number in range(75)])
    app = open_app().upload("table.csv", csv_bytes(frame)).go("neighbours")
    for name in ("nearest", "inspector", "why"):
        panel(app, name)
        assert "<b>![" in app.dataframe[0].value["Row"][0]
        marked_up = [element.value for element in [*app.markdown, *app.caption]]
        assert not any("<b>" in text or "![" in text for text in marked_up)
        assert "<b>" not in str(charts(app))
