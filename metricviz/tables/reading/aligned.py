"""Split text whose columns are separated by runs of spaces.

Spaces also occur inside names and labels, and an empty cell is only more spaces, so counting
words is not enough: when the counts disagree, the columns' positions decide.
"""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from metricviz.tables.reading.grid import Row
from metricviz.tables.reading.sizes import SPARE_LINES, check_shape
from metricviz.tables.reading.spelling import Kind, kind_of

_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|([^ \t]+)')
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
MAX_ALIGNED_CHARACTERS = 200_000_000


def split_aligned(text: str) -> list[Row]:
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    if not lines:
        return []
    middle = list(lines.values())[len(lines) // 2]
    check_shape(len(lines), len(_phrases(middle)), spare_rows=SPARE_LINES)
    rows = [Row(number, _words(line)) for number, line in lines.items()]
    if len({len(row.cells) for row in rows}) == 1 and not _has_phrases(list(lines.values())):
        return rows

    phrases = [Row(number, _phrases(line)) for number, line in lines.items()]
    n_phrases = _usual_length(phrases)
    # Titles and footers run across the gaps between columns, and would hide them.
    inside = [row.line for row in phrases if len(row.cells) > 1]
    if n_phrases > 1 and inside:
        first, last = inside[0], inside[-1]
        previous = lines.get(first - 1, "")
        for start in [first - 1, first] if _may_be_header(previous, rows) else [first]:
            block = {number: line for number, line in lines.items() if start <= number <= last}
            by_position = _split_by_position(block)
            if by_position and len(by_position[0].cells) >= n_phrases:
                placed = {row.line: row for row in by_position}
                return [placed.get(row.line, row) for row in phrases]
        if all(len(row.cells) == n_phrases for row in phrases if first <= row.line <= last):
            return phrases if n_phrases > 1 and not _may_be_header(previous, rows) else rows
    return rows


def _words(line: str) -> list[str]:
    if '"' not in line and line.isascii():
        return line.split()
    return [bare or inside.replace('""', '"') for inside, bare in _WORD.findall(line)]


def _phrases(line: str) -> list[str]:
    return [_unquoted(phrase) for phrase in _WIDE_GAP.split(line.strip())]


def _unquoted(cell: str) -> str:
    words = _words(cell) if cell.startswith('"') else []
    return words[0] if len(words) == 1 else cell


def _has_phrases(lines: list[str]) -> bool:
    """Whether every line has wide gaps, and single spaces only between words."""
    return all(
        len(phrases := _phrases(line)) > 1
        and any(" " in phrase and kind_of(phrase.split()[0]) is Kind.TEXT for phrase in phrases)
        for line in lines
    )


def _usual_length(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def _may_be_header(line: str, rows: list[Row]) -> bool:
    """Names wider than their values are often only one space apart."""
    return len(_words(line)) >= _usual_length(rows) - 1 > 0


def _split_by_position(lines: dict[int, str]) -> list[Row] | None:
    """Cut where every line has a space. Return None if the lines are not aligned."""
    width = max(map(len, lines.values()))
    if len(lines) < 2 or width * len(lines) > MAX_ALIGNED_CHARACTERS:
        return None
    header, *body = lines.values()
    in_header, in_body = _inked([header], width), _inked(body, width)
    edges = np.flatnonzero(np.diff(in_header | in_body, prepend=False, append=False))
    spans = [(int(start), int(stop)) for start, stop in edges.reshape(-1, 2)]

    # One space before or after a word with nothing above or below it lies inside a cell.
    cuts = [0]
    for (_, previous_stop), (start, stop) in pairwise(spans):
        left = slice(cuts[-1], previous_stop)
        is_index = len(cuts) == 1 and not in_header[left].any()
        is_left_whole = in_body[left].any() and (in_header[left].any() or is_index)
        is_right_whole = in_header[start:stop].any() and in_body[start:stop].any()
        starts_name = in_header[start:stop].any() and not in_header[previous_stop - 1]
        if start - previous_stop > 1 or (is_left_whole and (is_right_whole or starts_name)):
            cuts.append(start)

    bounds = list(pairwise([*cuts, width]))
    rows = [
        Row(number, [_unquoted(line[start:stop].strip()) for start, stop in bounds])
        for number, line in lines.items()
    ]
    return None if any(_is_several(cell) for row in rows for cell in row.cells) else rows


def _inked(lines: list[str], width: int) -> np.ndarray:
    inked = np.zeros(width, dtype=bool)
    for line in lines:
        inked[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) != ord(" ")
    return inked


def _is_several(cell: str) -> bool:
    if " " not in cell and "\t" not in cell:
        return False
    return bool(_WIDE_GAP.search(cell)) or (
        kind_of(cell) is Kind.TEXT and all(kind_of(word) is Kind.NUMBER for word in cell.split())
    )
