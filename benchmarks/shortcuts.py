"""What each hand-tuned path gains: `python -m benchmarks.shortcuts`.

Each work is timed as it is, and with that one path switched off, in processor time on one thread.
"""

import time
from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.command import embeddings
from benchmarks.measuring import print_header, print_row
from metricviz import ClosedFormMetric, LocalMetric, PenalizedMahalanobis


def fitting(metric, n_rows, n_features, long_tails=False):
    table = embeddings(n_rows, n_features)
    y, X = table.pop("y"), table.to_numpy()
    if long_tails:
        X = X * np.random.default_rng(0).lognormal(size=(n_rows, 1))
    return f"{metric!r}, {n_rows:,}×{n_features}", partial(metric.fit, X / X.std(axis=0), y)


def processor_seconds(work, switch):
    with switch:
        start = time.process_time()
        work()
        return time.process_time() - start


# The path, the name in metricviz.core that switches it off, the value that does, and the work.
PATHS = [
    ("neighbours in single precision", "neighbours.MIN_SINGLE_COLUMNS", np.inf,
     fitting(PenalizedMahalanobis("auto"), 1_600, 384)),
    ("a spectrum from the Gram matrix", "spectrum.checked_gram_axes", lambda rows: None,
     fitting(PenalizedMahalanobis(), 1_600, 384)),
    ("one unknown for each row", "least_squares.DUAL_MAX_ROWS", 0,
     fitting(ClosedFormMetric(), 1_600, 384)),
    ("the preconditioner", "least_squares.LEVERAGE_ROWS", 1,
     fitting(ClosedFormMetric(), 10_000, 60, long_tails=True)),
    ("no differences of pairs", "local_solve.MAX_CANCELLATION", 0,
     fitting(LocalMetric(), 1_600, 384)),
]  # fmt: skip

if __name__ == "__main__":
    print_header("Best of three", ["path", "work", "time without it"])
    with threadpool_limits(1):
        for path, name, off, (label, work) in PATHS:
            switches = nullcontext(), patch(f"metricviz.core.{name}", off)
            times = [[processor_seconds(work, switch) for switch in switches] for _ in range(3)]
            fast, plain = np.min(times, axis=0)
            print_row(path, f"`{label}`", f"{plain / fast:.1f}×")
