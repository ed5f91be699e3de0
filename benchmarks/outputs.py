"""What each output adds to the plain command: `python -m benchmarks.outputs`.

With `--release FOLDER`, the plain command is also timed in another checkout.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

import metricviz
from benchmarks.measuring import print_header, print_row

ROOT = Path(__file__).parents[1]


def table(n_columns: int, classes: bool) -> pd.DataFrame:
    X, y = make_classification(2_000, n_columns, n_informative=8, n_classes=3, random_state=0)
    numbers = X[:, 0] + np.sin(X[:, 1]) + y
    return pd.DataFrame(X.round(5)).add_prefix("x").assign(y=y if classes else numbers)


def clocks() -> np.ndarray:
    """The wall's seconds, and the processor's with those of finished commands."""
    return np.array([time.perf_counter(), sum(os.times()[:4])])


def command_seconds(checkout: Path, *arguments: object) -> np.ndarray:
    command, start = [sys.executable, "-m", "metricviz", "diagnose", *map(str, arguments)], clocks()
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=True)
    return clocks() - start


def print_ratio(target: str, work: str, ours: np.ndarray, beside: str, theirs: np.ndarray) -> None:
    ratios = (f"{ratio:.2f}" for ratio in ours / theirs)
    print_row(target, work, f"{ours[0]:.1f} s", beside, f"{theirs[0]:.1f} s", *ratios)


def commands(target: str, folder: Path, release: Path | None, repeats: int) -> None:
    table(20, target == "classes").to_csv(folder / "table.csv", index=False)
    runs: dict[str, tuple] = {
        "plain": (ROOT,),
        "`--html`": (ROOT, "--html", folder / "report.html"),
        "`--rows`": (ROOT, "--rows", folder / "rows.csv"),
    } | ({"release": (release,)} if release else {})
    plain = (folder / "table.csv", "--target", "y")
    # Taking turns exposes every command to the same load on the machine.
    turns = [
        [command_seconds(at, *plain, *more) for at, *more in runs.values()] for _ in range(repeats)
    ]
    best = dict(zip(runs, np.min(turns, axis=0), strict=True))
    for flag in ("`--html`", "`--rows`"):
        print_ratio(target, f"{flag}, 2,000×20", best[flag], "the plain command", best["plain"])
    if release:
        print_ratio(
            target, "the plain command", best["plain"], "the other checkout's", best["release"]
        )


def why(target: str, n_columns: int) -> None:
    frame, start = table(n_columns, target == "classes"), clocks()
    result = metricviz.diagnose(frame, "y", progress=False)
    scored = clocks()
    result.why()
    print_ratio(
        target, f"the why, 2,000×{n_columns}", clocks() - scored, "the verdict", scored - start
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, metavar="FOLDER")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--targets", nargs="+", default=["classes", "numbers"])
    options = parser.parse_args()
    columns = ["target", "work", "time", "beside", "its time", "ratio", "in processor time"]
    print_header("What the outputs cost", columns)
    for target in options.targets:
        with tempfile.TemporaryDirectory() as folder:
            commands(
                target, Path(folder), options.release and options.release.resolve(), options.repeats
            )
        for n_columns in (20, 384):
            why(target, n_columns)


if __name__ == "__main__":
    main()
