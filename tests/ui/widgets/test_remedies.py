import numpy as np
import pytest

from tests import misleading
from tests.making import clean_frame, csv_bytes


def test_one_click_treats_a_doubtful_code_as_missing_and_one_undoes_that(open_app):
    frame = clean_frame().assign(a=lambda frame: 70 + 8 * frame["a"])
    frame.loc[:19, "a"] = 0
    app = open_app().upload("codes.csv", csv_bytes(frame))
    assert "20 cells of “a”" in app.text and "--missing" not in app.text
    assert app.click("Treat as missing").view.missing == (("a", 0),)
    assert "seems to mean" not in app.text
    assert "20 cells of “a”" in app.click("Undo").text


def test_one_click_undoes_the_time_and_one_brings_it_back(open_app):
    frame = misleading.random_walks(0).rename(columns={"y": "price"})
    app = open_app().upload("walk.csv", csv_bytes(frame))
    assert "Serious" in app.click("Shuffle the rows").text
    assert "Serious" not in app.click("Split by time").text


def test_a_finding_names_the_apps_control_and_not_the_flag(open_app):
    header, rows = csv_bytes(clean_frame()).split(b"\n", 1)
    app = open_app().upload("units.csv", header + b"\ncm,cm,kg,kg,\n" + rows)
    assert "“Keep as written”, under" in app.text and "--keep" not in app.text


@pytest.mark.parametrize(("answer", "has_target"), [("No, use no", False), ("Yes, predict", True)])
def test_a_proposed_target_that_nothing_predicts_is_asked_about(open_app, answer, has_target):
    frame = clean_frame().rename(columns={"label": "team"})
    assert "want to predict?" not in open_app().upload("real.csv", csv_bytes(frame)).text
    frame["team"] = np.random.default_rng(0).permutation(frame["team"].to_numpy())
    app = open_app().upload("teams.csv", csv_bytes(frame))
    assert "want to predict?" in app.text and "looks clean" not in app.text
    assert "want to predict?" not in app.click(answer).text
    assert ("target “team”" in app.text) == has_target


@pytest.mark.parametrize("value", ["sick", 1])
def test_a_constant_column_is_named_in_view(open_app, value):
    app = open_app().upload("sick.csv", csv_bytes(clean_frame().assign(status=value)))
    folded = [element.value for box in app.expander for element in box.markdown]
    shown = [element.value for element in app.markdown if element.value not in folded]
    assert any("one value in “status”" in text for text in shown) and "clean" not in app.text
