"""A file's cells as text, before a header is found or a column has a type."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.reading.limits import check_shape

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
    """The rows that are not blank, each with its line and its length before it was padded."""

    cells: pa.Table  # null where empty
    lines: np.ndarray
    lengths: np.ndarray
    blank_lines: np.ndarray
    sampled: list[int]  # the columns that a `Row` shows
    # A workbook's true numbers, which no decimal mark may alter, by line; NaN for other cells.
    stored: np.ndarray | None = None

    @classmethod
    def of(cls, cells: pa.Table, lines: np.ndarray, lengths: np.ndarray) -> "Grid":
        used = [i for i, column in enumerate(cells.columns) if column.null_count < len(cells)]
        sampled = used[:SAMPLED_COLUMNS] + used[SAMPLED_COLUMNS:][-SAMPLED_COLUMNS:]
        blank = find_rows(cells, [""] * cells.num_columns)
        return cls(cells, lines, lengths, lines[blank], sampled).without(blank)

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]]) -> "Grid":
        lengths = np.array(list(map(len, rows)), int)
        check_shape(len(rows), lengths.max(initial=0), roughly=True)
        columns = {
            str(i): pa.array([cell or None for cell in column], pa.string())
            for i, column in enumerate(zip_longest(*rows))
        }
        return cls.of(pa.table(columns), np.arange(len(rows) if columns else 0) + 1, lengths)

    def __len__(self) -> int:
        return len(self.lines)

    def index_of(self, line: int) -> int:
        return int(np.searchsorted(self.lines, line))

    def rows(self, start: int, count: int = 1) -> list[Row]:
        part = slice(start, start + count)
        cells = zip(*(self.cells[i][part].to_pylist() for i in self.sampled), strict=True)
        lines, lengths = self.lines[part], self.lengths[part]
        gaps = np.isin(lines - 1, self.blank_lines)
        return [
            Row(int(line), [(cell or "").strip() for cell in row], int(length), bool(gap))
            for line, row, length, gap in zip(lines, cells, lengths, gaps, strict=True)
        ]

    def column(self, place: int) -> Column:
        """Its text, but for a workbook's true numbers."""
        text = self.cells[place]
        if self.stored is None or np.isnan(numbers := self.stored[self.lines - 1, place]).all():
            return text
        if np.isnan(numbers).sum() == text.null_count:
            return numbers
        return pd.Series(np.where(np.isnan(numbers), text.to_numpy(), numbers), dtype=object)

    def whole_row(self, row: int) -> list[str]:
        return [(c[row].as_py() or "").strip() for c in self.cells.columns[: self.lengths[row]]]

    def without(self, rows: np.ndarray | slice) -> "Grid":
        kept = np.delete(np.arange(len(self)), rows)
        cells = take(self.cells, kept) if len(kept) < len(self) else self.cells
        return replace(self, cells=cells, lines=self.lines[kept], lengths=self.lengths[kept])


def take(cells: pa.Table, rows: np.ndarray) -> pa.Table:
    """A few runs of rows, as are left by a title or a total, need no copy."""
    if not len(rows) or len(gaps := np.flatnonzero(np.diff(rows) != 1)) > 20:
        return cells.take(rows)
    return pa.concat_tables(cells.slice(run[0], len(run)) for run in np.split(rows, gaps + 1))


def find_rows(cells: pa.Table, start: Sequence[str]) -> np.ndarray:
    """The rows that start with these cells."""
    rows = np.arange(len(cells))
    for i, cell in enumerate(start):
        if not len(rows):
            break
        column = cells[i] if len(rows) == len(cells) else cells[i].take(rows)
        rows = rows[pc.equal(pc.utf8_trim_whitespace(column.fill_null("")), cell).to_numpy()]
    return rows


def as_series(column: Column) -> pd.Series:
    is_arrow = isinstance(column, pa.ChunkedArray)
    return pd.Series(pd.arrays.ArrowExtensionArray(column) if is_arrow else column)


def stacked(texts: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for text in texts for chunk in text.chunks], pa.string())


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
