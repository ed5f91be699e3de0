"""Decide each column's reading, and say what it changes.

A column is tried as numbers, then as dates, then as lists, and is labels if it is none of them.
"""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from math import isnan

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.core.arrays import Floats, Indexes
from metricviz.errors import InputError
from metricviz.reading import dates, numerals, quantities
from metricviz.reading.cells import as_labels, coded_labels, from_lists, is_vector, spread, text_of
from metricviz.reading.column import ColumnReading, VectorReading
from metricviz.reading.dates import DateReading
from metricviz.reading.grid import Column, as_series
from metricviz.reading.labels import LabelReading
from metricviz.reading.numerals import NumberReading, Numerals, has_odd_fractions, marks_from
from metricviz.reading.options import Reading
from metricviz.reading.profiles import IDENTIFIER_NAME
from metricviz.reading.spelling import MISSING_MARKERS, date_fields, parse_number
from metricviz.wording import listed, quoted

SAMPLED_CELLS, FIRST_CELLS = 200, 20
MIN_NUMBER_SHARE, MIN_DATE_SHARE = 0.15, 0.8  # of a sample, before the whole column is tried
BATCH_CELLS = 20_000
MAX_THREADS = 4

_LIST = re.compile(r"""\[\s*(?:[-+.\d][-+.\deE]*+[\s,\]]|nan|['"\]]).*(?<=\])""", re.DOTALL)
# "None" beside "Mild" and "Severe", or "-" beside "+", is an ordinary label.
_SUSPECT_MARKERS = MISSING_MARKERS - {"", "none", "nil", "missing", "nat", "-", "--", "−"}


@dataclass
class Typed:
    """One column on its way from cells to values, with a detail for each finding about it."""

    name: str
    given: Column
    options: Reading
    lines: np.ndarray | None
    is_first: bool
    reading: ColumnReading = field(init=False)
    values: Floats | pd.Series = field(init=False)
    is_rewritten: bool = False  # the values no longer show what the cells' text was
    remarks: dict[str, str] = field(default_factory=dict)

    @cached_property
    def cells(self) -> pd.Series:
        return as_series(self.given).rename(self.name)

    @cached_property
    def some(self) -> list[str]:
        """A sample of the cells that hold something."""
        some = (str(cell).strip() for cell in spread(self.cells.dropna(), SAMPLED_CELLS).tolist())
        return [cell for cell in some if cell.lower() not in MISSING_MARKERS]

    @property
    def has_digits(self) -> bool:
        return not is_vector(self.cells) and bool(re.search(r"\d", "".join(self.some)))

    def settle(self, reading: ColumnReading, values: Floats | pd.Series) -> bool:
        self.reading, self.values = reading, values
        return True

    def cell(self, row: int) -> str:
        return str(self.cells.iloc[row]).strip()

    def shown(self, row: int) -> str:
        word = "line" if self.options.format == "text" else "row"
        number = row + 1 if self.lines is None else self.lines[row]
        return f"{quoted(self.cell(row))} in {word} {number}"

    def remark(self, code: str, rows: Indexes) -> None:
        if len(rows):
            self.remarks[code] = _some([self.shown(row) for row in rows[:2]], len(rows))


def typed_columns(
    columns: Mapping[str, Column],
    options: Reading,
    lines: np.ndarray | None,
    known: Mapping[str, ColumnReading],
) -> tuple[list[Typed], str | None]:
    """The columns, and the table's decimal mark. Those that are `known` are only read."""
    first = next(iter(columns))
    typed = [Typed(name, given, options, lines, name == first) for name, given in columns.items()]
    unknown = [column for column in typed if column.name not in known]
    mark = options.decimal or numerals.table_mark([c.given for c in unknown], options.separator)
    plain = _plain_columns(unknown, mark)
    usual = NumberReading(marks=options.decimal or marks_from(mark))
    for column in typed:
        if column.name in known:
            values, strays = known[column.name].read(column.cells)
            column.settle(known[column.name], values)
            column.remark("unreadable", strays)
            column.is_rewritten = values.dtype.kind == "M"
        elif isinstance(column.given, np.ndarray):
            _as_numbers(column, usual, column.given)
        elif not (
            _as_numbers(column, usual, plain[column.name])
            if column.name in plain
            else _as_quantity(column, mark) or _as_dates(column) or _as_lists(column)
        ):
            _as_labels(column)
    if options.day_first is None:
        _settle_day_and_month([column for column in unknown if column.is_rewritten])
    return typed, mark


