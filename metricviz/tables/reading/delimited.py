"""Split text into rows and cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from metricviz.errors import InputError
from metricviz.tables.reading.grid import Cells, Grid, Row, text_array
from metricviz.tables.reading.options import WHITESPACE

SEPARATORS = [",", ";", "\t", "|", " "]
SNIFFED_BYTES = 20_000
SNIFFED_LINES = 5
MAX_SNIFFED_BYTES = 150_000
PROBED_CELLS = 5_000
CELLS_PER_BATCH = 500_000
# Small blocks stay in the processor's cache, but each block costs a little for every column.
BLOCK_BYTES_PER_COLUMN = 2**14
MIN_BLOCK_BYTES = 2**19

_PLAIN_NUMBER = re.compile(r"(?:-?\d*\.?\d+(?:[eE][-+]?\d+)?)?")
_SURE_DECIMAL = re.compile(r"(?!-?[1-9]\d{0,2}\.\d{3}$)-?\d*\.\d+(?:[eE][-+]?\d+)?")
_ALIGNED_DECIMAL_COMMA = re.compile(
    r"((?:  |^)-?[\d.]+),(?=\d+(?:  | [-\d]))|(  -?[\d.]+),(?=\d+(?: |$))", re.M
)


def sniff_separator(utf8: bytes) -> str:
    # Whole lines, and several of them even when the table is wide.
    start = utf8[:MAX_SNIFFED_BYTES]
    if len(utf8) > len(start) and b"\n" in start:
        start = start[: start.rindex(b"\n")]
    n_lines = max(SNIFFED_LINES, start.count(b"\n", 0, SNIFFED_BYTES))
    sample = b"\n".join(start.split(b"\n")[:n_lines]).decode(errors="ignore")
    # The sniffer favours commas, even those inside the numbers of an aligned table.
    sample = _ALIGNED_DECIMAL_COMMA.sub(r"\1\2.", sample)
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS)
    separator = (dialect and dialect.delimiter) or ","
    return WHITESPACE if separator == " " else separator


def split_rows(utf8: bytes, separator: str) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8", newline="\n")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _refuse_swallowed_rows(cells, separator, line)
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {line:,} has a cell of more than {csv.field_size_limit():,} characters. "
            "Look there for a quotation mark that is never closed, or set the separator."
        ) from None


def grid_of_rows(rows: Iterable[Row], width: int) -> Grid:
    """Each row has `width` cells."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    rows = iter(rows)
    while batch := list(islice(rows, CELLS_PER_BATCH // width + 1)):
        lines += (row.line for row in batch)
        for column, cells in zip(chunks, zip(*(r.cells for r in batch), strict=True), strict=True):
            column.append(text_array(cells))
    columns = [Cells(pa.chunked_array(column, pa.string())) for column in chunks]
    return Grid(columns, np.array(lines, dtype=int), "line")


def regular_grid(
    utf8: bytes, separator: str, width: int, first_rows: list[Row], after_line: int
) -> Grid | None:
    """The fast path, for one row of `width` cells on each line. Return None for other text."""
    start, stop = 0, len(utf8)
    for _ in range(after_line):
        start = utf8.find(b"\n", start) + 1 or stop
    while stop > start and utf8[stop - 1] == ord("\n"):
        stop -= 1
    has_quotes = utf8.find(b'"', start) >= 0
    if not separator.isascii() or (has_quotes and _has_spaced_quote(utf8, separator)):
        return None
    body = pa.py_buffer(utf8)[start : stop + 1]
    types = _likely_types(first_rows, width)
    table = _parse(body, separator, types)
    if table is None and pa.float64() in types:  # a later cell is not a plain number
        table = _parse(body, separator, [pa.string()] * width)
    if table is None:
        return None
    if has_quotes and table.num_rows != utf8.count(b"\n", start, stop) + 1:
        return None
    lines = np.arange(table.num_rows) + after_line + 1
    return Grid([Cells(column) for column in table.columns], lines, "line")


def _likely_types(first_rows: list[Row], width: int) -> list[pa.DataType]:
    """Floats for the columns that start with plain numbers and show the mark to be a point."""
    rows = [row.cells for row in first_rows[: PROBED_CELLS // width + 3] if len(row.cells) == width]
    return [
        pa.float64()
        if any(map(_SURE_DECIMAL.fullmatch, cells)) and all(map(_PLAIN_NUMBER.fullmatch, cells))
        else pa.string()
        for cells in zip(*rows, strict=True)
    ] or [pa.string()] * width


def _parse(body: pa.Buffer, separator: str, types: list[pa.DataType]) -> pa.Table | None:
    names = [str(column) for column in range(len(types))]
    block_size = max(MIN_BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN * len(types))
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=block_size),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None


def _has_spaced_quote(utf8: bytes, separator: str) -> bool:
    return b' "' in utf8 and (f'{separator} "'.encode() in utf8 or b'  "' in utf8)


def _refuse_swallowed_rows(cells: list[str], separator: str, line: int) -> None:
    """A quoted cell may span lines, but not lines that are as wide as rows of the table."""
    for cell in cells:
        inner = cell.split("\n")[1:]
        n_row_like = sum(part.count(separator) >= max(1, len(cells) - 1) for part in inner)
        if n_row_like and 2 * n_row_like >= len(inner):
            raise InputError(
                f"Line {line:,} opens a quotation mark that is not closed there, so the next "
                "rows would be read as one cell. Close or remove the quotation mark."
            )
