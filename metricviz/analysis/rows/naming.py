"""What a page calls each row, and finding a row by what it is called."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metricviz.analysis.study import Study, once_per_table
from metricviz.core.arrays import Indexes
from metricviz.tables.names import name_column, row_names
from metricviz.tables.source import Source
from metricviz.wording import abridged

MAX_NAME_LENGTH = 48


@dataclass(frozen=True, eq=False)
class Names:
    """Rows are positions in the source. No two rows are called alike."""

    cells: pd.Index
    column: str | None  # None where rows have only their numbers

    @classmethod
    def of(cls, source: Source, column: str | None) -> "Names":
        return cls(row_names(source, column), column if column in source.frame else None)

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, row: int | np.integer) -> str:
        if self.column is None:
            return f"Row {row + 1}"
        text = str(self.cells[row])
        name = abridged(text, MAX_NAME_LENGTH)
        if text.isdigit():  # a bare ID would pass for a row number
            name = f"{abridged(self.column, 16)} {name}"
        ambiguous = self._repeated[row] or len(text) > MAX_NAME_LENGTH
        return f"{name} (row {row + 1})" if ambiguous else name

    def take(self, rows: Indexes) -> list[str]:
        return [self[row] for row in rows.tolist()]

    def search(self, text: str) -> Indexes:
        """The rows of that very name, the row of that number, then names that contain the text."""
        wanted = text.strip().lower()
        digits = wanted.removeprefix("row").replace(",", "").strip()
        is_row = digits.isdecimal() and len(digits) < 10 and 0 < int(digits) <= len(self)
        numbered = np.array([int(digits) - 1] if is_row else [], dtype=np.intp)
        if self.column is None:
            return numbered
        bare = wanted.removeprefix(f"{abridged(self.column, 16).lower()} ")
        exact = np.flatnonzero(self._lowered.isin([wanted, bare]))
        partial = np.flatnonzero(self._lowered.str.contains(wanted, regex=False))
        return pd.unique(np.concatenate([exact, numbered, partial]))

    @cached_property
    def _repeated(self) -> np.ndarray:
        return self.cells.duplicated(keep=False)

    @cached_property
    def _lowered(self) -> pd.Index:
        return self.cells.astype("str").str.lower()


@once_per_table
def own_names(study: Study) -> Names:
    return Names.of(study.dataset.source, name_column(study.dataset))
