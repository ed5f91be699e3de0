import os

import pytest

from tests.driving import find_chromium, new_page, running_browser, running_server


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        message = "No Chromium found: install it, or set CHROMIUM to its path."
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(message)
    with running_browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def url(browser):
    with running_server() as server:
        yield server.url


@pytest.fixture(scope="session")
def idle_tabs():
    """A tab that has run the app's scripts once loads them again several times faster."""
    return []


@pytest.fixture
def open_tab(browser, idle_tabs):
    """Each visit is a session of its own, and must end with no exception and no outside request."""
    tabs, faults = [], []

    def check(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")):
            faults.append(request.url)

    def open_tab(width=1280, height=720, theme="light"):
        tab = idle_tabs.pop() if idle_tabs else new_page(browser)
        tab.set_viewport_size({"width": width, "height": height})
        tab.emulate_media(color_scheme=theme)
        tab.on("request", check)
        tabs.append(tab)
        return tab

    yield open_tab
    for tab in tabs:
        faults += tab.get_by_test_id("stException").all_inner_texts()
        tab.remove_listener("request", check)
        tab.context.set_offline(False)
    idle_tabs.extend(reversed(tabs))
    assert not faults


@pytest.fixture
def page(open_tab):
    return open_tab()
