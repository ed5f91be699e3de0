"""Start the app on 127.0.0.1 and drive it in Chromium: for tests, benchmarks and the screenshot."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import sync_playwright

TIMEOUT_MILLISECONDS = 120_000
START_SECONDS = 60
QUIET_FLAGS = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]

# True once the script has finished and every chart is drawn.
SETTLED = """() => {
  const app = document.querySelector('[data-testid="stApp"]');
  return app?.dataset.testScriptState === 'notRunning'
    && document.querySelector('h1')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
    && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')].every(
      chart => chart.querySelector('.main-svg'));
}"""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


def find_chromium():
    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, filter(None, names))), None)


@contextmanager
def running_server(script=None, checkout=None):
    """metricviz, from here or another checkout; or another script under the same settings."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["-m", "metricviz", "--port", str(port), "--no-browser"]
    if script:
        command = ["-m", "streamlit", "run", str(script), f"--server.port={port}"]
        command += ["--server.address=127.0.0.1", "--server.headless=true"]
        command += ["--browser.gatherUsageStats=false"]
    env = os.environ | ({"PYTHONPATH": str(checkout)} if checkout else {})
    process = subprocess.Popen(
        [sys.executable, *command], stdout=subprocess.DEVNULL, cwd=checkout, env=env
    )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _listens(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The server did not start.")
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def new_page(browser, width=1280, height=720, theme="light"):
    page = browser.new_page(viewport={"width": width, "height": height}, color_scheme=theme)
    page.set_default_timeout(TIMEOUT_MILLISECONDS)
    return page


def settle(page):
    """Twice, with a pause: a run that a click has just asked for may not have begun."""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_function(SETTLED)


def visit(page, url):
    page.goto(url)
    settle(page)


def open_page(page, title):
    heading = page.locator("h1").inner_text()
    page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
    page.locator("h1").filter(has_not_text=heading).wait_for()
    settle(page)


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_test_id("stMain").get_by_text(name).nth(1).wait_for(state="attached")
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def open_panel(page, title):
    page.get_by_role("tab", name=title).click()
    settle(page)


def traces(page, number):
    """The data of a chart, as Plotly has drawn it."""
    script = """chart => chart._fullData.map(trace =>
      ({name: trace.name, x: Array.from(trace.x ?? []), y: Array.from(trace.y ?? [])}))"""
    return page.locator(".js-plotly-plot").nth(number).evaluate(script)
