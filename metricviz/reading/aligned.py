"""Split text whose columns are separated by runs of spaces.

Spaces also occur inside names and labels, and an empty cell is only more spaces, so counting
words is not enough: where the columns line up, their positions decide.
"""

import re
from itertools import pairwise
from statistics import mode

import numpy as np

from metricviz.reading.grid import Grid
from metricviz.reading.limits import check_shape
from metricviz.reading.spelling import Kind, kind_of

MAX_ALIGNED_CHARACTERS = 200_000_000

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_WORD = re.compile(rf"{_QUOTED.pattern}(?!\S)|(\S+)", re.ASCII)
_SPACED_NUMBERS = re.compile(r"\d(?:\t|  )\s*[-\d]")
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")


def split_aligned(text: str) -> Grid:
    lines = text.split("\n")
    check_shape(len(lines), len(_words(lines[len(lines) // 2])), roughly=True)
    rows = [_words(line) if line.strip() else [] for line in lines]

    # Titles and footers have no wide gaps. Nor has a header of names wider than their values.
    gapped = [i for i, line in enumerate(lines) if _WIDE_GAP.search(line.strip())]
    if 2 * len(gapped) > sum(map(bool, rows)):
        n_words = mode(len(rows[i]) for i in gapped)
        first = gapped[0] - (gapped[0] > 0 and len(rows[gapped[0] - 1]) >= max(1, n_words - 1))
        block = {i: lines[i] for i in range(first, gapped[-1] + 1) if rows[i]}
        has_phrase = any(" " in part for part in _WIDE_GAP.split(lines[first].strip()))
        if has_phrase or any(len(rows[i]) != n_words for i in block):
            cut = _if_sound(_cut_by_position(list(block.values()))) or _if_sound(
                [_WIDE_GAP.split(line.strip()) for line in block.values()]
            )
            for i, row in zip(block, cut, strict=False):
                rows[i] = [_words(c)[0] if _QUOTED.fullmatch(c) else c for c in row]
    return Grid.of_rows(rows)


def _words(line: str) -> list[str]:
    if '"' not in line and line.isascii():
        return line.split()
    return [bare or inside.replace('""', '"') for inside, bare in _WORD.findall(line)]


def _cut_by_position(lines: list[str]) -> list[list[str]]:
    """Cut where every line has a space."""
    (header, *body), width = lines, max(map(len, lines))
    if not body or width * len(lines) > MAX_ALIGNED_CHARACTERS:
        return []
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
    return [[line[a:b].strip() for a, b in pairwise([*cuts, width])] for line in lines]


def _if_sound(rows: list[list[str]]) -> list[list[str]]:
    """Nothing, unless the rows are equally long and each cell holds one value."""
    cells = {cell for row in rows for cell in row}
    has_several = any(_WIDE_GAP.search(cell) or holds_several_values(cell) for cell in cells)
    return [] if has_several or len(set(map(len, rows))) > 1 else rows


def _inked(lines: list[str], width: int) -> np.ndarray:
    inked = np.zeros(width, dtype=bool)
    for line in lines:
        inked[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) != ord(" ")
    return inked


def holds_several_values(cell: str) -> bool:
    words = cell.split()
    are_numbers = len(words) > 1 and all(kind_of(word) is Kind.NUMBER for word in words)
    return (are_numbers and kind_of(cell) is Kind.TEXT) or bool(_SPACED_NUMBERS.search(cell))
