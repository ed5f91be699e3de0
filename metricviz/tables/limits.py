"""The sizes past which a table is refused."""

MAX_FILE_BYTES = 200 * 2**20  # also for the table inside a gzip or zip
MAX_UNPACKED_BYTES = 2**30  # of a workbook
MAX_BROKEN_ROW_BYTES = 2**21  # of a row whose cells hold line breaks
MAX_ROWS = 1_000_000
MAX_COLUMNS = 16_384  # Excel's own width, which leaves room for columns that are no features
MAX_FEATURES = 5_000
MAX_CELLS = 50_000_000
MIN_ROWS = 10
MAX_MAGNITUDE = 1e60  # the loss takes fourth powers
