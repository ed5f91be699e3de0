"""The one way from a file to a table: unpack, decode, split, find the header, type the columns."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.reading.arff import is_arff, read_arff
from metricviz.reading.cells import as_labels, holds_lists, is_text, plain_column
from metricviz.reading.columns import Typed
from metricviz.reading.dates import numbered_dates, read_dates
from metricviz.reading.files import File, decode, format_of, load
from metricviz.reading.grid import Column, Grid
from metricviz.reading.limits import check_shape
from metricviz.reading.names import column_names, name_columns
from metricviz.reading.notes import note
from metricviz.reading.npy import read_npy
from metricviz.reading.options import WHITESPACE, Format, Reading, checked, reading_arguments
from metricviz.reading.parquet import read_parquet
from metricviz.reading.rows import Rows
from metricviz.reading.text import read_text
from metricviz.wording import quoted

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
    day_first: tuple[str, ...] = ()  # the columns whose dates have the day before the month
    written: dict[str, pa.ChunkedArray] = field(default_factory=dict, repr=False)  # before typing

    @property
    def written_dates(self) -> dict[str, pa.ChunkedArray]:
        dated = [name for name, held in self.frame.dtypes.items() if held.kind == "M"]
        return {name: self.written[name] for name in dated if name in self.written}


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
    kept = _kept(keep)
    asked = Reading(
        "text", encoding, separator, decimal, header_row, None, (), kept, quotes, day_first
    )
    asked, content = checked(asked), load(source)
    reading = Reading(format_of(content), decimal=decimal, keep=asked.keep, day_first=day_first)
    if labels is not None:
        if reading.format != "npy":
            raise InputError("Labels go with a .npy file. Add them to this table as columns.")
        options = reading_arguments(asked) | ({} if sheet is None else {"sheet": sheet})
        return _with_labels(_stored_table(read_npy(content), reading), labels, options)
    if reading.format in ("parquet", "npy"):
        read = read_npy if reading.format == "npy" else read_parquet
        return _stored_table(read(content), reading)
    if reading.format == "workbook":
        from metricviz.reading.workbook import Workbook

        book = Workbook(content)
        grid, sheet, findings = book.read(sheet, fills_merged="blanks" not in asked.keep)
        reading = replace(reading, header_row=header_row, sheet=sheet, sheets=book.names)
    else:
        content, encoding, findings = decode(content, encoding)
        if is_arff(content):
            reading = replace(reading, format="arff", encoding=encoding)
            return _table(*read_arff(content.decode()), reading, findings)
        grid, reading, more = read_text(content, replace(asked, encoding=encoding))
        findings += more
    del content
    rows = Rows(grid, reading)
    reading, findings = replace(reading, header_row=rows.header_row), findings + rows.findings
    return _table(rows.header, rows.grid.cells.columns, reading, findings, rows.grid)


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


def typed_frame(
    frame: pd.DataFrame, decimal: str | None, keep: Iterable[str] | None, day_first: bool | None
) -> Table:
    """Give a frame's text the types that it would have in a file. Its names must be unique."""
    reading = checked(Reading("parquet", decimal=decimal, keep=_kept(keep), day_first=day_first))
    return _typed({name: _column(cells) for name, cells in frame.items()}, reading, [])


def _kept(keep: str | Iterable[str] | None) -> tuple[str, ...]:
    return (keep,) if isinstance(keep, str) else tuple(keep or ())


def _column(cells: pd.Series) -> Column:
    """Text, for what may yet prove to be numbers or dates."""
    plain = cells if cells.dtype == np.float64 else plain_column(cells)
    if plain.dtype.kind == "f":
        values = plain.to_numpy()
        if numbered_dates(values, str(cells.name)) is None:
            return values
        plain = as_labels(plain)
    if not is_text(plain):
        return plain
    text = pa.chunked_array([pa.array(plain, from_pandas=True)]).cast(pa.string())
    is_category = isinstance(cells.dtype, pd.CategoricalDtype) and read_dates(text, None) is None
    return plain if is_category or holds_lists(cells) else text


def _stored_table(frame: pd.DataFrame, reading: Reading) -> Table:
    """Of a format whose columns have types."""
    header, columns, findings = [], [], []
    for name, cells in frame.items() if len(frame) else ():
        try:
            columns.append(_column(cells))
            header.append(str(name))
        except InputError as error:
            findings.append(note("nested", [name], name=quoted(name), why=error))
    if findings and not columns:
        raise InputError(findings[0].message)
    return _table(header, columns, reading, findings)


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


def _table(
    header: Sequence[str] | None,
    columns: Sequence[Column],
    reading: Reading,
    findings: Sequence[Finding] = (),
    grid: Grid | None = None,
) -> Table:
    if not columns:
        raise InputError("The file has column names but no rows. Choose a file that has data.")
    names, name_findings = name_columns(header, columns)
    if not names:
        raise InputError(f"The file has no numbers or labels. {name_findings[0].message}")
    numbers = grid.numbers(slice(None)) if grid else None
    stored = {} if numbers is None else {name: numbers[:, i] for i, name in names.items()}
    named = {name: columns[i] for i, name in names.items()}
    return _typed(named, reading, [*findings, *name_findings], stored, grid.lines if grid else None)


def _typed(
    named: dict[str, Any],
    reading: Reading,
    findings: list[Finding],
    stored: dict[str, np.ndarray] | None = None,
    lines: np.ndarray | None = None,
) -> Table:
    """Give types to the columns that are still text."""
    n_rows = max(map(len, named.values()))
    check_shape(n_rows, len(named))
    texts = {name: column for name, column in named.items() if isinstance(column, pa.ChunkedArray)}
    typed = Typed(texts, stored or {}, np.arange(n_rows) + 1 if lines is None else lines, reading)
    findings += typed.findings
    named |= typed.columns
    names = list(named)
    # Numbers go in as one block, because pandas is slow to take thousands of columns.
    floats = [name for name, column in named.items() if isinstance(column, np.ndarray)]
    block = np.array([named.pop(name) for name in floats]).reshape(-1, n_rows).T
    frame = pd.DataFrame(block, columns=pd.Index(floats, dtype=str), copy=False)
    day_first = True if typed.day_first and reading.day_first is None else reading.day_first
    reading = replace(reading, decimal=typed.decimal, day_first=day_first)
    frame = frame.join(pd.DataFrame(named))[names]
    return Table(frame, reading, tuple(findings), lines, typed.day_first, texts)
