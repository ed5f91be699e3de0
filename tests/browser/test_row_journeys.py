from pathlib import Path

import numpy as np
import pandas as pd

from tests.driving import open_page, settle, upload, visit
from tests.making import csv_bytes
from tests.rows import read_csv


def text(page):
    return page.get_by_test_id("stMain").inner_text().replace("\u2060", "")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return read_csv(Path(download.value.path()).read_bytes())


def test_the_inspector_follows_a_search_of_a_large_table_and_a_click(page, url):
    values = np.random.default_rng(0).normal(size=(2_500, 3)).round(3)
    frame = pd.DataFrame(values, columns=list("abc")).assign(id=[f"P{n}x" for n in range(2_500)])
    visit(page, url)
    upload(page, "many.csv", csv_bytes(frame))
    open_page(page, "Neighbours")
    row = page.get_by_role("combobox", name="Row (type")
    row.click()
    row.fill("p234")
    row.press("Enter")
    page.get_by_text("matches 11 rows").wait_for()
    settle(page)
    assert row.input_value() == "P234x"

    chart = page.locator(".js-plotly-plot").first
    chart.scroll_into_view_if_needed()
    ring = chart.locator(".scatterlayer .trace").nth(2).locator(".point").last.bounding_box()
    page.mouse.click(ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2, delay=100)
    page.wait_for_function("() => !document.querySelector('input[value=P234x]')")
    settle(page)
    assert row.input_value().startswith("P")
