from pathlib import Path

import numpy as np
import pandas as pd

from metricviz.tables.examples import example_source
from tests.driving import choose, open_page, open_panel, settle, upload, visit
from tests.making import csv_bytes
from tests.rows import read_csv


def text(page):
    return page.get_by_test_id("stMain").inner_text().replace("\u2060", "")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return read_csv(Path(download.value.path()).read_bytes())


def test_a_table_with_no_target_goes_from_upload_to_a_list_of_odd_rows(page, url):
    cafes = example_source("cafes").frame
    visit(page, url)
    upload(page, "shops.csv", csv_bytes(cafes))
    open_page(page, "Unusual rows")
    choose(page, "False-alarm rate", "10%")
    odd = downloaded(page, "Odd rows")
    assert set(odd["café"][:2]) == {"Harbour East", "Mill West"}
    assert (len(odd), odd["flagged"].sum()) == (80, 8)

    third_line = {"x": 40, "y": 37 + 30 * 2 + 15}
    page.get_by_test_id("stDataFrame").first.hover(position=third_line)
    page.wait_for_timeout(300)  # the grid finds the cell under the pointer a frame later
    page.get_by_test_id("stDataFrame").first.click(position=third_line, delay=100)
    page.get_by_text(f"{odd['café'][2]} has a p-value").wait_for()

    open_panel(page, "A second batch")
    new = example_source("cafes", seed=1).frame[:20].assign(seats=500)
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": csv_bytes(new)}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_text("The batch differs").wait_for()
    settle(page)
    rows = downloaded(page, "New rows")
    assert rows["café"].equals(new["café"]) and rows["flagged"].all()

    open_panel(page, "Odd in which direction?")
    page.get_by_role("slider", name="λ").press("End")
    settle(page)
    page.wait_for_timeout(1000)
    open_panel(page, "Oddest rows")
    assert "Only your λ" in text(page)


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
