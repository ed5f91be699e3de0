"""Read a column as numbers, or find that it holds labels."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from math import isnan
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.reading.grid import sample, stacked, stripped
from metricviz.reading.spelling import BOUNDS, MISSING_MARKERS, NO_NUMBER, Number, parse_number

SAMPLED_CELLS = 200
MAX_STRAY_SHARE = 0.1
MAX_STRAY_SPELLINGS = 3
# Up to this many whole numbers may well be the names of classes.
MAX_LEVELS = 12

_RANGE_LABEL = re.compile(r"\d+ ?(?:\+|[a-zA-Z]|[-–] ?\d+|or \w+)")
_MIXED_CODE = re.compile(r"(?=.*\d)[a-zA-Z\d]+")
_EXPONENT_CODE = r"^\s*\d+[eE]\d+\s*$"
_NO_ROWS = np.array([], int)


class Numbers(NamedTuple):
    values: np.ndarray
    mark: str | None = None
    signs: frozenset[str] = frozenset()
    stray_rows: np.ndarray = _NO_ROWS  # which are no numbers
    other_rows: np.ndarray = _NO_ROWS  # which are numbers only with the other decimal mark
    doubtful_rows: np.ndarray = _NO_ROWS  # such as 1,234, which either mark can explain


def proven_mark(numbers: Iterable[Number]) -> str | None:
    """The decimal mark that more numbers need: 2,5 needs a comma, and 1,234 needs neither."""
    proofs = Counter((isnan(point), isnan(comma)) for point, comma, _ in numbers)
    n_points, n_commas = proofs[False, True], proofs[True, False]
    return "," if n_commas > n_points else "." if n_points else None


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


def read_numbers(
    text: pa.ChunkedArray, plain: np.ndarray | None, stored: np.ndarray | None, mark: str | None
) -> Numbers | None:
    if plain is not None and not np.isnan(plain).all():
        numbers = Numbers(plain)
    elif any(map(parse_number, sample(text, SAMPLED_CELLS))):
        numbers = spelled_numbers(text, stored, mark)
    else:
        return None
    return None if _are_labels(text, numbers) or _are_codes(text, numbers.values) else numbers


def spelled_numbers(
    text: pa.ChunkedArray, stored: np.ndarray | None = None, mark: str | None = None
) -> Numbers:
    """The general path: each distinct spelling is parsed once. `mark` is the file's, if known."""
    stored = np.full(len(text), np.nan) if stored is None else stored
    text = pc.if_else(np.isnan(stored), stripped(text).fill_null(""), "0")
    encoded = text.combine_chunks().dictionary_encode()
    spellings, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    parsed = [parse_number(spelling) or NO_NUMBER for spelling in spellings]
    mark = mark or proven_mark(parsed)
    point, comma = np.array([number[:2] for number in parsed])[codes].T
    values, others = (comma, point) if mark == "," else (point, comma)
    is_missing = np.array([spelling.lower() in MISSING_MARKERS for spelling in spellings])[codes]
    return Numbers(
        np.where(np.isnan(stored), np.where(np.isnan(values), others, values), stored),
        mark,
        frozenset(number.sign for number in parsed if number is not NO_NUMBER),
        np.flatnonzero(np.isnan(values) & np.isnan(others) & ~is_missing),
        np.flatnonzero(np.isnan(values) & ~np.isnan(others)),
        np.flatnonzero((values < others) | (values > others)),
    )


def rows_with(text: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.flatnonzero(pc.match_substring_regex(text, pattern).fill_null(False))


def are_lists(text: pa.ChunkedArray) -> bool:
    """Tell answers such as 1, 3 and "1,3" to a question with several choices from 1.3."""
    answers = {cell.strip() for cell in pc.unique(text.drop_null()).to_pylist()}
    lists = [answer.split(",") for answer in answers if "," in answer]
    choices = {part for parts in lists for part in parts}
    are_whole = all(map(str.isdecimal, choices)) and not any("." in cell for cell in answers)
    are_ascending = are_whole and all(parts == sorted(set(parts), key=int) for parts in lists)
    return are_ascending and 2 * len(choices & answers) > len(choices)


def without_markers(text: pa.ChunkedArray) -> pa.ChunkedArray:
    text = stripped(text)
    return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(MISSING_MARKERS)), None, text)


def _are_labels(text: pa.ChunkedArray, numbers: Numbers) -> bool:
    """Tell 1, 2, 3, 4, 5+ from measurements with a slip of the keyboard among them."""
    n_strays, signs = len(numbers.stray_rows), numbers.signs - {""}
    is_graded = len(signs) > 1 or bool(signs & BOUNDS)  # 12 hours, 2 days; or 1, 2, >2
    if not (n_strays or is_graded):
        return False
    values = numbers.values[~np.isnan(numbers.values)]
    levels, share = np.unique(values), n_strays / (n_strays + len(values))
    strays = pc.unique(stripped(text).take(numbers.stray_rows)).to_pylist()
    if any(map(_MIXED_CODE.fullmatch, strays)) and len(rows_with(text, _EXPONENT_CODE)):
        return True  # beside 7f2a, 12e1 is an ID and not 120
    if len(levels) > MAX_LEVELS:
        return share > MAX_STRAY_SHARE and (len(strays) > MAX_STRAY_SPELLINGS or share > 0.8)
    is_a_level = n_strays > len(strays) and share > MAX_STRAY_SHARE / 5
    is_scale = is_graded or is_a_level or any(map(_RANGE_LABEL.fullmatch, strays))
    if numbers.signs <= BOUNDS or (is_scale and (levels == np.round(levels)).all()):
        return True
    return share >= 0.5 or (n_strays > 1 and share > 2 * MAX_STRAY_SHARE)


def _are_codes(text: pa.ChunkedArray, values: np.ndarray) -> bool:
    """007 would lose its zeros as a number, and a 19-digit key its last digits."""
    if (np.floor(values) < values).any():
        return False
    # Spaces and "0" sort before "1", which finds the few candidates faster than a pattern does.
    if len(rows_with(pc.unique(text.filter(pc.less(text, "1"))), r"^\s*0\d+\s*$")):
        return True
    is_huge = np.isfinite(values) & (np.abs(values) >= 2**53)
    if not is_huge.any():
        return False
    huge = pc.unique(text.filter(is_huge))
    are_keys = is_huge.mean() > 0.5 or len(huge) > len(np.unique(values[is_huge]))
    return bool(are_keys) and len(rows_with(huge, r"^\s*-?\d+\s*$")) == len(huge)
