"""Decide each column's reading, and say what it changes.

A column is tried as numbers, then as dates, then as lists, and is labels if it is none of them.
"""

import re
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import isnan

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.core.arrays import Floats, Indexes
from metricviz.errors import InputError
from metricviz.reading import quantities
from metricviz.reading.cells import (
    arrow_text,
    as_labels,
    coded_labels,
    from_lists,
    is_vector,
    spread,
)
from metricviz.reading.column import ColumnReading, VectorReading
from metricviz.reading.dates import (
    EPOCH_SECONDS,
    FIRST_YEAR,
    DateReading,
    are_numbered_dates,
    order_in,
)
from metricviz.reading.grid import Column, as_series, sample, stacked
from metricviz.reading.labels import LabelReading
from metricviz.reading.moments import date_fields
from metricviz.reading.numerals import (
    NumberReading,
    Numerals,
    marks_from,
    plain_numbers,
    shown_mark,
    without_markers,
)
from metricviz.reading.options import Reading
from metricviz.reading.profiles import IDENTIFIER_NAME
from metricviz.reading.spelling import MISSING_MARKERS, parse_number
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
    reading: ColumnReading = field(init=False)
    values: Floats | pd.Series = field(init=False)
    is_rewritten: bool = False  # the values no longer show what the cells' text was
    remarks: dict[str, str] = field(default_factory=dict)

    @cached_property
    def cells(self) -> pd.Series:
        return as_series(self.given).rename(self.name)

    @cached_property
    def some(self) -> pd.Series:
        """A sample of the cells that hold something."""
        some = spread(self.cells.dropna(), SAMPLED_CELLS)
        return some[~as_labels(some).fillna("").str.lower().isin(MISSING_MARKERS)]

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
    typed = [Typed(name, given, options, lines) for name, given in columns.items()]
    unknown = [column for column in typed if column.name not in known]
    mark = options.decimal or table_mark([c.given for c in unknown], options.separator)
    texts = {c.name: c.given for c in unknown if isinstance(c.given, pa.ChunkedArray)}
    plain = _plain_columns(texts, mark)
    usual = NumberReading(marks=options.decimal or marks_from(mark))
    for column in typed:
        if column.name in known:
            values, strays = known[column.name].read(column.cells)
            column.settle(known[column.name], values)
            column.remark("stray_text", strays)
            column.is_rewritten = values.dtype.kind == "M"
            continue
        may_be_id = column is typed[0] or bool(IDENTIFIER_NAME.search(column.name))
        numbers = column.given if isinstance(column.given, np.ndarray) else plain.get(column.name)
        if numbers is not None and not _need_a_look(column, numbers):
            is_settled = _as_numbers(column, usual, numbers, may_be_id)
        else:
            is_settled = _as_quantity(column, mark, may_be_id) or _as_dates(
                column, options.day_first
            )
        if not is_settled:
            _as_lists_or_labels(column)
    _settle_day_and_month([column for column in unknown if column.is_rewritten], options.day_first)
    return typed, mark


