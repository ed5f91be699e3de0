"""The address owns the view. WALK_SEED and WALK_ROUNDS ask for another or a longer walk."""

import os
import random
import time

from tests.driving import choose, open_page, open_panel, settle, visit

TABLES = ["Iris", "Wine", "Palmer penguins", "Cafés, with no target"]
PAGES = ["Data", "Closed form", "Shrinkage", "Compare", "Neighbours", "Unusual rows", "Lessons"]
CONTROLS = "[role=tab], [role=radio], [role=slider], input[type=range], [data-testid=stCheckbox]"
ROUND = ["page", "page", "table", "control", "control", "point", "back", "back", "reload"]
# The words, the controls' values and the charts' numbers, also inside the live pictures.
SHOWN = """main => {
  const roots = [main, ...[...main.querySelectorAll("*")].flatMap(node => node.shadowRoot ?? [])];
  const all = (selector) => roots.flatMap(root => [...root.querySelectorAll(selector)]);
  return [
    ...all("h1, h2, h3, p, td").map(node => node.textContent),
    ...all("input:not([type=file])").map(node => `${node.ariaLabel} ${node.value} ${node.checked}`),
    ...all("[role=slider]").map(node => `${node.ariaLabel} ${node.ariaValueNow}`),
    ...all("[aria-selected=true], [aria-checked=true]").map(node => node.textContent),
    ...all(".js-plotly-plot").map(chart => JSON.stringify(chart.data)),
  ];
}"""


def shown(tab):
    return tab.get_by_test_id("stMain").evaluate(SHOWN)


def assert_soon_equal(first, second, story):
    """A live picture settles a moment after its script has."""
    deadline = time.monotonic() + 10
    while first() != second() and time.monotonic() < deadline:
        time.sleep(0.2)
    assert first() == second(), story


def use_a_control(tab, chance):
    found = tab.get_by_test_id("stMain").locator(CONTROLS).filter(visible=True)
    if not found.count():
        return
    control = found.nth(chance.randrange(found.count()))
    if control.evaluate("node => node.matches('[role=slider], input')"):
        control.press(chance.choice(["ArrowLeft", "ArrowRight"]))
    else:
        control.click(force=True)


def pick_a_point(tab, chance):
    points = tab.locator(".js-plotly-plot .scatterlayer .point, .alone .plot").filter(visible=True)
    if points.count():
        box = points.nth(chance.randrange(points.count())).bounding_box()
        tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)


def take_step(tab, kind, chance):
    if kind == "page":
        here = tab.locator("[aria-current=page]").last.inner_text()
        open_page(tab, chance.choice([title for title in PAGES if title != here]))
    elif kind == "table" and "/lessons" not in tab.url:
        choose(tab, "Data set", chance.choice(TABLES))
    elif kind == "point":
        pick_a_point(tab, chance)
    elif kind == "back":
        tab.go_back()
    elif kind == "reload":
        tab.reload()
    else:
        use_a_control(tab, chance)
    settle(tab)
    refused = tab.get_by_role("button", name="Go back to the data that worked")
    if refused.count():  # such a change never reaches the address
        refused.click()
        settle(tab)


def test_after_each_step_of_a_walk_a_new_tab_shows_the_same(open_tab, url):
    chance = random.Random(int(os.environ.get("WALK_SEED", 0)))
    walker, witness, story = open_tab(), open_tab(), []
    visit(walker, f"{url}/neighbours?data=iris")
    trail = [walker.url]
    for _ in range(int(os.environ.get("WALK_ROUNDS", 1))):
        for kind in ["control", *chance.sample(ROUND, len(ROUND))]:
            if kind == "back" and len(trail) == 1:
                continue
            take_step(walker, kind, chance)
            story.append(f"{kind}: {walker.url}")
            if kind == "back":
                trail.pop()
                assert walker.url == trail[-1], story  # one press undoes one step
            elif walker.url != trail[-1]:
                trail.append(walker.url)
            if witness.url != walker.url:
                visit(witness, walker.url)
            assert_soon_equal(lambda: shown(walker), lambda: shown(witness), story)
    assert len({line.split()[1] for line in story}) > 3, story


def test_back_undoes_the_first_picked_row_and_it_can_be_picked_again(page, url):
    visit(page, f"{url}/neighbours?data=wine")
    row = page.get_by_role("combobox", name="Row: the list")
    before, addresses = row.input_value(), []
    for _ in range(2):
        box = page.locator(".plot.funnel").bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
        page.wait_for_url("**row=*", timeout=20_000)
        addresses.append(page.url)
        settle(page)
        assert row.input_value() != before
        page.go_back()
        settle(page)
        assert_soon_equal(row.input_value, lambda: before, addresses)
    assert addresses[0] == addresses[1]


def test_a_page_turn_is_one_step_back_also_from_a_tab(page, url):
    visit(page, f"{url}/?v=1&data=iris")
    open_panel(page, "Correlations")
    left = page.url
    open_page(page, "Compare")
    page.go_back()
    settle(page)
    assert page.url == left and "panel=correlations" in left


def test_the_top_bar_takes_the_table_and_the_theme_to_a_new_tab(page, url):
    visit(page, url)
    assert page.url == f"{url}/?v=1&data=meats"
    for part in (page.locator(".plot.funnel").nth(1), page.get_by_test_id("stFileUploader")):
        box = part.bounding_box()
        assert box["y"] + box["height"] < 720
    choose(page, "Data set", "Iris")
    link = page.get_by_test_id("stTopNavLink").filter(has_text="Neighbours").last
    link.hover()
    address = link.get_attribute("href")
    assert address == f"{url}/neighbours?v=1&data=iris"
    page.get_by_role("button", name="Main menu").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    visit(page, address)
    scheme = page.locator(".stApp").evaluate("app => getComputedStyle(app).colorScheme")
    page.evaluate("localStorage.clear()")
    assert scheme == "dark"
