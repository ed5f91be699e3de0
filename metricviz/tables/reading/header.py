"""Find the header among the first rows, with the titles above it and the units below it."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_high

import numpy as np

from metricviz.errors import InputError
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.reading.grid import Row
from metricviz.tables.reading.spelling import Kind, kind_of, parse_number
from metricviz.wording import numbered, quoted

HEAD_ROWS = 200
ROWS_SAMPLED = 30
COLUMNS_SAMPLED = 40

_REMARK = re.compile(r"# (?!of )|##|//|sep=|@(?:relation|attribute|data)")
_UNIT = re.compile(
    r"[(\[{].*[)\]}]|[-–—=:+_ ]*|[%‰$€£#]|°.?|\S{1,5}/\S{1,5}|a\.?u\.?"
    r"|[kcdmµμunp]?(?:m[²³23]?|g|l|s|mol|hz|pa|v|w|j|bar)"
    r"|units?|in|ft|lbs?|oz|h|min|sec|days?|years?|yrs?|ppm|ppb|deg|count|usd|eur|text",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """`header` is None when the data starts at once. The data starts after `last_line`."""

    header: Row | None
    last_line: int
    findings: tuple[Finding, ...]

    @property
    def header_row(self) -> int:
        return self.header.line if self.header else 0


def find_layout(head: list[Row], header_row: int | None, line_word: str) -> Layout:
    """`head` is the first rows that are not blank, their cells stripped."""
    body = _Body(head)
    if header_row is None:
        start, has_header = _find_start(head, body)
    elif header_row == 0:
        start, has_header = _first_wide(head, body), False
    else:
        start, has_header = _index_of_line(head, header_row, line_word), True

    findings = [_title_finding(head[:start], line_word)] if start else []
    if not has_header:
        findings.append(_no_header_finding(head[start], line_word))
        return Layout(None, head[start].line - 1, tuple(findings))

    header, below = head[start], head[start + 1 :]
    if _is_unclear_header(header, below, body):
        findings.append(_numeric_header_finding(header, line_word))
    units = _units_rows(below, body)
    if units:
        findings.append(_units_finding(units, line_word))
    return Layout(header, (units or [header])[-1].line, tuple(findings))


class _Body:
    """What a row of data looks like, judged from the later rows of the head."""

    def __init__(self, head: list[Row]) -> None:
        later = head[max(len(head) // 3, min(1, len(head) - 1)) :][-ROWS_SAMPLED:]
        self.n_filled = median_high(_n_filled(row) for row in later)
        self.n_cells = median_high(len(row.cells) for row in later)
        ends = COLUMNS_SAMPLED // 2
        self.sampled = [i for i in range(self.n_cells) if i < ends or i >= self.n_cells - ends]
        self.kinds: dict[int, Kind] = {}
        for column in self.sampled:
            kinds = Counter(kind_of(_cell(row, column)) for row in later)
            for kind in Kind.NUMBER, Kind.DATE:
                if kinds[kind] and 2 * kinds[kind] >= kinds.total() - kinds[Kind.MISSING]:
                    self.kinds[column] = kind

    def is_wide(self, row: Row) -> bool:
        """Whether the row fills the table's width, as a title does not."""
        n_filled = _n_filled(row)
        is_index_and_one = len(row.cells) == self.n_cells == 2 and not row.cells[0]
        return 2 * n_filled > self.n_filled or is_index_and_one

    def count_fits(self, row: Row) -> tuple[int, int]:
        """How many cells fit their column of numbers or dates, and how many do not."""
        pairs = [(kind_of(_cell(row, column)), kind) for column, kind in self.kinds.items()]
        fits = [found is kind for found, kind in pairs if found is not Kind.MISSING]
        return sum(fits), len(fits) - sum(fits)

    def is_data(self, row: Row) -> bool:
        n_fit, n_misfit = self.count_fits(row)
        return n_fit > 0 and n_fit >= n_misfit


