"""The reading of a column of dates or times."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import cache, cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.labels import label_text
from metricviz.reading.cells import arrow_text, distinct, spread
from metricviz.reading.column import ColumnReading
from metricviz.reading.spelling import MONTHS, clock_fields, date_fields, day_and_clock, day_fields

JUDGED_CELLS = 5_000
FIRST_YEAR = 1940  # that two digits stand for, unless the column shows otherwise
OPEN_ENDS = ("9999-12-31", "9999-01-01", "2999-12-31", "0001-01-01")
EPOCH_SECONDS = (3e8, 4e9)  # the years 1979 to 2096
SUMMER_TIME = timedelta(hours=1)

_TIME_NAME = re.compile(r"(?i)(?:^|[\W_])(?:(?:date)?time(?:stamp)?|date|epoch|unix\w*|ts|utc|at)$")
_BIRTH_NAME = re.compile(r"(?i)birth|born|(?<![a-z])dob(?![a-z])")
_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_Fields = dict[str, str]


@dataclass(frozen=True)
class DateReading(ColumnReading):
    kind = "date"

    gaps: tuple[Any, ...] = OPEN_ENDS
    # What comes first in 03/04/2021, "day" or "month", in the order to try. With none, the day
    # comes first between points, and wherever it must.
    orders: tuple[str, ...] = ()
    first_year: int = FIRST_YEAR
    yearless: bool = False  # Feb-10 is a day, and not a month of 2010
    clocks: bool = False  # a time needs no day
    zone: str = ""  # a name, or an offset such as +10:00. Other zones are put on its clock

    @classmethod
    def of(cls, cells: pd.Series, day_first: bool | None = None) -> Self:
        """`day_first` settles 03/04/2021 where no other cell does."""
        judged = spread(cells.dropna(), JUDGED_CELLS)
        if pd.api.types.is_datetime64_dtype(cells):
            clocks = len(judged) and (judged.dt.normalize() == pd.Timestamp(0)).all()
            return cls(clocks=bool(clocks))
        found = _fields_of(judged)
        zone = str(getattr(next(iter(judged), None), "tzinfo", ""))
        return cls(
            orders=_orders(found, day_first),
            first_year=_first_year(found, str(cells.name)),
            yearless=_are_days(found),
            clocks=2 * sum("hour" in f and "year" not in f for f in found) > len(found),
            zone=zone if re.fullmatch(r"\w+/[-+\w/]+", zone) else _zone(found),
        )

    def parsed(self, cells: pd.Series) -> pd.Series:
        if isinstance(cells.dtype, pd.PeriodDtype):
            cells = cells.dt.to_timestamp()
        elif (text := arrow_text(cells)) is not None:  # the fast path, for 2021-04-03 and its time
            for zone in (None, "UTC") if self.zone == "UTC" else (None,):
                with suppress(pa.ArrowInvalid):
                    days = pd.Series(text.cast(pa.timestamp("us", zone)).to_numpy())
                    return days.where(days >= datetime.min)  # only Arrow has a year 0
        if isinstance(cells.dtype, pd.DatetimeTZDtype) and self.zone[:1].isalpha():
            cells = cells.dt.tz_convert(self.zone).dt.tz_localize(None)
        if pd.api.types.is_datetime64_dtype(cells):
            return cells.dt.as_unit("us")
        day_of, time_of = cache(self._day), cache(_time)  # many cells share a day, or a time

        def moment(cell: Any) -> datetime | None:
            try:
                if isinstance(cell, Real) or _DIGITS.fullmatch(str(cell)):
                    return self._local(*_numbered(float(cell)))
                day, clock = day_and_clock(str(cell))
                time, offset = time_of(clock)
                return self._local(day_of(day) + time, offset) if day or clock else None
            except (ValueError, OverflowError):
                return None

        codes, spellings = distinct(cells)
        moments = pa.array([*map(moment, spellings), None], pa.timestamp("us"))
        return pd.Series(moments.to_numpy(zero_copy_only=False)[codes])

    def are_gaps(self, values: pd.Series) -> Any:
        codes = self.parsed(pd.Series(self.gaps, dtype=object))
        return np.isin(*(days.to_numpy().astype("datetime64[D]") for days in (values, codes)))

    def _day(self, text: str) -> datetime:
        if (found := day_fields(text)) is None or not (found or self.clocks):
            raise ValueError("no day")
        number = found.get("number", "")
        digits = found.get("year") or ("" if self.yearless else number)
        year = int(digits or 2000)  # a leap year, for days that have none
        if len(digits) == 2:
            year = self.first_year + (year - self.first_year) % 100
        if "first" in found:
            first, second = int(found["first"]), int(found["second"])
            usual = ("day", "month") if found["mark"] == "." else ("month", "day")
            pairs = [
                (second, first) if o == "day" else (first, second) for o in self.orders or usual
            ]
            return datetime(year, *next((pair for pair in pairs if pair[0] <= 12), pairs[0]))
        if "week" in found:
            days = 7 * (int(found["week"]) - 1) + int(found.get("weekday", 1)) - 1
            return datetime.fromisocalendar(year, 1, 1) + timedelta(days)
        if "name" in found:
            day = found.get("day") or (number if self.yearless else "")
            return datetime(year, MONTHS.index(found["name"].lower()) + 1, int(day or 1))
        month = int(found.get("month") or 3 * int(found.get("quarter", 1)) - 2)
        return datetime(year if digits else 1970, month, int(found.get("day", 1)))

    def _local(self, moment: datetime, offset: timedelta | None) -> datetime:
        """The time on the column's own clock, which decides the weekday and the hour."""
        if offset is None or not self.zone:
            return moment
        moved = moment.replace(tzinfo=timezone(offset)).astimezone(self._home)
        # An offset stands for the zone's winter. A cell that is an hour ahead is in its summer.
        is_summer = self.zone[0] in "+-" and offset - (moved.utcoffset() or offset) == SUMMER_TIME
        return (moment if is_summer else moved).replace(tzinfo=None)

    @cached_property
    def _home(self) -> tzinfo:
        return pd.Timestamp(0, tz=self.zone).tzinfo


