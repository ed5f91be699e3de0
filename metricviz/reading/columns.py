"""Make each column of text into numbers, dates, vectors or labels, and report what that changed."""

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.reading import numerals
from metricviz.reading.cells import as_text, from_lists
from metricviz.reading.dates import EPOCH_SECONDS, Dates, numbered_dates, read_dates
from metricviz.reading.grid import Column, sample, stacked, stripped
from metricviz.reading.labels import merged_spellings, read_labels, suspect_markers
from metricviz.reading.notes import note
from metricviz.reading.numerals import rows_with
from metricviz.reading.options import Reading
from metricviz.reading.profiles import IDENTIFIER_NAME, MIN_IDENTIFIERS
from metricviz.reading.spelling import BOUNDS, MISSING_MARKERS, NO_NUMBER, parse_number
from metricviz.wording import joined, listed, quoted

SAMPLED_CELLS = 2_000
FIRST_CELLS = 20
JUDGED_IDS = 50_000
BATCH_CELLS = 20_000
MAX_THREADS = 4

_LIST = re.compile(r"""\[\s*(?:[-+.\d][-+.\deE]*+[\s,\]]|nan|['"\]]).*(?<=\])""", re.DOTALL)


def as_numbers(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """Floats by the reader's rules, and NaN for whatever is no number."""
    if pd.api.types.is_numeric_dtype(column) or not len(column):
        return column.astype(float)
    text = pa.chunked_array([as_text(column).fillna("").tolist()], pa.string())
    numbers = numerals.spelled_numbers(text, mark=decimal)
    numbers.values[numbers.other_rows if decimal else []] = np.nan
    return pd.Series(numbers.values, index=column.index, name=column.name)


class Typed:
    """`columns` has the result, and `decimal` the mark: None if the file shows both or neither."""

    def __init__(
        self,
        texts: dict[str, pa.ChunkedArray],
        stored: dict[str, np.ndarray],
        lines: np.ndarray,
        reading: Reading,
    ) -> None:
        self._texts, self._lines, self._reading = texts, lines, reading
        self._details: dict[str, dict[str, str]] = defaultdict(dict)
        mark = reading.decimal or _file_mark(texts, stored)
        if mark == reading.separator == "," and not reading.decimal:  # perhaps only in lists
            mark = _file_mark({n: t for n, t in texts.items() if not numerals.are_lists(t)}, {})
        self._mark = mark

        self.columns: dict[str, Column] = {}
        self._dated: dict[str, Dates] = {}
        plain, first = _plain_columns(texts, stored, mark), next(iter(texts), None)
        for name, text in texts.items():
            # Small fractions are no codes, dates or thousands, so they need no closer look.
            may_be_id = name == first or IDENTIFIER_NAME.search(name)
            start = plain[name][:FIRST_CELLS] if name in plain else np.zeros(1)
            if not may_be_id and _is_fraction(start).all() and start[0] < EPOCH_SECONDS[0]:
                self.columns[name] = plain[name]
                continue
            numbers = numerals.read_numbers(text, plain.get(name), stored.get(name), mark)
            if numbers and may_be_id and _would_be_respelt(name, text, numbers.values):
                self.columns[name] = read_labels(text)
                continue
            if not numbers and name in plain and numbered_dates(plain[name], name) is not None:
                numbers = numerals.Numbers(plain[name])  # nanoseconds, which are as long as keys
            values = self._numbers(name, numbers) if numbers else self._dates(name)
            self.columns[name] = self._lists_or_labels(name) if values is None else values
        self.day_first = self._settle_day_and_month()
        usual = self._mark or ("." if reading.separator else None)
        self.decimal = None if "mixed_decimals" in self._details else usual
        self.findings = [
            note(code, found, what=joined([f"{quoted(name)} ({found[name]})" for name in found]))
            for code, found in self._details.items()
        ]

    def _numbers(self, name: str, numbers: numerals.Numbers) -> Column | None:
        values, stray_rows, other_rows = numbers.values, numbers.stray_rows, numbers.other_rows
        if "text" in self._reading.keep and (len(stray_rows) or any(numbers.signs)):
            return None
        has_commas = self._mark != "," and (len(other_rows) or numbers.mark == ",")
        if has_commas and numerals.are_lists(self._texts[name]):
            self._note("other_decimal", name, rows_with(self._texts[name], ",")[:1])
            return None
        self._mark = self._mark or numbers.mark
        if not self._reading.decimal:
            self._refuse_doubt(name, numbers)
            self._note("mixed_decimals", name, other_rows)
        elif len(other_rows) and 2 * len(other_rows) > _is_fraction(values).sum():
            self._note("other_decimal", name, other_rows[:1])
            return None
        elif len(other_rows):
            values[other_rows], stray_rows = np.nan, np.union1d(stray_rows, other_rows)
        self._note("stray_text", name, stray_rows)
        if numbers.signs & BOUNDS:
            bounds = rows_with(self._texts[name], "[<>≤≥]")
            self._note("bounds", name, np.setdiff1d(bounds, stray_rows))
        if any(signs := numbers.signs - BOUNDS):
            code = "mixed_signs" if len(signs - {""}) > 1 or signs == {"", "%"} else "signs"
            self._details[code][name] = ", ".join(sign or "none" for sign in sorted(signs))
        if "numbers" in self._reading.keep or (dates := numbered_dates(values, name)) is None:
            return values
        if values[row := dates.first_valid_index()] > 1e8:
            self._details["epoch"][name] = f"{quoted(self._cell(name, row))} is {dates[row]}"
        return dates

    def _refuse_doubt(self, name: str, numbers: numerals.Numbers) -> None:
        rows = numbers.doubtful_rows[:1]
        # Commas between the cells make a point decimal.
        is_point = len(rows) and self._reading.separator == "," and "." in self._cell(name, rows[0])
        if not len(rows) or is_point or (numbers.mark and not len(numbers.other_rows)):
            rows = _odd_fractions(numbers.values)[:20]
        readings = [parse_number(self._cell(name, row)) or NO_NUMBER for row in rows]
        if readings and all(point < comma or point > comma for point, comma, _ in readings):
            raise InputError(
                f"Column {quoted(name)} has {self._shown(name, rows[0])}, and the file does not "
                f"show what that means. Set the decimal mark: “.” reads it as {readings[0][0]:g}, "
                f"and “,” as {readings[0][1]:g}."
            )

    def _dates(self, name: str) -> Column | None:
        if (dates := read_dates(self._texts[name], self._reading.day_first)) is None:
            return None
        lost = np.flatnonzero(dates.values.isna())
        cells = stripped(self._texts[name].take(lost)).fill_null("").to_pylist()
        stray_rows = lost[[cell.lower() not in MISSING_MARKERS for cell in cells]]
        if len(stray_rows) and "text" in self._reading.keep:
            return None
        self._note("stray_text", name, stray_rows)
        self._dated[name] = dates
        return dates.values

    def _settle_day_and_month(self) -> tuple[str, ...]:
        """A column that fits both orders follows the others. Gives those with the day first."""
        shown = {dates.day_first for dates in self._dated.values() if not dates.is_guess} - {None}
        for name, dates in self._dated.items():
            if dates.is_guess and len(shown) == 1:
                self._dated[name] = read_dates(self._texts[name], *shown) or dates
                self.columns[name] = self._dated[name].values
            elif dates.is_guess:
                self._note("date_order", name, np.flatnonzero(dates.values.notna())[-1:])
        return tuple(name for name, dates in self._dated.items() if dates.day_first)

    def _lists_or_labels(self, name: str) -> Column:
        text = self._texts[name]
        cells = [cell for cell in sample(text, FIRST_CELLS) if cell.lower() not in MISSING_MARKERS]
        if cells and all(map(_LIST.fullmatch, cells)) and "text" not in self._reading.keep:
            try:
                return from_lists(numerals.without_markers(text).to_pandas().rename(name))
            except InputError as error:
                self._details["broken_lists"][name] = str(error).removesuffix(".")
        labels = read_labels(text)
        if "spellings" not in self._reading.keep and (merged := merged_spellings(labels)):
            changes = [f"{quoted(old)} into {quoted(new)}" for old, new in merged.items()]
            self._details["merged_labels"][name] = _some(changes[:1], len(changes))
            labels = as_text(labels.map(merged).fillna(labels))
        if markers := suspect_markers(labels):
            self._details["missing_label"][name] = listed(markers)
        return labels

    def _cell(self, name: str, row: int) -> str:
        return self._texts[name][int(row)].as_py().strip()

    def _shown(self, name: str, row: int) -> str:
        word = "line" if self._reading.format == "text" else "row"
        return f"{quoted(self._cell(name, row))} in {word} {self._lines[row]}"

    def _note(self, code: str, name: str, rows: np.ndarray) -> None:
        if len(rows):
            shown = [self._shown(name, row) for row in rows[:2]]
            self._details[code][name] = _some(shown, len(rows))


def _plain_columns(
    texts: dict[str, pa.ChunkedArray], stored: dict[str, np.ndarray], mark: str | None
) -> dict[str, np.ndarray]:
    """The columns that need no parsing cell by cell."""
    if stored or not texts:
        return {n: stored[n] for n, t in texts.items() if np.isnan(stored[n]).sum() == t.null_count}
    items = list(texts.items())
    size = BATCH_CELLS // len(items[0][1]) + 1
    batches = [dict(items[start : start + size]) for start in range(0, len(items), size)]
    with ThreadPoolExecutor(MAX_THREADS) as pool:  # Arrow casts without the interpreter's lock
        found = pool.map(partial(numerals.plain_numbers, mark=mark), batches)
        return {name: values for batch in found for name, values in batch.items()}


def _file_mark(texts: dict[str, pa.ChunkedArray], stored: dict[str, np.ndarray]) -> str | None:
    cells = stacked(t.filter(np.isnan(stored[name])) if stored else t for name, t in texts.items())
    marked = [cell for cell in sample(cells, SAMPLED_CELLS) if "." in cell or "," in cell]
    return numerals.proven_mark(filter(None, map(parse_number, marked[:: len(marked) // 200 + 1])))


def _would_be_respelt(name: str, text: pa.ChunkedArray, values: np.ndarray) -> bool:
    """Whether these are IDs such as 10.10 and 1E1, which as numbers would be 10.1 and 10."""
    text, values = text[:JUDGED_IDS], values[:JUDGED_IDS]
    spellings, numbers = text.filter(np.isfinite(values)).unique(), values[np.isfinite(values)]
    are_distinct = len(spellings) == len(numbers) >= MIN_IDENTIFIERS
    would_merge = len(np.unique(numbers)) < len(spellings)
    if IDENTIFIER_NAME.search(name) and len(rows_with(spellings, r"[.,]\d*[1-9]0+$|\d[eE]\d")):
        return are_distinct or would_merge
    return are_distinct and would_merge


def _is_fraction(values: np.ndarray) -> np.ndarray:
    return np.floor(values) < values


def _odd_fractions(values: np.ndarray) -> np.ndarray:
    """In a column of 560, 735 and 1,065, the comma is hardly a decimal mark."""
    whole, rows = values[np.floor(values) == values], np.flatnonzero(_is_fraction(values))
    if not (len(rows) and 100 < whole.max(initial=0) < 1_000):
        return rows[:0]
    return rows if max(100, 20 * np.median(values[rows])) < np.median(whole) else rows[:0]


def _some(shown: list[str], n_all: int) -> str:
    return ", ".join(shown) + (f", and {n_all - len(shown):,} more" if n_all > len(shown) else "")