def _find_start(head: list[Row], body: _Body) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether that row is a header."""
    wide = [i for i, row in enumerate(head) if body.is_wide(row) and not _is_remark(row)]
    first_data = next((i for i in wide if body.is_data(head[i])), None)
    if first_data is None:
        start = _best_header(head, wide[:1] + _after_gap(head, wide), body) if wide else 0
        return start, not _recurs_below(head[start], head[start + 1 :], body)

    for i in _after_gap(head, wide) + _first_full(head, wide, body):
        if i > first_data and _follows_settings(head, i, body):
            return i, True

    above = [i for i in wide if i < first_data]
    first, below = head[first_data], head[first_data + 1 :]
    if above:
        start = _best_header(head, above, body)
        is_partial = _n_filled(head[start]) < _n_filled(first) - 1
        if not (is_partial and _is_numeric_header(first, below, body)):
            return start, True
    elif (first_data and _is_commented_header(head[first_data - 1], body)) or (
        first_data and _is_sparse_header(head[first_data - 1], body)
    ):
        return first_data - 1, True
    if _is_numeric_header(first, below, body):
        return first_data, True
    return min(first_data, _first_wide(head, body)), False


def _follows_settings(head: list[Row], i: int, body: _Body) -> bool:
    """Whether row `i` is a header under lines such as "Samples,150", which look like data."""
    n_typed = len(body.kinds)
    return (
        body.count_fits(head[i]) == (0, n_typed)
        and not any(
            _n_filled(row) >= body.n_filled and body.count_fits(row) == (n_typed, 0)
            for row in head[:i]
        )
        and any(map(body.is_data, head[i + 1 : i + 4]))
        and not _recurs_below(head[i], head[i + 1 :], body)
    )


def _first_wide(head: list[Row], body: _Body) -> int:
    starts = (
        i
        for i, row in enumerate(head)
        if not _is_remark(row) and (body.is_wide(row) or body.is_data(row))
    )
    return next(starts, 0)


def _after_gap(head: list[Row], wide: list[int]) -> list[int]:
    """The row after the only blank gap near the top, where a block of settings would end."""
    gaps = [i for i in wide[1:ROWS_SAMPLED] if head[i].line > head[i - 1].line + 1]
    return gaps if len(gaps) == 1 and wide.index(gaps[0]) < len(wide) / 2 else []


def _first_full(head: list[Row], wide: list[int], body: _Body) -> list[int]:
    return [i for i in wide if _n_filled(head[i]) >= body.n_filled][:1]


def _best_header(head: list[Row], candidates: list[int], body: _Body) -> int:
    """Prefer the fullest row of names, then one that follows a gap, then the first."""
    if not body.kinds and _n_filled(head[candidates[0]]) >= body.n_filled:
        return candidates[0]

    def merit(i: int) -> tuple[bool, int, bool]:
        row = head[i]
        is_names = i == candidates[0] or (
            body.count_fits(row)[1] > 0
            and not _is_units(row)
            and not _recurs_below(row, head[i + 1 :], body)
        )
        n_numbers = sum(kind_of(_cell(row, column)) is Kind.NUMBER for column in body.sampled)
        n_names = _n_filled(row) + (not row.cells[0]) - n_numbers
        follows_gap = i > 0 and row.line > head[i - 1].line + 1
        return is_names, min(n_names, body.n_cells), follows_gap

    return max(candidates, key=merit)


def _is_remark(row: Row) -> bool:
    return _REMARK.match(row.cells[0]) is not None


def _is_commented_header(row: Row, body: _Body) -> bool:
    """`numpy.savetxt` puts "# " before the names."""
    return _is_remark(row) and len(row.cells) == body.n_cells == _n_filled(row)


def _is_sparse_header(row: Row, body: _Body) -> bool:
    """Names for a few columns only, unlike a title, which sits in the first."""
    return len(row.cells) == body.n_cells and _n_filled(row) > 1 and body.count_fits(row)[1] > 0


def _recurs_below(row: Row, below: list[Row], body: _Body) -> bool:
    """Whether most of the row's labels turn up again in their columns, as names would not."""
    others = [other for other in below if other.cells != row.cells]
    labels = [i for i in body.sampled if i not in body.kinds and _cell(row, i)]
    n_recurring = sum(any(_cell(other, i) == _cell(row, i) for other in others) for i in labels)
    return 2 * n_recurring > len(labels)


def _is_numeric_header(row: Row, below: list[Row], body: _Body) -> bool:
    """Tell names such as 400, 410, 420 from a first row of data."""
    if _recurs_below(row, below, body):
        return False
    if body.count_fits(row)[1]:
        return True
    if not below:
        return False
    numbers = _numbers(row, body)
    stands_out, has_name = _stands_out(row, below, body), _names_a_class(row, below, body)
    if not _is_monotonic(numbers):
        return stands_out and has_name
    if has_name or (not row.cells[0] and all(other.cells[0] for other in below)):
        return stands_out or len(numbers) >= 4 or _is_evenly_spaced(numbers)
    if stands_out:
        return len(numbers) >= 3 or numbers[1] - numbers[0] == 1
    return _is_evenly_spaced(numbers) and not any(
        _is_evenly_spaced(_numbers(other, body)) for other in below[:ROWS_SAMPLED]
    )


def _is_unclear_header(row: Row, below: list[Row], body: _Body) -> bool:
    if not below or not body.is_data(row):
        return False
    return not (_is_monotonic(_numbers(row, body)) and _stands_out(row, below, body)) and (
        body.count_fits(row)[0] > max(1, body.count_fits(row)[1])
    )


