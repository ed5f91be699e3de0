"""Time `read_table` against plain `pandas.read_csv`: `python -m benchmarks.reading [FOLDER]`.

FOLDER is another checkout, such as a release, whose reader is timed in the same run.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from pandas import read_csv

from benchmarks.measuring import best_seconds, print_header, print_row
from metricviz import read_table

SHAPES = [(200, 5_000), (100_000, 50), (1_000_000, 20)]
HERE = Path(__file__).parents[1]
TIMER = """
import sys, time, timeit
from metricviz import read_table

def once():
    start = time.process_time()
    return timeit.timeit(lambda: read_table(sys.argv[1]), number=1), time.process_time() - start

print([min(times) for times in zip(once(), once())])
"""


def write_table(path: Path, n_rows: int, n_columns: int) -> None:
    rng = np.random.default_rng(0)
    columns = {f"x{i}": rng.normal(size=n_rows).round(5) for i in range(n_columns - 1)}
    columns["label"] = rng.choice(["red", "green", "blue"], n_rows)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        file.write((",".join(columns) + "\n").encode())
        pyarrow.csv.write_csv(pa.table(columns), file, options)


def seconds_in(checkout: Path, path: Path) -> list[float]:
    """Elapsed and processor time, in a process that imports metricviz from the checkout."""
    command = [sys.executable, "-c", TIMER, str(path)]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def compare_checkouts(paths: dict[str, Path], other: Path) -> None:
    columns = ["table", "this", "other", "ratio", "ratio of processor time"]
    print_header("`read_table` against another checkout, best of six", columns)
    for table, path in paths.items():
        turns = [[seconds_in(checkout, path) for checkout in (HERE, other)] for _ in range(3)]
        ours, theirs = np.min(turns, axis=0)
        ratios = [f"{ratio:.2f}×" for ratio in ours / theirs]
        print_row(table, f"{ours[0]:.3g} s", f"{theirs[0]:.3g} s", *ratios)


def main(other: Path | None = None) -> None:
    print_header("Reading a CSV, best of three", ["table", "`read_table`", "`read_csv`", "ratio"])
    with tempfile.TemporaryDirectory() as folder:
        paths = {}
        for n_rows, n_columns in SHAPES:
            table = f"{n_rows:,}×{n_columns:,}"
            paths[table] = path = Path(folder) / f"{n_rows}.csv"
            write_table(path, n_rows, n_columns)
            ours, plain = best_seconds(partial(read_table, path), partial(read_csv, path))
            print_row(table, f"{ours:.3g} s", f"{plain:.3g} s", f"{ours / plain:.2f}×")
        if other:
            compare_checkouts(paths, other)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:2]))
