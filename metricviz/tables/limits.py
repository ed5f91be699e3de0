"""The sizes past which a table is refused."""

MAX_FILE_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_ROWS = 1_000_000
MAX_FEATURES = 5_000
MAX_CELLS = 50_000_000
MIN_ROWS = 10
MAX_MAGNITUDE = 1e60  # the loss takes fourth powers
