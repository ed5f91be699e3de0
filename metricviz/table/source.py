"""A table with its origin, before any column has a role."""

import difflib
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.labels import label_text, name_key
from metricviz.reading.cells import columns_of
from metricviz.reading.column import ColumnReading, Read, VectorReading
from metricviz.reading.dates import DateReading
from metricviz.reading.frames import index_columns, untyped
from metricviz.reading.labels import LabelReading
from metricviz.reading.limits import check_shape
from metricviz.reading.names import column_names
from metricviz.reading.numerals import NumberReading
from metricviz.reading.options import Reading, asked_for
from metricviz.reading.profiles import Profile, profile_columns
from metricviz.reading.reader import Cells, Table
from metricviz.table.isolated import CODES, Code, Missing, codes_in, plain_codes, with_given
from metricviz.wording import listed, quoted

NO_OPTIONS = Reading("parquet")
_USUAL = {r.kind: r for r in (NumberReading(), DateReading(), LabelReading(), VectorReading())}


@dataclass(frozen=True, eq=False)
class Given:
    """What a caller's DataFrame had, and results hand back: its index and its column labels."""

    index: pd.Index
    columns: dict[str, Hashable]  # by their names in the source
    # The columns that were not floats, as they came, so that predictions are spelt alike.
    originals: dict[str, pd.Series] = field(default_factory=dict)
    options: Reading = NO_OPTIONS  # how its text was read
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
    missing: Missing = ()
    labels_file: str | None = None  # the name of the file with an array's other columns
    readings: dict[str, ColumnReading] = field(default_factory=dict)  # as the reader decided them
    written: dict[str, pd.Series] = field(default_factory=dict)  # where `frame` hides the cells

    @classmethod
    def from_file(cls, file_name: str, table: Table) -> "Source":
        shared = ("frame", "reading", "findings", "lines", "readings", "written")
        return cls(file_name, file_name, **{name: getattr(table, name) for name in shared})

    @cached_property
    def profiles(self) -> tuple[Profile, ...]:
        dates = {name for name, reading in self.readings.items() if reading.kind == "date"}
        return profile_columns(self.frame, dates)

    @cached_property
    def profile_of(self) -> dict[str, Profile]:
        return {profile.name: profile for profile in self.profiles}

    @property
    def options(self) -> Reading:
        return self.reading or (self.given.options if self.given else NO_OPTIONS)

    @property
    def sheet_hint(self) -> str:
        """For the end of a refusal, since the data may be on another sheet."""
        return "".join(f" {found.message}" for found in self.findings if found.code == "sheet")

    @property
    def empty_columns(self) -> list[str]:
        """Columns of the file that the frame leaves out, because they hold nothing."""
        return [name for found in self.findings if found.code == "empty" for name in found.columns]

    def codes(self, name: str) -> list[Code]:
        """The numbers in a column that may stand for a gap."""
        may_hold = any(round(end, 2) in CODES for end in self.profile_of[name].ends)
        return codes_in(self.frame[name].to_numpy()) if may_hold else []

    def reading_as(self, name: str, kind: str | None = None) -> ColumnReading:
        """How a column is read to serve as a number, date, text or vector, or else as it is."""
        own = self.profile_of[name].kind
        kind = kind or own
        reading: ColumnReading = _USUAL[kind]
        if kind == own:
            reading = self.readings.get(name, reading)
        elif kind == "number":
            reading = NumberReading.of(self._cells(name, kind), self.options.decimal or "")
        elif kind == "date":
            reading = DateReading.of(self._cells(name, kind), self.options.day_first)
        plain = reading.gaps
        if kind == "number":
            values = None if kind == own else reading.parsed(self._cells(name, kind)).to_numpy()
            plain = plain_codes(self.codes(name) if values is None else codes_in(values))
        gaps = with_given(plain, name, self.missing)
        return reading if gaps == reading.gaps else replace(reading, gaps=gaps)

    def read(self, name: str, reading: ColumnReading) -> Read:
        cells = self._cells(name, reading.kind)
        found = reading.read(cells)
        if len(found.strays) and not found.values.count():
            is_date = reading.kind == "date"
            remedy = "write them as 2024-01-31" if is_date else "check the decimal mark"
            held = "dates" if self.profile_of[name].kind == "date" else "cells"
            example = quoted(label_text(cells.iloc[found.strays[0]]))
            raise InputError(
                f"{quoted(name)} holds {held} such as {example}, and not one {reading.kind}, so "
                f"it cannot serve as one. Give it another role, or {remedy}."
            )
        return found

    def _cells(self, name: str, kind: str) -> pd.Series:
        is_typed = kind == self.profile_of[name].kind or name not in self.written
        return self.frame[name] if is_typed else self.written[name].rename(name)


def frame_source(table: pd.DataFrame, **options: Any) -> Source:
    """Text is read as in a file, so that `12%`, dates and variants of a label mean the same."""
    check_shape(*table.shape)
    names = column_names(table.columns)
    frame = table.set_axis(names, axis=1).reset_index(drop=True)
    originals = {name: frame[name] for name, kind in frame.dtypes.items() if kind != np.float64}
    given = Given(table.index, dict(zip(names, table.columns, strict=True)), originals)
    levels = index_columns(table)
    frame = pd.concat([frame, *(pd.Series(cells, name=n) for n, cells in levels.items())], axis=1)
    if frame.empty:
        return Source("the table", "table.csv", frame, given=given)
    asked = Reading("parquet", decimal=options.get("decimal"), day_first=options.get("day_first"))
    columns = {name: untyped(cells) for name, cells in columns_of(frame).items()}
    cells = Cells(columns, asked_for(asked, options.get("keep")))
    source = Source.from_file("table.csv", cells.typed())
    is_dated = isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex)
    aside = () if is_dated else tuple(levels)  # no features, but they are tried for kin
    given = replace(given, options=source.options)
    return replace(source, name="the table", reading=None, aside=aside, given=given)


def find_column(source: Source, label: Hashable) -> str:
    """By its name. In a file, a number from 1 will do where no column has that name."""
    for name, original in source.given.columns.items() if source.given else ():
        if original == label:
            return name
    given, names = str(label).strip(), list(source.frame.columns)
    numbered = source.given is None
    if given in names:
        return given
    if name_key(given) in map(name_key, source.empty_columns):
        unsaved = (found.message for found in source.findings if found.code == "unsaved_formulas")
        remedy = next(unsaved, "Fill it in, or choose another column.")
        raise InputError(f"The column {quoted(given)} is empty. {remedy}")
    if numbered and given.isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    alike = [name for name in names if name_key(name) == name_key(given)]
    if len(alike) == 1:
        return alike[0]
    if names and source.frame[names[0]].eq(given).sum() == 1:
        raise InputError(
            f"{quoted(given)} is a row, not a column, so the table needs turning. Transpose it, "
            "so that each measurement is a column and each case a row."
        )
    close = difflib.get_close_matches(given, names, n=1)
    hint = f"Did you mean {quoted(close[0])}?" if close else f"The columns are {listed(names)}."
    remedy = f" Give a name, or a number from 1 to {len(names):,}." if numbered else ""
    raise InputError(f"There is no column {quoted(given)}. {hint}{remedy}{source.sheet_hint}")
