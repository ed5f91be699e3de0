"""The reader's speed, numbers as people write them, and the cost of many flags.

python -m benchmarks.reading speed|written|flags
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.measuring import best_seconds, print_header, print_row
from metricviz import diagnose, read_table

SHAPES = [(200, 5_000), (100_000, 50), (1_000_000, 20)]
# Each spells a whole number from 60 to 2,999. A band stands for its middle.
SPELLINGS = {
    "`124 bhp`": "{} bhp".format,
    "`92,000 kms`": lambda n: f"{1000 * n:,} kms",
    "`$975k`, `$1.2M`": lambda n: f"${n}k" if n < 1000 else f"${n / 1000}M",
    "`512MB`, `1.5GB`": lambda n: f"{n}MB" if n < 1000 else f"{n / 1000}GB",
    "`600 - 619`": lambda n: f"{n // 20 * 20} - {n // 20 * 20 + 19}",
    "`3 hr 5 min`": lambda n: f"{n // 60} hr {n % 60} min",
    "`31:07`": lambda n: f"{n // 60}:{n % 60:02}",
    "`5'11\"`": lambda n: f"{n // 12}'{n % 12}\"",
}


def write_table(path: Path, n_rows: int, n_columns: int) -> None:
    rng = np.random.default_rng(0)
    columns = {f"x{i}": rng.normal(size=n_rows).round(5) for i in range(n_columns - 1)}
    columns["label"] = rng.choice(["red", "green", "blue"], n_rows)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        file.write((",".join(columns) + "\n").encode())
        pyarrow.csv.write_csv(pa.table(columns), file, options)


def speed() -> None:
    print_header("Reading a CSV, best of three", ["table", "`read_table`", "`read_csv`", "ratio"])
    with tempfile.TemporaryDirectory() as folder:
        for n_rows, n_columns in SHAPES:
            table = f"{n_rows:,}×{n_columns:,}"
            path = Path(folder) / f"{n_rows}.csv"
            write_table(path, n_rows, n_columns)
            ours, plain = best_seconds(partial(read_table, path), partial(pd.read_csv, path))
            print_row(table, f"{ours:.3g} s", f"{plain:.3g} s", f"{ours / plain:.2f}×")


def written() -> None:
    rng = np.random.default_rng(0)
    clean = pd.DataFrame({"x": rng.integers(60, 3_000, 300), "a": rng.normal(size=300)})
    clean["y"] = clean["x"] / 1_000 + 0.3 * clean["a"] + rng.normal(0, 0.2, 300)
    print_header("The best distance's R²", ["cells", "as written", "clean twin"])
    twin = diagnose(clean, "y").scores["mean"].max()
    for name, spell in SPELLINGS.items():
        score = diagnose(clean.assign(x=clean["x"].map(spell)), "y").scores["mean"].max()
        print_row(name, f"{score:.3f}", f"{twin:.3f}")


def flags() -> None:
    rng = np.random.default_rng(0)
    answers = rng.random((2_000, 300)) < 0.4
    y = np.where(answers[:, :5].sum(axis=1) + rng.normal(size=2_000) > 2, "a", "b")
    diagnose(answers[:60, :4] * 1, y[:60])  # so that neither pays for the imports
    seconds = []
    for cells in answers * 1, np.where(answers, "yes", "no"):
        start = time.process_time()
        diagnose(pd.DataFrame(cells), y, progress=False)
        seconds.append(time.process_time() - start)
    print_header("2,000 rows of 300 flags, processor time", ["0 and 1", "yes and no", "ratio"])
    print_row(*(f"{taken:.3g} s" for taken in seconds), f"{seconds[1] / seconds[0]:.2f}×")


if __name__ == "__main__":
    {"speed": speed, "written": written, "flags": flags}[sys.argv[1] if sys.argv[1:] else "speed"]()
