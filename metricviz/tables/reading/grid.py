"""A table's cells before they are given types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.tables.finding import Finding
from metricviz.tables.reading.table import Reading


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Cells:
    """One column as text.

    A workbook also knows which cells hold true numbers, which no decimal mark may alter:
    `stored` has their values, and NaN elsewhere.
    """

    text: pa.ChunkedArray
    stored: np.ndarray | None = None

    def at(self, row: int) -> str:
        return (self.text[row].as_py() or "").strip()

    def stripped(self) -> pa.ChunkedArray:
        """The text without surrounding spaces, and null where none is left."""
        text = pc.utf8_trim_whitespace(self.text)
        return pc.if_else(pc.equal(text, ""), None, text)

    def sample(self, size: int) -> list[str]:
        """Filled cells from the whole length of the column."""
        text = self.text.drop_null()
        rows = np.linspace(0, len(text) - 1, min(size, len(text))).astype(int)
        return [cell for cell in map(str.strip, text.take(rows).to_pylist()) if cell]

    def is_empty(self) -> bool:
        return not (len(self.text) and self.at(0)) and self.stripped().null_count == len(self.text)

    def keep(self, rows: np.ndarray) -> "Cells":
        return Cells(self.text.filter(rows), None if self.stored is None else self.stored[rows])


@dataclass(frozen=True)
class Grid:
    """The rows under the header. `lines` are their numbers as the user sees them."""

    columns: list[Cells]
    lines: np.ndarray
    line_word: str

    def row(self, row: int) -> list[str]:
        return [column.at(row) for column in self.columns]

    def without(self, rows: Sequence[int] | np.ndarray) -> "Grid":
        if not len(rows):
            return self
        kept = np.ones(len(self.lines), dtype=bool)
        kept[rows] = False
        columns = [column.keep(kept) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[kept])


@dataclass(frozen=True)
class RawTable:
    """A text file or a sheet, split into its header and the cells below."""

    header: list[str] | None
    grid: Grid
    reading: Reading
    findings: tuple[Finding, ...]
    uneven_lines: tuple[int, ...] = ()


def text_array(cells: Sequence[str]) -> pa.Array:
    return pa.array([cell or None for cell in cells], pa.string())


def to_mask(flags: pa.ChunkedArray) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)
