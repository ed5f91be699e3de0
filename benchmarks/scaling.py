"""Time and memory on large tables: `python -m benchmarks.scaling`. For Linux and macOS."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

import numpy as np
from pandas import read_csv
from sklearn.base import BaseEstimator

from benchmarks.measuring import best_seconds, print_header, print_row
from benchmarks.reading import write_table
from metricviz import ClosedFormMetric, LocalMetric, MetricWarning

GIGABYTES_PER_RSS_UNIT = 1e-9 if sys.platform == "darwin" else 1024e-9
SERIES = [
    (ClosedFormMetric(), [(10_000, 50), (100_000, 50), (1_000_000, 50)]),
    (ClosedFormMetric(), [(10_000, 784)]),
    (ClosedFormMetric(), [(100, 5_000)]),
    (LocalMetric(), [(10_000, 50), (100_000, 50)]),
    (LocalMetric(max_samples=None), [(10_000, 50), (100_000, 50)]),
]


def measure_fit(metric: BaseEstimator, shape: tuple[int, int]) -> tuple[float, float, float]:
    """Seconds, extra memory over that of the data, and the whole process's peak in GB."""
    warnings.simplefilter("ignore", MetricWarning)  # the wide table is underdetermined
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=shape), rng.integers(10, size=shape[0])
    X[np.arange(len(X)), y] += 2
    (time,) = best_seconds(lambda: metric.fit(X, y))
    peak = getrusage(RUSAGE_SELF).ru_maxrss * GIGABYTES_PER_RSS_UNIT
    tracemalloc.start()
    metric.fit(X, y)
    return time, tracemalloc.get_traced_memory()[1] / X.nbytes, peak


def fits() -> None:
    columns = ["fit", "table", "time", "over the row above", "extra memory / data", "process peak"]
    print_header("Fits, best of three, each table in a process of its own", columns)
    for metric, shapes in SERIES:
        before = None
        for shape in shapes:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                time, extra, peak = pool.submit(measure_fit, metric, shape).result()
            growth, before = f"{time / before:.1f}×" if before else "", time
            table = f"{shape[0]:,}×{shape[1]:,}"
            print_row(
                f"`{metric}`", table, f"{time:.3g} s", growth, f"{extra:.1f}×", f"{peak:.2f} GB"
            )


def diagnose() -> None:
    peaks = []

    def run(path: Path) -> None:
        command = [sys.executable, "-m", "metricviz", "diagnose", path, "--target", "label"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, "the command failed"
        peaks.append(usage.ru_maxrss * GIGABYTES_PER_RSS_UNIT)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        write_table(path, 1_000_000, 20)
        ours, plain = best_seconds(partial(run, path), partial(read_csv, path))
    title = "The whole command, start-up included, on a 1,000,000×20 CSV"
    print_header(title, ["`metricviz diagnose`", "`pandas.read_csv`", "ratio", "process peak"])
    print_row(f"{ours:.3g} s", f"{plain:.3g} s", f"{ours / plain:.1f}×", f"{max(peaks):.2f} GB")


if __name__ == "__main__":
    fits()
    diagnose()