def _plain_columns(columns: list[Typed], mark: str | None) -> dict[str, Floats]:
    """The columns that need no parsing cell by cell."""
    items = [(c.name, c.given) for c in columns if isinstance(c.given, pa.ChunkedArray)]
    size = BATCH_CELLS // len(items[0][1]) + 1 if items else 1
    batches = [dict(items[start : start + size]) for start in range(0, len(items), size)]
    with ThreadPoolExecutor(MAX_THREADS) as pool:  # Arrow casts without the interpreter's lock
        found = pool.map(partial(numerals.plain_numbers, mark=mark), batches)
        return {n: values for batch in found for n, values in batch.items() if _are_sure(values)}


def _are_sure(values: Floats) -> bool:
    return _are_small_fractions(values) or not (has_odd_fractions(values) or np.isnan(values).all())


def _are_small_fractions(values: Floats) -> bool:
    """Those are no codes, dates or thousands, and the first few cells show it."""
    return values[0] < dates.EPOCH_SECONDS[0] and all(quantities.is_fraction(values[:FIRST_CELLS]))


def _as_numbers(column: Typed, reading: NumberReading, values: Floats) -> bool:
    """Numbers that could be dates stay numbers in the table, until their role is known."""
    may_be_id = column.is_first or IDENTIFIER_NAME.search(column.name)
    if _are_small_fractions(values) and not may_be_id:
        return column.settle(reading, values)
    if "numbers" not in column.options.keep and dates.are_numbered_dates(values, column.name):
        if (time := np.nanmin(values)) > 1e8:
            moment = DateReading().parsed(pd.Series([time]))[0]
            column.remarks["epoch"] = f"{quoted(f'{time:.0f}')} is {moment}"
        return column.settle(DateReading(), values)
    if (text := text_of(column.given)) is not None:
        are_ids = may_be_id and quantities.are_respelt_ids(column.name, text, values)
        if are_ids or quantities.are_codes(text, values):
            return False
    return column.settle(reading, values)


def _as_quantity(column: Typed, mark: str | None) -> bool:
    """The general path for numbers: each different cell is parsed once."""
    if not _may_be_numbers(column):
        return False
    cells, given = Numerals(column.cells), column.options.decimal
    own_mark = numerals.shown_mark(number for _, number, _ in cells)
    if mark != "," == own_mark and numerals.are_choices(map(str, cells.cells)):
        column.remark("other_decimal", cells.rows("," in str(c) for c in cells.cells)[:1])
        return False
    mark = mark or own_mark or numerals.likely_mark(cells, column.options.separator)
    reading = NumberReading.fitting(cells, given or marks_from(own_mark or mark))
    values = reading.values(cells)
    by_row = np.append(values, np.nan)[cells.codes]
    strays = cells.rows(np.isnan(values) & cells.filled)
    other_mark = cells.rows(n and n.needs not in ("", mark) for n in cells.numbers)
    has_signs = any(isinstance(cell, str) and (n.sign or n.form) for cell, n, _ in cells)

    if given and len(other_mark) > quantities.is_fraction(by_row).sum():
        column.remark("other_decimal", other_mark[:1])
        return False
    if "text" in column.options.keep and (len(strays) or has_signs):
        return False
    if quantities.are_labels(cells, reading, values):
        if units := quantities.mixed_units(cells):
            column.remarks["mixed_signs"] = listed(units)
        return False
    if not _as_numbers(column, reading, by_row):
        return False

    if not given:
        column.remark("mixed_decimals", other_mark)
        if not numerals.is_settled(cells, by_row, mark):
            _refuse(column, cells.rows(n and n.is_doubtful for n in cells.numbers))
    column.remark("stray_text", strays)
    if has_signs:
        _remark_on_signs(column, cells, reading, values)
    column.is_rewritten = has_signs or bool(len(strays))
    return True


def _may_be_numbers(column: Typed) -> bool:
    dtype = column.cells.dtype
    if isinstance(dtype, pd.CategoricalDtype) or dtype.kind == "M" or not column.has_digits:
        return False
    some = Numerals(pd.Series(column.some, dtype=object))
    is_number = ~np.isnan(NumberReading.fitting(some).values(some))
    return bool(some.counts[is_number].sum() > MIN_NUMBER_SHARE * len(column.some))


def _refuse(column: Typed, doubtful: Indexes) -> None:
    if len(doubtful) and (number := parse_number(column.cell(doubtful[0]))):
        raise InputError(
            f"Column {quoted(column.name)} has {column.shown(doubtful[0])}, and the file does not "
            f"show what that means. Set the decimal mark: “.” reads it as {number.with_point:g}, "
            f"and “,” as {number.with_comma:g}."
        )


