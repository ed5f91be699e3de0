"""Tables of rows as HTML, in which long texts wrap, and their cells as people write them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from metricviz.core.arrays import Indexes
from metricviz.reading.cells import is_vector
from metricviz.wording import rounded, shortened

Columns = list[tuple[str, list[str]]]  # each heading with its cells; the first sets their number

SEPARATED_FROM = 10_000  # so that no year gets a comma
_TABLE = Markup('<div class="rows {}" tabindex="0"><table><tr>{}</tr>{}</table></div>')
_CELL = Markup('<td data-heading="{}">{}</td>')  # a phone stacks the cells, each with its heading


def html_table(columns: Columns, kind: str = "") -> Markup:
    """Only `Markup` is read as markup. The `kind` is a class of the app's style sheet."""
    head = Markup().join(Markup("<th>{}</th>").format(heading) for heading, _ in columns)
    lines = (
        Markup().join(_CELL.format(heading, cells[line]) for heading, cells in columns)
        for line in range(len(columns[0][1]))
    )
    return _TABLE.format(kind, head, Markup().join(map(Markup("<tr>{}</tr>").format, lines)))


def marked(text: str, is_marked: bool = True) -> str:
    return Markup("<mark>{}</mark>").format(text) if is_marked and text else text


def spelt(cells: pd.Series, are_amounts: bool = True) -> list[str]:
    """Other numbers, such as IDs and postcodes, get no commas."""
    return [_cell(cell, "," if are_amounts else "") for cell in cells]


def amount(known: pd.Series, values: Iterable[float]) -> list[str]:
    """To about a hundredth of the known values' spread."""
    spread = known.quantile(0.9) - known.quantile(0.1) or known.std()
    return spelt(pd.Series(list(values), dtype=float).round(2 - int(np.floor(np.log10(spread)))))


def blamed_cells(frame: pd.DataFrame, rows: Indexes, names: Sequence[Sequence[str]]) -> list[str]:
    """For each row, such as "rent = 12,000; seats = 4". A vector is only named."""

    def cell(row: int, name: str) -> str:
        cells = frame[name].iloc[[row]]
        return name if is_vector(cells) else f"{name} = {shortened(spelt(cells)[0]) or 'empty'}"

    return ["; ".join(cell(row, n) for n in each) for row, each in zip(rows, names, strict=True)]


def _cell(cell: Any, comma: str) -> str:
    if isinstance(cell, np.ndarray):
        return f"{rounded(cell[0])}, … ({len(cell):,} numbers)"
    if pd.isna(cell) or isinstance(cell, pd.Timestamp):
        return "" if pd.isna(cell) else str(cell).removesuffix(" 00:00:00")
    if not isinstance(cell, float):
        return str(cell)
    digits = 15 if abs(cell) >= SEPARATED_FROM and cell % 1 == 0 else 7
    return f"{cell:z{comma if abs(cell) >= SEPARATED_FROM else ''}.{digits}g}".replace("-", "−")