def table_mark(columns: list[Column], separator: str | None, least: int = 1) -> str | None:
    """The decimal mark that a sample of all cells shows, in at least so many of them."""

    def shown_by(texts: list[pa.ChunkedArray]) -> str | None:
        marked = [c for c in sample(stacked(texts), 10 * SAMPLED_CELLS) if "." in c or "," in c]
        return shown_mark(filter(None, map(parse_number, marked[:: len(marked) // 200 + 1])), least)

    texts = [text for column in columns if (text := _text_of(column)) is not None]
    if (mark := shown_by(texts)) == separator == ",":  # perhaps only in lists such as "1,3"
        mark = shown_by([t for t in texts if not quantities.are_choices(sample(t, SAMPLED_CELLS))])
    return mark


def _text_of(given: Column) -> pa.ChunkedArray | None:
    """The cells that are text, where a workbook or a frame has typed ones among them."""
    if isinstance(given, pd.Series) and given.dtype == object:
        return arrow_text(given.where([isinstance(cell, str) for cell in given]))
    return given if isinstance(given, pa.ChunkedArray) else None


def _plain_columns(texts: dict[str, pa.ChunkedArray], mark: str | None) -> dict[str, Floats]:
    """The columns that need no parsing cell by cell."""
    items = list(texts.items())
    size = BATCH_CELLS // max(map(len, texts.values()), default=1) + 1
    batches = [dict(items[start : start + size]) for start in range(0, len(items), size)]
    with ThreadPoolExecutor(MAX_THREADS) as pool:  # Arrow casts without the interpreter's lock
        found = pool.map(partial(plain_numbers, mark=mark), batches)
        return {name: values for batch in found for name, values in batch.items()}


def _need_a_look(column: Typed, numbers: Floats) -> bool:
    if isinstance(column.given, np.ndarray) or _are_small_fractions(numbers):
        return False
    return bool(np.isnan(numbers).all()) or quantities.has_odd_fractions(numbers)


def _are_small_fractions(numbers: Floats) -> bool:
    """Those are no codes, dates or thousands, and the first few cells show it."""
    return numbers[0] < EPOCH_SECONDS[0] and all(quantities.is_fraction(numbers[:FIRST_CELLS]))


def _as_numbers(column: Typed, reading: NumberReading, values: Floats, may_be_id: bool) -> bool:
    """Numbers that could be dates stay numbers in the table, until their role is known."""
    if _are_small_fractions(values) and not may_be_id:
        return column.settle(reading, values)
    if "numbers" not in column.options.keep and are_numbered_dates(values, column.name):
        if values[row := int(np.isfinite(values).argmax())] > 1e8:
            moment = DateReading().parsed(pd.Series(values[[row]]))[0]
            column.remarks["epoch"] = f"{quoted(f'{values[row]:.0f}')} is {moment}"
        return column.settle(DateReading(), values)
    if (text := _text_of(column.given)) is not None and (
        quantities.are_codes(text, values)
        or (may_be_id and quantities.are_respelt_ids(column.name, text, values))
    ):
        return False
    return column.settle(reading, values)


def _as_quantity(column: Typed, mark: str | None, may_be_id: bool) -> bool:
    """The general path: each different cell is parsed once."""
    dtype, given = column.cells.dtype, column.options.decimal
    if isinstance(dtype, pd.CategoricalDtype) or dtype.kind == "M" or is_vector(column.cells):
        return False
    some = Numerals(column.some)
    is_number = ~np.isnan(NumberReading.fitting(some).values(some))
    is_truth = np.isin([str(cell).lower() for cell in some.cells], ["true", "false"])
    if some.counts[is_number & ~is_truth].sum() <= MIN_NUMBER_SHARE * len(column.some):
        return False

    numerals = Numerals(column.cells)
    own_mark = shown_mark(number for _, number, _ in numerals)
    if mark != "," and own_mark == "," and quantities.are_choices(map(str, numerals.cells)):
        column.remark("other_decimal", numerals.rows("," in str(c) for c in numerals.cells)[:1])
        return False
    mark = mark or own_mark or _likely_mark(numerals, column.options.separator)
    reading = NumberReading.fitting(numerals, given or marks_from(own_mark or mark))
    values = reading.values(numerals)
    by_row = np.append(values, np.nan)[numerals.codes]
    strays = numerals.rows(np.isnan(values) & numerals.filled)
    others = numerals.rows(n and isnan(n.under(mark or ".")) for n in numerals.numbers)
    if given and len(others) > quantities.is_fraction(by_row).sum():
        column.remark("other_decimal", others[:1])
        return False
    is_bare = not any(isinstance(cell, str) and (n.sign or n.form) for cell, n, _ in numerals)
    if "text" in column.options.keep and (len(strays) or not is_bare):
        return False
    if quantities.are_labels(numerals, reading, values):
        _remark_on_mixed_units(column, numerals)
        return False
    if not _as_numbers(column, reading, by_row, may_be_id):
        return False
    if not given:
        _refuse_doubt(column, numerals, by_row, mark)
        column.remark("mixed_decimals", others)
    column.remark("stray_text", strays)
    if not is_bare:
        _remark_on_signs(column, numerals, reading, values)
    column.is_rewritten = bool(len(strays)) or not is_bare
    return True


def _likely_mark(numerals: Numerals, separator: str | None) -> str | None:
    """Where no cell proves it. Commas between the cells make a point decimal."""
    doubtful = [cell for cell, number, _ in numerals if number.is_doubtful]
    if separator == "," and any("." in cell for cell in doubtful):
        return "."
    # Decimals end in zeros only where every cell has them, so 1.250 beside 800 has thousands.
    has_short = any(
        abs(number.with_point) < 1_000 and not number.is_doubtful for _, number, _ in numerals
    )
    if has_short and any(re.search(r"[.,]\d\d0", cell) for cell in doubtful):
        return "." if "," in doubtful[0] else ","
    return "." if 2 * sum(",000" in cell for cell in doubtful) > len(doubtful) else None


def _refuse_doubt(column: Typed, numerals: Numerals, values: Floats, mark: str | None) -> None:
    """1,234 needs the column or the table to show its mark, and nothing to contradict that."""
    if not len(rows := numerals.rows(n and n.is_doubtful for n in numerals.numbers)):
        return
    proofs = Counter(shown_mark([number]) for _, number, _ in numerals)
    if any(shown := sorted([proofs["."], proofs[","]])):
        is_settled = shown[0] <= quantities.MAX_STRAY_SHARE * shown[1]
    else:
        is_settled = bool(mark) and not quantities.has_odd_fractions(values)
    if not is_settled and (number := parse_number(column.cell(rows[0]))):
        raise InputError(
            f"Column {quoted(column.name)} has {column.shown(rows[0])}, and the file does not "
            f"show what that means. Set the decimal mark: “.” reads it as {number.with_point:g}, "
            f"and “,” as {number.with_comma:g}."
        )


def _remark_on_signs(
    column: Typed, numerals: Numerals, reading: NumberReading, values: Floats
) -> None:
    numbers = [None if isnan(v) else n for n, v in zip(numerals.numbers, values, strict=True)]
    column.remark("bounds", numerals.rows(n and n.form in ("bound", "open") for n in numbers))
    signed = [i for i, n in enumerate(numbers) if n and (n.sign or n.low)]
    changed = [i for i, n in enumerate(numbers) if n and n.under(reading.marks) != values[i]]
    left_off = {
        n.sign for n, v in zip(numbers, values, strict=True) if n and n.under(reading.marks) == v
    }
    if not reading.unit and not changed and (len(left_off - {""}) > 1 or "%" in left_off):
        column.remarks["left_off"] = ", ".join(sign or "none" for sign in sorted(left_off))
    for place in [] if "left_off" in column.remarks else [*changed, *signed][:1]:
        value = f"{values[place]:,.10g} {reading.unit}".strip()
        column.remarks["signs"] = f"{quoted(str(numerals.cells[place]))} is {value}"


def _remark_on_mixed_units(column: Typed, numerals: Numerals) -> None:
    """Where nothing but a few units that cannot be converted keeps the cells from being numbers."""
    signs = {n.sign for _, n, _ in numerals if n.currency or len(n.suffix) > 1}
    is_all = sum(count for *_, count in numerals) >= 0.9 * numerals.counts[numerals.filled].sum()
    is_varied = len(numerals.cells) > quantities.MAX_LEVELS or any(
        n.currency for _, n, _ in numerals
    )
    if is_all and is_varied and 1 < len(signs) <= 6 and " " not in "".join(signs):
        column.remarks["mixed_signs"] = listed(sorted(signs))


def _as_dates(column: Typed, day_first: bool | None) -> bool:
    cells = column.cells
    if cells.dtype.kind != "M":
        some = [] if is_vector(cells) else [str(cell).strip() for cell in column.some]
        are_dilutions = all(cell.startswith("1:") for cell in some)  # 1:10, 1:20
        if are_dilutions or np.mean([bool(date_fields(cell)) for cell in some]) < MIN_DATE_SHARE:
            return False
    reading = DateReading.of(cells, day_first)
    values, strays = replace(reading, gaps=()).read(cells)
    if len(strays) > (0 if "text" in column.options.keep else values.count() / 4):
        return False
    column.remark("stray_text", strays)
    if reading.first_year != FIRST_YEAR:
        usual = replace(reading, first_year=FIRST_YEAR).parsed(cells)
        for row in np.flatnonzero(values.notna() & (values != usual))[:1]:
            column.remarks["century"] = f"{quoted(column.cell(row))} is in {values[row].year}"
    if reading.clocks and cells.dtype.kind != "M":  # 09:30 may yet prove to be a duration
        return column.settle(reading, as_labels(cells))
    column.is_rewritten = cells.dtype.kind != "M"
    return column.settle(reading, values)


def _settle_day_and_month(columns: list[Typed], day_first: bool | None) -> None:
    """A column that fits both orders follows the others, if they agree."""
    dated = [(c, r.orders) for c in columns if isinstance(r := c.reading, DateReading) and r.orders]
    evidence = {column.name: order_in(column.cells) for column, _ in dated}
    shown = {orders for column, orders in dated if evidence[column.name] == "shown"}
    for column, _ in dated:
        if evidence[column.name] == "open" and day_first is None:
            if len(shown) == 1:
                _as_dates(column, shown == {("day",)})
            else:
                dates = pd.Series(column.values)
                row = int((dates.notna() & (dates.dt.day != dates.dt.month)).argmax())
                column.remarks["date_order"] = f"{quoted(column.cell(row))} is in {dates[row]:%B}"


def _as_lists_or_labels(column: Typed) -> bool:
    cells, keep = column.cells, column.options.keep
    if is_vector(cells):
        return column.settle(VectorReading(), cells)
    if isinstance(column.given, pa.ChunkedArray) and "text" not in keep:
        try:
            if len(column.some) and all(
                map(_LIST.fullmatch, column.some.str.strip()[:FIRST_CELLS])
            ):
                lists = from_lists(without_markers(column.given).to_pandas().rename(column.name))
                return column.settle(VectorReading() if is_vector(lists) else LabelReading(), lists)
        except InputError as error:
            column.remarks["broken_lists"] = str(error).removesuffix(".")
    labels = coded_labels(cells)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return column.settle(LabelReading(), labels.column())
    reading = LabelReading() if "spellings" in keep else LabelReading.of(labels)
    for rare, usual in reading.merged[:1]:
        example = f"{quoted(rare)} into {quoted(usual)}"
        column.remarks["merged_labels"] = _some([example], len(reading.merged))
    labels = reading.respelt(labels)
    if markers := {own: None for own in labels.spellings if own.lower() in _SUSPECT_MARKERS}:
        column.remarks["missing_label"] = listed(markers)
    return column.settle(reading, labels.column())


def _some(shown: list[str], n_all: int) -> str:
    return ", ".join(shown) + (f", and {n_all - len(shown):,} more" if n_all > len(shown) else "")
