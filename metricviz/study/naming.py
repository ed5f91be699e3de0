"""What results and pages call each row, and finding a row by what it is called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd

from metricviz.core.arrays import Indexes
from metricviz.reading.cells import as_labels, is_text, plain_column
from metricviz.study.study import Study, once_per_table
from metricviz.table.batch import own_ids
from metricviz.table.dataset import Dataset
from metricviz.table.roles import Role
from metricviz.table.source import Source
from metricviz.table.spreadsheet import id_columns
from metricviz.wording import abridged, shortened

MAX_NAME_LENGTH = 48

_ROW_NUMBER = re.compile(r"(row\s*)?(\d[\d,]{0,11})", re.ASCII)
_ACCENTS = re.compile("[\u0300-\u036f]")
# Letters that Unicode does not split into a plain letter and an accent.
_PLAIN = str.maketrans("øłđðħŧı", "olddhti") | str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"})

MAX_MEAN_LENGTH = 60  # on average; longer text is a remark, not a name


def name_column(dataset: Dataset) -> str | None:
    """What results call a row by: its name, else an ID or a short text of its own, words first."""
    frame = dataset.source.frame
    ids = [name for name in id_columns(dataset) if _own_share(dataset, name) >= 0.9]
    short = [n for n in _own_texts(dataset) if frame[n].str.len().mean() <= MAX_MEAN_LENGTH]
    unique = [*ids, *(name for name in short if _own_share(dataset, name) >= 0.9)]
    unique.sort(key=lambda name: not is_text(frame[name]))
    return next(iter([*dataset.with_role(Role.NAME), *unique, *short]), None)


def shown_column(dataset: Dataset) -> str | None:
    """What a page shows a row by. To a reader, a text of any length says more than an ID."""
    return next(iter([*dataset.with_role(Role.NAME), *_own_texts(dataset)]), name_column(dataset))


def _own_texts(dataset: Dataset) -> list[str]:
    texts = [p.name for p in dataset.source.profiles if p.form == "text"]
    return [n for n in texts if _own_share(dataset, n) > 0.5 and dataset.roles[n] != Role.TARGET]


def _own_share(dataset: Dataset, name: str) -> float:
    profile = dataset.source.profiles[list(dataset.roles).index(name)]
    return profile.n_distinct / len(dataset.source.frame)


def row_names(dataset: Dataset, source: Source) -> pd.Index:
    """What results call each row, of the data set's own source or of a second batch."""
    return _called_by(source, name_column(dataset))


def _called_by(source: Source, column: str | None) -> pd.Index:
    """For every row: a DataFrame's own index, else its name or ID, else its number."""
    numbers = source.given.index if source.given else pd.RangeIndex(1, len(source.frame) + 1)
    named_by_index = source.given is not None and numbers.dtype.kind not in "iu"
    if named_by_index or column not in source.frame:
        return numbers.to_flat_index()
    cells = plain_column(source.frame[column])
    if cells.dtype.kind == "f" and (cells % 1 == 0).all() and cells.abs().max() < 2**53:
        return pd.Index(cells.astype(np.int64))
    if cells.dtype.kind == "M":
        cells = cells.astype("str")
    return pd.Index(as_labels(cells).fillna("row " + pd.Series(numbers).astype("str")))


@dataclass(frozen=True, eq=False)
class Names:
    """Rows are positions in the source. No two rows are called alike."""

    cells: pd.Index
    column: str | None  # None where rows have only their numbers
    searched: pd.DataFrame  # that column, and any others by which a row may be known

    @classmethod
    def of(cls, source: Source, column: str | None, others: Sequence[str] = ()) -> "Names":
        present = [name for name in dict.fromkeys([column, *others]) if name in source.frame]
        called = column if column in present else None
        return cls(_called_by(source, column), called, source.frame[present])

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, row: int | np.integer) -> str:
        if self.column is None:
            return f"Row {row + 1}"
        text = str(self.cells[row])
        name = shortened(text, MAX_NAME_LENGTH)
        if self.cells.dtype.kind in "iu":  # a bare ID would pass for a row number
            name = f"{abridged(self.column, 16)} {name}"
        return f"{name} (row {row + 1})" if self._repeated[row] or text not in name else name

    def take(self, rows: Indexes) -> list[str]:
        return [self[row] for row in rows.tolist()]

    def search(self, text: str) -> Indexes:
        """Whole cells first, then those that start with the text, then those with all its words.

        Case and accents do not count. A bare number is a row's number last of all.
        """
        wanted = _folded(text)
        bare = wanted.removeprefix(f"{_folded(abridged(self.column or '', 16))} ")
        found = [column.isin([wanted, bare]) for column in self._keys]
        found += [column.str.startswith(wanted) for column in self._keys]
        for column in self._keys:
            found.append(np.all([column.str.contains(w, regex=False) for w in wanted.split()], 0))
        rows = [np.flatnonzero(matches) for matches in found]
        if number := _ROW_NUMBER.fullmatch(wanted):
            row = np.array([int(number[2].replace(",", "")) - 1])
            rows.insert(0 if number[1] else len(rows), row[(row >= 0) & (row < len(self))])
        return pd.unique(np.concatenate([np.arange(0), *rows]))

    @cached_property
    def _repeated(self) -> np.ndarray:
        return self.cells.duplicated(keep=False)

    @cached_property
    def _keys(self) -> list[pd.Series]:
        return [as_labels(cells).fillna("").map(_folded) for _, cells in self.searched.items()]


def _folded(text: str) -> str:
    return " ".join(_ACCENTS.sub("", normalize("NFKD", text)).casefold().translate(_PLAIN).split())


@once_per_table
def own_names(study: Study) -> Names:
    dataset = study.dataset
    searched = [*id_columns(dataset), *dataset.with_role(Role.TEXT)]
    return Names.of(dataset.source, shown_column(dataset), searched)


def batch_names(dataset: Dataset, batch: Source) -> Names:
    """By the first table's naming column, or else by one of its own that tells its rows apart."""
    column, own = name_column(dataset), iter(own_ids(dataset, batch))
    return Names.of(batch, column if column in batch.frame else next(own, None))
