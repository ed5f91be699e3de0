"""From starting the server to the first screen's pictures: `python -m benchmarks.first_screen`."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measuring import print_header, print_row
from tests.driving import new_page, running_browser, running_server

N_ROUNDS = 5
ONE_CHART = (Path(__file__).parent / "one_slider.py").read_text(encoding="utf-8")


def seconds_until(browser, picture: str, number: int, script: Path | None = None) -> float:
    page, start = new_page(browser), time.perf_counter()
    with running_server(script) as server:
        page.goto(server.url)
        page.locator(picture).nth(number).wait_for()
        seconds = time.perf_counter() - start
    page.close()
    return seconds


if __name__ == "__main__":
    print_header("To the first pictures", ["metricviz", "a bare page", "ratio"])
    ratios = []
    with TemporaryDirectory() as folder, running_browser() as browser:
        script = Path(folder) / "bare.py"
        script.write_text(f"import sklearn.neighbors\n{ONE_CHART}", encoding="utf-8")
        for _ in range(N_ROUNDS):
            ours = seconds_until(browser, ".plot.funnel > svg:has(path)", 1)
            bare = seconds_until(browser, ".js-plotly-plot .trace", 0, script)
            ratios.append(ours / bare)
            print_row(f"{ours:.1f} s", f"{bare:.1f} s", f"{ratios[-1]:.2f}")
    print_row("median", "", f"{median(ratios):.2f}")
