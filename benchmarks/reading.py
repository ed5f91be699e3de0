"""Time `read_table` against plain `pandas.read_csv`: `python -m benchmarks.reading`."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from pandas import read_csv

from metricviz.tables.reading import read_table

SHAPES = [(150, 5), (100, 5_000), (100_000, 50), (1_000_000, 20)]
REPEATS = 3


def write_table(path: Path, n_rows: int, n_columns: int) -> None:
    rng = np.random.default_rng(0)
    columns = {f"x{i}": rng.normal(size=n_rows).round(5) for i in range(n_columns - 1)}
    columns["label"] = rng.choice(["red", "green", "blue"], n_rows)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        file.write((",".join(columns) + "\n").encode())
        pyarrow.csv.write_csv(pa.table(columns), file, options)


def seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    read(path)
    return time.perf_counter() - start


def main() -> None:
    print(f"{'table':>16} {'MB':>6} {'read_csv':>10} {'read_table':>11} {'ratio':>6}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for n_rows, n_columns in SHAPES:
            write_table(path, n_rows, n_columns)
            # Taking turns exposes both readers to the same load on the machine.
            turns = [(seconds(read_csv, path), seconds(read_table, path)) for _ in range(REPEATS)]
            plain, ours = np.min(turns, axis=0)
            shape, megabytes = f"{n_rows:,}×{n_columns:,}", path.stat().st_size / 2**20
            print(f"{shape:>16} {megabytes:6.1f} {plain:9.3f}s {ours:10.3f}s {ours / plain:6.2f}")


if __name__ == "__main__":
    main()
