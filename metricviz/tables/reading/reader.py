"""The two ways in: read a table, or look at its first lines."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from metricviz.errors import InputError
from metricviz.tables.reading.columns import TypedColumns, type_columns
from metricviz.tables.reading.decoding import peek_text
from metricviz.tables.reading.grid import RawTable
from metricviz.tables.reading.names import could_be_index, name_columns
from metricviz.tables.reading.options import (
    check_decimal,
    check_header_row,
    checked_keep,
    checked_separator,
)
from metricviz.tables.reading.parquet import peek_parquet, read_parquet
from metricviz.tables.reading.rows import keep_data_rows
from metricviz.tables.reading.sizes import check_shape
from metricviz.tables.reading.source import File, format_of, load, load_unchecked
from metricviz.tables.reading.table import Peek, Table
from metricviz.tables.reading.text import read_text
from metricviz.tables.reading.workbook import peek_workbook, read_workbook


def read_table(
    source: File,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    keep: str | Iterable[str] | None = None,
) -> Table:
    """Read delimited text, a workbook or Parquet, told apart by content.

    An option left as None is detected, and one that the format has no use for is ignored.

    Args:
        source: A path, bytes or a binary file, which is read from its start.
        encoding: The name of a Python codec.
        separator: One character, or "whitespace" for runs of spaces.
        decimal: "." or ",".
        header_row: The line or row of the column names, counted from 1; 0 if there is none.
        sheet: A sheet's name, or else its number from 1.

    Raises:
        InputError: The file is not a table, is too large or is ambiguous.
    """
    separator = checked_separator(separator)
    check_decimal(decimal)
    check_header_row(header_row)
    keep = checked_keep(keep)
    content = load(source)
    match format_of(content):
        case "parquet":
            return read_parquet(content, decimal)
        case "workbook":
            raw = read_workbook(content, sheet, header_row)
        case _:
            raw = read_text(content, encoding, separator, header_row)
    del content
    typed, lines = _type_cells(raw, decimal)
    reading = replace(raw.reading, decimal=typed.decimal, keep=keep)
    del raw  # the text is larger than the frame, so free it before the frame is copied together
    return Table(pd.DataFrame(typed.columns), reading, tuple(typed.findings), lines)


def peek(
    source: File,
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
    n_lines: int = 8,
) -> Peek:
    """Return the first lines as they stand, however badly the file reads as a table."""
    content = load_unchecked(source)
    match format_of(content):
        case "parquet":
            return peek_parquet(content, n_lines)
        case "workbook":
            return peek_workbook(content, sheet, n_lines)
        case _:
            return peek_text(content, encoding, n_lines)


def _type_cells(raw: RawTable, decimal: str | None) -> tuple[TypedColumns, np.ndarray]:
    grid, row_findings = keep_data_rows(raw)
    if not len(grid.lines):
        raise InputError(
            "The file has a header but no rows of data. Choose a file that has data, "
            "or set the header row if the wrong one was taken."
        )
    is_empty = [column.is_empty() for column in grid.columns]
    first = is_empty.index(False)
    is_nameless = raw.header is not None and not raw.header[first]
    names, name_findings = name_columns(
        raw.header, is_empty, starts_with_index=is_nameless and could_be_index(grid.columns[first])
    )
    check_shape(len(grid.lines), len(names))
    cells = {name: grid.columns[i] for i, name in names.items()}
    typed = type_columns(
        cells, grid.lines, grid.line_word, decimal=decimal, separator=raw.reading.separator
    )
    return replace(
        typed, findings=[*raw.findings, *row_findings, *name_findings, *typed.findings]
    ), grid.lines
