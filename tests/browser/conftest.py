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


@pytest.fixture
def open_tab(browser):
    """Each tab is a session of its own, and must end with no exception and no outside request."""
    tabs, faults = [], []

    def check(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")):
            faults.append(request.url)

    def open_tab(**options):
        tabs.append(new_page(browser, **options))
        tabs[-1].on("request", check)
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        faults += tab.get_by_test_id("stException").all_inner_texts()
        tab.close()
    assert not faults


@pytest.fixture
def page(open_tab):
    return open_tab()
