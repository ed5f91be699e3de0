from pathlib import Path

import pandas as pd
import pytest

import metricviz
from metricviz.examples.catalogue import SHIPPED
from tests.driving import choose, open_page, settle, visit
from tests.rows import read_csv


def test_a_valuer_goes_from_the_example_to_a_list_of_comparables(page, url):
    visit(page, f"{url}/compare?v=1&data=houses&sample=300")
    assert "living area" in page.get_by_test_id("stMain").inner_text()
    for column in ("latitude", "longitude"):
        choose(page, "Insist on", column)
        page.keyboard.press("Escape")
    open_page(page, "Neighbours")
    page.get_by_text("Predicted price").wait_for()
    assert "latitude" in page.locator(".rows th").all_inner_texts()

    search = page.get_by_role("searchbox", name="Row", exact=True)
    search.fill("2500")  # past the end of the list beside it
    search.press("Enter")
    page.wait_for_url("**row=2500*")
    settle(page)
    page.get_by_role("button", name="Options").click()
    choose(page, "Only rows with an earlier", "sold")
    choose(page, "Only rows with the same", "type")
    page.locator("h1").click()
    page.get_by_text("The mean price of its 5 neighbours").wait_for()
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").last.get_by_role("button").click()
    found = read_csv(Path(download.value.path()).read_bytes())

    sales = pd.read_csv(SHIPPED / "houses.csv", index_col="sale id").loc[found["sale id"]]
    assert found["rank"].tolist() == [0, 1, 2, 3, 4, 5] and sales.index[0] == 2500
    assert found["price"].tolist() == sales["price"].tolist()
    assert sales["type"].nunique() == 1 and (sales["sold"][1:] < sales["sold"].iloc[0]).all()
    location = {("latitude", "longitude"): 0.25}
    result = metricviz.diagnose(SHIPPED / "houses.csv", "price", sample=300, insist=location)
    with pytest.warns(metricviz.MetricWarning, match="fewer than 5"):  # the very first sales
        every = result.neighbours(same=["type"], before="sold")
    expected = every.query("row == 2500")
    assert found["distance"][1:].tolist() == pytest.approx(expected["distance"].tolist())

    box = page.locator(".plot.funnel").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    page.wait_for_url(lambda address: "row=2500" not in address)
    settle(page)
    assert search.input_value() == ""
