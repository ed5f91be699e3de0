"""The whole command, timed: `python -m benchmarks.command [PART ...] [--against CHECKOUT]`.

Given another checkout, such as a release, it runs that on the same files and compares the two.
"""

import argparse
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
from sklearn.datasets import make_classification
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


def few_numbers() -> pd.DataFrame:
    X, y = make_classification(2_000, 20, n_informative=8, n_classes=3, random_state=0)
    return _table(X.round(5), y)


def answers(yes: object, no: object) -> pd.DataFrame:
    """Three hundred questions, of which eight tell the class."""
    rng = np.random.default_rng(0)
    X = rng.random((2_000, 300)) < 0.4
    y = X[:, :8].sum(axis=1) + rng.normal(size=2_000) > 3.2
    return _table(np.where(X, yes, no), np.where(y, "high", "low"))


@dataclass(frozen=True)
class Command:
    frame: pd.DataFrame
    checkout: Path = ROOT
    flags: tuple[str, ...] = ()

    def run(self, folder: Path) -> tuple[dict[str, float], list[float]]:
        """The scores; and the seconds on the wall and of the processor, and the peak gigabytes."""
        self.frame.to_csv(folder / "table.csv", index=False)
        command = [sys.executable, "-m", "metricviz", "diagnose", "table.csv", "--target", "y"]
        environment, start = os.environ | {"PYTHONPATH": str(self.checkout)}, time.perf_counter()
        with subprocess.Popen(
            [*command, "--json", *self.flags], cwd=folder, env=environment, stdout=subprocess.PIPE
        ) as process:
            scores = json.load(process.stdout)["scores"]
            usage = os.wait4(process.pid, 0)[2]
        costs = [time.perf_counter() - start, sum(usage[:2]), usage.ru_maxrss / 2**20]
        return {name: score["mean"] for name, score in scores.items()}, costs


def print_ratio(name: str, ours: Command, theirs: Command, folder: Path, repeats: int) -> None:
    """Taking turns exposes both to the same load on the machine."""
    turns = [[command.run(folder)[1] for command in (ours, theirs)] for _ in range(repeats)]
    now, then = np.min(turns, axis=0)
    ratios = (f"{ratio:.2f}" for ratio in (now / then)[:2])
    print_row(name, f"{now[0]:.1f} s", f"{then[0]:.1f} s", *ratios, f"{now[2]:.2f} GB")


def comparisons(part: str, against: Path | None) -> dict[str, tuple[Command, Command]]:
    if part == "tables":
        tables = {"2,000×20": few_numbers(), "2,000×384": embeddings(), "200×5,000": spectra()}
        return {n: (Command(t), Command(t, against or ROOT)) for n, t in tables.items()}
    if part == "labels":
        return {
            "yes and no, beside 1 and 0": (Command(answers("yes", "no")), Command(answers(1, 0)))
        }
    plain = few_numbers()
    outputs = [("--html", "report.html"), ("--rows", "rows.csv"), ("--models",)]
    return {f"`{flags[0]}`": (Command(plain, flags=flags), Command(plain)) for flags in outputs}


def beside_a_forest(folder: Path, repeats: int) -> None:
    frame, forest = embeddings(), RandomForestClassifier(n_jobs=-1, random_state=0)
    X, y = frame.drop(columns="y"), frame["y"]
    turns = [
        (Command(frame).run(folder)[1][0], seconds(lambda: cross_val_score(forest, X, y)))
        for _ in range(repeats)
    ]
    ours, theirs = np.min(turns, axis=0)
    print(f"\n2,000×384 takes {ours / theirs:.2f} times as long as a forest's five folds.")


def scores_beside(against: Path, sets: Path, folder: Path) -> None:
    """`sets` holds CSV files of features, `class` and `fold`."""
    changes = []
    for path in sorted(sets.glob("*.csv")):
        frame = pd.read_csv(path).drop(columns="fold").rename(columns={"class": "y"})
        now, then = (
            pd.Series(Command(frame, checkout, ("--task", "classes")).run(folder)[0])
            for checkout in (ROOT, against)
        )
        changes.append(now - then)
    print_header(f"Change in score over {len(changes)} sets", ["distance", "mean", "worst"])
    for name, change in pd.DataFrame(changes).items():
        print_row(name, f"{change.mean():+.4f}", f"{change.min():+.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["tables", "labels", "outputs", "forest"])
    parser.add_argument("--against", type=lambda path: Path(path).resolve(), metavar="CHECKOUT")
    parser.add_argument("--sets", type=Path, metavar="FOLDER", help="also compare scores on these")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    columns = ["work", "time", "beside", "ratio", "in processor time", "peak memory"]
    print_header(f"Best of {options.repeats}", columns)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in (part for part in options.parts if part != "forest"):
            for work, pair in comparisons(part, options.against).items():
                print_ratio(work, *pair, folder, options.repeats)
        if "forest" in options.parts:
            beside_a_forest(folder, options.repeats)
        if options.sets and options.against:
            scores_beside(options.against, options.sets, folder)


if __name__ == "__main__":
    main()
