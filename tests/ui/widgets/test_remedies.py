from tests import misleading
from tests.making import clean_frame, csv_bytes


def test_one_click_treats_a_code_as_missing_and_one_undoes_that(open_app):
    frame = clean_frame()
    frame.loc[:19, "a"] = -99
    app = open_app().upload("codes.csv", csv_bytes(frame))
    assert "20 cells of “a”" in app.text and "--missing" not in app.text
    assert app.click("Treat as missing").view.missing == (("a", -99),)
    assert "seems to mean" not in app.text
    assert "20 cells of “a”" in app.click("Treat them as numbers").text


def test_one_click_undoes_the_time_and_one_brings_it_back(open_app):
    frame = misleading.random_walks(0).rename(columns={"y": "price"})
    app = open_app().upload("walk.csv", csv_bytes(frame))
    assert "Serious" in app.click("Shuffle the rows").text
    assert "Serious" not in app.click("Split by time").text


def test_a_finding_names_the_apps_control_and_not_the_flag(open_app):
    header, rows = csv_bytes(clean_frame()).split(b"\n", 1)
    app = open_app().upload("units.csv", header + b"\ncm,cm,kg,kg,\n" + rows)
    assert "“Keep as written”, under" in app.text and "--keep" not in app.text
