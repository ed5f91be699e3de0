import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import metricviz
from metricviz.examples.catalogue import example_source
from tests.making import awkward_frame, csv_bytes
from tests.rows import mixed_rows, spectra


def words(app):
    headings = " ".join(heading.value for heading in app.subheader).replace("\\", "")
    return f"{headings} {app.text}".replace("\u2060", "")


def markup(app):
    return next(part.proto.body for part in app.get("html") if "<table" in part.proto.body)


def table(app):
    lines = [["".join(cell.itertext()) for cell in line] for line in parsed(app).iter("tr")]
    return pd.DataFrame(lines[1:], columns=lines[0])


def parsed(app):
    return ElementTree.fromstring(markup(app))


def test_it_opens_on_the_librarys_prediction_and_neighbours_and_a_switch_gives_euclideans(open_app):
    result = metricviz.diagnose(example_source("diabetes").frame, "progression", sample=100)
    app = open_app("neighbours", data="diabetes", row="7", sample="100")
    said = re.search(r"progression: (\d+) Its 90% range is (\d+) to (\d+)", words(app)).groups()
    expected = result.predict().iloc[6][["prediction", "low", "high"]]
    assert [*map(int, said)] == pytest.approx(expected.tolist(), abs=0.5) and not app.tabs
    for name in (result.verdict.distance, app.widget("selectbox", "The second").value):
        found = result.neighbours(distance=name).query("row == 6")["neighbour"]
        shown = table(app.set("button_group", "Distance", name))
        assert shown["Nearest first"].tolist() == [f"Row {row + 1}" for row in [6, *found]]
        assert f"neighbours is {shown['progression'][1:].astype(float).mean():.0f}." in words(app)


def test_with_no_target_a_row_is_found_by_name_and_shown_beside_its_neighbours(open_app):
    app = open_app("neighbours", data="cafes").set("text_input", "Row", "mill w")
    names = table(app)["Nearest first"].tolist()
    assert (app.view.row, names[0], len(names)) == (44, "Mill West", 6)
    assert f"Most like it: {names[1]}" in words(app)
    assert "No row matches “nowhere”" in words(app.set("text_input", "Row", "nowhere"))
    shown = table(app.set("text_input", "Also compare", "Harbour East"))
    assert shown["Nearest first"].tolist() == [*names, "Harbour East"]
    assert shown["Distance"][1:].astype(float).is_monotonic_increasing
    assert app.set("text_input", "Row", "mill").view.row == 41 and len(table(app)) == 6


def test_a_restriction_holds_for_the_list_and_for_the_prediction(open_app):
    frame = mixed_rows(90).assign(shop=["rare"] * 3 + ["usual"] * 87)
    frame.loc[:2, "label"] = [None, "no", "no"]
    app = open_app().upload("table.csv", csv_bytes(frame)).go("neighbours")
    assert list(table(app))[:3] == ["Nearest first", "label", "a"]
    assert "Predicted label" in words(app) and "The table gives none" in words(app)
    app.set("multiselect", "Only rows with the same", ["shop"])
    assert "Only 2 rows have the same “shop”" in words(app) and "Predicted" not in words(app)
    assert "2 of its 2 neighbours: no" in words(app) and table(app)["shop"].tolist() == ["rare"] * 3
    app.set("selectbox", "Row", int(frame["b"][:3].argmin()))
    app.set("selectbox", "Only rows with an earlier", "b")
    assert "No other row has the same “shop” and an earlier “b”" in words(app)
    assert len(table(app)) == 1


def test_a_text_is_shown_whole_with_the_words_that_a_neighbour_shares(open_app):
    rng, frame = np.random.default_rng(0), mixed_rows(60)[["id", "label"]]
    vocabulary = [a + b for a in ("ka", "lo", "mi", "ne", "su") for b in ("ber", "don", "fil")]
    frame["note"] = [" ".join(rng.choice(vocabulary, 14)) for _ in range(60)]
    frame["day"] = rng.permutation(pd.date_range("2020-01-01", periods=60))
    frame["vector"] = [str(row) for row in rng.normal(size=(60, 4)).tolist()]
    app = open_app().upload("notes.csv", csv_bytes(frame)).go("neighbours")
    shown = table(app.set("text_input", "Row", "s0-7"))
    assert shown["note"][0] == frame["note"][7] and "vector" not in shown
    marked = {mark.text for mark in parsed(app).findall(".//td[@data-heading='note']/mark")}
    assert marked == set(frame["note"][7].split()) & set(" ".join(shown["note"][1:]).split())


def test_uploaded_spectra_are_curves(open_app):
    app = open_app().upload("meat.csv", csv_bytes(spectra(60))).go("neighbours")
    assert app.get("plotly_chart")[0].proto.spec.count('"mode":"lines"') == 6
    assert list(table(app)) == ["Nearest first", "fat", "Distance"]


def test_an_old_link_opens_its_rows_under_its_second_distance(open_app):
    query = {"left": "cosine", "right": "penalized_mahalanobis", "penalty": "2", "centre": "0"}
    app = open_app("neighbours", v="1", data="iris", row="7", other="99", panel="why", **query)
    assert app.widget("button_group", "Distance").value == "penalized_mahalanobis"
    assert "λ = 2 (effective dimension" in words(app) and "malformed" not in words(app)
    assert table(app)["Nearest first"].iloc[[0, -1]].tolist() == ["Row 7", "Row 99"]


@pytest.mark.parametrize(
    "query",
    [
        {"data": "penguins", "roles": "2-target_1-aside", "row": "4", "standardise": "0"},
        {"data": "synthetic", "rows": "10", "features": "1", "responses": "2", "penalty": "0"},
        {"data": "juices", "right": "cosine", "panel": "regions"},
        {"data": "visits", "sample": "60", "row": "999999", "penalty": "1e300", "k": "1"},
    ],
    ids=lambda query: query["data"],
)
def test_awkward_settings_open(open_app, query):
    app = open_app("neighbours", **query)
    assert not app.error and len(table(app)) > 1 and "nan" not in words(app)


def test_users_text_stays_text(open_app):
    frame = awkward_frame().assign(name=[f"<b>![{number}](x)</b>" for number in range(75)])
    app = open_app().upload("table.csv", csv_bytes(frame)).go("neighbours")
    assert table(app)["Nearest first"].str.startswith("<b>![").all()
    tags = {element.tag for element in parsed(app).iter()}
    assert tags <= {"div", "table", "tr", "th", "td", "mark"}
    marked_up = [element.value for element in [*app.subheader, *app.markdown, *app.caption]]
    assert not any("<i>" in text or "<b>" in text or "![" in text for text in marked_up)


def test_markup_stays_text_around_the_words_that_are_marked(open_app):
    rng, frame = np.random.default_rng(0), mixed_rows(60)[["id", "label", "a"]]
    parts = ["<img src=x>", "</td>", "&amp;", "{0}", "<mark>", "apple", "pear", "plums", "melon"]
    frame['"><i>note'] = notes = [" ".join(rng.choice(parts, 14)) for _ in range(60)]
    app = open_app().upload("notes.csv", csv_bytes(frame)).go("neighbours")
    assert set(table(app)['"><i>note']) <= set(notes) and parsed(app).findall(".//mark")
    assert {part.tag for part in parsed(app).iter()} == {"div", "table", "tr", "th", "td", "mark"}
