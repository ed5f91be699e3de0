import pytest

from tests.driving import settle, visit


def test_on_a_phone_every_page_draws_its_result_and_the_menus_are_in_reach(open_tab, url):
    page = open_tab(width=360, height=800, theme="dark")
    visit(page, f"{url}/?data=penguins")
    links = page.get_by_test_id("stSidebarNavLink")
    for number in range(1, links.count()):
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 360
        page.get_by_test_id("stExpandSidebarButton").click()
        links.nth(number).click()
        links.first.wait_for(state="hidden")  # so Tab skips the closed drawer
        settle(page)
        assert not page.get_by_test_id("stAlertContentError").count()
        assert page.locator(".js-plotly-plot .trace, .plot path").count()
    assert page.url == f"{url}/lessons?data=penguins"
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 360
    menu = page.get_by_role("button", name="Main menu").bounding_box()
    assert menu["x"] + menu["width"] <= 360
    button = page.get_by_role("button", name="Next lesson")
    assert button.evaluate("node => getComputedStyle(node).color") == "rgb(0, 0, 0)"


@pytest.mark.parametrize("path", ["compare", "neighbours"])
def test_the_answer_its_picture_and_the_download_fit_the_first_screen(page, url, path):
    visit(page, f"{url}/{path}?data=wine")
    for part in ("h3", ".js-plotly-plot, .plot", "button:has-text('Download')"):
        box = page.locator(part).first.bounding_box()
        assert box["y"] + box["height"] < 720
    for table in page.locator(".rows").all():
        assert table.evaluate("table => table.scrollWidth <= table.clientWidth")


def test_shift_tab_leaves_no_control_under_the_header(page, url):
    visit(page, f"{url}/compare?data=wine")
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 150)")
    page.get_by_role("combobox", name="Distance").evaluate(
        "box => box.focus({preventScroll: true})"
    )
    page.keyboard.press("Tab")
    page.keyboard.press("Shift+Tab")
    header = page.get_by_test_id("stHeader").bounding_box()
    assert page.evaluate("document.activeElement.getBoundingClientRect().top") >= header["height"]
