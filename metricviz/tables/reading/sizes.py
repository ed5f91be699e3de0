"""Refuse what is too large before the time is spent on it."""

from metricviz.errors import InputError
from metricviz.tables import limits

SPARE_LINES = 1_000
_SAMPLE = "Take a sample of the rows, or fewer columns."


def check_bytes(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"{what} is over the limit of {limit / 2**20:,.0f} MB. {_SAMPLE}")


def check_shape(n_rows: int, n_columns: int, *, roughly: bool = False) -> None:
    """`roughly` is for a count of lines, of which some may be titles and every other blank."""
    if n_columns > limits.MAX_COLUMNS:
        raise InputError(
            f"The table has {n_columns:,} columns, and the limit is {limits.MAX_COLUMNS:,} "
            f"({limits.MAX_FEATURES:,} of them as features). Keep fewer columns, or transpose "
            "the table if each column is a sample."
        )
    n_sure, has = (n_rows // 2 - SPARE_LINES, "has about") if roughly else (n_rows, "has")
    if n_sure > limits.MAX_ROWS:
        raise InputError(
            f"The table {has} {n_rows:,} rows, and the limit is {limits.MAX_ROWS:,}. "
            "Take a sample of the rows."
        )
    if n_sure * n_columns > limits.MAX_CELLS:
        raise InputError(
            f"The table {has} {n_rows * n_columns:,} cells ({n_rows:,} rows × {n_columns:,} "
            f"columns), and the limit is {limits.MAX_CELLS:,}. {_SAMPLE}"
        )
