"""Take out the rows that are not data: blank ones, repeated headers, totals and footnotes."""

import re

import numpy as np

from metricviz.tables.finding import Finding, Severity
from metricviz.tables.reading.grid import Cells, Grid, RawTable
from metricviz.tables.reading.spelling import Kind, kind_of
from metricviz.wording import counted, numbered, quoted

MAX_FOOTER_ROWS = 20
_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|mean|average|median|std\.? ?dev\.?|summe|gesamt):?", re.I
)
# Any of these could be a name, so it counts only beside another, or beside a summary.
_STATISTIC = re.compile(r"(?:sd|std?(?:dev)?|sem?|min(?:imum)?|max(?:imum)?|count|n|var):?", re.I)


def keep_data_rows(raw: RawTable) -> tuple[Grid, list[Finding]]:
    grid = raw.grid
    blank = _rows_equal_to(grid, [""] * len(grid.columns))
    blank_lines = grid.lines[blank]
    grid = grid.without(blank)

    repeated = _rows_equal_to(grid, raw.header) if raw.header else np.array([], dtype=int)
    repeated_lines = grid.lines[repeated].tolist()
    grid = grid.without(repeated)

    findings = []
    footer = _footer_rows(grid)
    if footer:
        findings.append(_footer_finding(grid, footer))
        grid = grid.without(footer)
    inner_blank_lines = blank_lines[blank_lines < grid.lines.max(initial=0)].tolist()
    if inner_blank_lines:
        message = (
            f"Skipped {counted(len(inner_blank_lines), 'empty row')} "
            f"({numbered(grid.line_word, inner_blank_lines)}). Nothing needs doing, unless the "
            "rows below belong to another table."
        )
        findings.append(Finding("empty", (), message))
    if repeated_lines:
        message = (
            f"Skipped {numbered(grid.line_word, repeated_lines)}, where the header is repeated. "
            "Check that the parts belong in one table."
        )
        findings.append(Finding("repeated_header", (), message))
    if uneven := grid.lines[np.isin(grid.lines, raw.uneven_lines)].tolist():
        message = (
            f"The number of cells differs from the other rows in {numbered('line', uneven)}. "
            "Cells lacking at the end were read as missing, and spare empty ones were ignored. "
            "Check that no value there has slipped into the wrong column."
        )
        findings.append(Finding("short_rows", (), message, Severity.WARNING))
    return grid, findings


def _rows_equal_to(grid: Grid, cells: list[str]) -> np.ndarray:
    rows = np.arange(len(grid.lines))
    for column, cell in zip(grid.columns, cells, strict=False):
        if not len(rows):
            break
        rows = rows[column.equals(cell, rows)]
    return rows


def _footer_rows(grid: Grid) -> list[int]:
    n_rows = len(grid.lines)
    start = row = n_rows
    while row > max(1, n_rows - MAX_FOOTER_ROWS):
        row -= 1
        if _is_footer(grid, row):
            start = row
        elif not _is_statistic(grid, row):
            break
        elif row < n_rows - 1 and (_is_statistic(grid, row + 1) or _is_summary(grid, row + 1)):
            start = row
    is_endless = n_rows - start == MAX_FOOTER_ROWS
    return [] if is_endless else list(range(start, n_rows))


def _is_statistic(grid: Grid, row: int) -> bool:
    first = grid.columns[0].at(row)
    return bool(_STATISTIC.fullmatch(first)) and _is_unique(grid.columns[0], first)


def _is_summary(grid: Grid, row: int) -> bool:
    return bool(_SUMMARY.fullmatch(grid.columns[0].at(row)))


def _is_footer(grid: Grid, row: int) -> bool:
    cells = grid.row(row)
    filled = [column for column, cell in enumerate(cells) if cell]
    first = cells[filled[0]]
    if len(cells) < 2 or kind_of(first) is not Kind.TEXT:
        return False
    column = grid.columns[filled[0]]
    if _SUMMARY.fullmatch(first):
        return _is_unique(column, first) and (filled[0] == 0 or not any(cells[: filled[0]]))
    is_remark = (
        first.startswith(("#", "*", "```", "---", "\x1a")) or ":" in first or len(first.split()) > 2
    )
    recent = grid.lines[max(0, row - 5) : row + 1]
    follows_gap = bool((np.diff(recent) > 1).sum() == 1)
    if len(filled) == 1:
        is_apart = is_remark or follows_gap or _holds_numbers(column)
        return is_apart and _is_unique(column, first)
    # A footnote that contains the separator spills into the next columns.
    spills = any(
        kind_of(cells[i]) is Kind.TEXT and _holds_numbers(grid.columns[i]) for i in filled[:3]
    )
    is_short = len(filled) <= 3 and filled[-1] < len(cells) - 1
    return (
        (is_remark or follows_gap)
        and is_short
        and (spills or first.endswith(":"))
        and _is_unique(column, first)
    )


def _is_unique(column: Cells, cell: str) -> bool:
    return column.equals(cell, np.arange(len(column.content))).sum() == 1


def _holds_numbers(column: Cells) -> bool:
    kinds = [kind_of(cell) for cell in column.sample(20)]
    return 2 * kinds.count(Kind.TEXT) < len(kinds)


def _footer_finding(grid: Grid, rows: list[int]) -> Finding:
    shown = quoted(", ".join(filter(None, grid.row(rows[0]))))
    message = (
        f"Skipped {numbered(grid.line_word, grid.lines[rows].tolist())} at the end as totals or "
        f"notes ({shown}). If that is data, move it up among the other rows."
    )
    return Finding("footer", (), message)
