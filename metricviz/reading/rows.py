"""Sort a grid's rows into titles, header, units, data and footer, and say what was left out."""

import math
import re
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from statistics import median_high, median_low

import numpy as np
import pyarrow.compute as pc

from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.reading.grid import Grid, Row, as_series, find_rows, is_empty, sample, stripped
from metricviz.reading.notes import note
from metricviz.reading.numerals import NumberReading
from metricviz.reading.options import WHITESPACE, Reading
from metricviz.reading.spelling import Kind, kind_of, value_of
from metricviz.wording import counted, numbered, quoted

HEAD_ROWS = 200

ROWS_SAMPLED = 30
MAX_UNITS_ROWS = 2

_REMARK = re.compile(r"# (?!of )|##|//|sep=")
_RULE = re.compile(r"[-–—]|[-=:+ ]{3,}")

MAX_FOOTER_ROWS = 20
CHECKED_NUMBERS = 7
TOLERANCE = 0.002  # the rows above were perhaps rounded after they were added up

_FOOTNOTE = re.compile(r"[#*\x1a]|```|---|.*:|\S+ \S+ \S")
_STATISTICS: dict[str, list[Callable[[np.ndarray], float]]] = {
    r"(?:grand |sub)?totals?|gesamt": [np.sum, np.mean],
    r"sum|summe": [np.sum],
    r"mean|average|avg": [np.mean],
    r"median": [np.median],
    r"min(?:imum)?": [np.min],
    r"max(?:imum)?": [np.max],
    r"count|n": [len],
    r"sd|std?\.? ?(?:dev\.?)?": [np.std, partial(np.std, ddof=1)],
    r"sem?": [lambda values: np.std(values, ddof=1) / len(values) ** 0.5],
    r"var": [np.var, partial(np.var, ddof=1)],
}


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
        start, is_header = _find_start(body) if wanted is None else (body.first_row(), False)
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
            self._report("numeric_header", [start.line] * _is_doubtful(start, body))
            units = [] if "units" in self._reading.keep else _units_rows(start, body)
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
            footer = _footer_rows(self.grid, self._body)
            self._report("footer", [row.line for row in footer])
            self.grid = self.grid.without(slice(len(self.grid) - len(footer), None))
            last = self.grid.rows(len(self.grid) - 1)
            self._report("kept_total", [row.line for row in last if np.sum in _statistics(row)])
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


