"""Whether a column's cells are one quantity, or labels that only look like numbers."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.core.arrays import Floats
from metricviz.reading.numerals import NumberReading, Numerals
from metricviz.reading.profiles import IDENTIFIER_NAME, MIN_IDENTIFIERS
from metricviz.reading.spelling import date_fields

MAX_STRAY_SHARE = 0.1
MAX_STRAY_SPELLINGS = 3
MAX_LEVELS = 12  # up to this many values may well be the names of classes
JUDGED_IDS = 50_000
SHORTEST_TELEPHONE = 1e8

_TAG, _WORD = re.compile(r"[a-zA-Z]|st|nd|rd|th"), re.compile(r" ?[a-zA-Z]+")  # as in 4G and 1st
_LETTERED, _PADDED = re.compile(r"\d+[a-zA-Z]"), re.compile(r"0\d\d+[a-zA-Z]|[A-Z]+0\d\d+")
_MIXED_CODE, _EXPONENT_CODE = re.compile(r"(?=.*\d)[a-zA-Z\d]+"), re.compile(r"\d+[eE]\d+")


def are_labels(numerals: Numerals, reading: NumberReading, values: Floats) -> bool:
    """Tell 12A and 2-1 from measurements, even those with a slip of the keyboard among them."""
    is_stray, is_number = np.isnan(values) & numerals.filled, ~np.isnan(values)
    strays = [str(numerals.cells[place]) for place in np.flatnonzero(is_stray)]
    n_strays, levels = numerals.counts[is_stray].sum(), np.unique(values[is_number])
    share = n_strays / numerals.counts[numerals.filled].sum()
    has_exponents = (_EXPONENT_CODE.fullmatch(str(cell)) for cell in numerals.cells)
    if any(map(_MIXED_CODE.fullmatch, strays)) and any(has_exponents):
        return True  # beside 7f2a, 12e1 is an ID and not 120
    if any(number.sign and _PADDED.fullmatch(str(cell)) for cell, number, _ in numerals):
        return True  # no amount is written 0014A or CAD0210
    if _are_pairs(numerals, reading) or _are_times_of_day(numerals, len(levels)):
        return True
    if n_strays > len(strays) > 0 and all(map(_LETTERED.fullmatch, strays)):
        return True  # family 136A among families 1 to 200. A slip would not repeat
    if len(levels) > MAX_LEVELS:
        return share > MAX_STRAY_SHARE and (len(strays) > MAX_STRAY_SPELLINGS or share > 0.8)
    forms = {number.form for _, number, _ in numerals} - {""}
    if forms & {"bound", "open"} and len(levels) < is_number.sum():
        return True  # as numbers, <=50K and >50K would be one class
    tag = _TAG if reading.unit else _WORD  # among bare numbers, 1OT is no 1
    is_tagged = not reading.scaled and any(tag.fullmatch(n.suffix) for _, n, _ in numerals)
    is_a_level = n_strays > len(strays) and share > MAX_STRAY_SHARE / 5
    is_scale = is_tagged or is_a_level or any(cell[0].isdigit() for cell in strays)
    if is_scale and ("band" in forms or (levels == np.round(levels)).all()):
        return True
    return share >= 0.5 or (n_strays > 1 and share > 2 * MAX_STRAY_SHARE)


def mixed_units(numerals: Numerals) -> list[str]:
    """The few units that cannot be converted, where only they keep the cells from being numbers."""
    signs = sorted({n.sign for _, n, _ in numerals if n.currency or len(n.suffix) > 1})
    is_all = sum(count for *_, count in numerals) >= 0.9 * numerals.counts[numerals.filled].sum()
    is_varied = len(numerals.cells) > MAX_LEVELS or any(n.currency for _, n, _ in numerals)
    are_units = 1 < len(signs) <= 6 and " " not in "".join(signs)
    return signs if is_all and is_varied and are_units else []


def are_codes(text: pa.ChunkedArray, values: Floats) -> bool:
    """As numbers, 007 would lose its zeros, +44 7218 its plus and a long key its last digits."""
    if is_fraction(values).any():
        return False
    # These sort before "1", which finds the few candidates faster than a pattern does.
    early = pc.unique(text.filter(pc.less(text, "1")))
    if _count(early, r"^\s*0\d+\s*$"):
        return True
    if _count(early, r"^\s*\+[\d ]+$") and np.fmin.reduce(values) >= SHORTEST_TELEPHONE:
        return True
    is_huge = np.isfinite(values) & (np.abs(values) >= 2**53)
    if not is_huge.any():
        return False
    huge = pc.unique(text.filter(is_huge))
    are_keys = is_huge.mean() > 0.5 or len(huge) > len(np.unique(values[is_huge]))
    return bool(are_keys) and _count(huge, r"^\s*-?\d+\s*$") == len(huge)


def are_respelt_ids(name: str, text: pa.ChunkedArray, values: Floats) -> bool:
    """Whether these are IDs such as 10.10 and 1E1, which as numbers would be 10.1 and 10."""
    text, values = text[:JUDGED_IDS], values[:JUDGED_IDS]
    spellings, numbers = text.filter(np.isfinite(values)).unique(), values[np.isfinite(values)]
    are_distinct = len(spellings) == len(numbers) >= MIN_IDENTIFIERS
    would_merge = len(np.unique(numbers)) < len(spellings)
    if IDENTIFIER_NAME.search(name) and _count(spellings, r"[.,]\d*[1-9]0+$|\d[-a-zA-Z]"):
        return are_distinct or would_merge
    return are_distinct and would_merge and not _count(spellings, r"[^-\d.,eE\s]")


def is_fraction(values: Floats) -> np.ndarray:
    return np.floor(values) < values


def _are_pairs(numerals: Numerals, reading: NumberReading) -> bool:
    """Bands have a unit or lie side by side. Scores and telephone numbers overlap."""
    ends = ((n.low, n) for _, n, _ in numerals if n.low and not n.sign)
    bands = sorted((low.under(reading.marks), high.under(reading.marks)) for low, high in ends)
    n_overlaps = sum(later[0] < earlier[1] for earlier, later in pairwise(bands))
    return 2 * len(bands) > len(numerals.cells) and 4 * n_overlaps > len(bands)


def _are_times_of_day(numerals: Numerals, n_levels: int) -> bool:
    """Those stay under 24:00, and are few or reach well into the afternoon."""
    clocks = [date_fields(cell) for cell, number, _ in numerals if number.form == "clock"]
    hours = np.array([int(fields["hour"]) if fields else 24 for fields in clocks])
    fit = len(hours) > 0 and hours.max() < 24
    return bool(fit and (n_levels <= MAX_LEVELS or np.mean(hours >= 12) >= 0.1))


def _count(spellings: pa.Array, pattern: str) -> int:
    return pc.sum(pc.match_substring_regex(spellings, pattern), min_count=0).as_py()
