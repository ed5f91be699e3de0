"""Read CSV, TSV and space-aligned text as far as a grid of cells."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

import numpy as np

from metricviz.core.arrays import row_blocks
from metricviz.errors import InputError
from metricviz.tables.reading.aligned import split_aligned
from metricviz.tables.reading.decoding import decode
from metricviz.tables.reading.delimited import (
    grid_of_rows,
    regular_grid,
    sniff_separator,
    split_rows,
)
from metricviz.tables.reading.grid import Grid, RawTable, Row
from metricviz.tables.reading.header import HEAD_ROWS, Layout, find_layout
from metricviz.tables.reading.options import WHITESPACE, Reading
from metricviz.tables.reading.sizes import SPARE_LINES, check_shape
from metricviz.tables.reading.source import empty_file
from metricviz.tables.reading.spelling import Kind, kind_of
from metricviz.wording import counted, quoted

WORDS_IN_A_SENTENCE = 5


def read_text(
    content: bytes, encoding: str | None, separator: str | None, header_row: int | None
) -> RawTable:
    utf8, encoding = decode(content, encoding)
    separator = separator or sniff_separator(utf8)
    n_lines = _count_lines(utf8)
    _check_lines(utf8, n_lines, 1)
    _check_first_line(utf8, separator)

    rows: Callable[[], Iterator[Row]]
    if separator == WHITESPACE:
        rows = split_aligned(utf8.decode()).__iter__
    else:
        rows = partial(split_rows, utf8, separator)
    head = _head(rows(), header_row or 0)
    _refuse_prose(head, separator)
    layout = find_layout(head, header_row, "line")
    header, width = _header_and_width(layout, head)
    _check_lines(utf8, n_lines, width)

    is_aligned = separator == WHITESPACE
    evener = _Evener(width, header, layout.last_line, is_aligned=is_aligned)
    grid = None
    if not is_aligned:
        first_rows = [row for row in head if row.line > layout.last_line]
        grid = regular_grid(utf8, separator, width, first_rows, layout.last_line)
    if grid is None:
        body = (row for row in rows() if row.line > layout.last_line)
        grid = grid_of_rows(map(evener.even, body), width)
    if header is not None:
        _refuse_cells_past_header(grid, len(header))
    reading = Reading("text", encoding, separator, header_row=layout.header_row)
    return RawTable(header, grid, reading, layout.findings, tuple(evener.uneven_lines))


def _count_lines(utf8: bytes) -> int:
    """Several times quicker than `bytes.count`."""
    codes = np.frombuffer(utf8, np.uint8)
    blocks = row_blocks(len(codes), 1)
    return int(sum(np.count_nonzero(codes[block] == ord("\n")) for block in blocks))


def _check_lines(utf8: bytes, n_lines: int, width: int) -> None:
    try:
        check_shape(n_lines, width, spare_rows=SPARE_LINES)
    except InputError:
        # Some Windows programs follow every row with a blank line.
        check_shape(n_lines - utf8.count(b"\n\n"), width, spare_rows=SPARE_LINES)


def _check_first_line(utf8: bytes, separator: str) -> None:
    """Splitting a line of millions of cells would take long."""
    line = io.BytesIO(utf8).readline()
    if separator != WHITESPACE and b'"' not in line:
        check_shape(0, line.count(separator.encode()) + 1)


def _head(rows: Iterable[Row], header_row: int) -> list[Row]:
    head: list[Row] = []
    filled = (row for row in rows if any(map(str.strip, row.cells)))
    for row in islice(filled, header_row + HEAD_ROWS):
        check_shape(0, len(row.cells))
        head.append(Row(row.line, [cell.strip() for cell in row.cells]))
        if row.line >= header_row + HEAD_ROWS and len(head) >= HEAD_ROWS:
            break
    if not head:
        raise empty_file()
    return head


def _refuse_prose(head: list[Row], separator: str) -> None:
    cells = [cell for row in head[-20:] for cell in row.cells[:50] if cell]
    if 5 * sum(kind_of(cell) is not Kind.TEXT for cell in cells) > len(cells):
        return
    length, n_usual = Counter(len(row.cells) for row in head).most_common(1)[0]
    n_words = sum(len(cell.split()) for cell in cells) / len(cells)
    is_ragged = n_usual < 0.7 * len(head) and (separator == WHITESPACE or n_words >= 3)
    if (is_ragged and len(head) > 2) or (length == 1 and n_words >= WORDS_IN_A_SENTENCE):
        raise InputError(
            "The file is not a table: its lines do not divide into the same columns. "
            "If it is one, set the separator; otherwise save the data as CSV."
        )


def _header_and_width(layout: Layout, head: list[Row]) -> tuple[list[str] | None, int]:
    body = [row.cells for row in head if row.line > layout.last_line]
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else 0
    if layout.header is None:
        return None, usual
    header = layout.header.cells
    if header[0] == "#" and usual and len(header) == usual + 1:  # as `numpy.savetxt` writes it
        header = header[1:]
    if usual == len(header) + 1 and _has_row_names([row for row in body if len(row) == usual]):
        header = ["", *header]
    return header, max(len(header), usual)


def _has_row_names(body: list[list[str]]) -> bool:
    """R writes no header cell for its row names, which are distinct and never fractions."""
    names = [row[0] for row in body]
    return (
        any(row[-1] for row in body)
        and len(set(names)) == len(names) > 1
        and all(name.isdigit() or kind_of(name) in (Kind.TEXT, Kind.DATE) for name in names)
    )


class _Evener:
    """Brings rows to one width, and remembers those that needed it."""

    def __init__(
        self, width: int, header: list[str] | None, after_line: int, *, is_aligned: bool
    ) -> None:
        self.width = width
        self.n_named = width if header is None else _n_up_to_last_filled(header)
        self.is_aligned = is_aligned
        self.uneven_lines: list[int] = []
        self.previous_line = after_line

    def even(self, row: Row) -> Row:
        follows_gap, self.previous_line = row.line > self.previous_line + 1, row.line
        if len(row.cells) == self.width:
            return row
        if self.is_aligned and _is_sentence(row.cells, follows_gap=follows_gap):
            row = Row(row.line, [" ".join(row.cells)])
        n_cells, n_filled = len(row.cells), _n_up_to_last_filled(row.cells)
        if n_cells > self.width and n_filled > self.n_named:
            raise _too_many_cells(row.line, n_filled, self.n_named, row.cells[n_filled - 1])
        if self.is_aligned and n_cells > 1:
            raise InputError(
                f"Line {row.line:,} has {counted(n_cells, 'cell')} where the table has "
                f"{self.width:,}, and spaces do not show which is missing. "
                "Write NA in the empty cells, or save the table as CSV."
            )
        if n_filled and not self.n_named <= n_cells <= self.width:
            self.uneven_lines.append(row.line)
        return Row(row.line, (row.cells + [""] * self.width)[: self.width])


def _is_sentence(words: list[str], *, follows_gap: bool) -> bool:
    is_remark = words[0].startswith("#") or words[0].endswith(":")
    return is_remark or (follows_gap and all(kind_of(word) is Kind.TEXT for word in words))


def _n_up_to_last_filled(cells: list[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _refuse_cells_past_header(grid: Grid, n_names: int) -> None:
    for column in grid.columns[n_names:]:
        if not column.is_empty():
            row = next(row for row in range(len(grid.lines)) if column.at(row))
            cells = grid.row(row)
            n_filled = _n_up_to_last_filled(cells)
            raise _too_many_cells(grid.lines[row], n_filled, n_names, cells[n_filled - 1])


def _too_many_cells(line: int, n_cells: int, width: int, last: str) -> InputError:
    return InputError(
        f"Line {line} has {n_cells:,} cells where the table has {counted(width, 'column')}; the "
        f"last is {quoted(last)}. Put quotation marks around cells that contain the separator, "
        "or set the separator or the header row."
    )
