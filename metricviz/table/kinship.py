"""The ways in which rows may be kin: of one subject, or close in time.

These are only guesses at what a column means. `checks.kin_trial` measures whether they matter.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.reading.cells import is_text
from metricviz.reading.spelling import MONTHS
from metricviz.table.roles import Role

MIN_VALUES = 10  # of a subject or a time
YEARS = (1000, 2200)
MAX_STEPS_BACK = 0.05  # a share of the steps down a column, as where the next series starts

_MONTH_NUMBERS = {name: number for number, name in enumerate(MONTHS)}
# The parts of a time, longest first: how their columns are named, and their greatest value.
_PARTS = {"year|yr|yyyy": 2200, "quarter|qtr": 4, "month|mon|mnth|mo": 12, "week|wk": 53}
_PARTS |= {"day|doy": 366, "hour|hr": 24, "minute": 59, "second": 60}
_YEAR, _DAY = 0, 4
_DATE, _CLOCK = _DAY + 0.5, _DAY + 0.75
_TIME_WORD = re.compile("t|time|timestamp|epoch|date|period|step|tick|quarter|month|week|day|hour")
_ANY_WORD = re.compile("|".join([_TIME_WORD.pattern, *_PARTS]))
_PREFIX = re.compile(r"^(.*[^\W_])[\W_]+[^\W_]+$|^(.*\d)[^\W\d_]+\d*$")  # tree07_2, or P07b
_SUFFIX = re.compile(r"^\d+[\W_]+(.+)$")  # 2_tree07
_EXTENSION = re.compile(r"\.[A-Za-z]\w{1,4}$")


@dataclass(frozen=True)
class Kin:
    """Rows that give each other's target away. The errors are shares of that of guessing."""

    columns: tuple[str, ...]
    role: Role  # the one that keeps these kin apart
    seen: float = 1.0  # the error where a row's kin may vote
    new: float = 1.0  # where they may not
    kind: Role = Role.CATEGORY  # of a subject: the feature that it stays
    series: tuple[str, ...] = ()  # of a time: the columns that tell apart series side by side
    clashes: bool = False  # the groups last through the time, so only one can be kept apart

    @property
    def loss(self) -> float:
        """The share of the skill that is lost without the kin."""
        return (self.new - self.seen) / max(1 - self.seen, 1e-9)


def moments(frame: pd.DataFrame, names: Sequence[str]) -> Floats:
    """Each row's rank in time by these columns together, or NaN for a row with no time."""
    parts = sorted((frame[name] for name in names), key=lambda part: _unit(part) or 0)
    ranks = pd.DataFrame({n: _as_sortable(part).rank() for n, part in enumerate(parts)})
    order = ranks.groupby(list(ranks), dropna=False).ngroup()
    return order.where(ranks[0].notna()).rank().to_numpy()


def prefixes(column: pd.Series) -> pd.Series | None:
    """Of IDs such as tree07_2, which tell nearly all rows apart: all but their last part.

    A count that comes first, as in 2_tree07, is dropped instead. So is a file's extension.
    """
    if not is_text(column) or column.nunique() < 0.9 * column.count():
        return None
    # Sentences have no prefix, and one look at a few of them spares the search of them all.
    if column.dropna().head(100).str.count(" ").mean() > 2:
        return None
    for parts in _cuts(column.astype(object)):
        found = parts[0].where(parts[0].notna(), parts.iloc[:, -1])
        if found.count() >= 0.9 * column.count() and repeats(pd.factorize(found)[0]):
            return found
    return None


def _cuts(ids: pd.Series) -> Iterator[pd.DataFrame]:
    """The likeliest first. Each reads every ID, so none is made before it is needed."""
    yield ids.str.extract(_PREFIX)
    stems = ids.str.replace(_EXTENSION, "", regex=True)
    if not stems.equals(ids):
        yield stems.str.extract(_PREFIX)
    yield stems.str.extract(_SUFFIX)


def group_codes(column: pd.Series) -> Indexes:
    """Equal for the rows of one subject, and negative for a row with none."""
    found = prefixes(column)
    return pd.factorize(column if found is None else found)[0]


def has_codes(frame: pd.DataFrame) -> list[str]:
    """The columns of text, dates or whole numbers."""
    numbers = frame.select_dtypes(float)
    whole = numbers.columns[_nearly_never(numbers.to_numpy() > np.floor(numbers.to_numpy()))]
    return frame.columns[frame.columns.isin(whole) | ~frame.columns.isin(numbers.columns)].tolist()


