from tests.driving import (
    choose,
    open_page,
    open_panel,
    settle,
    upload,
    visit,
)
from tests.making import AWKWARD_NAMES, awkward_frame, clean_frame, csv_bytes


def text(page):
    return page.get_by_test_id("stMain").inner_text().replace("\u2060", "")


def test_two_sessions_never_see_each_others_data(open_tab, url):
    tabs = {n_rows: open_tab() for n_rows in (60, 90)}
    for n_rows, tab in tabs.items():
        visit(tab, f"{url}/?data=iris")
        assert "150 rows" in text(tab)
        upload(tab, "same.csv", csv_bytes(clean_frame(n_rows)))
    for n_rows, tab in tabs.items():
        open_page(tab, "Compare")
        assert f"{n_rows} rows" in text(tab) and "data=upload-" in tab.url


def test_awkward_names_stay_text_in_pages_and_in_the_offline_report(page, url, tmp_path):
    def assert_names_are_drawn():
        assert set(AWKWARD_NAMES) <= set(page.locator(".ytick").all_text_contents())

    visit(page, f"{url}/?data=iris")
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
    page.locator("figure").last.locator(".main-svg").first.wait_for()
    assert_names_are_drawn()
    assert page.locator("figure").count() == page.locator(".js-plotly-plot").count()


def test_back_and_forward_keep_both_uploads_and_a_reload_says_that_they_are_gone(page, url):
    visit(page, f"{url}/?v=1&data=iris")
    upload(page, "first.csv", csv_bytes(clean_frame(90)))
    page.get_by_text("Correct how the file is read").click()
    choose(page, "Encoding", "utf-8")
    upload(page, "second.csv", csv_bytes(clean_frame(60)))
    for step, n_rows in [("back", 90), ("back", 150), ("forward", 90), ("forward", 60)]:
        getattr(page, f"go_{step}")()
        page.get_by_text(f"· {n_rows} rows ·").wait_for()
        settle(page)
    page.reload()
    page.get_by_text("Upload the file again").wait_for()
