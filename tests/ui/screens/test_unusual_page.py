import json
import re

import pandas as pd
import pytest

from tests.making import ROOT, awkward_frame, csv_bytes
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


def stage_of(app):
    """The text that the browser's script is sent."""
    (stage,) = (c.proto for c in app.get("bidi_component") if "stage" in c.proto.component_name)
    return json.loads(stage.json or stage.mixed.json)["json"]


def pictured(app):
    """The line's height, and the names of the rows that are drawn as odd and as chosen."""
    stage = json.loads(stage_of(app))
    names = dict(zip(stage["rows"]["numbers"], stage["rows"]["names"], strict=True))
    line, _, *marked = stage["picture"]["marks"]
    return line["y"][0], *([names[number] for number in mark["x"]] for mark in marked)


def listed(app, number=0):
    """A table of the page, as a list of lines."""
    tables = [each.proto.body for each in app.get("html") if "<table" in each.proto.body]
    lines = re.findall("<tr>(.*?)</tr>", tables[number])[1:]
    return [re.findall("<td.*?>(.*?)</td>", line) for line in lines]


def test_the_sentence_the_list_and_the_picture_name_the_same_rows(open_app):
    app = open_app("unusual", data="cafes", penalty="8000", panel="direction")
    assert "2 rows stand apart" in words(app)
    app.set("selectbox", "Look at", "Mill West")
    before, odd, chosen = pictured(app)
    assert set(odd) == {line[0] for line in listed(app)} == {"Harbour East", "Mill West"}
    assert chosen == ["Mill West"] and listed(app, 1)[0][0] == "● rent"
    assert pictured(app.set("selectbox", "False alarms", 0.001))[0] > before


def test_no_column_is_blamed_for_an_ordinary_row(open_app):
    app = open_app("unusual", data="cafes", row="1")
    assert "is not odd" in words(app) and "●" not in str(listed(app, 1))


def test_a_wrong_label_is_listed_and_leads_to_its_neighbours(open_app):
    frame = FIRST.copy()
    row = int(frame["a"].argmax())
    frame.loc[row, "label"] = "no"
    app = panel(open_app().upload("first.csv", csv_bytes(frame)).go("unusual"), "labels")
    assert listed(app)[0] == [f"s0-{row}", "no", "yes", "10 of 10"]
    app.click("See its neighbours")
    assert app.view.row == row + 1


def test_a_batch_predicts_and_outlives_refused_files_but_not_its_table(open_app):
    app = panel(open_app().upload("first.csv", csv_bytes(FIRST)).go("unusual"), "batch")
    assert "prediction of “label”" in words(app)
    app.upload("new.csv", csv_bytes(NEW.assign(b=[99, *NEW["b"][1:]])))
    names, predictions, chances, nearest, odd, filled = zip(*listed(app), strict=True)
    assert f"{sum(map(bool, odd))} of 30 new rows" in words(app) and "the kernel on" in words(app)
    assert (names[0], odd[0]) == ("s1-0", "<mark>b = 99</mark>")
    assert set(predictions) == {"no", "yes"} and all(text.endswith("%") for text in chances)
    assert filled.count("c") == NEW["c"].isna().sum()
    assert all(re.match(r"s0-\d+: (yes|no) · ", text) for text in nearest)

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
    assert "&lt;b&gt;x" in str(listed(app, -1)) and "<b>" not in str(listed(app, -1))
    marked_up = [element.value for element in [*app.markdown, *app.caption, *app.subheader]]
    assert not any("<b>" in text or "![" in text for text in marked_up)
    assert "<b>" not in stage_of(app) and "<b>" in json.loads(stage_of(app))["rows"]["names"][0]


def test_a_logarithm_is_pictured_and_undone_by_one_click(open_app):
    frame = pd.read_csv(ROOT / "tests/unusual/files/skewed.csv").rename(columns={"y": "target"})
    app = open_app().upload("skewed.csv", csv_bytes(frame))
    assert "logarithmic scale is used" in words(app) and len(traces(app)[0]) == 2
    assert "logarithmic" not in words(app.click("Keep it as it is"))