def possible_times(frame: pd.DataFrame) -> list[tuple[str, ...]]:
    """Dates and years, or else numbers that count time. Each comes with its finer parts."""
    # Of a wide table's thousands of columns, few have the name, the type or the size of a time.
    numbers = frame.select_dtypes(float)
    sized = numbers.columns[_are_like_years(numbers.to_numpy())]
    named = [name for name in frame if any(map(_ANY_WORD.fullmatch, _words(name)))]
    dated = [name for name, dtype in frame.dtypes.items() if dtype.kind == "M"]
    frame = frame.loc[:, frame.columns.isin([*sized, *named, *dated])]
    units = {name: unit for name, cells in frame.items() if (unit := _unit(cells)) is not None}
    starts = [name for name, unit in units.items() if unit in (_YEAR, _DATE)]
    if _DATE not in units.values():
        starts += [name for name, cells in frame.items() if _counts_time(cells)]
        starts += [name for name, unit in units.items() if unit == _CLOCK]
    times: list[list[str]] = []
    for start in sorted(starts, key=lambda name: units.get(name, 0)):
        if any(start in time for time in times):
            continue
        times.append(time := [start])
        for name in sorted(units, key=units.__getitem__):
            is_finer = units[name] > units.get(time[-1], np.inf) and units[name] != _DATE
            if is_finer and frame.duplicated([*time, name]).sum() < frame.duplicated(time).sum():
                time.append(name)
    times.sort(key=lambda time: units.get(time[0]) != _DATE)  # the plainest first
    return [
        tuple(name for name in time if frame[name].nunique() > 1) or tuple(time) for time in times
    ]


def repeats(codes: Indexes) -> bool:
    return bool(np.sum(np.bincount(codes[codes >= 0]) > 1) >= MIN_VALUES)


def _nearly_never(faults: Any) -> Any:
    """Down each column. One odd cell must not change what a column means; it spoils two steps."""
    return np.sum(faults, axis=0) <= min(2 + len(faults) // 200, len(faults) // 4)


def _are_like_years(cells: Floats) -> Any:
    return _nearly_never((cells < YEARS[0]) | (cells > YEARS[1]))


def _counts_time(column: pd.Series) -> bool:
    """A duration or a month of the year is named alike, but does not run down the rows."""
    words = _words(column.name)
    if column.dtype.kind != "f" or not any(map(_TIME_WORD.fullmatch, words)):
        return False
    steps = column.sort_index().dropna().diff()
    back, forth = sorted([(steps < 0).sum(), (steps > 0).sum()])
    return bool(back <= MAX_STEPS_BACK * forth) or words in (["t"], ["timestamp"])


def _words(name: Hashable) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))]


def _unit(column: pd.Series) -> float | None:
    """Which part of a time the column gives, if any. Shorter parts have higher numbers."""
    if column.dtype.kind == "M":
        return _CLOCK if column.dt.normalize().nunique() == 1 else _DATE
    for word in _words(column.name):
        for unit, (names, greatest) in enumerate(_PARTS.items()):
            if re.fullmatch(names, word) and (is_text(column) or column.dtype.kind == "f"):
                values = _as_sortable(column).dropna().to_numpy()
                least = YEARS[0] if unit == _YEAR and _words(column.name) != [word] else 0
                is_fraction = (unit != _YEAR) & (values > np.floor(values))
                faults = (values < least) | (values > greatest) | is_fraction
                return unit if len(values) and _nearly_never(faults) else None
    # Years under any name, in any language: such values, at even steps.
    cells = column.to_numpy()
    if cells.dtype.kind == "f" and _are_like_years(cells):
        steps = np.diff(np.unique(column.dropna()))
        if len(steps) and _nearly_never(np.abs(steps / np.median(steps) - 1) > 0.1):
            return _YEAR
    return None


def _as_sortable(column: pd.Series) -> pd.Series:
    """Names of months become their numbers, and Q3 becomes 3."""
    if not is_text(column):
        return column
    labels = pd.Series(column.dropna().unique(), dtype=object)
    numbers = labels.str[:3].str.lower().map(_MONTH_NUMBERS)
    numbers = numbers.fillna(labels.str.extract(r"^\D?(\d+)$")[0].astype(float))
    return column.map(dict(zip(labels, numbers, strict=True))).astype(float)
