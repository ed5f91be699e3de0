"""Find the header among the first rows, with the titles above it and the units below it."""

import math
import re
from collections import Counter
from statistics import median_high

import numpy as np

from metricviz.reading.grid import Row
from metricviz.reading.spelling import Kind, kind_of, value_of

ROWS_SAMPLED = 30
MAX_UNITS_ROWS = 2

_REMARK = re.compile(r"# (?!of )|##|//|sep=")
_RULE = re.compile(r"[-–—]|[-=:+ ]{3,}")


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


def find_start(body: Body) -> tuple[Row, bool]:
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


def is_doubtful(header: Row, body: Body) -> bool:
    """Whether the names are numbers that could as well be data."""
    n_fit, n_misfit = body.count_fits(header)
    if n_fit <= max(1, n_misfit) or not body.below(header):
        return False
    return not (_is_ordered(body.steps(header)) and body.stands_out(header))


def units_rows(header: Row, body: Body) -> list[Row]:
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
