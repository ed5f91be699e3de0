"""The ways in which rows may be kin: of one subject, or close in time.

These are only guesses at what a column means. `evaluation.kin` measures whether they matter.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.interval import Interval
from metricviz.tables.cells import is_text
from metricviz.tables.roles import Role

MIN_VALUES = 10  # of a subject or a time
YEARS = (1000, 2200)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH_NUMBERS = {name: number for number, name in enumerate(_MONTHS)}
# Longest first. A date stands between the last two parts of a date and the clock.
_UNITS = ("year|yr|yyyy", "quarter|qtr", "month|mon|mnth|mo", "week|wk", "day|dd|doy", "date")
_UNITS += ("hour|hr|hh", "minute|min", "second|sec", "clock")
_DATE, _CLOCK = _UNITS.index("date"), _UNITS.index("clock")
_COUNTS_TIME = re.compile(r"t|(time|date|day|week|month|year|period|step|tick|epoch)s?|timestamp")
_PREFIX = re.compile(r"^(.*[^\W_])[\W_]+[^\W_]+$|^(.*\d)[^\W\d_]+\d*$")  # tree07_2, or P07b


@dataclass(frozen=True)
class Kin:
    """Rows that give each other's target away, with the neighbours' score on either footing."""

    columns: tuple[str, ...]
    role: Role  # the one that keeps these kin apart
    seen: Interval  # where a row's kin may vote
    new: Interval  # where they may not


class HasRoles(Protocol):
    @property
    def frame(self) -> pd.DataFrame: ...

    @property
    def roles(self) -> Mapping[str, Role]: ...


def moments(dataset: HasRoles, columns: Sequence[str] | None = None) -> Floats | None:
    """Each row's rank in time by these columns together, or else by those with the role of time.

    It is NaN for a row with no time, and None where there is no such column.
    """
    names = columns or [name for name, role in dataset.roles.items() if role == Role.TIME]
    if not names:
        return None
    parts = sorted((dataset.frame[name] for name in names), key=lambda part: _unit(part) or 0)
    ranks = pd.DataFrame({n: _as_sortable(part).rank() for n, part in enumerate(parts)})
    order = ranks.groupby(list(ranks), dropna=False).ngroup()
    return order.where(ranks[0].notna()).rank().to_numpy()


def prefixes(column: pd.Series) -> pd.Series | None:
    """Of IDs such as tree07_2, which tell nearly all rows apart: all but their last part."""
    if not is_text(column) or column.nunique() < 0.9 * column.count():
        return None
    # Sentences have no prefix, and one look at a few of them spares the search of them all.
    if column.dropna().head(100).str.count(" ").mean() > 2:
        return None
    parts = column.astype(object).str.extract(_PREFIX)
    found = parts[0].where(parts[0].notna(), parts[1])
    return found if found.count() >= 0.9 * column.count() and _repeats(found) else None


def group_codes(column: pd.Series) -> Indexes:
    """Equal for the rows of one subject, and negative for a row with none."""
    found = prefixes(column)
    return pd.factorize(column if found is None else found)[0]


def possible_subjects(frame: pd.DataFrame) -> Iterator[tuple[str, Indexes]]:
    """Text or whole numbers with enough repeated values, and the prefixes of IDs."""
    for name, column in frame.items():
        if is_text(column) or (column.dtype.kind == "f" and not (column % 1 > 0).any()):
            codes = group_codes(column)
            if _repeats(pd.Series(codes[codes >= 0])):
                yield str(name), codes


def possible_times(frame: pd.DataFrame) -> list[tuple[str, ...]]:
    """Each column that reads as a time, with those that give its finer parts."""
    units = {str(name): unit for name, column in frame.items() if (unit := _unit(column))}
    finest = {unit: name for name, unit in reversed(units.items())}
    times = []
    for name, column in frame.items():
        unit = units.get(str(name), 0)
        if column.dtype.kind == "M" or unit == 1 or _counts_time(column):
            times.append((str(name), *(finest[u] for u in sorted(finest) if unit and u > unit)))
    # A month that follows a year is no time by itself.
    parts = {name for time in times for name in time[1:] if units[name] != _DATE + 1}
    return [
        tuple(name for name in time if name == time[0] or name in parts)
        for time in times
        if time[0] not in parts
    ]


def _repeats(values: pd.Series) -> bool:
    return bool((values.value_counts() > 1).sum() >= MIN_VALUES)


def _counts_time(column: pd.Series) -> bool:
    """A duration has such a word in its name too, but does not run in the order of the rows."""
    words = _words(column)
    if column.dtype.kind != "f" or not any(map(_COUNTS_TIME.fullmatch, words)):
        return False
    steps = column.sort_index().dropna().diff()
    return len(words) == 1 or min((steps < 0).mean(), (steps > 0).mean()) < 0.1


def _words(column: pd.Series) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(column.name))]


def _unit(column: pd.Series) -> int | None:
    """1 for years, and more for each shorter unit of time."""
    if column.dtype.kind == "M":
        return 1 + (_CLOCK if column.dt.normalize().nunique() == 1 else _DATE)
    words = _words(column)
    named = (n for n, unit in enumerate(_UNITS, 1) if words and re.fullmatch(unit, words[-1]))
    unit = next(named, None)
    if unit and (column.dtype.kind == "f" or _as_sortable(column).notna().any()):
        return unit
    if column.dtype.kind == "f" and YEARS[0] <= column.min() <= column.max() <= YEARS[1]:
        steps = np.diff(np.unique(column.dropna()))
        return 1 if len(steps) and np.ptp(steps) < steps.min() / 10 else None
    return None


def _as_sortable(column: pd.Series) -> pd.Series:
    """Names of months become their numbers, and Q3 becomes 3."""
    if not is_text(column):
        return column
    labels = pd.Series(column.dropna().unique(), dtype=object)
    numbers = labels.str[:3].str.lower().map(_MONTH_NUMBERS)
    numbers = numbers.fillna(labels.str.extract(r"^\D?(\d+)$")[0].astype(float))
    return column.map(dict(zip(labels, numbers, strict=True))).astype(float)
