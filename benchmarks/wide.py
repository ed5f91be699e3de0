"""The whole command on wide tables: `python -m benchmarks.wide [FOLDER]`.

Given another checkout, such as a release, it runs that on the same files and compares the two.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from benchmarks.measuring import print_header, print_row, seconds

ROOT = Path(__file__).parents[1]


def _table(X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(X).add_prefix("x"), pd.Series(y, name="y")], axis=1)


def embeddings(n_rows: int = 2_000, n_features: int = 384) -> pd.DataFrame:
    """Unit vectors with a falling spectrum, in eight classes that overlap."""
    rng = np.random.default_rng(0)
    y, spreads = rng.integers(8, size=n_rows), np.arange(1, n_features + 1) ** -0.5
    hidden = rng.normal(size=(n_rows, n_features)) + 0.16 * rng.normal(size=(8, n_features))[y]
    X = hidden * spreads @ np.linalg.qr(rng.normal(size=(n_features, n_features)))[0]
    return _table((X / np.linalg.norm(X, axis=1, keepdims=True)).round(6), y)


def spectra() -> pd.DataFrame:
    """Twelve broad peaks and a little noise. Two of the peaks tell the class."""
    rng, channels = np.random.default_rng(0), np.linspace(0, 1, 5_000)
    peaks = np.exp(-(((channels - rng.random((12, 1))) / rng.uniform(0.01, 0.1, (12, 1))) ** 2))
    y, amounts = rng.integers(3, size=200), rng.lognormal(sigma=0.3, size=(200, 12))
    amounts[:, :2] += 0.5 * np.eye(3)[y, :2]
    return _table((amounts @ peaks + rng.normal(scale=0.01, size=(200, 5_000))).round(5), y)


def many_numbers() -> pd.DataFrame:
    """A thousand independent columns, of which twenty tell the class."""
    rng = np.random.default_rng(0)
    y, X = rng.integers(3, size=3_000), rng.normal(size=(3_000, 1_000))
    X[:, :20] += 0.5 * rng.normal(size=(3, 20))[y]
    return _table(X.round(4), y)


def many_labels() -> pd.DataFrame:
    """Sixty text columns of fifty labels, of which five tell the class."""
    rng = np.random.default_rng(0)
    codes = rng.integers(50, size=(2_000, 60))
    y = rng.normal(size=(5, 50))[np.arange(5), codes[:, :5]].sum(axis=1) > 0
    return _table(np.char.add("label ", codes.astype(str)), np.where(y, "yes", "no"))


TABLES = {
    "2,000×384 embeddings": embeddings,
    "200×5,000 spectra": spectra,
    "3,000×1,000 numbers": many_numbers,
    "2,000 rows, 60 text columns": many_labels,
}


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    scores: dict[str, float]


def run_command(path: Path, checkout: Path = ROOT, *flags: str) -> Run:
    command = [sys.executable, "-m", "metricviz", "diagnose", str(path), "--target", "y", "--json"]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, *flags], cwd=checkout, env=environment, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout
        scores = json.load(process.stdout)["scores"]
        usage = os.wait4(process.pid, 0)[2]
    means = {name: score["mean"] for name, score in scores.items()}
    return Run(time.perf_counter() - start, usage.ru_maxrss / 2**20, means)


def beside_a_forest(path: Path) -> None:
    frame = embeddings()
    frame.to_csv(path, index=False)
    y, forest = frame.pop("y"), RandomForestClassifier(n_jobs=-1, random_state=0)
    pairs = [
        (run_command(path).seconds, seconds(lambda: cross_val_score(forest, frame, y)))
        for _ in range(3)
    ]
    ours, theirs = np.min(pairs, axis=0)
    print_header("Embeddings, best of three", ["the command", "a forest's five folds", "ratio"])
    print_row(f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}×")


def ten_times_the_rows(path: Path) -> None:
    print_header("Ten times the rows", ["features", "500 rows", "5,000 rows", "ratio"])
    for n_features in (30, 384):
        times = []
        for n_rows in (500, 5_000):
            embeddings(n_rows, n_features).to_csv(path, index=False)
            times.append(run_command(path).seconds)
        print_row(n_features, *(f"{t:.1f} s" for t in times), f"{times[1] / times[0]:.1f}×")


def other_models(path: Path) -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2_000, 20))
    Y = X @ rng.normal(size=(20, 100)) + rng.normal(size=(2_000, 100))
    ranks = Y[:, 0].argsort().argsort()
    targets = {
        "3 classes": {"y": [f"class {rank * 3 // len(X)}" for rank in ranks]},
        "40 classes": {"y": [f"class {rank * 40 // len(X)}" for rank in ranks]},
        "300 classes": {"y": [f"class {rank * 300 // len(X)}" for rank in ranks]},
        "100 targets": {f"y{n or ''}": column for n, column in enumerate(Y.T)},
    }
    print_header("`--models` on 2,000×20", ["target", "time", "over 3 classes"])
    times = []
    for name, columns in targets.items():
        pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(columns)).round(4).to_csv(
            path, index=False
        )
        flags = [f"--target={column}" for column in columns]
        times.append(run_command(path, ROOT, "--models", *flags).seconds)
        print_row(name, f"{times[-1]:.1f} s", f"{times[-1] / times[0]:.1f}×")


def each_table(path: Path, other: Path | None) -> None:
    beside = ["the other checkout", "faster by", "largest fall in a score"] if other else []
    print_header("The whole command", ["table", "time", "peak memory", *beside])
    for name, make in TABLES.items():
        make().to_csv(path, index=False)
        now, cells = run_command(path), []
        if other:
            then = run_command(path, other)
            fall = max(score - now.scores[distance] for distance, score in then.scores.items())
            cells = [f"{then.seconds:.1f} s", f"{then.seconds / now.seconds:.1f}×", f"{fall:.4f}"]
        print_row(name, f"{now.seconds:.1f} s", f"{now.gigabytes:.2f} GB", *cells)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        beside_a_forest(table)
        ten_times_the_rows(table)
        other_models(table)
        each_table(table, Path(sys.argv[1]).resolve() if sys.argv[1:] else None)
