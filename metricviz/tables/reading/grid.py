"""A file's cells as text, before a header is found or a column has a type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.tables.reading.sizes import check_shape

Column: TypeAlias = np.ndarray | pd.Series | pa.ChunkedArray  # the last is text without a type yet

SAMPLED_COLUMNS = 20  # from each side


class Row(NamedTuple):
    """Enough of a row to tell what it is: of a wide table, only the cells at both ends."""

    line: int
    cells: list[str]
    length: int
    follows_gap: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Grid:
    """`cells` is null where empty. Each row has its line, and its length before it was padded.

    A workbook also knows which cells hold true numbers, which no decimal mark may alter:
    `stored` has their values, and NaN elsewhere.
    """

    cells: pa.Table
    lines: np.ndarray
    lengths: np.ndarray
    stored: np.ndarray | None = None
    blank_lines: np.ndarray = field(default_factory=lambda: np.array([], int))

    @classmethod
    def of_rows(cls, rows: Mapping[int, Sequence[str]]) -> "Grid":
        """The lines that `rows` lacks are blank."""
        lines, lengths = np.array(list(rows), int), np.array(list(map(len, rows.values())), int)
        check_shape(len(lines), lengths.max(initial=0), roughly=True)
        columns = [
            pa.array([cell or None for cell in column], pa.string())
            for column in zip_longest(*rows.values())
        ]
        blank_lines = np.setdiff1d(np.arange(1, lines.max(initial=0)), lines)
        cells = pa.table(columns, names=list(map(str, range(len(columns)))))
        return cls(cells, lines, lengths, blank_lines=blank_lines)

    def __len__(self) -> int:
        return len(self.lines)

    def index_of(self, line: int) -> int:
        return int(np.searchsorted(self.lines, line))

    def sampled_columns(self) -> list[int]:
        used = [i for i, column in enumerate(self.cells.columns) if column.null_count < len(self)]
        return used[:SAMPLED_COLUMNS] + used[SAMPLED_COLUMNS:][-SAMPLED_COLUMNS:]

    def rows(self, start: int, count: int, columns: Sequence[int]) -> list[Row]:
        cells = zip(*(self.cells[i].slice(start, count).to_pylist() for i in columns), strict=True)
        lines, lengths = self.lines[start : start + count], self.lengths[start : start + count]
        gaps = np.isin(lines - 1, self.blank_lines)
        return [
            Row(int(line), [(cell or "").strip() for cell in row], int(length), bool(gap))
            for line, row, length, gap in zip(lines, cells, lengths, gaps, strict=True)
        ]

    def whole_row(self, row: int) -> list[str]:
        return self.rows(row, 1, range(self.lengths[row]))[0].cells

    def find(self, cells: Sequence[str]) -> np.ndarray:
        """The rows that start with these cells."""
        rows = np.arange(len(self))
        for i, cell in enumerate(cells[: self.cells.num_columns]):
            if not len(rows):
                break
            column = self.cells[i] if len(rows) == len(self) else self.cells[i].take(rows)
            rows = rows[pc.equal(stripped(column).fill_null(""), cell).to_numpy()]
        return rows

    def without(self, rows: np.ndarray | slice) -> "Grid":
        kept = np.delete(np.arange(len(self)), rows)
        is_run = len(kept) and kept[-1] - kept[0] == len(kept) - 1  # which needs no copy
        return replace(
            self,
            cells=self.cells.slice(kept[0], len(kept)) if is_run else self.cells.take(kept),
            lines=self.lines[kept],
            lengths=self.lengths[kept],
            stored=None if self.stored is None else self.stored[kept],
        )

    def without_blank_rows(self) -> "Grid":
        blank = self.find([""] * self.cells.num_columns)
        blank_lines = np.union1d(self.blank_lines, self.lines[blank])
        return replace(self.without(blank), blank_lines=blank_lines)


def stripped(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """The text without surrounding spaces, and null where none is left."""
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.equal(text, ""), None, text)


def sample(text: pa.ChunkedArray, size: int) -> list[str]:
    """Filled cells from the whole length of a column."""
    filled = text.drop_null() if text.null_count else text
    rows = np.linspace(0, len(filled) - 1, min(size, len(filled))).astype(int).tolist()
    return [cell for row in rows if (cell := filled[row].as_py().strip())]


def is_empty(text: pa.ChunkedArray) -> bool:
    return not (text[0].as_py() or "").strip() and stripped(text).null_count == len(text)
