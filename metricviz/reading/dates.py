"""Recognise columns of dates and times."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from metricviz.reading.cells import as_labels, plain_column
from metricviz.reading.grid import sample, stripped
from metricviz.reading.spelling import MONTH, WEEKDAY, Kind, kind_of

SAMPLED_CELLS = 50
MIN_DATE_SHARE = 0.8
# Parsing cells one by one takes about a second for this many.
MAX_IRREGULAR_DATES = 10_000
FIRST_YEAR = 1940  # that two digits can stand for
EPOCH_SECONDS = (3e8, 4e9)  # the years 1979 to 2096

_TIME_NAME = re.compile(r"(?i)(?:^|[\W_])(?:(?:date)?time(?:stamp)?|date|epoch|unix\w*|ts|utc|at)$")
_DAY_AND_MONTH = r"^(\d\d?)([-/.] ?)(\d\d?)(?=[-/.])"
_MONTH_AND_NUMBER = rf"(?i)^({MONTH})[-/ ]*(\d\d?)$"
_SHORT_YEAR = rf"(?i)^(\d\d?[-/.]\d\d?[-/.]|\d\d?[-/ ]?{MONTH}[-/ ]?|{MONTH}[-/ ]*)(\d\d)(?= |$)"


def _monday(year: str, week: str) -> date:
    return date.fromisocalendar(int(year), 1, 1) + timedelta(weeks=int(week) - 1)


# What pandas cannot read, or reads by today's date or with a warning, is first spelt another way.
_RESPELLINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"^(\d{1,2}:)": r"1970-01-01 \1",
    rf"(?i)^{WEEKDAY}": "",
    r"(:\d\d(?: ?[AaPp][Mm])?) ?[A-Z]{1,3}T$": r"\1",  # a zone such as EST
    r"(?i)^Q([1-4])\W?(\d{4})$": r"\2Q\1",
    r"(?i)^(\d{4})\W?Q([1-4])$": lambda found: f"{found[1]}-{3 * int(found[2]) - 2:02}-01",
    r"(?i)^(\d{4})\W?M(\d\d?)$": r"\1-\2-01",
    r"(?i)^([12]\d{3})\W?W(\d\d?)(?:-([1-7]))?$": lambda found: str(
        _monday(found[1], found[2]) + timedelta(int(found[3] or 1) - 1)
    ),
    rf"(?i)^(\d\d?-{MONTH})$": r"\1-2000",  # a leap year, for days that have none
    _SHORT_YEAR: lambda found: f"{found[1]}{FIRST_YEAR + (int(found[2]) - FIRST_YEAR) % 100}",
}


class Dates(NamedTuple):
    values: pd.Series
    day_first: bool | None = None  # None where no cell starts with its day and month in digits
    is_guess: bool = False  # the other order fits as well


def as_dates(column: pd.Series, day_first: bool | None = None) -> pd.Series:
    """Dates by the reader's rules, and NaT for whatever is none.

    `day_first` settles 03/04/2021 where no other cell does.
    """
    cells = plain_column(column).reset_index(drop=True)
    if cells.dtype.kind != "M":
        dates = numbered_dates(pd.to_numeric(cells, "coerce").to_numpy(float))
        cells = _parse(as_labels(cells), day_first).values if dates is None else dates
    return cells.set_axis(column.index).rename(column.name)


def read_dates(text: pa.ChunkedArray, day_first: bool | None) -> Dates | None:
    cells = [cell for cell in sample(text, SAMPLED_CELLS) if kind_of(cell) is not Kind.MISSING]
    dated = [cell for cell in cells if kind_of(cell) is Kind.DATE]
    are_dilutions = all(cell.startswith("1:") and len(cell) == 4 for cell in dated)  # 1:10, 1:20
    if are_dilutions or len(dated) < MIN_DATE_SHARE * len(cells):
        return None
    written = stripped(text).to_pandas()
    dates = _parse(written, day_first)
    return dates if dates.values[written.isin(dated)].notna().mean() >= MIN_DATE_SHARE else None


def numbered_dates(values: np.ndarray, name: str | None = None) -> pd.Series | None:
    """Dates that pass for numbers: 20240131, or the time since 1970 in seconds or finer steps.

    Any large number could be such a time, so it takes a name that says so, or steps of whole
    minutes. Without a name, the column is known to hold dates.
    """
    low, high = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
    if 19_000_101 <= low <= high <= 21_001_231:
        dates = _to_datetime(pd.Series(values).astype(str), "%Y%m%d.0")
        return dates if dates.count() == np.isfinite(values).sum() else None
    if (per_second := epoch_unit(low)) and per_second == epoch_unit(high):
        steps = np.diff(np.unique(values[np.isfinite(values)])) / per_second
        in_minutes = len(steps) >= 10 and not (steps % 60).any()
        if name is None or in_minutes or _TIME_NAME.search(re.sub("(?=[A-Z][a-z])", " ", name)):
            micro = np.round(values * (1e6 / per_second))
            return pd.Series(micro.astype("datetime64[us]"))
    return None


def epoch_unit(value: float) -> float | None:
    """The steps in a second, if the value could be the time since 1970."""
    low, high = EPOCH_SECONDS
    return next((unit for unit in (1, 1e3, 1e6, 1e9) if low <= value / unit <= high), None)


def _parse(written: pd.Series, day_first: bool | None) -> Dates:
    codes, distinct = pd.factorize(written)
    spellings = pd.Series(distinct, dtype=written.dtype)
    spread = spellings[:: len(spellings) // SAMPLED_CELLS + 1]
    examples = [cell for cell in spread if kind_of(cell) is Kind.DATE]
    spellings = _respelt(spellings, examples)
    dates = Dates(_to_datetime(spellings, "ISO8601"))
    if examples and dates.values.hasnans:
        rest = _by_layout(spellings[dates.values.isna()], day_first)
        dates = rest._replace(values=dates.values.fillna(rest.values))
    return dates._replace(values=pd.Series(dates.values.array.take(codes, allow_fill=True)))


def _by_layout(spellings: pd.Series, day_first: bool | None) -> Dates:
    """Day and month come in the order that fits more cells; at a tie, 1.2. is in February."""
    first, mark, second = spellings.str.extract(_DAY_AND_MONTH).dropna().to_numpy(str).T
    lead = int(np.sum(first.astype(int) > 12) - np.sum(second.astype(int) > 12))
    is_dotted = any(between.startswith(".") for between in mark[:1])
    is_guess = not (lead or is_dotted or day_first is not None) and any(first != second)
    day_first = lead > 0 if lead else is_dotted if day_first is None else day_first
    # pandas warns if an example contradicts that order, so it is shown one that cannot.
    example = next((cell for cell in spellings if kind_of(cell) is Kind.DATE), "")
    example, n_changed = re.subn(_DAY_AND_MONTH, r"01\g<2>02", example)
    layout = guess_datetime_format(example, dayfirst=day_first and bool(n_changed))
    dates = _to_datetime(spellings, layout or "ISO8601")
    rest = spellings[dates.isna()][: MAX_IRREGULAR_DATES if layout else None]
    rest = rest.loc[[kind_of(cell) is Kind.DATE for cell in rest]]
    dates = dates.fillna(_to_datetime(rest, "mixed", day_first))
    return Dates(dates, day_first if len(first) else None, is_guess)


def _respelt(spellings: pd.Series, examples: list[str]) -> pd.Series:
    if any(re.match(_MONTH_AND_NUMBER, cell) for cell in examples):
        # Jan-02 is a year's month, as Excel writes it, unless the numbers run within the months.
        parts = spellings.str.extract(_MONTH_AND_NUMBER).dropna()
        n_months, n_numbers = parts.ne(parts.shift()).sum()
        are_days = 1 < n_months < n_numbers and parts[1].astype(int).between(1, 31).all()
        if are_days or (parts[1].str.len() == 1).any():
            spellings = spellings.str.replace(_MONTH_AND_NUMBER, r"\2-\1", regex=True)
    for pattern, new in _RESPELLINGS.items():
        if any(re.search(pattern, cell) for cell in spellings[:: len(spellings) // 500 + 1]):
            spellings = spellings.str.replace(re.compile(pattern), new, regex=True)
    return spellings


def _to_datetime(spellings: pd.Series, layout: str, is_day_first: bool = False) -> pd.Series:
    dates = pd.to_datetime(spellings, "coerce", is_day_first, utc=True, format=layout)
    return dates.dt.tz_localize(None).dt.as_unit("us")
