"""Time `read_table` against plain `pandas.read_csv`: `python -m benchmarks.reading`."""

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


def write_table(path: Path, n_rows: int, n_columns: int) -> None:
    rng = np.random.default_rng(0)
    columns = {f"x{i}": rng.normal(size=n_rows).round(5) for i in range(n_columns - 1)}
    columns["label"] = rng.choice(["red", "green", "blue"], n_rows)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        file.write((",".join(columns) + "\n").encode())
        pyarrow.csv.write_csv(pa.table(columns), file, options)


def main() -> None:
    print_header("Reading a CSV, best of three", ["table", "`read_table`", "`read_csv`", "ratio"])
    with tempfile.TemporaryDirectory() as folder:
        for n_rows, n_columns in SHAPES:
            table = f"{n_rows:,}×{n_columns:,}"
            path = Path(folder) / f"{n_rows}.csv"
            write_table(path, n_rows, n_columns)
            ours, plain = best_seconds(partial(read_table, path), partial(read_csv, path))
            print_row(table, f"{ours:.3g} s", f"{plain:.3g} s", f"{ours / plain:.2f}×")


if __name__ == "__main__":
    main()