def order_in(cells: pd.Series) -> str:
    """Whether the order of day and month is "shown" by the cells, is "open", or does not matter."""
    found = [f for f in _fields_of(spread(cells.dropna(), JUDGED_CELLS)) if "first" in f]
    pairs = {(int(f["first"]), int(f["second"])) for f in found}
    if any(max(pair) > 12 for pair in pairs) or any(f["mark"] == "." for f in found):
        return "shown"
    return "open" if any(first != second for first, second in pairs) else ""


def are_numbered_dates(values: np.ndarray, name: str) -> bool:
    """Whether these pass for numbers, but are 20240131 or the time since 1970.

    Any large number could be such a time, so it takes a name that says so, or whole minutes.
    """
    low, high = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
    if low >= 19_000_101 and (high <= 21_001_231 or high == 99_991_231):
        return not len(DateReading().read(pd.Series(np.unique(values))).strays)
    if not (per_second := _epoch_unit(low)) or per_second != _epoch_unit(high):
        return False
    steps = np.diff(np.unique(values[np.isfinite(values)])) / per_second
    in_minutes = len(steps) >= 10 and not (steps % 60).any()
    return in_minutes or bool(_TIME_NAME.search(re.sub("(?=[A-Z][a-z])", " ", name)))


def _epoch_unit(value: float) -> float | None:
    """The steps in a second, if the value could be the time since 1970."""
    low, high = EPOCH_SECONDS
    return next((unit for unit in (1, 1e3, 1e6, 1e9) if low <= value / unit <= high), None)


