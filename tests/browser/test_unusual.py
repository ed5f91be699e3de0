import re
from pathlib import Path

from metricviz.examples.catalogue import example_source
from tests.driving import open_panel, settle, visit
from tests.making import csv_bytes
from tests.rows import read_csv


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return read_csv(Path(download.value.path()).read_bytes())


def test_a_point_picks_its_row_and_a_batch_is_written(page, url):
    visit(page, f"{url}/unusual?v=1&data=cafes&row=1")
    plot = page.locator(".plot > svg")
    x, y = map(float, re.findall(r"[\d.]+", plot.locator("svg path").nth(2).get_attribute("d"))[:2])
    plot.click(position={"x": x, "y": y})
    page.get_by_text("Harbour East is odd").wait_for()
    odd = downloaded(page, "Download")
    assert set(odd["café"][odd["flagged"]]) == {"Harbour East", "Mill West"}

    open_panel(page, "A second batch")
    new = example_source("cafes", seed=1).frame[:20].assign(seats=500)
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": csv_bytes(new)}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("heading", name="20 of 20 new rows are odd").wait_for()
    settle(page)
    assert downloaded(page, "Download")["café"].equals(new["café"])
