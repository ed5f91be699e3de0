"""Read a column as numbers under each decimal mark, or find that it holds labels."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.tables.reading.grid import Cells, to_mask
from metricviz.tables.reading.spelling import MISSING_MARKERS, Number, is_missing, parse_number

MARKS = (".", ",")
PROBED_CELLS = 32
SAMPLED_CELLS = 200
MAX_STRAY_SHARE = 0.1
# Up to this many whole numbers may well be the names of classes.
MAX_LEVELS = 12
MAX_STRAY_SPELLINGS = 3

_MARKERS = pa.array(sorted(MISSING_MARKERS))
_THOUSANDS_OR_FRACTION = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_RANGE_LABEL = re.compile(r"\d+ ?(?:\+|[a-zA-Z]|[-–] ?\d+|or \w+)|[<>≤≥]=? ?\d+")
_NO_ROWS = np.array([], dtype=int)


@dataclass(frozen=True)
class Numerals:
    """A column of numbers whose decimal mark is still open.

    `values` has the column under each mark that has been worked out. `proofs` counts the cells
    that only one mark can explain. `doubtful_row` has a cell such as 1,234 that both can.
    """

    values: dict[str, np.ndarray]
    proofs: Counter[str] = field(default_factory=Counter)
    doubtful_row: int | None = None
    stray_rows: np.ndarray = field(default_factory=lambda: _NO_ROWS)
    signs: frozenset[str] = frozenset()


def read_numerals(cells: Cells) -> Numerals | None:
    if cells.is_parsed:
        return Numerals({".": cells.content.to_numpy()}, Counter({".": len(cells.content)}))
    numerals = _plain_numerals(cells)
    if numerals is None and any(map(parse_number, cells.sample(SAMPLED_CELLS))):
        numerals = spelled_numerals(cells)
        if _are_labels(cells, numerals):
            return None
    return None if numerals is None or _are_codes(cells, numerals) else numerals


def spelled_numerals(cells: Cells) -> Numerals:
    """The general path: each distinct spelling is parsed once."""
    text = cells.stripped().fill_null("")
    if cells.stored is not None:
        text = pc.if_else(np.isnan(cells.stored), text, "")
    encoded = text.combine_chunks().dictionary_encode()
    spellings, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    parsed = [parse_number(spelling) for spelling in spellings]
    nothing = Number(np.nan, np.nan)
    point, comma = np.array([(number or nothing)[:2] for number in parsed])[codes].T
    is_stray = np.array(
        [not (number or is_missing(cell)) for number, cell in zip(parsed, spellings, strict=True)]
    )
    signs = {number.sign for number in parsed if number}
    if cells.stored is not None and (is_stored := ~np.isnan(cells.stored)).any():
        point[is_stored] = comma[is_stored] = cells.stored[is_stored]
        signs.add("")
    has_point, has_comma = ~np.isnan(point), ~np.isnan(comma)
    proofs = {".": int((has_point & ~has_comma).sum()), ",": int((has_comma & ~has_point).sum())}
    doubtful = np.flatnonzero(has_point & has_comma & (point != comma))
    return Numerals(
        {".": point, ",": comma},
        +Counter(proofs),
        int(doubtful[0]) if len(doubtful) else None,
        np.flatnonzero(is_stray[codes]),
        frozenset(signs),
    )


def _plain_numerals(cells: Cells) -> Numerals | None:
    """The fast path: bare numbers with one kind of mark, and missing values."""
    if cells.stored is not None:
        is_all_stored = np.isnan(cells.stored).sum() == cells.text.null_count
        return Numerals(dict.fromkeys(MARKS, cells.stored)) if is_all_stored else None
    text, mark = cells.text, "."
    values = _cast(text)
    if values is None:
        if not all(is_missing(cell) or parse_number(cell) for cell in cells.sample(3)):
            return None
        text = cells.stripped()
        text = pc.if_else(pc.is_in(pc.ascii_lower(text), _MARKERS), None, text)
        values = _cast(text)
    if values is None and not pc.any(pc.match_substring(text, ".")).as_py():
        mark, values = ",", _cast(pc.replace_substring(text, ",", "."))
    if values is None or np.isnan(values).all():
        return None

    probed = filter(None, text[:PROBED_CELLS].to_pylist())
    if any(mark in cell and not re.match(_THOUSANDS_OR_FRACTION, cell) for cell in probed):
        return Numerals({mark: values}, Counter({mark: len(values)}))
    has_mark = to_mask(pc.match_substring(text, mark))
    if not has_mark.any():
        return Numerals(dict.fromkeys(MARKS, values))
    if (has_mark & ~to_mask(pc.match_substring_regex(text, _THOUSANDS_OR_FRACTION))).any():
        return Numerals({mark: values}, Counter({mark: int(has_mark.sum())}))
    return Numerals({mark: values}, doubtful_row=int(has_mark.argmax()))


def _cast(text: pa.ChunkedArray) -> np.ndarray | None:
    try:
        text[:PROBED_CELLS].cast(pa.float64())  # a cast that fails is slow on a long column
        return text.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _are_labels(cells: Cells, numerals: Numerals) -> bool:
    """Tell 1, 2, 3, 4, 5+ from measurements with a slip of the keyboard among them."""
    n_strays, has_several_units = len(numerals.stray_rows), len(numerals.signs - {""}) > 1
    if not (n_strays or has_several_units):
        return False
    values = np.fmin(*numerals.values.values())
    values = values[~np.isnan(values)]
    strays = pc.unique(cells.stripped().take(numerals.stray_rows)).to_pylist()
    levels = np.unique(values)
    share = n_strays / (n_strays + len(values))
    if len(levels) > MAX_LEVELS:
        return share > MAX_STRAY_SHARE and (len(strays) > MAX_STRAY_SPELLINGS or share > 0.8)
    if (levels == np.round(levels)).all():
        if has_several_units:  # 12 hours, 2 days
            return True
        is_a_level = n_strays > len(strays) and share > MAX_STRAY_SHARE / 5
        if is_a_level or any(map(_RANGE_LABEL.fullmatch, strays)):
            return True
    return share >= 0.5 or (n_strays > 1 and share > 2 * MAX_STRAY_SHARE)


def _are_codes(cells: Cells, numerals: Numerals) -> bool:
    """007 would lose its zeros as a number, and a 19-digit key its last digits."""
    if numerals.proofs or numerals.doubtful_row is not None:
        return False
    if cells.stored is not None and not np.isnan(cells.stored).all():
        return False
    # Spaces and "0" sort before "1", which finds the few candidates faster than a pattern does.
    candidates = pc.unique(cells.text.filter(pc.less(cells.text, "1")))
    if pc.any(pc.match_substring_regex(candidates, r"^\s*0\d+\s*$")).as_py():
        return True
    is_huge = np.abs(numerals.values["."]) >= 2**53
    return bool(is_huge.any()) and all(
        len(cell) > 15 and cell.isdigit() for cell in cells.sample(20)
    )
