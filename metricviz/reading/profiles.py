"""What each column holds, and how it can serve as a feature."""

import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats
from metricviz.reading.cells import as_vectors, columns_of, is_text, is_vector

FEW_LABELS = 30
MAX_TAGS = 60
MAX_JUDGED_CELLS = 2_000
MIN_IDENTIFIERS = 10
THREADED_ROWS = 100_000

IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|serial)($|[\W_])|[\W_]key$)|[a-z]I[dD]$"
    r"|(?i:^(\(index\)|index|idx|row|rownames|no\.?|nr\.?|#|subject|patient|participant)$)"
    r"|(?i:^(row|record|sample|case|customer|account|order)[\W_]*(id|no|nr|num|number)\.?$)"
)

_NAME_NAME = re.compile(r"(?i:names?$)")
# A word has no digit. In scripts that use no spaces, it is about two characters.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{2}|(?<!\S)[^\s\d]*[^\W\d_][^\s\d]*(?!\S)")

Obstacle = Literal["constant", "identifier", "repeated_identifier"]
Form = Literal["code", "name", "text", "tags"]


@dataclass(frozen=True)
class Profile:
    name: str
    kind: Literal["number", "text", "date", "vector"]
    n_distinct: int
    n_missing: int  # infinite cells count as missing
    obstacle: Obstacle | None  # why it is no feature unless the user says so
    form: Form = "code"  # of text: plain labels or codes, names of rows, free text, or tags
    ends: tuple[float, ...] = ()  # of numbers: the least and the greatest


def profile_columns(frame: pd.DataFrame, dates: Collection[str] = ()) -> tuple[Profile, ...]:
    """`dates` are those that the frame may still hold as numbers or as text."""
    columns, names = columns_of(frame).values(), frame.columns.tolist()
    arguments = (names, columns, (n == names[0] for n in names), (n in dates for n in names))
    if len(frame) < THREADED_ROWS:
        return tuple(map(_profile, *arguments))
    with ThreadPoolExecutor(2) as pool:
        return tuple(pool.map(_profile, *arguments))


def _profile(name: str, cells: Floats | pd.Series, first: bool, is_date: bool) -> Profile:
    if cells.dtype.kind == "f" and not is_date:
        return _number_profile(name, np.asarray(cells), first)
    column = pd.Series(cells)
    n_present = int(column.count())
    n_missing = len(column) - n_present
    n_distinct = (vector_codes(column) if is_vector(column) else column).nunique()
    if is_date or not is_text(column):
        kind: Literal["date", "vector"] = "vector" if is_vector(column) else "date"
        return Profile(name, kind, n_distinct, n_missing, "constant" if n_distinct < 2 else None)
    form = _form(column, n_distinct)
    are_codes = form in ("code", "name") and n_distinct > n_present / 2
    obstacle = _obstacle(name, column, n_distinct, n_present, are_codes)
    return Profile(name, "text", n_distinct, n_missing, obstacle, form)


