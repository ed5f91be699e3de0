"""Make the README's picture: `python -m docs.screenshot`."""

from pathlib import Path

from tests.driving import new_page, running_browser, running_server, visit

if __name__ == "__main__":
    with running_server() as server, running_browser() as browser:
        page = new_page(browser, height=675)
        visit(page, f"{server.url}/shrinkage")
        page.screenshot(path=Path(__file__).with_suffix(".png"))
