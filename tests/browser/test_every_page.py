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


def test_the_answer_fits_the_first_screen(page, url):
    visit(page, f"{url}/compare?data=wine")
    box = page.locator(".js-plotly-plot").first.bounding_box()
    assert box["width"] > 500 and box["y"] + box["height"] < 720
