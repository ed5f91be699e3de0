"""Sort a grid's rows into the header, the data and the rest, and say what was left out."""

import numpy as np
import pyarrow.compute as pc

from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.reading.footer import footer_rows, statistics
from metricviz.reading.grid import Grid, find_rows, is_empty, sample, stripped
from metricviz.reading.header import Body, find_start, is_doubtful, units_rows
from metricviz.reading.notes import note
from metricviz.reading.options import WHITESPACE, Reading
from metricviz.reading.spelling import Kind, kind_of
from metricviz.wording import counted, numbered, quoted

HEAD_ROWS = 200


class Rows:
    """`grid` is the data alone. `header` is None, and `header_row` 0, if there are no names."""

    def __init__(self, grid: Grid, reading: Reading) -> None:
        self.grid, self._reading = grid, reading
        self._word = "line" if reading.format == "text" else "row"
        self.findings: list[Finding] = []
        self.header: list[str] | None = None
        self.header_row = 0
        first = min(grid.index_of(reading.header_row or 0), len(grid) - 1)
        self._body = Body(grid.rows(first, HEAD_ROWS))
        self._take_header()
        self._drop_other_rows()
        self._check_lengths()

    def _take_header(self) -> None:
        grid, body, wanted = self.grid, self._body, self._reading.header_row
        start, is_header = find_start(body) if wanted is None else (body.first_row(), False)
        if wanted:
            start, is_header = body.head[0], True
        if wanted and start.line != wanted:
            raise InputError(
                f"The header row is set to {wanted}, but {self._word} {wanted} is "
                f"{'past the end of the table' if wanted > start.line else 'empty'}. Set it to "
                f"the {self._word} with the column names, or to 0 if there is none."
            )
        n_above = grid.index_of(start.line)
        self._report("title_rows", grid.lines[:n_above])
        if is_header:
            self.header, self.header_row = grid.whole_row(n_above), start.line
            self._report("numeric_header", [start.line] * is_doubtful(start, body))
            units = [] if "units" in self._reading.keep else units_rows(start, body)
            self._report("units_row", [row.line for row in units])
            n_above += 1 + len(units)
        else:
            self._report("no_header", [start.line])
        self.grid = grid.without(slice(n_above))

    def _drop_other_rows(self) -> None:
        if self.header and "headers" not in self._reading.keep:
            repeated = find_rows(self.grid.cells, self.header)
            self._report("repeated_header", self.grid.lines[repeated])
            self.grid = self.grid.without(repeated)
        if not len(self.grid):
            raise InputError(
                "The file has a header but no rows of data. Choose a file that has data, "
                "or set the header row if the wrong one was taken."
            )
        if "footer" not in self._reading.keep:
            footer = footer_rows(self.grid, self._body)
            self._report("footer", [row.line for row in footer])
            self.grid = self.grid.without(slice(len(self.grid) - len(footer), None))
            last = self.grid.rows(len(self.grid) - 1)
            self._report("kept_total", [row.line for row in last if np.sum in statistics(row)])
        blank, lines = self.grid.blank_lines, self.grid.lines
        self._report("empty", blank[(blank > lines[0]) & (blank < lines[-1])])

    def _check_lengths(self) -> None:
        grid, header, separator = self.grid, self.header, self._reading.separator
        usual = int(np.bincount(grid.lengths).argmax())
        if header and header[0] == "#" and len(header) == usual + 1:  # as `numpy.savetxt` writes it
            header = header[1:]
        elif header and usual == len(header) + 1 and _starts_with_names(grid, usual):
            header = ["", *header]
        self.header, width = header, len(header) if header else usual

        if spare := [column for column in grid.cells.columns[width:] if not is_empty(column)]:
            row = min(pc.is_valid(stripped(column)).index(True).as_py() for column in spare)
            filled = list(filter(None, grid.whole_row(row)))
            remedy = (
                "If runs of tabs part the cells, set the separator to spaces (--separator spaces)."
                if separator == "\t" and len(filled) <= width
                else "Quote a cell that holds the separator, or set the separator or header row."
            )
            raise InputError(
                f"Line {grid.lines[row]:,} has {grid.lengths[row]:,} cells where the table has "
                f"{counted(width, 'column')}; the last is {quoted(filled[-1])}. {remedy}"
            )
        n_named = max(i + 1 for i, name in enumerate(header) if name) if header else width
        uneven = np.flatnonzero((grid.lengths < n_named) | (grid.lengths > max(width, usual)))
        if len(uneven) and separator == WHITESPACE:
            raise InputError(
                f"Line {grid.lines[uneven[0]]:,} has {counted(grid.lengths[uneven[0]], 'cell')} "
                f"where the table has {width:,}, and spaces do not show which is missing. "
                "Write NA in the empty cells, or save the table as CSV."
            )
        self._report("short_rows", grid.lines[uneven])

    def _report(self, code: str, lines: list[int] | np.ndarray) -> None:
        if len(lines):
            (row,) = self.grid.rows(self.grid.index_of(lines[0]))
            places, cells = numbered(self._word, list(lines)), quoted(", ".join(row.filled))
            self.findings.append(note(code, lines=places, what=places, line=row.line, cells=cells))


def _starts_with_names(grid: Grid, length: int) -> bool:
    """R writes no header cell for row names. They are words, or else whole and all different."""
    names = sample(grid.cells[0], HEAD_ROWS)
    numbers = [name for name in names if kind_of(name) is Kind.NUMBER]
    are_names = not numbers or (all(map(str.isdigit, numbers)) and len(set(names)) == len(names))
    return are_names and len(names) > 1 and not is_empty(grid.cells[length - 1])