def _numbered(value: float) -> tuple[datetime, timedelta | None]:
    """The time since 1970, which is on UTC's clock; or else 20240131, or a year."""
    if per_second := _epoch_unit(value):
        return datetime(1970, 1, 1) + timedelta(seconds=value / per_second), timedelta()
    digits = label_text(value) + ("0101" if 1_000 <= value < 3_000 else "")
    return datetime.fromisoformat(digits if len(digits) == 8 else ""), None


def _time(clock: str) -> tuple[timedelta, timedelta | None]:
    """The time since midnight, and the clock's offset."""
    if not clock:
        return timedelta(), None
    if not (found := clock_fields(clock)) or int(found["hour"]) > 24:
        raise ValueError("no time of day")
    hour, half = int(found["hour"]), found["half"].lower()
    hour = hour % 12 + 12 * (half == "p") if half and hour <= 12 else hour
    seconds = float(found["seconds"].replace(",", ".") or 0)
    return timedelta(0, 3600 * hour + 60 * int(found["minute"] or 0) + seconds), _offset(found)


def _offset(found: _Fields) -> timedelta | None:
    """Names such as EST mean different zones in different places, and are ignored."""
    if written := found.get("offset", "").replace(":", ""):
        return timedelta(hours=int(written[:3]), minutes=int(written[0] + (written[3:] or "0")))
    return timedelta() if found.get("zone", "").upper() in ("Z", "UTC", "GMT") else None


def _fields_of(cells: pd.Series) -> list[_Fields]:
    return [found for cell in distinct(cells)[1] if (found := date_fields(str(cell)))]


def _orders(found: list[_Fields], day_first: bool | None) -> tuple[str, ...]:
    """The order that fits more cells, or else the given one, or else the likelier."""
    dated = [f for f in found if "first" in f]
    if not dated:
        return () if day_first is None else ("day", "month") if day_first else ("month", "day")
    firsts, seconds = ([int(f[part]) for f in dated] for part in ("first", "second"))
    if lead := sum(n > 12 for n in firsts) - sum(n > 12 for n in seconds):
        day_first = lead > 0
    # The same day of every month is likelier than the first twelve days of one month every year.
    is_monthly = min(len({*firsts}), len({*seconds})) == 1 < len({f["year"] for f in dated})
    if day_first is None:
        day_first = len({*firsts}) < len({*seconds}) if is_monthly else dated[0]["mark"] == "."
    return ("day" if day_first else "month",)


def _first_year(found: list[_Fields], name: str) -> int:
    """Years of two digits form one run, which ends by 2039, or by this year if they are births."""
    first = date.today().year - 99 if _BIRTH_NAME.search(name) else FIRST_YEAR
    short = {year for f in found if len(year := f.get("year") or f.get("number", "")) == 2}
    if not (years := sorted(first + (int(year) - first) % 100 for year in short)):
        return FIRST_YEAR
    steps = np.diff([*years, years[0] + 100])
    widest = int(steps.argmax()) if steps[-1] <= 10 and steps[-1] < steps.max() else -1
    return min(first, int(years[widest] + (steps[widest] + 1) // 2) - 100)


def _are_days(found: list[_Fields]) -> bool:
    """Jan-02 is a year's month, as Excel writes it, unless the numbers run within the months."""
    short = [f for f in found if "name" in f and "year" not in f]
    parts = pd.DataFrame(short, columns=["name", "number", "day"])
    n_months, n_numbers, _ = parts.ne(parts.shift()).sum()
    run = 1 < n_months < n_numbers and parts["number"].astype(float).between(1, 31).all()
    return bool(run or parts["day"].count())


def _zone(found: list[_Fields]) -> str:
    """The commonest offset, or that of its winter."""
    counts = Counter(offset for f in found if (offset := _offset(f)) is not None)
    if not any(counts):
        return "UTC" if counts else ""
    usual = counts.most_common(1)[0][0]
    winter = usual - SUMMER_TIME if usual - SUMMER_TIME in counts else usual
    return timezone(winter).tzname(None).removeprefix("UTC") or "+00:00"
