"""metric-learn's LMNN and LFDA beside ours: `python -m benchmarks.peers PYTHON`.

metric-learn needs an older scikit-learn, so PYTHON is the interpreter of its own environment.
"""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy.linalg import qr
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.measuring import best_seconds, print_header, print_row
from benchmarks.speed import tables
from metricviz import ClosedFormMetric, LocalMetric

PEER_SCRIPT = """
import sys, time, numpy, metric_learn
name, path, repeats = sys.argv[1:]
data, times = dict(numpy.load(path)), []
for _ in range(int(repeats)):
    start = time.perf_counter()
    metric = getattr(metric_learn, name)().fit(data["X"], data["y"])
    times.append(time.perf_counter() - start)
numpy.savez(path, components=metric.components_.real, seconds=min(times))
"""
PEER_REPEATS = {"LFDA": 3, "LMNN": 1}


def fit_peer(python: str, name: str, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "exchange.npz"
        np.savez(path, X=X, y=y)
        subprocess.run([python, "-c", PEER_SCRIPT, name, path, str(PEER_REPEATS[name])], check=True)
        with np.load(path) as result:
            return result["components"], float(result["seconds"])


def independent_columns(X: np.ndarray) -> np.ndarray:
    """LFDA breaks down on constant or collinear columns."""
    centred = X - X.mean(axis=0)
    *_, order = qr(centred, mode="economic", pivoting=True)
    return np.sort(order[: np.linalg.matrix_rank(centred)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    python = parser.parse_args().python
    columns = ["table", "method", "fit", "over `LocalMetric`", "3-NN accuracy"]
    print_header("Fitted on 80% of the rows, scored on the rest", columns)
    for table, (X, y) in tables().items():
        train, test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=0)
        kept = independent_columns(train)
        train, test, fits = train[:, kept], test[:, kept], {}
        for metric in (LocalMetric(), ClosedFormMetric()):
            (time,) = best_seconds(partial(metric.fit, train, y_train))
            fits[type(metric).__name__] = metric.components_, time
        fits |= {name: fit_peer(python, name, train, y_train) for name in PEER_REPEATS}
        for name, (A, time) in fits.items():
            accuracy = KNeighborsClassifier(3).fit(train @ A.T, y_train).score(test @ A.T, y_test)
            ratio = time / fits["LocalMetric"][1]
            print_row(
                f"{table}, {len(kept)} columns kept",
                name,
                f"{time:.3g} s",
                f"{ratio:.3g}×",
                f"{accuracy:.3f}",
            )


if __name__ == "__main__":
    main()
