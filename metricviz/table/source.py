"""A table with its origin, before any column has a role."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.finding import Finding
from metricviz.reading.frames import _index_columns
from metricviz.reading.limits import check_shape
from metricviz.reading.names import column_names
from metricviz.reading.options import Reading
from metricviz.reading.profiles import Profile, profile_columns
from metricviz.reading.reader import Table, typed_frame


@dataclass(frozen=True, eq=False)
class Given:
    """What a caller's DataFrame had, and results hand back: its index and its column labels."""

    index: pd.Index
    columns: dict[str, Hashable]  # by their names in the source
    # The columns that were not floats, as they came, so that predictions are spelt alike.
    originals: dict[str, pd.Series] = field(default_factory=dict)
    separate_target: bool = False  # it came as values, and is no column of the caller's


@dataclass(frozen=True, eq=False)
class Source:
    """Each column of `frame` holds floats, text, dates or vectors, under a unique name."""

    name: str
    file_name: str
    frame: pd.DataFrame
    description: str = ""
    reading: Reading | None = None  # None where the table came from no file
    findings: tuple[Finding, ...] = ()
    targets: tuple[str, ...] | None = None  # None where they are to be proposed
    aside: tuple[str, ...] = ()  # usable columns that start as no feature
    true_metric: Floats | None = None  # over the columns that are not targets
    image_shape: tuple[int, int] | None = None  # of the leading columns
    lines: Indexes | None = None  # where each row stands in its file
    given: Given | None = None
    path: Path | None = None  # so that no output overwrites it
    pairs: Any = None  # given dissimilarities, which stand in for a target
    missing: tuple[tuple[str, float], ...] = ()  # a column, and a code that means a gap in it
    day_first: tuple[str, ...] = ()  # the columns whose dates had the day before the month
    labels_file: str | None = None  # the name of the file with an array's other columns
    written_dates: dict[str, Any] = field(default_factory=dict)  # Arrow text, as the file has them

    @classmethod
    def from_file(cls, file_name: str, table: Table) -> "Source":
        return cls(
            file_name,
            file_name,
            table.frame,
            reading=table.reading,
            findings=table.findings,
            lines=table.lines,
            day_first=table.day_first,
            written_dates=table.written_dates,
        )

    @cached_property
    def profiles(self) -> tuple[Profile, ...]:
        return profile_columns(self.frame)

    @property
    def decimal(self) -> str | None:
        return self.reading.decimal if self.reading else None

    @property
    def sheet_hint(self) -> str:
        """For the end of a refusal, since the data may be on another sheet."""
        return "".join(f" {found.message}" for found in self.findings if found.code == "sheet")

    @property
    def epoch_columns(self) -> list[str]:
        """Dates that the reader made of plain numbers. They can still serve as numbers."""
        return [name for found in self.findings if found.code == "epoch" for name in found.columns]

    @property
    def empty_columns(self) -> list[str]:
        """Columns of the file that the frame leaves out, because they hold nothing."""
        return [name for found in self.findings if found.code == "empty" for name in found.columns]


def frame_source(
    table: pd.DataFrame,
    decimal: str | None = None,
    keep: Sequence[str] | None = None,
    day_first: bool | None = None,
) -> Source:
    """Text is read as in a file, so that `12%`, dates and variants of a label mean the same."""
    check_shape(*table.shape)
    names = column_names(table.columns)
    frame = table.set_axis(names, axis=1).reset_index(drop=True)
    originals = {name: frame[name] for name, kind in frame.dtypes.items() if kind != np.float64}
    given = Given(table.index, dict(zip(names, table.columns, strict=True)), originals)
    levels = _index_columns(table)
    frame = pd.concat([frame, *(pd.Series(cells, name=n) for n, cells in levels.items())], axis=1)
    is_dated = isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex)
    if frame.empty:
        return Source("the table", "table.csv", frame, given=given)
    read = typed_frame(frame, decimal, keep, day_first)
    return Source(
        "the table",
        "table.csv",
        read.frame,
        findings=read.findings,
        aside=() if is_dated else tuple(levels),  # no features, but they are tried for kin
        given=given,
        day_first=read.day_first,
        written_dates=read.written_dates,
    )
