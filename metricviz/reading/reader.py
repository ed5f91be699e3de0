"""The one way from a file to a table: unpack, decode, split, find the header, type the columns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.reading.column import ColumnReading
from metricviz.reading.columns import typed_columns
from metricviz.reading.files import File, decode, format_of, load
from metricviz.reading.frames import untyped
from metricviz.reading.grid import Column, Grid
from metricviz.reading.limits import check_shape
from metricviz.reading.names import column_names, name_columns
from metricviz.reading.notes import note
from metricviz.reading.options import WHITESPACE, Format, Reading, asked_for, reading_arguments
from metricviz.reading.rows import Rows
from metricviz.reading.stored import is_arff, read_arff, read_npy, read_parquet
from metricviz.reading.text import read_text
from metricviz.wording import joined, quoted

PEEKED_BYTES = 2**20
PEEKED_CHARACTERS = 1_000


@dataclass(frozen=True)
class Table:
    """Each column of `frame` holds floats, text, dates or vectors, under a unique name.

    `lines` has each row's line in a text file, or its row in a sheet, counted from 1.
    """

    frame: pd.DataFrame
    reading: Reading
    findings: tuple[Finding, ...]
    lines: np.ndarray | None = None
    readings: dict[str, ColumnReading] = field(default_factory=dict, repr=False)
    # The cells of the columns whose values no longer show them, in case they are labels after all.
    written: dict[str, pd.Series] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Cells:
    """A table whose layout is known, and whose text has no types yet."""

    columns: dict[str, Column]
    reading: Reading
    findings: tuple[Finding, ...] = ()
    lines: np.ndarray | None = None

    def typed(self, known: Mapping[str, ColumnReading] | None = None) -> Table:
        """A column's reading is decided here, unless it is `known` from another table."""
        n_rows, options = max(map(len, self.columns.values())), self.reading
        check_shape(n_rows, len(self.columns))
        columns, mark = typed_columns(self.columns, options, self.lines, known or {})
        details: dict[str, dict[str, str]] = defaultdict(dict)
        for column in columns:
            for code, detail in column.remarks.items():
                details[code][column.name] = f"{quoted(column.name)} ({detail})"
        notes = (note(code, own, what=joined([*own.values()])) for code, own in details.items())
        readings = {column.name: column.reading for column in columns}
        # What all columns agree on is an option that reads the file the same way again.
        marks = {getattr(reading, "marks", ".")[0] for reading in readings.values()} - {"."}
        decimal = mark or next(iter(marks), "." if options.separator else None)
        options = replace(options, decimal=None if "mixed_decimals" in details else decimal)
        if {getattr(reading, "orders", ()) for reading in readings.values()} - {()} == {("day",)}:
            options = replace(options, day_first=options.day_first in (None, True))
        # Numbers go in as one block, because pandas is slow to take thousands of columns.
        floats = {c.name: c.values for c in columns if isinstance(c.values, np.ndarray)}
        block = (np.stack([*floats.values()]) if floats else np.empty((0, n_rows))).T
        frame = pd.DataFrame(block, columns=pd.Index([*floats], dtype=str), copy=False)
        others = [c.values.rename(c.name) for c in columns if isinstance(c.values, pd.Series)]
        frame = pd.concat([frame, *others], axis=1).reindex(columns=[*self.columns])
        written = {column.name: column.cells for column in columns if column.is_rewritten}
        findings = (*self.findings, *notes)
        return Table(frame, options, findings, self.lines, readings, written)


@dataclass(frozen=True)
class Peek:
    """The start of a file, uninterpreted."""

    lines: tuple[str, ...]
    sheets: tuple[str, ...]
    format: Format


def read_table(
    source: File,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    keep: str | Iterable[str] | None = None,
    quotes: str | None = None,
    labels: File | None = None,
    day_first: bool | None = None,
) -> Table:
    """Read delimited text, ARFF, a workbook, Parquet or .npy, also from inside a gzip or zip.

    An option left as None is detected, and one that the format has no use for is ignored.

    Args:
        source: A path, bytes or a binary file, which is read from its start.
        encoding: The name of a Python codec.
        separator: One character, or "whitespace" for runs of spaces.
        decimal: "." or ",".
        header_row: The line or row of the column names, counted from 1; 0 if there is none.
        sheet: A sheet's name, or else its number from 1.
        keep: What to leave as written, though it looks as if it should be dropped or merged:
            any of "units", "footer", "headers", "spellings", "text", "numbers" and "blanks".
        quotes: "double", "single", "backslash" or "none". It is "double" if a separator is given.
        labels: A file with the other columns of a .npy file's rows, in their order. The other
            options then apply to it.
        day_first: Whether 03/04/2021 is in April, where no other date in the file shows it.

    Raises:
        InputError: The file is not a table, is too large or is ambiguous.
    """
    asked = Reading("text", encoding, separator, decimal, header_row, quotes=quotes)
    asked = asked_for(replace(asked, day_first=day_first), keep)
    cells = read_cells(source, asked, sheet)
    if labels is None:
        return cells.typed()
    if cells.reading.format != "npy":
        raise InputError("Labels go with a .npy file. Add them to this table as columns.")
    return _with_labels(cells.typed(), labels, reading_arguments(asked) | {"sheet": sheet})


