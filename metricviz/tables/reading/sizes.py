"""Refuse what is too large before the time is spent on it."""

from metricviz.errors import InputError
from metricviz.tables import limits

# Excel's own width. It leaves room beyond the feature limit for targets and columns set aside.
MAX_COLUMNS = 16_384
# Titles, headers and footers are lines too, and cannot be told from rows before parsing.
SPARE_LINES = 1_000


def check_bytes(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(
            f"{what} is {size / 2**20:,.1f} MB, and the limit is {limit / 2**20:,.0f} MB. "
            "Save a sample of the rows, or fewer columns."
        )


def check_shape(n_rows: int, n_columns: int, *, spare_rows: int = 0) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,} "
            f"({limits.MAX_FEATURES:,} of them as features). Keep fewer columns, or transpose "
            "the table if each column is a sample."
        )
    about = "about " if spare_rows else ""
    if n_rows - spare_rows > limits.MAX_ROWS:
        raise InputError(
            f"The table has {about}{n_rows:,} rows, and the limit is {limits.MAX_ROWS:,}. "
            "Save a sample of the rows."
        )
    if (n_rows - spare_rows) * n_columns > limits.MAX_CELLS:
        raise InputError(
            f"The table has {about}{n_rows * n_columns:,} cells ({n_rows:,} rows × {n_columns:,} "
            f"columns), and the limit is {limits.MAX_CELLS:,}. "
            "Save a sample of the rows, or fewer columns."
        )
