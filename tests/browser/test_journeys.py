import json

from metricviz.cli import main
from metricviz.study.distances import DISTANCES
from tests.driving import (
    choose,
    open_page,
    open_panel,
    upload,
    visit,
)
from tests.making import AWKWARD_NAMES, SAMPLES, awkward_frame, clean_frame, csv_bytes


def text(page):
    return page.get_by_test_id("stMain").inner_text().replace("\u2060", "")


def test_from_an_uploaded_table_to_knn_accuracy(page, url, capsys):
    path = SAMPLES / "penguins.csv"
    visit(page, url)
    upload(page, path.name, path.read_bytes())
    assert "344 rows" in text(page)

    open_page(page, "Closed form")
    assert "of 9 negative" in page.locator(".plot").nth(2).text_content()

    open_page(page, "Compare")
    open_panel(page, "All scores")
    rows = page.get_by_test_id("stTable").locator("tbody tr").all()
    shown = dict(row.locator("th, td").all_inner_texts()[:2] for row in rows)
    shown = {label.strip(): float(value) for label, value in shown.items()}
    main(["diagnose", str(path), "--target", "species", "--json"])
    scores = json.loads(capsys.readouterr().out)["scores"]
    for name in scores.keys() - {"baseline"}:
        assert shown[DISTANCES[name].label] == round(scores[name]["mean"], 3) > 0.9


def test_two_sessions_never_see_each_others_data(open_tab, url):
    tabs = {n_rows: open_tab() for n_rows in (60, 90)}
    for n_rows, tab in tabs.items():
        visit(tab, url)
        assert "Meat spectra" in text(tab)
        upload(tab, "same.csv", csv_bytes(clean_frame(n_rows)))
    for n_rows, tab in tabs.items():
        open_page(tab, "Compare")
        assert f"{n_rows} rows" in text(tab) and "data=upload-" in tab.url


def test_awkward_names_stay_text_in_pages_and_in_the_offline_report(page, url, tmp_path):
    def assert_names_are_drawn():
        assert set(AWKWARD_NAMES) <= set(page.locator(".ytick").all_text_contents())

    visit(page, url)
    upload(page, "names.csv", csv_bytes(awkward_frame()))
    assert "“<i>label</i>”" in text(page)
    open_panel(page, "Correlations")
    assert_names_are_drawn()
    open_page(page, "Compare")
    assert_names_are_drawn()
    assert not page.get_by_test_id("stMain").locator("img").count()

    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_text("Report (HTML)").click()
    download.value.save_as(tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("figure").last.locator(".bars").wait_for()
    assert_names_are_drawn()
    assert page.locator("figure").count() == page.locator(".js-plotly-plot").count()


def test_controls_keep_their_values_across_pages_and_back(page, url):
    visit(page, f"{url}/compare?v=1&data=wine&k=9")
    for title in ("Neighbours", "Compare", "Shrinkage"):
        open_page(page, title)
        assert page.get_by_role("combobox", name="Data set").input_value() == "Wine"
        assert page.get_by_role("slider", name="Neighbours, k").input_value() == "9"
    choose(page, "Data set", "Iris")
    page.go_back()
    page.get_by_text("178 rows · 13 features").wait_for()


def test_a_second_upload_replaces_the_first_and_a_reload_says_that_it_is_gone(page, url):
    visit(page, url)
    for name in ("penguins.csv", "wine_semicolon.csv"):
        upload(page, name, (SAMPLES / name).read_bytes())
    open_panel(page, "Correlations")
    assert "178 rows" in text(page) and "data=upload-" in page.url
    page.reload()
    page.get_by_text("Upload the file again").wait_for()
