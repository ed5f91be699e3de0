import pytest

from metricviz.tables.examples import EXAMPLES, SYNTHETIC
from tests.driving import open_page, visit

EXPLORER = ["Closed form", "Shrinkage", "Compare", "Neighbours"]


def assert_finished(page):
    assert not page.get_by_test_id("stException").count()
    assert not page.get_by_test_id("stAlertContentError").count()
    assert page.locator(".js-plotly-plot .trace, .js-plotly-plot .hm, .plot path").count()


@pytest.mark.parametrize("example", [*EXAMPLES, SYNTHETIC])
def test_every_page_opens_on_a_result(page, url, example):
    visit(page, f"{url}/?data={example}")
    assert page.get_by_text("Findings, worst first").is_visible()
    for title in EXPLORER:
        open_page(page, title)
        assert f"data={example}" in page.url
        assert_finished(page)


@pytest.mark.parametrize("path", ["", "closed-form", "shrinkage", "compare", "lessons"])
def test_nothing_overflows_a_phone(open_tab, url, path):
    page = open_tab(width=390, height=800, theme="dark")
    visit(page, f"{url}/{path}")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
