"""A table's cells before they are given types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.tables.finding import Finding
from metricviz.tables.reading.options import Reading
from metricviz.tables.reading.spelling import parse_number


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Cells:
    """One column: text, or floats if the parser met nothing but plain decimal numbers.

    A workbook also knows which cells hold true numbers, which no decimal mark may alter:
    `stored` has their values, and NaN elsewhere.
    """

    content: pa.ChunkedArray
    stored: np.ndarray | None = None

    @property
    def is_parsed(self) -> bool:
        return pa.types.is_floating(self.content.type)

    @property
    def text(self) -> pa.ChunkedArray:
        return self.content.cast(pa.string()) if self.is_parsed else self.content

    def at(self, row: int) -> str:
        cell = self.content[row].as_py()
        return "" if cell is None else str(cell).strip()

    def equals(self, cell: str, rows: np.ndarray) -> np.ndarray:
        """Which of the ascending `rows` hold `cell`."""
        content = self.content if len(rows) == len(self.content) else self.content.take(rows)
        if not self.is_parsed:
            return to_mask(pc.equal(pc.utf8_trim_whitespace(content).fill_null(""), cell))
        if not cell:
            return to_mask(content.is_null())
        number = parse_number(cell)
        return to_mask(pc.equal(content, number.with_point if number else np.nan))

    def stripped(self) -> pa.ChunkedArray:
        """The text without surrounding spaces, and null where none is left."""
        text = pc.utf8_trim_whitespace(self.text)
        return pc.if_else(pc.equal(text, ""), None, text)

    def sample(self, size: int) -> list[str]:
        """Filled cells from the whole length of the column."""
        filled = self.content.drop_null()
        rows = np.linspace(0, len(filled) - 1, min(size, len(filled))).astype(int).tolist()
        return [cell for row in rows if (cell := str(filled[row].as_py()).strip())]

    def is_empty(self) -> bool:
        n_rows = len(self.content)
        return (
            not (n_rows and self.at(0))
            and not self.is_parsed
            and self.stripped().null_count == n_rows
        )

    def keep(self, rows: np.ndarray) -> "Cells":
        return Cells(self.content.filter(rows), None if self.stored is None else self.stored[rows])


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