def _remark_on_signs(
    column: Typed, cells: Numerals, reading: NumberReading, values: Floats
) -> None:
    read = {i: n for i, n in enumerate(cells.numbers) if n and not isnan(values[i])}
    is_bound = (i in read and read[i].form in ("bound", "open") for i in range(len(values)))
    column.remark("bounds", cells.rows(is_bound))
    signs = {number.sign for number in read.values()}
    changed = (i for i, number in read.items() if number.under(reading.marks) != values[i])
    if not (reading.unit or reading.scaled) and (len(signs - {""}) > 1 or "%" in signs):
        column.remarks["left_off"] = ", ".join(sign or "none" for sign in sorted(signs))
    elif (shown := next(chain(changed, (i for i in read if read[i].sign)), None)) is not None:
        value = f"{values[shown]:,.10g} {reading.unit}".strip()
        column.remarks["signs"] = f"{quoted(str(cells.cells[shown]))} is {value}"


def _as_dates(column: Typed, day_first: bool | None = None) -> bool:
    cells, is_typed = column.cells, column.cells.dtype.kind == "M"
    if not is_typed:
        if not column.has_digits or all(cell.startswith("1:") for cell in column.some):
            return False  # 1:10 and 1:20 are dilutions
        if np.mean([bool(date_fields(cell)) for cell in column.some]) < MIN_DATE_SHARE:
            return False
    reading = DateReading.of(cells, column.options.day_first if day_first is None else day_first)
    values, strays = replace(reading, gaps=()).read(cells)
    if len(strays) > (0 if "text" in column.options.keep else values.count() / 4):
        return False
    column.remark("stray_text", strays)
    if reading.first_year < dates.FIRST_YEAR and (earliest := values.min()).year < dates.FIRST_YEAR:
        column.remarks["century"] = f"{quoted(column.cell(values.argmin()))} is in {earliest.year}"
    if reading.clocks and not is_typed:  # 09:30 may yet prove to be a duration
        return column.settle(reading, as_labels(cells))
    column.is_rewritten = not is_typed
    return column.settle(reading, values)


def _settle_day_and_month(columns: list[Typed]) -> None:
    """A column that fits both orders follows the others, if they agree."""
    dated = [(c, r.orders) for c in columns if isinstance(r := c.reading, DateReading) and r.orders]
    evidence = {column.name: dates.order_in(column.cells) for column, _ in dated}
    shown = {orders for column, orders in dated if evidence[column.name] == "shown"}
    for column in (column for column, _ in dated if evidence[column.name] == "open"):
        if len(shown) == 1:
            _as_dates(column, shown == {("day",)})
        else:
            days = pd.Series(column.values)
            row = int((days.notna() & (days.dt.day != days.dt.month)).argmax())
            column.remarks["date_order"] = f"{quoted(column.cell(row))} is in {days[row]:%B}"


def _as_lists(column: Typed) -> bool:
    if is_vector(column.cells):
        return column.settle(VectorReading(), column.cells)
    some = column.some[:FIRST_CELLS] if isinstance(column.given, pa.ChunkedArray) else []
    if not some or "text" in column.options.keep or not all(map(_LIST.fullmatch, some)):
        return False
    try:
        lists = from_lists(numerals.without_markers(column.given).to_pandas().rename(column.name))
    except InputError as error:
        column.remarks["broken_lists"] = str(error).removesuffix(".")
        return False
    return column.settle(VectorReading() if is_vector(lists) else LabelReading(), lists)


def _as_labels(column: Typed) -> bool:
    labels = coded_labels(column.cells)
    if isinstance(column.cells.dtype, pd.CategoricalDtype):
        return column.settle(LabelReading(), labels.column())
    reading = LabelReading() if "spellings" in column.options.keep else LabelReading.of(labels)
    for rare, usual in reading.merged[:1]:
        example = f"{quoted(rare)} into {quoted(usual)}"
        column.remarks["merged_labels"] = _some([example], len(reading.merged))
    labels = reading.respelt(labels)
    if markers := {own: None for own in labels.spellings if own.lower() in _SUSPECT_MARKERS}:
        column.remarks["missing_label"] = listed(markers)
    return column.settle(reading, labels.column())


def _some(shown: list[str], n_all: int) -> str:
    return ", ".join(shown) + (f", and {n_all - len(shown):,} more" if n_all > len(shown) else "")
