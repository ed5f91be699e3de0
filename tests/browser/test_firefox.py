"""The live pictures in a second browser: in the offline file, and in the app."""

import os

import pytest

from metricviz.lessons import LESSONS, lessons_html
from tests.firefox import find_firefox, firefox_tab

STAGE_IN_APP = """[...document.querySelectorAll('[data-testid="stMain"] div')]
  .find(node => node.shadowRoot?.querySelector('.plot path'))?.shadowRoot"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not find_firefox():
        message = "No Firefox found: install it, or set FIREFOX to its path."
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(message)
    with firefox_tab(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


def assert_follows_a_drag(tab, stage):
    """`stage` is a script's expression for it. The mouse is released at the end."""
    tab.evaluate(f"{stage}.querySelector('.slider').scrollIntoView({{block: 'center'}})")
    track = tab.evaluate(f"{stage}.querySelector('.slider input').getBoundingClientRect()")
    plots = f"[...{stage}.querySelectorAll('.plot > svg')]"
    drawn = f"{plots}.map(svg => svg.innerHTML).join()"

    def to(share):
        x = track["x"] + 11 + share * (track["width"] - 22)
        return {"type": "pointerMove", "x": round(x), "y": round(track["y"] + track["height"] / 2)}

    tab.mouse(to(1), {"type": "pointerDown", "button": 0})
    tab.evaluate(
        f"window.before = {drawn}, window.at = {stage}.querySelector('input[type=range]').value"
    )
    tab.mouse(to(0))
    tab.wait_for(f"{drawn} !== before && {stage}.querySelector('input[type=range]').value < +at")
    tab.mouse({"type": "pointerUp", "button": 0})
    assert "NaN" not in tab.evaluate(drawn)
    for box in tab.evaluate(f"{plots}.map(svg => svg.getBoundingClientRect())"):
        assert box["width"] > 200 and box["height"] > 150
    assert not tab.errors


def test_every_offline_lesson_follows_a_drag(firefox, tmp_path):
    path = tmp_path / "lessons.html"
    path.write_text(lessons_html(), encoding="utf-8")
    firefox.visit(path.as_uri())
    firefox.wait_for("document.querySelector('section:last-of-type .plot path')")
    for number in range(len(LESSONS) + 2):
        assert_follows_a_drag(firefox, f"document.querySelectorAll('section')[{number}]")


@pytest.mark.parametrize(
    ("path", "released"), [("shrinkage", "penalty=0"), ("closed-form", "pairs=10")]
)
def test_a_drag_in_the_app_moves_the_pictures_and_reaches_the_link(firefox, url, path, released):
    firefox.visit(f"{url}/{path}?data=iris")
    firefox.wait_for(f"window.stage = {STAGE_IN_APP}")
    assert_follows_a_drag(firefox, "stage")
    firefox.wait_for(f"location.search.includes('{released}')")
