"""Which decimal mark a table or a column is written with."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from metricviz.core.arrays import Floats
from metricviz.reading.cells import text_of
from metricviz.reading.grid import Column, sample, stacked
from metricviz.reading.numerals import Numerals, shown_mark
from metricviz.reading.spelling import parse_number

SAMPLED_CELLS = 2_000
MAX_SLIPS = 0.1  # cells with the other mark, for each cell with the column's own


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
