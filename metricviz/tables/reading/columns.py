"""Make each column of text into numbers, dates or labels, and report what that changed."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.tables.finding import Finding, Severity
from metricviz.tables.reading.dates import read_compact_dates, read_dates
from metricviz.tables.reading.decimals import settle_marks
from metricviz.tables.reading.grid import Cells
from metricviz.tables.reading.labels import read_labels
from metricviz.tables.reading.numerals import Numerals, read_numerals, spelled_numerals
from metricviz.wording import MAX_LISTED, listed, quoted

Column: TypeAlias = np.ndarray | pd.Series

LONG_COLUMN = 10_000
MAX_THREADS = 4

# By code: how grave it is, and the message around the list of columns.
_MESSAGES = {
    "stray_text": (
        Severity.WARNING,
        "Text among numbers was read as missing: {}. Correct those cells to use their values.",
    ),
    "mixed_decimals": (
        Severity.WARNING,
        "The file mixes decimal points and commas, and both were read as decimal marks: {}. "
        "If those cells are not numbers, set the decimal mark.",
    ),
    "other_decimal": (
        Severity.WARNING,
        "Numbers written with the other decimal mark were kept as text: {}. "
        "If they are numbers, change the decimal mark or leave it to be detected.",
    ),
    "mixed_signs": (
        Severity.WARNING,
        "Numbers with different units or signs were read as written, without conversion: {}. "
        "Check that each column is in one unit.",
    ),
    "signs": (
        Severity.NOTE,
        "Units and signs were left off, so that 12% or $12 is 12: {}. Nothing needs doing.",
    ),
    "merged_labels": (
        Severity.NOTE,
        "Labels that differ only in letter case, spacing or a final full stop were merged: {}. "
        "If they are different classes, rename them in the file.",
    ),
    "missing_label": (
        Severity.NOTE,
        "A label looks like a mark for a missing value, but was kept as a label: {}. "
        "If it means missing, empty those cells.",
    ),
}


@dataclass(frozen=True)
class TypedColumns:
    columns: dict[str, Column]
    decimal: str | None
    findings: list[Finding]


def type_columns(
    cells: dict[str, Cells],
    lines: np.ndarray,
    line_word: str,
    *,
    decimal: str | None,
    separator: str | None = None,
) -> TypedColumns:
    numerals = _find_numerals(cells, len(lines))
    marks = dict.fromkeys(numerals, decimal or ".")
    if decimal is None:
        decimal, marks = settle_marks(numerals, cells, separator, lines, line_word)
    typist = _Typist(lines, line_word)
    if decimal is None:
        typist.note_minority_mark(numerals)

    columns: dict[str, Column] = {}
    for name, column in cells.items():
        values = None
        if name in numerals:
            values = typist.numbers(name, column, numerals[name], marks[name], decimal is None)
        columns[name] = typist.dates_or_labels(name, column) if values is None else values

    has_marks = any(found.proofs or found.doubtful_row is not None for found in numerals.values())
    return TypedColumns(columns, decimal if separator or has_marks else None, typist.findings())


def as_numbers(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """Floats by the reader's rules, and NaN for whatever is no number."""
    if pd.api.types.is_numeric_dtype(column) or not len(column):
        return column.astype(float)
    numerals = spelled_numerals(Cells(pa.chunked_array([pa.array(column.astype("str"))])))
    mark = decimal or max(".,", key=numerals.proofs.__getitem__)
    values = numerals.values[mark]
    if decimal is None:
        values = np.where(np.isnan(values), np.fmin(*numerals.values.values()), values)
    return pd.Series(values, index=column.index, name=column.name)


def _find_numerals(cells: dict[str, Cells], n_rows: int) -> dict[str, Numerals]:
    # Arrow converts without the interpreter's lock, which pays off on long columns.
    with ThreadPoolExecutor(min(pa.cpu_count(), MAX_THREADS)) as pool:
        found = (pool.map if n_rows >= LONG_COLUMN else map)(read_numerals, cells.values())
        return {name: column for name, column in zip(cells, found, strict=True) if column}


class _Typist:
    """Converts columns one by one, and gathers what it did into one finding for each code."""

    def __init__(self, lines: np.ndarray, line_word: str) -> None:
        self.lines = lines
        self.line_word = line_word
        self.details: dict[str, dict[str, str]] = defaultdict(dict)

    def numbers(
        self, name: str, cells: Cells, numerals: Numerals, mark: str, accepts_both: bool
    ) -> Column | None:
        if mark not in numerals.values:
            numerals = spelled_numerals(cells)
        values, stray_rows = numerals.values[mark], numerals.stray_rows
        other_mark = "," if mark == "." else "."
        if numerals.proofs[other_mark]:
            others = numerals.values[other_mark]
            other_rows = np.flatnonzero(np.isnan(values) & ~np.isnan(others))
            if accepts_both:
                values = np.where(np.isnan(values), others, values)
            elif numerals.proofs[other_mark] > numerals.proofs[mark]:
                self.details["other_decimal"][name] = self._examples(cells, other_rows[:1])
                return None
            else:
                stray_rows = np.union1d(stray_rows, other_rows)
        if len(stray_rows):
            self.details["stray_text"][name] = self._examples(cells, stray_rows)
        if signs := sorted(numerals.signs - {""}):
            is_mixed = len(signs) > 1 or numerals.signs == {"", "%"}
            shown = ", ".join(sign or "none" for sign in sorted(numerals.signs))
            self.details["mixed_signs" if is_mixed else "signs"][name] = shown
        dates = read_compact_dates(values)
        return values if dates is None else dates

    def dates_or_labels(self, name: str, cells: Cells) -> Column:
        if (dates := read_dates(cells)) is not None:
            return dates
        labels = read_labels(cells)
        if labels.merged:
            old, new = next(iter(labels.merged.items()))
            more = f", and {len(labels.merged) - 1:,} more" if len(labels.merged) > 1 else ""
            self.details["merged_labels"][name] = f"{quoted(old)} into {quoted(new)}{more}"
        if labels.markers:
            self.details["missing_label"][name] = listed(labels.markers)
        return labels.values

    def note_minority_mark(self, numerals: dict[str, Numerals]) -> None:
        mark = min(",.", key=lambda mark: sum(found.proofs[mark] for found in numerals.values()))
        for name, found in numerals.items():
            if found.proofs[mark]:
                self.details["mixed_decimals"][name] = f"has “{mark}”"

    def findings(self) -> list[Finding]:
        findings = []
        for code, (severity, message) in _MESSAGES.items():
            if details := self.details[code]:
                parts = [f"{quoted(name)} ({detail})" for name, detail in details.items()]
                if len(parts) > MAX_LISTED:
                    parts[MAX_LISTED:] = [f"and {len(parts) - MAX_LISTED:,} more"]
                text = message.format("; ".join(parts))
                findings.append(Finding(code, tuple(details), text, severity))
        return findings

    def _examples(self, cells: Cells, rows: np.ndarray) -> str:
        shown = [
            f"{quoted(cells.at(row))} in {self.line_word} {self.lines[row]}" for row in rows[:2]
        ]
        return ", ".join(shown) + (f", and {len(rows) - 2:,} more" if len(rows) > 2 else "")
