import pytest

from metricviz.lessons import LESSONS
from metricviz.tables.examples import EXAMPLES, SYNTHETIC
from tests.driving import open_page, settle, visit

EXPLORER = ["Closed form", "Shrinkage", "Compare", "Neighbours"]


def assert_finished(page):
    assert not page.get_by_test_id("stException").count()
    assert not page.get_by_test_id("stAlertContentError").count()
    assert page.locator(".js-plotly-plot").locator(".trace, .hm").count()


@pytest.mark.parametrize("example", [*EXAMPLES, SYNTHETIC])
def test_every_page_opens_on_a_result(page, url, example):
    visit(page, f"{url}/?data={example}")
    assert page.get_by_text("Findings, worst first").is_visible()
    for title in EXPLORER:
        open_page(page, title)
        assert f"data={example}" in page.url
        assert_finished(page)


def test_every_lesson_answers_its_control_and_opens_in_the_explorer(page, url):
    for number, lesson in enumerate(LESSONS, start=1):
        visit(page, f"{url}/lessons?lesson={number}")
        assert page.locator("h1").inner_text() == lesson.claim
        assert_finished(page)
        before = page.locator(".js-plotly-plot").inner_html()
        if len(lesson.choices) > 2:
            page.get_by_role("slider").press("ArrowRight")
        else:
            page.get_by_text(list(lesson.choices)[1]).click()
        settle(page)
        assert page.locator(".js-plotly-plot").inner_html() != before
        page.get_by_text("Open this set-up in the explorer").click()
        page.wait_for_url(f"**/{lesson.page}?*")
        settle(page)
        view = lesson.run(list(lesson.choices.values())[lesson.first_choice + 1], 0).view
        assert f"data={view.data}" in page.url
        assert_finished(page)


@pytest.mark.parametrize("path", ["", "closed-form", "shrinkage", "compare", "lessons"])
def test_nothing_overflows_a_phone(open_tab, url, path):
    page = open_tab(width=390, height=800, theme="dark")
    visit(page, f"{url}/{path}")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
