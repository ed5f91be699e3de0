"""The one way from a file to a table: unpack, decode, split, find the header, type the columns."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.tables.finding import Finding
from metricviz.tables.reading.arff import is_arff, read_arff
from metricviz.tables.reading.columns import Typed
from metricviz.tables.reading.files import File, decode, format_of, load
from metricviz.tables.reading.grid import Column, Grid
from metricviz.tables.reading.names import name_columns
from metricviz.tables.reading.options import Format, Reading, checked
from metricviz.tables.reading.parquet import read_parquet
from metricviz.tables.reading.rows import Rows
from metricviz.tables.reading.sizes import check_shape
from metricviz.tables.reading.text import read_text

PEEKED_BYTES = 2**20
PEEKED_CHARACTERS = 1_000


@dataclass(frozen=True)
class Table:
    """Each column of `frame` is float64, `str` or datetime64, under a unique name.

    `lines` has each row's line in a text file, or its row in a sheet, counted from 1.
    """

    frame: pd.DataFrame
    reading: Reading
    findings: tuple[Finding, ...]
    lines: np.ndarray | None = None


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
) -> Table:
    """Read delimited text, ARFF, a workbook or Parquet, also from inside a gzip or zip.

    An option left as None is detected, and one that the format has no use for is ignored.

    Args:
        source: A path, bytes or a binary file, which is read from its start.
        encoding: The name of a Python codec.
        separator: One character, or "whitespace" for runs of spaces.
        decimal: "." or ",".
        header_row: The line or row of the column names, counted from 1; 0 if there is none.
        sheet: A sheet's name, or else its number from 1.
        keep: What to leave as written, though it looks as if it should be dropped or merged:
            any of "units", "footer", "headers", "spellings", "text" and "blanks".
        quotes: "double", "single", "backslash" or "none". It is "double" if a separator is given.

    Raises:
        InputError: The file is not a table, is too large or is ambiguous.
    """
    kept = (keep,) if isinstance(keep, str) else tuple(keep or ())
    asked = checked(Reading("text", None, separator, decimal, header_row, keep=kept, quotes=quotes))
    content = load(source)
    reading = Reading(format_of(content), decimal=decimal, keep=asked.keep)
    if reading.format == "parquet":
        return _table(*read_parquet(content), reading)
    if reading.format == "workbook":
        from metricviz.tables.reading.workbook import Workbook

        book = Workbook(content)
        grid, sheet, findings = book.read(sheet, fills_merged="blanks" not in asked.keep)
        reading = replace(reading, header_row=header_row, sheet=sheet, sheets=book.names)
    else:
        content, encoding = decode(content, encoding)
        if is_arff(content):
            reading = replace(reading, format="arff", encoding=encoding)
            return _table(*read_arff(content.decode()), reading)
        grid, reading, findings = read_text(content, replace(asked, encoding=encoding))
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
            from metricviz.tables.reading.workbook import Workbook

            sheets = (book := Workbook(content)).names
            lines = ["\t".join(row).rstrip() for row in book.first_rows(sheet, n_lines)]
        elif kind == "text":
            try:
                utf8, _ = decode(content, encoding)
            except InputError:  # the lines help to see which encoding is right
                utf8, _ = decode(content, None)
            kind = "arff" if is_arff(utf8) else "text"
            lines = utf8[:PEEKED_BYTES].decode(errors="ignore").split("\n", n_lines)[:n_lines]
    return Peek(tuple(line[:PEEKED_CHARACTERS] for line in lines), sheets, kind)


def _table(
    header: Sequence[str] | None,
    columns: Sequence[Column | None],
    reading: Reading,
    findings: Sequence[Finding] = (),
    grid: Grid | None = None,
) -> Table:
    """Name the columns, and give types to those that are still text."""
    if not columns:
        raise InputError("The file has column names but no rows. Choose a file that has data.")
    names, name_findings = name_columns(header, columns)
    if not names:
        raise InputError(f"The file has no numbers or labels. {name_findings[0].message}")
    named: dict[str, Any] = {name: columns[i] for i, name in names.items()}
    lines = grid.lines if grid else np.arange(max(map(len, named.values()))) + 1
    check_shape(len(lines), len(named))
    texts = {name: column for name, column in named.items() if isinstance(column, pa.ChunkedArray)}
    numbers = grid.numbers(slice(None)) if grid else None
    stored = {} if numbers is None else {name: numbers[:, i] for i, name in names.items()}
    typed = Typed(texts, stored, lines, reading)
    named |= typed.columns
    # Numbers go in as one block, because pandas is slow to take thousands of columns.
    floats = [name for name, column in named.items() if isinstance(column, np.ndarray)]
    block = np.array([named.pop(name) for name in floats]).reshape(-1, len(lines)).T
    frame = pd.DataFrame(block, columns=pd.Index(floats, dtype="str"), copy=False)
    frame = frame.join(pd.DataFrame(named))[list(names.values())]
    reading = replace(reading, decimal=typed.decimal)
    findings = (*findings, *name_findings, *typed.findings)
    return Table(frame, reading, findings, grid.lines if grid else None)