def vector_codes(column: pd.Series) -> pd.Series:
    """Equal for equal vectors, and NaN for a gap."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(as_vectors(column)), index=False)
    return pd.Series(pd.factorize(hashes)[0], column.index).where(column.notna())


def tag_separator(cells: pd.Series) -> str:
    """A bar if any cell has one, as tags may hold commas; else a semicolon, else a comma."""
    text = "".join(cells.dropna())
    return next((mark for mark in "|;" if mark in text), ",")


def tags_in(cells: pd.Series, separator: str) -> pd.Series:
    """One entry for each tag, indexed by the position of its cell."""
    lists = cells.fillna("").astype(str).reset_index(drop=True).str.lower().str.split(separator)
    tags = lists.explode().str.strip(" []{}'\"")
    return tags[tags != ""]


def _form(column: pd.Series, n_distinct: int) -> Form:
    if n_distinct < MIN_IDENTIFIERS:
        return "code"
    cells = column.dropna()
    share = n_distinct / len(cells)
    cells = cells.sample(min(len(cells), MAX_JUDGED_CELLS), random_state=0)
    if _like_tags(cells):
        return "tags"
    found = [tuple(_WORD.findall(cell[:200])) for cell in cells]
    if len(set(found)) <= 2:  # only the digits differ, as in "Patient 12, first visit"
        return "code"
    words = np.array([*map(len, found)])
    if share <= 0.5:
        return "text" if words.mean() >= 5 and n_distinct > FEW_LABELS else "code"
    if share < 0.95:  # what so often repeats says what a row is, and not which
        return "text" if words.mean() > 1.2 else "code"
    if words.mean() >= (5 if _NAME_NAME.search(str(column.name)) else 3):
        return "text"
    return "name" if np.mean(words > 0) >= 0.9 else "code"


def _like_tags(cells: pd.Series) -> bool:
    """Lists whose few items recur in many combinations. "Austin, TX" is no list."""
    separator = tag_separator(cells)
    tags = tags_in(cells, separator)
    lengths, counts = tags.index.value_counts(), tags.value_counts()
    return bool(
        np.mean(lengths > 1) >= 0.1
        and (separator != "," or lengths.value_counts().max() < 0.9 * len(cells))
        and len(counts) < cells.nunique()
        and counts.iloc[:MAX_TAGS].sum() >= 0.8 * len(tags)
    )


def _number_profile(name: str, cells: Floats, first: bool) -> Profile:
    values = cells[np.isfinite(cells)]
    distinct = np.unique(values)
    obstacle: Obstacle | None = None
    if len(distinct) < 2 or np.all(distinct == np.rint(distinct)):
        are_codes = _like_long_codes(values, distinct, first)
        obstacle = _obstacle(name, values, len(distinct), len(values), are_codes)
        if not IDENTIFIER_NAME.search(name) and _counts_rows(values, distinct, first):
            obstacle = "identifier"
    n_missing, ends = len(cells) - len(values), (*distinct[:1].tolist(), *distinct[-1:].tolist())
    return Profile(name, "number", len(distinct), n_missing, obstacle, ends=ends)


def _obstacle(
    name: str, cells: pd.Series | Floats, n_distinct: int, n_present: int, are_codes: bool
) -> Obstacle | None:
    is_named = bool(IDENTIFIER_NAME.search(name))
    if n_distinct < MIN_IDENTIFIERS or not (is_named or are_codes):
        return "constant" if n_distinct < 2 else None
    if n_distinct > 0.98 * n_present:
        return "identifier"
    # Some IDs repeat. Is it a few times each, or as often as a placeholder such as "unknown" does?
    are_small = pd.Series(cells).value_counts().max() <= max(5, n_present / 20)
    are_groups = are_small or (is_named and n_distinct <= 0.75 * n_present)
    return "repeated_identifier" if are_groups else "identifier"


def _counts_rows(values: Floats, distinct: Floats, first: bool) -> bool:
    """Whole numbers that never repeat, and fill their range or rise down the first column."""
    if len(distinct) < max(MIN_IDENTIFIERS, 0.9 * len(values)):
        return False
    steps = np.diff(values)
    fills_range = distinct[-1] - distinct[0] < 1.1 * len(distinct)
    return bool(fills_range or np.all(steps == steps[0]) or (first and np.all(steps > 0)))


def _like_long_codes(values: Floats, distinct: Floats, first: bool) -> bool:
    """Never rounded as a price would be, and all of one length as no count is, or else rising."""
    if len(distinct) < max(MIN_IDENTIFIERS, len(values) / 2) or np.median(distinct) < 1e5:
        return False
    low, high = np.quantile(distinct, [0.25, 0.75])
    rising = first and np.mean(np.diff(values) >= 0) >= 0.7 and high < 2 * low
    one_length = distinct[0] >= 1e7 and len({len(f"{end:.0f}") for end in distinct[[0, -1]]}) == 1
    return bool((rising or one_length) and np.mean(distinct % 10 == 0) < 0.4)
