"""Find how text is delimited, and split it into cells."""

import re
from collections import defaultdict
from statistics import mode

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from metricviz.errors import InputError
from metricviz.tables import limits
from metricviz.tables.finding import Finding
from metricviz.tables.reading.grid import Grid
from metricviz.tables.reading.notes import note
from metricviz.tables.reading.options import WHITESPACE
from metricviz.tables.reading.sizes import check_shape
from metricviz.wording import numbered, quoted

SEPARATORS = [",", ";", "\t", "|", " "]
SAMPLED_BYTES = 20_000
SAMPLED_LINES = 5
MAX_SAMPLED_BYTES = 150_000
# Small blocks stay in the processor's cache, but each block costs a little for every column.
BLOCK_BYTES_PER_COLUMN = 2**14
SCANNED_BYTES = 2**18

# For each way of quoting: the mark, the escape, and the pattern of a whole quoted cell.
_QUOTING = {
    "double": ('"', False, r'"(?:[^"]++|"")*+"'),
    "single": ("'", False, r"'(?:[^']++|'')*+'"),
    "backslash": ('"', "\\", r'"(?:[^"\\]++|""|\\[\s\S])*+"'),
    "none": (False, False, r"(?!)"),
}
_NO_QUOTES = "set the quotation marks to none (--quotes none)"
_END = ord("\n")
_STAND_IN = "\x1f"  # for a separator that is not ASCII, which the parser cannot take


def sniff(utf8: bytes, quotes: str | None) -> tuple[str, str | None]:
    """Return the separator, and the way of quoting unless it is the usual one."""
    dialect = clevercsv.Sniffer().sniff(_sample(utf8), delimiters=SEPARATORS)
    if dialect is None:
        return ",", quotes
    if dialect.delimiter == " ":
        return WHITESPACE, None
    if dialect.escapechar == "\\" and dialect.quotechar == '"' and not quotes:
        raise InputError(
            'Some cells hold \\". If that stands for a quotation mark, set the quotation marks to '
            "backslash (--quotes backslash); otherwise set them to double."
        )
    return dialect.delimiter or ",", quotes or ("single" if dialect.quotechar == "'" else None)


def split(utf8: bytes, separator: str, quotes: str) -> tuple[Grid, list[Finding]]:
    utf8 = utf8 if utf8.endswith(b"\n") else utf8 + b"\n"
    if not separator.isascii():
        utf8 = utf8.replace(separator.encode(), _STAND_IN.encode())
    delimiter = separator if separator.isascii() else _STAND_IN
    mark, _, quoted_cell = _QUOTING[quotes]
    has_quotes = bool(mark) and str(mark).encode() in utf8
    if has_quotes and re.search(f" {mark}(?<=[ {re.escape(delimiter)}]..)".encode(), utf8):
        # The parser honours a quotation mark only as a cell's very first character.
        spaced = rf"(?<![^\n{re.escape(delimiter)}]) *({quoted_cell})"
        utf8 = re.sub(spaced.encode(), rb"\1", utf8)

    lines = re.sub(quoted_cell, "", _sample(utf8)).split("\n")
    width = 1 + mode([line.count(delimiter) for line in reversed(lines) if line] or [0])
    codes, starts = np.frombuffer(utf8, np.uint8), range(0, len(utf8), SCANNED_BYTES)
    ends = np.hstack([at + np.flatnonzero(codes[at : at + SCANNED_BYTES] == _END) for at in starts])
    check_shape(len(ends), width, roughly=True)
    longest_line = int(np.diff(ends, prepend=0).max())
    block_size = max(limits.MAX_BROKEN_ROW_BYTES, BLOCK_BYTES_PER_COLUMN * width, 2 * longest_line)
    try:
        cells, lengths = _parse_ragged(utf8, delimiter, quotes, width, block_size)
    except pa.ArrowInvalid:
        raise InputError(
            f"A quoted cell runs over many lines for more than {block_size / 2**20:,.0f} MB, which "
            f"is the limit. Look for a quotation mark that is not closed, or {_NO_QUOTES}."
        ) from None

    spans = np.ones(len(cells), int)
    if has_quotes and len(cells) != len(ends):
        spans += sum(pc.count_substring(c, "\n").fill_null(0).to_numpy() for c in cells.columns)
    if delimiter != separator:
        columns = [pc.replace_substring(c, delimiter, separator) for c in cells.columns]
        cells = pa.table(columns, names=cells.column_names)
    grid = Grid(cells, np.cumsum(spans) - spans + 1, lengths)
    return grid, _check_line_breaks(utf8, grid, spans, delimiter, quotes) if spans.max() > 1 else []