class Body:
    """What a row of data looks like, judged from the later ones of the first rows."""

    def __init__(self, head: list[Row]) -> None:
        self.head = head
        later = head[max(len(head) // 3, min(1, len(head) - 1)) :][-ROWS_SAMPLED:]
        self.n_filled = median_high(len(row.filled) for row in later)
        self.length = median_high(row.length for row in later)
        self.kinds: dict[int, Kind] = {}  # of the columns of numbers or dates
        for column, cells in enumerate(zip(*(row.cells for row in later), strict=True)):
            kinds = Counter(map(kind_of, cells))
            for kind in Kind.NUMBER, Kind.DATE:
                if kinds[kind] and 2 * kinds[kind] >= kinds.total() - kinds[Kind.MISSING]:
                    self.kinds[column] = kind
        self.label_columns = [i for i in range(len(head[0].cells)) if i not in self.kinds]

    def below(self, row: Row) -> list[Row]:
        return [other for other in self.head if other.line > row.line]

    def is_wide(self, row: Row) -> bool:
        """Whether the row spreads over the table's width, as a title does not."""
        is_index_and_one = row.length == self.length == 2 and not row.cells[0]
        is_spread = 2 * len(row.filled) > self.n_filled or is_index_and_one
        return is_spread and not _REMARK.match(row.cells[0])

    def first_row(self) -> Row:
        """Of a table without a header."""
        rows = [row for row in self.head if not _REMARK.match(row.cells[0])]
        return next((row for row in rows if self.is_wide(row) or self.is_data(row)), self.head[0])

    def count_fits(self, row: Row) -> tuple[int, int]:
        """How many cells fit their column of numbers or dates, and how many do not."""
        pairs = [(kind_of(row.cells[column]), kind) for column, kind in self.kinds.items()]
        fits = [found is kind for found, kind in pairs if found is not Kind.MISSING]
        return sum(fits), len(fits) - sum(fits)

    def is_data(self, row: Row) -> bool:
        n_fit, n_misfit = self.count_fits(row)
        return n_fit > 0 and n_fit >= n_misfit

    def recurs(self, row: Row) -> bool:
        """Whether most of the row's labels turn up again in their columns, as names would not."""
        others = [other.cells for other in self.below(row) if other.cells != row.cells]
        labels = [i for i in self.label_columns if row.cells[i]]
        return 2 * sum(any(o[i] == row.cells[i] for o in others) for i in labels) > len(labels)

    def names_a_class(self, row: Row) -> bool:
        """Whether a cell sits above a column of repeating labels without being one of them."""
        for column in self.label_columns:
            labels = [other.cells[column] for other in self.below(row) if other.cells[column]]
            if 0 < 2 * len(set(labels)) <= len(labels) and row.cells[column] not in ("", *labels):
                return True
        return False

    def stands_out(self, row: Row) -> bool:
        """Whether most of the row's numbers are far from their columns, or alone in being whole."""
        verdicts, below = [], self.below(row)[:ROWS_SAMPLED]
        for column in self.kinds:
            value = value_of(row.cells[column])
            others = np.array([value_of(other.cells[column]) for other in below])
            others = others[np.isfinite(others)]
            if math.isfinite(value) and len(others):
                margin = np.ptp(others) if len(others) > 4 else 3 * np.abs(others).max()
                is_far = not others.min() - margin <= value <= others.max() + margin
                is_alone_whole = row.cells[column].isdigit() and np.mean(others % 1 != 0) > 0.7
                verdicts.append(is_far or is_alone_whole)
        return 2 * sum(verdicts) > len(verdicts)

    def steps(self, row: Row) -> np.ndarray:
        """From each of the row's first numbers to the next."""
        values = np.array([value_of(row.cells[column]) for column in self.kinds if column < 20])
        return np.diff(values[np.isfinite(values)])


def _find_start(body: Body) -> tuple[Row, bool]:
    """Return the table's first row, and whether it is a header.

    The header is the fullest row of words above the first full row of data.
    """
    wide = [row for row in body.head if body.is_wide(row)] or body.head
    full = [row for row in wide if len(row.filled) >= body.n_filled] or wide
    first = next(filter(body.is_data, full), None)
    if first is None:  # a table of labels alone
        start = full[0] if full[0].follows_gap or wide[0].length < body.length else wide[0]
        return start, not body.recurs(start)

    words = [row for row in wide if row.line < first.line and not body.is_data(row)]
    names = [r for r in words if r is wide[0] or (body.count_fits(r)[1] and not body.recurs(r))]
    best = max(names, key=lambda row: (_n_names(row, body), row.follows_gap), default=None)
    first = next(row for row in wide if body.is_data(row) and not (best and row.line < best.line))
    is_partial = best is None or len(best.filled) < len(first.filled) - 1
    if is_partial and _is_numeric_header(first, body):
        return first, True
    before = next((row for row in body.head if row.line == first.line - 1), None)
    if best is None and before and before.length == body.length and len(before.filled) > 1:
        best = before if body.count_fits(before)[1] else None  # few names, or "# " before them
    return (best, True) if best else (body.first_row(), False)


def _is_doubtful(header: Row, body: Body) -> bool:
    """Whether the names are numbers that could as well be data."""
    n_fit, n_misfit = body.count_fits(header)
    if n_fit <= max(1, n_misfit) or not body.below(header):
        return False
    return not (_is_ordered(body.steps(header)) and body.stands_out(header))


def _units_rows(header: Row, body: Body) -> list[Row]:
    """The rows under the header that have words, and no number, where the data has numbers."""
    units: list[Row] = []
    for row in body.below(header)[:MAX_UNITS_ROWS]:
        n_fit, n_misfit = body.count_fits(row)
        is_bare = bool(body.kinds) and not any(row.cells[column] for column in body.kinds)
        is_words = (n_misfit and not n_fit) or (is_bare and body.names_a_class(row))
        # Under wavelengths, a row that is as ordered and far from the data is a second axis.
        is_axis = all(len(steps := body.steps(r)) > 4 and _is_ordered(steps) for r in (header, row))
        is_units = is_words or (is_axis and body.stands_out(row))
        is_units = is_units and not body.recurs(row) and not _holds_classes(row)
        if not (is_units or all(map(_RULE.fullmatch, row.filled))):
            break
        units.append(row)
    return units


def _holds_classes(row: Row) -> bool:
    """In a table that lies on its side, the classes are a row: a name, then a few words."""
    name, *words = row.cells
    are_words = all(len(word) > 2 and word[0].isalpha() and "/" not in word for word in words)
    return bool(name) and are_words and 4 < 4 * len(set(words)) <= len(words)


def _n_names(row: Row, body: Body) -> int:
    n_words = sum(kind_of(cell) is not Kind.NUMBER for cell in row.filled)
    return min(n_words + (not row.cells[0]), body.length)


def _is_numeric_header(row: Row, body: Body) -> bool:
    """Tell names such as 400, 410, 420 from a first row of data."""
    below, steps = body.below(row), body.steps(row)
    if body.recurs(row):
        return False
    if body.count_fits(row)[1] or not below:
        return body.count_fits(row)[1] > 0
    if _is_even(steps) and not any(_is_even(body.steps(other)) for other in below[:ROWS_SAMPLED]):
        return True
    is_over_index = not row.cells[0] and all(other.cells[0] for other in below)
    is_named = is_over_index or body.names_a_class(row)
    return is_named + _is_ordered(steps) + body.stands_out(row) >= 2


def _is_ordered(steps: np.ndarray) -> bool:
    return steps.tolist() == [1] or (len(steps) > 1 and (all(steps > 0) or all(steps < 0)))


def _is_even(steps: np.ndarray) -> bool:
    return len(steps) > 1 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0)


def _footer_rows(grid: Grid, body: Body) -> list[Row]:
    """A row named like a statistic counts only if it holds that statistic of the rows above."""
    last_rows = grid.rows(max(1, len(grid) - MAX_FOOTER_ROWS), MAX_FOOTER_ROWS)
    footer: list[Row] = []
    for i, row in reversed(list(enumerate(last_rows))):
        after_gap = sum(other.follows_gap for other in last_rows[: i + 1][-5:]) == 1
        if not (_statistics(row) or _is_note(row, body, after_gap)):
            break
        column = grid.cells[grid.sampled[row.cells.index(row.filled[0])]]
        if 0 <= column.index(row.filled[0]).as_py() < grid.index_of(row.line):
            break  # a label like others
        footer.insert(0, row)

    @cache
    def numbers(i: int) -> np.ndarray:
        cells = as_series(grid.column(grid.sampled[i]))
        return NumberReading.of(cells).parsed(cells).to_numpy()

    def holds(row: Row, column: int) -> bool:
        value, above = numbers(column)[grid.index_of(row.line)], numbers(column)[: -len(footer)]
        above = above[np.isfinite(above)]
        n_decimals = len(f"{value:.10f}".rstrip("0").partition(".")[2])
        margin = 0.5 * 10.0**-n_decimals + TOLERANCE * abs(value)
        return len(above) > 1 and any(abs(of(above) - value) <= margin for of in _statistics(row))

    def is_footer(row: Row) -> bool:
        if not _statistics(row) or row.cells.index(row.filled[0]) in body.kinds:
            return True  # a note, or a word in a column of numbers, which is nobody's name
        checked = [i for i in body.kinds if kind_of(row.cells[i]) is Kind.NUMBER][:CHECKED_NUMBERS]
        return median_low(holds(row, i) for i in checked) if checked else bool(body.kinds)

    while not all(map(is_footer, footer)):
        del footer[0]
    return footer if len(footer) < MAX_FOOTER_ROWS else []


def _statistics(row: Row) -> list[Callable[[np.ndarray], float]]:
    """Those that the row's first cell may name."""
    name = "".join(row.filled[:1]).lower().removesuffix(":")
    return next((found for words, found in _STATISTICS.items() if re.fullmatch(words, name)), [])


def _is_note(row: Row, body: Body, after_gap: bool) -> bool:
    if body.length < 2 or not row.filled or kind_of(row.filled[0]) is not Kind.TEXT:
        return False
    n_fit, n_misfit = body.count_fits(row)
    is_apart, has_words = (
        after_gap or bool(_FOOTNOTE.match(row.filled[0])),
        n_misfit >= max(1, n_fit),
    )
    if len(row.filled) == 1:
        return is_apart or has_words
    # A note that contains the separator spills into the next columns.
    is_setting = row.filled[0].endswith(":") and len(row.filled) < min(4, body.n_filled)
    is_partial = row.length != body.length or not row.cells[-1]
    return is_setting or (is_partial and is_apart and has_words)