def _stands_out(row: Row, below: list[Row], body: _Body) -> bool:
    """Whether most of the row's numbers are far from their columns, or alone in being whole."""
    verdicts = []
    for column in body.kinds:
        value = _value(_cell(row, column))
        others = np.array([_value(_cell(other, column)) for other in below[:ROWS_SAMPLED]])
        others = others[np.isfinite(others)]
        if math.isfinite(value) and len(others):
            margin = np.ptp(others) if len(others) > 4 else 3 * np.abs(others).max()
            is_far = not others.min() - margin <= value <= others.max() + margin
            is_alone_whole = _cell(row, column).isdigit() and np.mean(others % 1 != 0) > 0.7
            verdicts.append(is_far or is_alone_whole)
    return 2 * sum(verdicts) > len(verdicts)


def _names_a_class(row: Row, below: list[Row], body: _Body) -> bool:
    """Whether a cell sits above a column of repeating labels without being one of them."""
    for column in body.sampled:
        labels = [_cell(other, column) for other in below]
        is_classes = column not in body.kinds and 2 * len(set(labels)) <= len(labels)
        if is_classes and _cell(row, column) and _cell(row, column) not in labels:
            return True
    return False


def _numbers(row: Row, body: _Body) -> list[float]:
    columns = [column for column in body.kinds if column < COLUMNS_SAMPLED // 2]
    return [value for column in columns if math.isfinite(value := _value(_cell(row, column)))]


def _is_monotonic(numbers: list[float]) -> bool:
    steps = np.diff(numbers)
    return len(steps) > 0 and bool((steps > 0).all() or (steps < 0).all())


def _is_evenly_spaced(numbers: list[float]) -> bool:
    steps = np.diff(numbers)
    return len(steps) > 1 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0)


def _units_rows(below: list[Row], body: _Body) -> list[Row]:
    """Up to two rows with words, and no number, where the data has numbers."""
    units: list[Row] = []
    for row in below[:2]:
        n_fit, n_misfit = body.count_fits(row)
        is_second_header = n_misfit > 1 and not units and not _recurs_below(row, below, body)
        is_words = n_misfit > 0 and (_is_units(row) or is_second_header)
        if not (_is_rule(row) or (is_words and n_fit == 0)):
            break
        units.append(row)
    return units


def _is_units(row: Row) -> bool:
    filled = [cell for cell in row.cells if cell]
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in filled) >= len(filled)


def _is_rule(row: Row) -> bool:
    return all(re.fullmatch(r"[-–—]|[-=:+ ]{3,}", cell) for cell in row.cells if cell)


def _index_of_line(head: list[Row], line: int, line_word: str) -> int:
    for i, row in enumerate(head):
        if row.line == line:
            return i
    problem = "is past the end of the table" if line > head[-1].line else "is empty"
    raise InputError(
        f"The header row is set to {line}, but {line_word} {line} {problem}. "
        f"Set the header row to the {line_word} with the column names, or to 0 if there is none."
    )


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _n_filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _value(cell: str) -> float:
    number = parse_number(cell)
    if number is None:
        return math.nan
    return number.with_point if "." in cell or math.isnan(number.with_comma) else number.with_comma


def _shown(row: Row) -> str:
    return quoted(", ".join(filter(None, row.cells)))


def _title_finding(rows: list[Row], line_word: str) -> Finding:
    message = (
        f"Skipped {numbered(line_word, [row.line for row in rows])} above the table as a title "
        f"({_shown(rows[0])}). If the column names are there, set the header row."
    )
    return Finding("title_rows", (), message)


def _units_finding(rows: list[Row], line_word: str) -> Finding:
    message = (
        f"Skipped {numbered(line_word, [row.line for row in rows])} below the header as units "
        f"({_shown(rows[0])}). If the column names are there, set the header row."
    )
    severity = Severity.NOTE if all(map(_is_units, rows)) else Severity.WARNING
    return Finding("units_row", (), message, severity)


def _no_header_finding(first: Row, line_word: str) -> Finding:
    message = (
        f"Read {line_word} {first.line} ({_shown(first)}) as data, and named the columns "
        f"“column 1”, “column 2” and so on. If it holds names, set the header row to {first.line}."
    )
    return Finding("no_header", (), message)


def _numeric_header_finding(header: Row, line_word: str) -> Finding:
    message = (
        f"Read the numbers in {line_word} {header.line} ({_shown(header)}) as column names. "
        "If they are data, set the header row to 0."
    )
    return Finding("numeric_header", (), message, Severity.WARNING)
