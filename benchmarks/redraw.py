"""From a changed control to the redrawn page, in Chromium: `python -m benchmarks.redraw`."""

from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from benchmarks.measuring import print_header, print_row
from tests.driving import (
    SETTLED,
    grab_live_slider,
    new_page,
    running_browser,
    running_server,
    settle,
    visit,
)

N_STEPS = 7
N_FRAMES = 30
# The page, its slider, the key that moves it, and whether a new value has to be fitted.
CONTROLS = [
    ("compare", "Neighbours, k", "ArrowRight", False),
    ("closed-form", "Pairs of rows to fit", "ArrowLeft", True),
    ("shrinkage", "λ used by the other pages", "ArrowLeft", False),
    ("shrinkage", "Top components kept", "ArrowLeft", True),
    ("neighbours", "Neighbours, k", "ArrowRight", False),
    ("lessons?lesson=2", "λ", "ArrowRight", True),
]
BACK = {"ArrowLeft": "ArrowRight", "ArrowRight": "ArrowLeft"}

# Both clocks run in the page. They start at the input event, and stop at the frame after the
# last change to a chart, once the script has finished.
WATCH = f"""event => {{
  const settled = {SETTLED};
  window.measured = new Promise(done => addEventListener(event, () => {{
    const start = performance.now();
    let drawn = null, changed = false, finished = null;
    const observer = new MutationObserver(changes => {{
      changed ||= changes.some(change => change.target.closest?.('.main-svg'));
    }});
    observer.observe(document.body, {{subtree: true, childList: true, attributes: true}});
    const frame = () => {{
      const now = performance.now();
      if (changed) [drawn, changed] = [now, false];
      finished = drawn && settled() ? finished ?? now : null;
      if (finished && now - Math.max(drawn, finished) > 400) {{
        observer.disconnect();
        done(Math.max(drawn, finished) - start);
      }} else requestAnimationFrame(() => setTimeout(frame));
    }};
    frame();
  }}, {{once: true, capture: true}}));
}}"""


def key_milliseconds(page: Page, label: str, key: str) -> float:
    times, slider = [], page.get_by_role("slider", name=label)
    for _ in range(N_STEPS):
        slider.focus()
        page.evaluate(WATCH, "keydown")
        page.keyboard.press(key)
        times.append(page.evaluate("window.measured"))
    return float(np.median(times))


def frame_milliseconds(page: Page) -> list[float]:
    rail, times = grab_live_slider(page), []
    for share in np.linspace(0.05, 0.95, N_FRAMES):
        page.evaluate(WATCH, "mousemove")
        page.mouse.move(rail["x"] + share * rail["width"], rail["y"] + rail["height"] / 2)
        times.append(page.evaluate("window.measured"))
    page.mouse.up()
    return times


def main() -> None:
    yardstick = Path(__file__).with_name("one_slider.py")
    with running_browser() as browser, running_server() as app, running_server(yardstick) as plain:
        page, plain_page = new_page(browser), new_page(browser)
        columns = ["page", "control", "new value", "seen before", "one-slider page"]
        print_header(f"Key press to redrawn page, median of {N_STEPS}, default data", columns)
        for path, label, key, refits in CONTROLS:
            visit(plain_page, plain.url)
            least = key_milliseconds(plain_page, "Frequency", "ArrowRight")
            visit(page, f"{app.url}/{path}")
            new, cached = (key_milliseconds(page, label, way) for way in (key, BACK[key]))
            cells = [f"{time:.0f} ms, {time / least:.2f}×" for time in (new, cached)]
            cells[0] += " (refits)" if refits else ""
            print_row(path.split("?")[0], label, *cells, f"{least:.0f} ms")
        visit(page, f"{app.url}/shrinkage")
        settle(page)
        frames = frame_milliseconds(page)
    print_header(f"{N_FRAMES} frames of live λ, mouse move to paint", ["median", "slowest"])
    print_row(f"{np.median(frames):.0f} ms", f"{max(frames):.0f} ms")


if __name__ == "__main__":
    main()
