import pytest

from tests.driving import open_page, visit

EXPLORER = ["Closed form", "Shrinkage", "Compare", "Neighbours"]


def assert_finished(page):
    assert not page.get_by_test_id("stException").count()
    assert not page.get_by_test_id("stAlertContentError").count()
    assert page.locator(".js-plotly-plot .trace, .js-plotly-plot .hm, .plot path").count()


@pytest.mark.parametrize("example", ["penguins", "synthetic"])
def test_every_page_opens_on_a_result(page, url, example):
    visit(page, f"{url}/?data={example}")
    assert page.get_by_text("Findings, worst first").is_visible()
    for title in EXPLORER:
        open_page(page, title)
        assert f"data={example}" in page.url
        assert_finished(page)


def test_nothing_overflows_a_phone(open_tab, url):
    page = open_tab(width=375, height=800, theme="dark")
    for path in ["", "closed-form", "shrinkage", "compare", "lessons"]:
        visit(page, f"{url}/{path}")
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 375


@pytest.mark.parametrize("path", ["compare?data=wine"])
def test_the_answer_fits_the_first_screen(page, url, path):
    visit(page, f"{url}/{path}")
    box = page.locator(".js-plotly-plot").first.bounding_box()
    assert box["width"] > 500 and box["y"] + box["height"] < 720
