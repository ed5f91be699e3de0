"""From a changed control to the redrawn page, in Chromium: `python -m benchmarks.redraw`.

With `--drag`, only the frames of a drag are measured.
"""

import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.measuring import print_header, print_row
from tests.dragging import drag, traffic_of
from tests.driving import (
    SETTLED,
    new_page,
    running_browser,
    running_server,
    visit,
)

N_STEPS = 7
N_MOVES = 240
DRAGGED = [
    "shrinkage?data=meats",
    "shrinkage?data=digits",
    "shrinkage?data=houses",
    "closed-form?data=meats",
    "closed-form?data=synthetic&responses=2",
]
REDRAWN = ["compare", "neighbours"]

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


# A frame counts if a picture changed in it. It lasts until the next, so painting is included.
TIME_FRAMES = """slider => {
  window.frames_ = {dragged: [], idle: []};
  let [last, moved, changed] = [null, false, false];
  const observer = new MutationObserver(() => { changed = true; });
  for (const plot of slider.getRootNode().querySelectorAll('.plot'))
    observer.observe(plot, {subtree: true, attributes: true});
  const frame = now => {
    if (last) frames_[moved ? 'dragged' : 'idle'].push(now - last);
    [last, moved, changed] = [now, changed, false];
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}"""


def print_drags(browser: Browser, url: str) -> None:
    columns = ["page", "frames", "median", "95th percentile", "at rest"]
    columns += ["processor time a move", "messages before release"]
    print_header("A frame while the control is dragged to and fro, at 1280×720", columns)
    there = np.linspace(0.07, 0.99, N_MOVES // 2)
    for path in DRAGGED:
        page = new_page(browser)
        sent = traffic_of(page)
        visit(page, f"{url}/{path}")
        slider = page.locator(".slider input")
        slider.evaluate(TIME_FRAMES)
        page.wait_for_timeout(1000)
        at_rest, n_sent = np.median(page.evaluate("frames_.idle")), len(sent)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        drag(page, slider, *there, *there[::-1])
        used = {m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]}
        a_move = 1000 * used["TaskDuration"] / N_MOVES  # of the page's main thread
        frames = page.evaluate("frames_.dragged")
        times = [f"{time:.1f} ms" for time in (*np.percentile(frames, [50, 95]), at_rest, a_move)]
        print_row(path, str(len(frames)), *times, str(len(sent) - n_sent))
        page.close()


def print_redraws(browser: Browser, url: str) -> None:
    with running_server(Path(__file__).with_name("one_slider.py")) as plain:
        page, plain_page = new_page(browser), new_page(browser)
        columns = ["page", "new value", "seen before", "one-slider page"]
        print_header(f"Key press on k to redrawn page, median of {N_STEPS}, default data", columns)
        for path in REDRAWN:
            visit(plain_page, plain.url)
            least = key_milliseconds(plain_page, "Frequency", "ArrowRight")
            visit(page, f"{url}/{path}")
            new, cached = (
                key_milliseconds(page, "Neighbours, k", key) for key in ("ArrowRight", "ArrowLeft")
            )
            cells = [f"{time:.0f} ms, {time / least:.2f}×" for time in (new, cached)]
            print_row(path, *cells, f"{least:.0f} ms")


def main() -> None:
    with running_browser() as browser, running_server() as app:
        print_drags(browser, app.url)
        if "--drag" not in sys.argv:
            print_redraws(browser, app.url)


if __name__ == "__main__":
    main()
