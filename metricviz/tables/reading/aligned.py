"""Split text whose columns are separated by runs of spaces.

Spaces also occur inside names and labels, and an empty cell is only more spaces, so counting
words is not enough: where the columns line up, their positions decide.
"""

import re
from itertools import pairwise
from statistics import mode

import numpy as np

from metricviz.tables.reading.grid import Grid
from metricviz.tables.reading.sizes import check_shape
from metricviz.tables.reading.spelling import Kind, kind_of

MAX_ALIGNED_CHARACTERS = 200_000_000

_WORD = re.compile(r'"((?:[^"]|"")*+)"(?!\S)|([^ \t]+)')
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")


def split_aligned(text: str) -> Grid:
    check_shape(text.count("\n"), 1, roughly=True)
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    check_shape(len(lines), len(_words(lines.get(len(lines) // 2, ""))), roughly=True)
    rows = {number: _words(line) for number, line in lines.items()}

    # Titles and footers have no wide gaps. Nor has a header of names wider than their values.
    gapped = [number for number, line in lines.items() if _WIDE_GAP.search(line.strip())]
    if 2 * len(gapped) <= len(lines):
        return Grid.of_rows(rows)
    n_words = mode(len(rows[number]) for number in gapped)
    first = gapped[0] - (len(rows.get(gapped[0] - 1, [])) >= max(1, n_words - 1))
    block = {number: line for number, line in lines.items() if first <= number <= gapped[-1]}
    has_phrase = any(" " in part for part in _WIDE_GAP.split(lines[first].strip()))
    if has_phrase or any(len(rows[number]) != n_words for number in block):
        rows |= _split_by_position(block) or _split_by_gaps(block)
    return Grid.of_rows(rows)


def _words(line: str) -> list[str]:
    if '"' not in line and line.isascii():
        return line.split()
    return [bare or inside.replace('""', '"') for inside, bare in _WORD.findall(line)]


def _unquoted(cell: str) -> str:
    words = _words(cell) if cell.startswith('"') else []
    return words[0] if len(words) == 1 else cell


def _split_by_position(lines: dict[int, str]) -> dict[int, list[str]]:
    """Cut where every line has a space. Return nothing unless the lines are aligned."""
    width = max(map(len, lines.values()))
    if len(lines) < 2 or width * len(lines) > MAX_ALIGNED_CHARACTERS:
        return {}
    header, *body = lines.values()
    in_header, in_body = _inked([header], width), _inked(body, width)
    edges = np.flatnonzero(np.diff(in_header | in_body, prepend=False, append=False))

    # One space before or after a word with nothing above or below it lies inside a cell.
    cuts = [0]
    for (_, previous_stop), (start, stop) in pairwise(edges.reshape(-1, 2).tolist()):
        left, right = slice(cuts[-1], previous_stop), slice(start, stop)
        is_left_whole = in_body[left].any() and (in_header[left].any() or len(cuts) == 1)
        is_new_name = in_body[right].any() or not in_header[previous_stop - 1]
        if start - previous_stop > 1 or (is_left_whole and in_header[right].any() and is_new_name):
            cuts.append(start)
    rows = {
        number: [_unquoted(line[start:stop].strip()) for start, stop in pairwise([*cuts, width])]
        for number, line in lines.items()
    }
    return _if_sound(rows)


def _split_by_gaps(lines: dict[int, str]) -> dict[int, list[str]]:
    """Cut at two spaces or a tab."""
    cut = {number: _WIDE_GAP.split(line.strip()) for number, line in lines.items()}
    return _if_sound({number: list(map(_unquoted, row)) for number, row in cut.items()})


def _if_sound(rows: dict[int, list[str]]) -> dict[int, list[str]]:
    """Nothing, unless the rows are equally long and each cell holds one value."""
    cells = {cell for row in rows.values() for cell in row}
    has_several = any(_WIDE_GAP.search(cell) or holds_several_numbers(cell) for cell in cells)
    return {} if has_several or len(set(map(len, rows.values()))) > 1 else rows


def _inked(lines: list[str], width: int) -> np.ndarray:
    inked = np.zeros(width, dtype=bool)
    for line in lines:
        inked[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) != ord(" ")
    return inked


def holds_several_numbers(cell: str) -> bool:
    words = cell.split()
    are_numbers = len(words) > 1 and all(kind_of(word) is Kind.NUMBER for word in words)
    return are_numbers and kind_of(cell) is Kind.TEXT
