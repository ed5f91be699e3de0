"""What each column holds, and whether it can serve as a feature."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats

MAX_CATEGORIES = 100
MIN_IDENTIFIERS = 10
MAX_CLASS_CODES = 50
THREADED_ROWS = 100_000

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|serial)($|[\W_])|[\W_]key$)|[a-z]I[dD]$"
    r"|(?i:^(\(index\)|index|idx|row|rownames|no\.?|nr\.?|#|subject|patient|participant)$)"
    r"|(?i:^(row|record|sample|case|customer|account|order)[\W_]*(id|no|nr|num|number)\.?$)"
)

Obstacle = Literal["constant", "date", "identifier", "repeated_identifier", "many_categories"]


@dataclass(frozen=True)
class Profile:
    name: str
    kind: Literal["number", "text", "date"]
    n_distinct: int
    n_missing: int  # infinite cells count as missing
    obstacle: Obstacle | None  # why it is no feature unless the user says so
    like_classes: bool
    could_be_code: bool = False  # text, or whole numbers


def profile_columns(frame: pd.DataFrame) -> tuple[Profile, ...]:
    columns = [column for _, column in frame.items()]
    arguments = (map(str, frame.columns), columns, (n == 0 for n in range(len(columns))))
    if len(frame) < THREADED_ROWS:
        return tuple(map(_profile, *arguments))
    with ThreadPoolExecutor(2) as pool:
        return tuple(pool.map(_profile, *arguments))


def _profile(name: str, column: pd.Series, first: bool) -> Profile:
    if column.dtype.kind == "f":
        return _number_profile(name, column.to_numpy(), first)
    n_distinct, n_present = column.nunique(), int(column.count())
    n_missing = len(column) - n_present
    if column.dtype.kind == "M":
        return Profile(name, "date", n_distinct, n_missing, "date", like_classes=False)
    obstacle = _named_obstacle(name, n_distinct, n_present)
    if obstacle is None and n_distinct >= MIN_IDENTIFIERS and n_distinct > n_present / 2:
        obstacle = "identifier"
    elif obstacle is None and n_distinct > MAX_CATEGORIES:
        obstacle = "many_categories"
    if obstacle == "identifier" and _has_small_groups(column, n_distinct, n_present):
        obstacle = "repeated_identifier"
    return Profile(
        name, "text", n_distinct, n_missing, obstacle, like_classes=True, could_be_code=True
    )


def _number_profile(name: str, cells: Floats, first: bool) -> Profile:
    values = cells[np.isfinite(cells)]
    distinct = np.unique(values)
    whole = bool(np.all(distinct == np.rint(distinct)))
    obstacle: Obstacle | None = None
    if whole or len(distinct) < 2:
        obstacle = _named_obstacle(name, len(distinct), len(values))
        if obstacle == "identifier" and _has_small_groups(values, len(distinct), len(values)):
            obstacle = "repeated_identifier"
        if obstacle is None and _counts_rows(values, distinct, first):
            obstacle = "identifier"
        elif obstacle is None and first and _like_long_codes(values, distinct):
            repeats = _has_small_groups(values, len(distinct), len(values))
            obstacle = "repeated_identifier" if repeats else "identifier"
    like_classes = len(distinct) <= 2 or (whole and _like_class_codes(distinct, len(values)))
    n_missing = len(cells) - len(values)
    return Profile(name, "number", len(distinct), n_missing, obstacle, like_classes, whole)


def _named_obstacle(name: str, n_distinct: int, n_present: int) -> Obstacle | None:
    if n_distinct < 2:
        return "constant"
    if n_distinct < MIN_IDENTIFIERS or not _IDENTIFIER_NAME.search(name):
        return None
    return "identifier" if n_distinct > 0.75 * n_present else "repeated_identifier"


def _has_small_groups(cells: pd.Series | Floats, n_distinct: int, n_present: int) -> bool:
    """Some IDs repeat, and none as often as a placeholder such as "unknown" would."""
    if n_distinct > 0.98 * n_present:
        return False
    return bool(pd.Series(cells).value_counts().max() <= max(5, n_present / 20))


def _counts_rows(values: Floats, distinct: Floats, first: bool) -> bool:
    """Whole numbers that never repeat, and fill their range or rise down the first column."""
    if len(distinct) < max(MIN_IDENTIFIERS, 0.9 * len(values)):
        return False
    steps = np.diff(values)
    fills_range = distinct[-1] - distinct[0] < 1.1 * len(distinct)
    return bool(fills_range or np.all(steps == steps[0]) or (first and np.all(steps > 0)))


def _like_long_codes(values: Floats, distinct: Floats) -> bool:
    """Six digits or more, mostly rising, and never rounded as a price or a count would be."""
    if len(distinct) < max(MIN_IDENTIFIERS, len(values) / 2) or np.median(distinct) < 1e5:
        return False
    low, high = np.quantile(distinct, [0.25, 0.75])
    rising = np.mean(np.diff(values) >= 0) >= 0.7
    return bool(rising and high < 2 * low and np.mean(distinct % 10 == 0) < 0.4)


def _like_class_codes(distinct: Floats, n_rows: int) -> bool:
    if len(distinct) <= 10:
        return n_rows >= 3 * len(distinct)
    numbered = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    return bool(numbered and len(distinct) <= min(MAX_CLASS_CODES, n_rows / 10))
