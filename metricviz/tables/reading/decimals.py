"""Settle the decimal mark, from the whole file's evidence."""

from collections import Counter

import numpy as np

from metricviz.errors import InputError
from metricviz.tables.reading.grid import Cells
from metricviz.tables.reading.numerals import Numerals
from metricviz.tables.reading.spelling import parse_number
from metricviz.wording import quoted


def settle_marks(
    numerals: dict[str, Numerals],
    cells: dict[str, Cells],
    separator: str | None,
    lines: np.ndarray,
    line_word: str,
) -> tuple[str | None, dict[str, str]]:
    """Return the file's mark, None if it mixes both, and the mark to read each column with."""
    proofs: Counter[str] = Counter()
    for column in numerals.values():
        proofs.update(column.proofs)
    usual = proofs.most_common(1)[0][0] if proofs else "."

    marks = {}
    for name, column in numerals.items():
        marks[name] = column.proofs.most_common(1)[0][0] if column.proofs else usual
        if column.doubtful_row is None:
            continue
        cell = cells[name].at(column.doubtful_row)
        if not proofs:
            is_settled = separator == "," and "." in cell
        elif len(proofs) == 1:
            is_settled = True
        else:
            is_settled = marks[name] in cell or (marks[name] == usual and bool(column.proofs))
        if not is_settled or (marks[name] in cell and _continues_as_thousands(column, cell)):
            raise _ambiguity(name, cell, f"{line_word} {lines[column.doubtful_row]}")
    return (None if len(proofs) > 1 else usual), marks


def _continues_as_thousands(column: Numerals, cell: str) -> bool:
    """In a column of 560, 735 and 1,065, the comma is hardly a decimal mark."""
    if column.proofs:
        return False
    values = np.abs(column.values["." if "." in cell else ","])
    whole, fractions = values[values % 1 == 0], values[values % 1 > 0]
    if not len(whole) or not len(fractions) or whole.max() >= 1_000:
        return False
    return bool(np.median(whole) > max(100, 20 * np.median(fractions)))


def _ambiguity(name: str, cell: str, place: str) -> InputError:
    number = parse_number(cell)
    assert number is not None
    return InputError(
        f"Column {quoted(name)} has {quoted(cell)} in {place}, and the file does not show what "
        f"that means. Set the decimal mark: “.” reads it as {number.with_point:g}, "
        f"and “,” as {number.with_comma:g}."
    )
