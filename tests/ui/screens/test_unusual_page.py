import json

import pytest

from tests.making import awkward_frame, csv_bytes
from tests.rows import mixed_rows

FIRST, NEW = mixed_rows(150), mixed_rows(30, seed=1)


def words(app):
    return " ".join([app.text, *(title.value for title in app.subheader)]).translate(
        {0x2060: None, ord("\\"): None}
    )


def panel(app, name):
    session = app.session_state.metricviz
    session.tables[app.view.data] = session.open.changed(panel=name)
    return app.follow({"data": app.view.data, "panel": name})


def traces(app):
    return [json.loads(chart.proto.spec)["data"] for chart in app.get("plotly_chart")]


def line_of(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]["shapes"][0]["y0"]


def test_the_page_leads_with_the_answer_and_marks_one_row_in_both_pictures(open_app):
    app = open_app("unusual", data="cafes")
    assert app.subheader[0].value.startswith("2 rows stand apart")
    app.set("selectbox", "Look at", "Mill West")
    for _, odd, chosen in traces(app):
        assert {text.split("<")[0] for text in odd["text"]} == {"Harbour East", "Mill West"}
        assert chosen["text"][0].startswith("Mill West")
    assert app.dataframe[0].value["Column"][0] == "● rent"
    assert set(app.dataframe[1].value["Row"][:2]) == {"⚑ Harbour East", "⚑ Mill West"}


def test_the_penalty_and_the_rate_move_the_answer(open_app):
    app = open_app("unusual", data="cafes", penalty="8000")
    assert "Only your λ = 8,000 is used" in words(app)
    assert "⚑ Mill West" not in app.dataframe[1].value["Row"].tolist()
    app.click("Try every λ")
    assert app.view.penalty is None and "2 rows stand apart" in words(app)
    before = line_of(app)
    assert line_of(app.set("selectbox", "False alarms", 0.001)) > before


def test_a_wrong_label_is_listed_and_leads_to_its_neighbours(open_app):
    frame = FIRST.copy()
    row = int(frame["a"].argmax())
    frame.loc[row, "label"] = "no"
    app = panel(open_app().upload("first.csv", csv_bytes(frame)).go("unusual"), "labels")
    assert app.dataframe[0].value.iloc[0].tolist() == [f"s0-{row}", "no", "yes", "10 of 10"]
    app.click("See the neighbours")
    assert app.view.row == row + 1


def test_a_batch_predicts_and_outlives_refused_files_but_not_its_table(open_app):
    app = panel(open_app().upload("first.csv", csv_bytes(FIRST)).go("unusual"), "batch")
    assert "prediction of “label”" in words(app)
    app.upload("new.csv", csv_bytes(NEW.assign(b=[99, *NEW["b"][1:]])))
    assert "clear: s1-0" in app.subheader[0].value.replace("\\", "")
    assert "Most to blame (●): “b”." in words(app)
    shown = app.dataframe[0].value
    assert shown["Row"][0] == "⚑ s1-0" and set(shown["Prediction"]) == {"no", "yes"}
    assert (shown["Filled in"] == "c").sum() == NEW["c"].isna().sum()
    assert shown["Nearest known rows"].str.startswith("s0-").all()

    app.upload("short.csv", csv_bytes(NEW.drop(columns="b")))
    assert "no column “b” in short.csv" in words(app) and "new.csv: " in words(app)
    app.set("selectbox", "Data set", "iris")
    assert "new.csv" not in words(panel(app, "batch"))


@pytest.mark.parametrize(
    "query",
    [
        {"data": "synthetic", "rows": "10", "features": "1", "responses": "2", "penalty": "0"},
        {"data": "visits", "sample": "60", "row": "999999", "penalty": "1e300"},
    ],
    ids=lambda query: query["data"],
)
def test_every_panel_opens(open_app, query):

    for name in ("ranking", "labels", "batch"):
        assert not open_app("unusual", panel=name, **query).error


def test_users_text_stays_text(open_app):
    frame = awkward_frame().assign(name=[f"<b>![{number}](x)</b>" for number in range(75)])
    app = open_app().upload("table.csv", csv_bytes(frame)).go("unusual")
    assert "<b>![" in app.dataframe[1].value["Row"][0]
    marked_up = [element.value for element in [*app.markdown, *app.caption, *app.subheader]]
    assert not any("<b>" in text or "![" in text for text in marked_up)
    assert "<b>" not in str(traces(app))
