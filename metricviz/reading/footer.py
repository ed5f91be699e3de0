"""Find the totals and notes under a table."""

import re
from collections.abc import Callable
from functools import cache, partial
from statistics import median_low

import numpy as np

from metricviz.reading.grid import Grid, Row, as_series
from metricviz.reading.header import Body
from metricviz.reading.numerals import NumberReading
from metricviz.reading.spelling import Kind, kind_of

MAX_FOOTER_ROWS = 20
CHECKED_NUMBERS = 7
TOLERANCE = 0.002  # the rows above were perhaps rounded after they were added up

_REMARK = re.compile(r"[#*\x1a]|```|---|.*:|\S+ \S+ \S")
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


def footer_rows(grid: Grid, body: Body) -> list[Row]:
    """A row named like a statistic counts only if it holds that statistic of the rows above."""
    last_rows = grid.rows(max(1, len(grid) - MAX_FOOTER_ROWS), MAX_FOOTER_ROWS)
    footer: list[Row] = []
    for i, row in reversed(list(enumerate(last_rows))):
        after_gap = sum(other.follows_gap for other in last_rows[: i + 1][-5:]) == 1
        if not (statistics(row) or _is_note(row, body, after_gap)):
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
        return len(above) > 1 and any(abs(of(above) - value) <= margin for of in statistics(row))

    def is_footer(row: Row) -> bool:
        if not statistics(row) or row.cells.index(row.filled[0]) in body.kinds:
            return True  # a note, or a word in a column of numbers, which is nobody's name
        checked = [i for i in body.kinds if kind_of(row.cells[i]) is Kind.NUMBER][:CHECKED_NUMBERS]
        return median_low(holds(row, i) for i in checked) if checked else bool(body.kinds)

    while not all(map(is_footer, footer)):
        del footer[0]
    return footer if len(footer) < MAX_FOOTER_ROWS else []


def statistics(row: Row) -> list[Callable[[np.ndarray], float]]:
    """Those that the row's first cell may name."""
    name = "".join(row.filled[:1]).lower().removesuffix(":")
    return next((found for words, found in _STATISTICS.items() if re.fullmatch(words, name)), [])


def _is_note(row: Row, body: Body, after_gap: bool) -> bool:
    if body.length < 2 or not row.filled or kind_of(row.filled[0]) is not Kind.TEXT:
        return False
    n_fit, n_misfit = body.count_fits(row)
    is_apart, has_words = after_gap or bool(_REMARK.match(row.filled[0])), n_misfit >= max(1, n_fit)
    if len(row.filled) == 1:
        return is_apart or has_words
    # A note that contains the separator spills into the next columns.
    is_setting = row.filled[0].endswith(":") and len(row.filled) < min(4, body.n_filled)
    is_partial = row.length != body.length or not row.cells[-1]
    return is_setting or (is_partial and is_apart and has_words)
