"""The sizes past which a table is refused."""

from metricviz.errors import InputError

MAX_FILE_BYTES = 200 * 2**20  # also for the table inside a gzip or zip
MAX_UNPACKED_BYTES = 2**30  # of a workbook
MAX_BROKEN_ROW_BYTES = 2**21  # of a row whose cells hold line breaks
MAX_ROWS = 1_000_000
MAX_COLUMNS = 16_384  # Excel's own width, which leaves room for columns that are no features
MAX_FEATURES = 5_000
MAX_CELLS = 50_000_000
MIN_ROWS = 10
MAX_MAGNITUDE = 1e60  # the loss takes fourth powers

SPARE_LINES = 1_000
_SAMPLE = "Take a sample of the rows, or fewer columns."


def check_bytes(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"{what} is over the limit of {limit / 2**20:,.0f} MB. {_SAMPLE}")


def check_shape(n_rows: int, n_columns: int, *, roughly: bool = False) -> None:
    """`roughly` is for a count of lines, of which some may be titles and every other blank."""
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,} "
            f"({MAX_FEATURES:,} of them as features). Keep fewer columns, or transpose "
            "the table if each column is a sample."
        )
    n_sure, has = (n_rows // 2 - SPARE_LINES, "has about") if roughly else (n_rows, "has")
    if n_sure > MAX_ROWS:
        raise InputError(
            f"The table {has} {n_rows:,} rows, and the limit is {MAX_ROWS:,}. "
            "Take a sample of the rows."
        )
    if n_sure * n_columns > MAX_CELLS:
        raise InputError(
            f"The table {has} {n_rows * n_columns:,} cells ({n_rows:,} rows × {n_columns:,} "
            f"columns), and the limit is {MAX_CELLS:,}. {_SAMPLE}"
        )