def read_cells(source: File, asked: Reading, sheet: str | int | None = None) -> Cells:
    content = load(source)
    reading = Reading(
        format_of(content), decimal=asked.decimal, keep=asked.keep, day_first=asked.day_first
    )
    if reading.format in ("parquet", "npy"):
        read = read_npy if reading.format == "npy" else read_parquet
        return _stored_cells(read(content), reading)
    if reading.format == "workbook":
        from metricviz.reading.workbook import Workbook

        book = Workbook(content)
        grid, sheet, findings = book.read(sheet, fills_merged="blanks" not in asked.keep)
        reading = replace(reading, header_row=asked.header_row, sheet=sheet, sheets=book.names)
    else:
        content, encoding, findings = decode(content, asked.encoding)
        if is_arff(content):
            reading = replace(reading, format="arff", encoding=encoding)
            return _named(*read_arff(content.decode()), reading, findings)
        asked = replace(asked, format="text", encoding=encoding, sheet=None, sheets=())
        grid, reading, more = read_text(content, asked)
        findings += more
    del content
    rows = Rows(grid, reading)
    reading, findings = replace(reading, header_row=rows.header_row), findings + rows.findings
    return _named(rows.header, rows.grid.cells.columns, reading, findings, rows.grid)


def peek(
    source: File, *, encoding: str | None = None, sheet: str | int | None = None, n_lines: int = 8
) -> Peek:
    """Return the first lines as they stand, however badly they read as a table. Bytes have none."""
    lines: list[str] = []
    sheets: tuple[str, ...] = ()
    kind: Format = "text"
    with suppress(InputError):
        content = load(source)
        if (kind := format_of(content)) == "workbook":
            from metricviz.reading.workbook import Workbook

            sheets = (book := Workbook(content)).names
            lines = ["\t".join(row).rstrip() for row in book.first_rows(sheet, n_lines)]
        elif kind == "text":
            try:
                utf8 = decode(content, encoding)[0]
            except InputError:  # the lines help to see which encoding is right
                utf8 = decode(content, None)[0]
            kind = "arff" if is_arff(utf8) else "text"
            lines = utf8[:PEEKED_BYTES].decode(errors="ignore").split("\n", n_lines)[:n_lines]
    return Peek(tuple(line[:PEEKED_CHARACTERS] for line in lines), sheets, kind)


def _stored_cells(frame: pd.DataFrame, reading: Reading) -> Cells:
    """Of a format whose columns have types."""
    header, columns, findings = [], [], []
    for name, cells in frame.items() if len(frame) else ():
        try:
            columns.append(untyped(cells))
            header.append(str(name))
        except InputError as error:
            findings.append(note("nested", [name], name=quoted(name), why=error))
    if findings and not columns:
        raise InputError(findings[0].message)
    return _named(header, columns, reading, findings)


def _with_labels(vectors: Table, labels: File, options: dict[str, Any]) -> Table:
    """A lone column looks like prose, and like its own header. The number of vectors settles it."""
    content, n_rows, problem = load(labels), len(vectors.frame), ""
    whole_lines: list[dict[str, Any]] = [{"separator": ","}, {"separator": "\t", "quotes": "none"}]
    layouts: list[dict[str, Any]]
    layouts = [{}, *(way | {"header_row": row} for way in whole_lines for row in (1, 0))]
    for layout in layouts:
        try:
            table = read_table(content, **(layout | options))
        except InputError as error:
            problem = problem or f"The labels cannot be read. {error}"
            if "separator" in problem:  # which is all that another layout can mend
                continue
            break
        if len(table.frame) == n_rows:
            frame = pd.concat([table.frame, vectors.frame], axis=1)
            frame.columns = column_names(frame.columns)
            first = "the column's name" if table.reading.header_row else "a label"
            findings = (note("label_rows", what=first),) * bool(layout) + table.findings
            reading = replace(table.reading, format="npy")
            return replace(table, frame=frame, reading=reading, findings=findings)
        problem = problem or (
            f"The labels have {len(table.frame):,} rows, and the array has {n_rows:,}. "
            "Give one row for each vector, in the same order."
        )
        if table.frame.shape[1] > 1 and table.reading.separator != WHITESPACE:
            break  # a table, and no lone column
    raise InputError(problem)


def _named(
    header: Sequence[str] | None,
    columns: Sequence[Column],
    reading: Reading,
    findings: Sequence[Finding] = (),
    grid: Grid | None = None,
) -> Cells:
    if not columns:
        raise InputError("The file has column names but no rows. Choose a file that has data.")
    names, name_findings = name_columns(header, columns)
    if not names:
        raise InputError(f"The file has no numbers or labels. {name_findings[0].message}")
    named = {name: grid.column(i) if grid else columns[i] for i, name in names.items()}
    return Cells(named, reading, (*findings, *name_findings), grid.lines if grid else None)
