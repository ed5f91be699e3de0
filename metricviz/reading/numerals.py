"""The reading of a column of numbers, as people write them: 1.234,5 or €2.8M, 340-349 or 2h 50m."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from math import isnan, nan
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.core.arrays import Floats, Indexes
from metricviz.errors import InputError
from metricviz.reading.cells import arrow_text, distinct, holds_lists, text_of
from metricviz.reading.column import ColumnReading
from metricviz.reading.grid import Column, sample, stacked, stripped
from metricviz.reading.spelling import MISSING_MARKERS, Number, parse_number
from metricviz.reading.units import CURRENCY, ratio, smallest, split_scale
from metricviz.wording import quoted

TRIED_UNITS = 10

_TRUTHS = {"true": Number(1, 1), "false": Number(0, 0)}
_HARMLESS = re.compile(rf"%|‰|{CURRENCY}")

SAMPLED_CELLS = 2_000
MAX_SLIPS = 0.1  # cells with the other mark, for each cell with the column's own


class Numerals:
    """The different cells of a column, each parsed once."""

    def __init__(self, cells: pd.Series) -> None:
        self.codes, self.cells = distinct(cells)
        self.numbers = [_number(cell) for cell in self.cells]
        self.counts = np.bincount(self.codes + 1, minlength=len(self.cells) + 1)[1:]
        self.filled = np.array(
            [str(cell).lower() not in MISSING_MARKERS for cell in self.cells], bool
        )

    def __iter__(self) -> Iterator[tuple[Any, Number, int]]:
        """Each cell that looks like a number, with that number and how often it occurs."""
        rows = zip(self.cells, self.numbers, self.counts.tolist(), strict=True)
        return ((cell, number, count) for cell, number, count in rows if number)

    def rows(self, chosen: Iterable[object]) -> Indexes:
        """Given an answer for each different cell: the rows where it is yes."""
        return np.flatnonzero(np.array([*map(bool, chosen), False])[self.codes])


@dataclass(frozen=True)
class NumberReading(ColumnReading):
    kind = "number"

    marks: str = ".,"  # the decimal marks, in the order to try
    unit: str = ""  # of the values. Others are converted, and a bare number is in this one
    scaled: bool = False  # 5m is five million
    # Where the column has no unit, a suffix is left off only from a number in this range. So
    # "44.4 p" counts among its like, but "2 xy" is no year.
    span: tuple[float, float] = (np.inf, -np.inf)
    simple: bool = False  # as encoders of formats 1 and 2 read: usual units left off, and no more

    @classmethod
    def of(cls, cells: pd.Series, marks: str = "") -> Self:
        """Without `marks`, the cells show the decimal mark."""
        is_typed = cells.dtype.kind in "fiubM" or holds_lists(cells)
        return cls(marks=marks or ".,") if is_typed else cls.fitting(Numerals(cells), marks)

    @classmethod
    def fitting(cls, numerals: Numerals, marks: str = "") -> Self:
        marks = marks or marks_from(shown_mark(number for _, number, _ in numerals))
        signs = Counter[tuple[str, str]]()
        for _, number, count in numerals:
            signs[number.suffix, number.currency] += count
        scaled = any(split_scale(*sign, False)[0] > 1 for sign in signs)
        letters = {suffix.strip().lower() for suffix, _ in signs}
        scaled |= {"k", "m"} <= letters or {"b", "t"} <= letters
        units = Counter[str]()
        for sign, count in signs.items():
            units[split_scale(*sign, scaled)[1]] += count
        reading = cls(marks=marks, scaled=scaled)
        n_bare, family = units.pop("", 0), _commonest_quantity(units)
        if n_bare < sum(units[unit] for unit in family):
            return replace(reading, unit=smallest(family))
        return reading.spanning(reading.values(numerals)) if units else reading

    def spanning(self, known: Floats) -> Self:
        """With a span that reaches as far again as the known values do, unless it has one."""
        known = known[np.isfinite(known)]
        if self.unit or self.span != NumberReading.span or not len(known):
            return self
        low, high = float(known.min()), float(known.max())
        return replace(self, span=(2 * low - high, 2 * high - low))

    def parsed(self, cells: pd.Series) -> pd.Series:
        if cells.dtype.kind in "fiub":
            return pd.Series(cells.to_numpy(dtype=np.float64, na_value=nan))
        if (cells.dtype.kind == "M" and cells.count()) or holds_lists(cells):
            held = "dates" if cells.dtype.kind == "M" else "lists"
            raise InputError(f"{quoted(str(cells.name))} holds {held}, where numbers are needed.")
        text = arrow_text(cells)
        if text is not None and (plain := plain_numbers({"": text}, self.marks[0])):
            return pd.Series(plain[""])
        numerals = Numerals(cells)
        return pd.Series(np.append(self.values(numerals), nan)[numerals.codes])

    def are_gaps(self, values: pd.Series) -> Any:
        """Single precision holds 999.9 only roughly."""
        return np.isin(values, [*self.gaps, *(np.float32(code) for code in self.gaps if code % 1)])

    def values(self, numerals: Numerals) -> Floats:
        """One for each different cell."""
        return np.array([self.value(number) if number else nan for number in numerals.numbers])

    def value(self, number: Number) -> float:
        value = number.under(self.marks)
        if self.simple:
            return value if number.is_usual else nan
        if number.sign and (factor := self._factor(number, value)) != 1:
            value = float(f"{value * factor:.15g}")  # so that 1.1K is exactly 1100
        if number.low is None:
            return value
        low = self.value(number.low)
        return (low + value) / 2 if low < value else nan  # 2-1 is a score

    def _factor(self, number: Number, value: float) -> float:
        if self.unit and not isnan(factor := ratio(number.sign, self.unit)):
            return factor
        scale, unit = split_scale(number.suffix, number.currency, self.scaled)
        if self.unit and unit:
            return scale * ratio(unit, self.unit)
        # Neither 12A, nor 12 High Street, nor 1/5.
        is_word = len(number.suffix) > 1 and " " not in unit and unit[:1] != "/"
        is_flag = is_word and self.span[0] <= scale * value <= self.span[1]
        return scale if not unit or is_flag or _HARMLESS.fullmatch(unit) else nan


def shown_mark(numbers: Iterable[Number], least: int = 1) -> str | None:
    """The decimal mark that more numbers need, if at least so many do."""
    proofs = Counter(number.needs for number in numbers)
    mark = max(".,", key=proofs.__getitem__)
    return mark if proofs[mark] >= least else None


def marks_from(mark: str | None) -> str:
    """A mark that was only detected leaves the other for the cells that it makes no sense of."""
    return ",." if mark == "," else ".,"


def plain_numbers(texts: dict[str, pa.ChunkedArray], mark: str | None) -> dict[str, np.ndarray]:
    """The fast path: the columns that hold only bare numbers and missing values, in one cast."""
    text = stacked(texts.values())
    is_foreign = mark != "." and pc.any(pc.match_substring(text, ".")).as_py()
    if not is_foreign and any(map(parse_number, sample(text, 5))):  # a cast is slow to fail
        text = pc.replace_substring(text, ",", ".") if mark == "," else text
        for tidy in (lambda text: text), without_markers:
            with suppress(pa.ArrowInvalid):
                values = tidy(text).cast(pa.float64()).to_numpy()
                return dict(zip(texts, values.reshape(len(texts), -1), strict=True))
    singly = [plain_numbers({name: texts[name]}, mark) for name in texts if len(texts) > 1]
    return {name: values for found in singly for name, values in found.items()}


def without_markers(text: pa.ChunkedArray) -> pa.ChunkedArray:
    text = stripped(text)
    return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(MISSING_MARKERS)), None, text)


def _number(cell: Any) -> Number | None:
    if isinstance(cell, timedelta):
        return Number(seconds := cell.total_seconds(), seconds, suffix=" s")
    with suppress(OverflowError):
        if isinstance(cell, Real | Decimal):
            return Number(float(cell), float(cell))
    return parse_number(str(cell)) or _TRUTHS.get(str(cell).lower())


def _commonest_quantity(counts: Counter[str]) -> list[str]:
    """The units that most cells have, and that can be turned into each other."""
    tried = [unit for unit, _ in counts.most_common(TRIED_UNITS)]
    families = ([unit for unit in tried if not isnan(ratio(unit, own))] for own in tried)
    return max(families, key=lambda family: sum(counts[unit] for unit in family), default=[])


def table_mark(columns: list[Column], separator: str | None, least: int = 1) -> str | None:
    """The mark that a sample of all cells shows, in at least so many of them."""

    def shown_by(texts: list[pa.ChunkedArray]) -> str | None:
        marked = [c for c in sample(stacked(texts), SAMPLED_CELLS) if "." in c or "," in c]
        return shown_mark(filter(None, map(parse_number, marked[:: len(marked) // 200 + 1])), least)

    texts = [text for text in map(text_of, columns) if text is not None]
    if (mark := shown_by(texts)) == separator == ",":  # perhaps only in lists such as "1,3"
        return shown_by([text for text in texts if not are_choices(sample(text, 200))])
    return mark


def likely_mark(numerals: Numerals, separator: str | None) -> str | None:
    """Where no cell proves it. Commas between the cells make a point decimal."""
    doubtful = [cell for cell, number, _ in numerals if number.is_doubtful]
    if separator == "," and any("." in cell for cell in doubtful):
        return "."
    # Decimals end in zeros only where every cell has them, so 1.250 beside 800 has thousands.
    has_short = any(abs(n.with_point) < 1_000 and not n.is_doubtful for _, n, _ in numerals)
    if has_short and any(re.search(r"[.,]\d\d0", cell) for cell in doubtful):
        return "." if "," in doubtful[0] else ","
    return "." if 2 * sum(",000" in cell for cell in doubtful) > len(doubtful) else None


def is_settled(numerals: Numerals, values: Floats, mark: str | None) -> bool:
    """1,234 needs its column or its table to show the mark, and little to contradict that."""
    proofs = Counter(number.needs for _, number, _ in numerals)
    fewer, more = sorted([proofs["."], proofs[","]])
    return fewer <= MAX_SLIPS * more if more else bool(mark) and not has_odd_fractions(values)


def has_odd_fractions(values: Floats) -> bool:
    """In a column of 560, 735 and 1,065, the comma is hardly a decimal mark."""
    whole, fractions = values[np.floor(values) == values], values[np.floor(values) < values]
    is_short = len(fractions) and 100 < whole.max(initial=0) < 1_000
    return bool(is_short and max(100, 20 * np.median(fractions)) < np.median(whole))


def are_choices(cells: Iterable[str]) -> bool:
    """Tell answers such as 1, 3 and "1,3" to a question with several choices from 1.3."""
    answers = {cell.strip() for cell in cells}
    lists = [answer.split(",") for answer in answers if "," in answer]
    choices = {part for parts in lists for part in parts}
    are_whole = all(map(str.isdecimal, choices)) and not any("." in cell for cell in answers)
    are_ascending = are_whole and all(parts == sorted(set(parts), key=float) for parts in lists)
    return are_ascending and 2 * len(choices & answers) > len(choices)