def _sample(utf8: bytes) -> str:
    """Whole lines, and several of them even when the table is wide."""
    n_lines = max(SAMPLED_LINES, utf8.count(b"\n", 0, SAMPLED_BYTES) + 1)
    lines = utf8[:MAX_SAMPLED_BYTES].splitlines(keepends=True)
    whole = lines[:-1] if len(utf8) > MAX_SAMPLED_BYTES else lines
    return b"".join(whole[:n_lines] or lines).decode(errors="ignore")


def _parse_ragged(
    utf8: bytes, delimiter: str, quotes: str, width: int, block_size: int
) -> tuple[pa.Table, np.ndarray]:
    """The parser takes rows of one length, so the others are set aside and parsed by length."""
    others: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        others[row.actual_columns][row.number - 1] = row.text
        return "skip"

    def parse(text: bytes, length: int) -> pa.Table:
        names, (mark, escape, _) = list(map(str, range(length))), _QUOTING[quotes]
        return pyarrow.csv.read_csv(
            pa.BufferReader(text),
            # Rows are numbered only without threads.
            pyarrow.csv.ReadOptions(use_threads=False, block_size=block_size, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char=mark,
                escape_char=escape,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )

    usual = parse(utf8, width)
    lengths = np.full(len(usual) + sum(map(len, others.values())), width)
    for length, rows in others.items():
        lengths[list(rows)] = length
    if (longest := lengths.max()) > width and len(lengths) * longest > 2 * limits.MAX_CELLS:
        raise InputError(
            f"Row {lengths.argmax() + 1:,} has {longest:,} cells where most have {width:,}. "
            "Delete that row, or set the separator."
        )
    check_shape(0, longest)
    parts = {n: parse("\n".join(rows.values()).encode() + b"\n", n) for n, rows in others.items()}
    parts[width] = usual
    in_turn = list(dict.fromkeys(lengths[np.diff(lengths, prepend=0) != 0].tolist()))
    cells = pa.concat_tables([parts[length] for length in in_turn], promote_options="default")
    places = np.concatenate([np.flatnonzero(lengths == length) for length in in_turn])
    return cells if (np.diff(places) == 1).all() else cells.take(places.argsort()), lengths


def _check_line_breaks(
    utf8: bytes, grid: Grid, spans: np.ndarray, delimiter: str, quotes: str
) -> list[Finding]:
    """A quoted cell may hold line breaks, but a stray quotation mark must not swallow rows."""
    (mark, escape, quoted_cell), between = _QUOTING[quotes], re.escape(delimiter)
    escaped = r"\\[\s\S]|" if escape else ""
    cell = rf"(?:{quoted_cell} *|(?!{mark})(?:{escaped}[^{between}\n])*+)"
    well_formed = re.compile(rf"{cell}(?:{between}{cell})*+")
    alone = re.compile(rf"(?:^|{between}){mark} *(?:{between}|$)")
    file_lines, doubtful = utf8.decode().split("\n"), []
    for row in np.flatnonzero(spans > 1):
        line = int(grid.lines[row])
        lines = file_lines[line - 1 : line - 1 + spans[row]]
        n_least = max(1, grid.lengths[row] - 1)
        are_like_rows = all(part.count(delimiter) >= n_least for part in lines if part)
        if are_like_rows and alone.search(lines[0]):
            raise InputError(
                f"Line {line:,} has a quotation mark alone in a cell, like a ditto mark, so the "
                "next rows would be read as one cell. Replace each ditto mark with the value "
                f"that it stands for, or {_NO_QUOTES}."
            )
        if not well_formed.fullmatch("\n".join(lines)):
            raise InputError(
                f"Line {line:,} opens a quotation mark that is not closed ({quoted(lines[0])}), "
                f"so the next rows would be read as one cell. Close it, or {_NO_QUOTES}."
            )
        if are_like_rows:
            doubtful.append(line)
    return [note("line_breaks", lines=numbered("line", doubtful))] if doubtful else []
