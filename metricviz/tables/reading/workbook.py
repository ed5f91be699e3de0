"""Read one sheet of an xlsx, xls or ods workbook as far as a grid of cells."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from metricviz.errors import InputError
from metricviz.tables.finding import Finding
from metricviz.tables.reading.archive import check_archive, damaged_workbook
from metricviz.tables.reading.grid import Cells, Grid, RawTable, Row, text_array
from metricviz.tables.reading.header import HEAD_ROWS, find_layout
from metricviz.tables.reading.options import Reading
from metricviz.tables.reading.sizes import SPARE_LINES, check_shape
from metricviz.tables.reading.source import ZIP_SIGNATURE
from metricviz.tables.reading.table import Peek
from metricviz.wording import counted, listed, quoted

# A smaller sheet may be a cover or a legend, so the search for the data goes on past it.
MIN_TABLE_ROWS = 10


def read_workbook(content: bytes, sheet: str | int | None, header_row: int | None) -> RawTable:
    with _opened(content) as workbook:
        sheets = _sheet_names(workbook)
        chosen = _choose_sheet(workbook, sheet)
        if chosen.start is None:
            raise InputError(
                f"Sheet {quoted(chosen.name)} is empty. Choose a sheet or a file that has data."
            )
        check_shape(chosen.height, chosen.width, spare_rows=SPARE_LINES)
        values: list[list[Any]] = chosen.to_python()
        findings = _sheet_findings(chosen.name, sheets) + _fill_merged_cells(chosen, values)
        first_line = chosen.start[0] + 1

    rows = (Row(line, list(map(_text, row))) for line, row in enumerate(values, first_line))
    head = list(islice((row for row in rows if any(row.cells)), (header_row or 0) + HEAD_ROWS))
    if not head:
        raise InputError(f"Sheet {quoted(chosen.name)} is empty. Choose a sheet that has data.")
    layout = find_layout(head, header_row, "row")
    body = values[layout.last_line + 1 - first_line :]
    columns = [_cells(column) for column in zip(*body, strict=True)]
    return RawTable(
        layout.header.cells if layout.header else None,
        Grid(columns, np.arange(len(body)) + layout.last_line + 1, "row"),
        Reading("workbook", header_row=layout.header_row, sheet=chosen.name, sheets=sheets),
        (*findings, *layout.findings),
    )


def peek_workbook(content: bytes, sheet: str | int | None, n_lines: int) -> Peek:
    sheets: tuple[str, ...] = ()
    try:
        with _opened(content) as workbook:
            sheets = _sheet_names(workbook)
            rows = _choose_sheet(workbook, sheet).to_python(skip_empty_area=False, nrows=n_lines)
    except InputError:
        rows = []
    return Peek(tuple("\t".join(map(_text, row)).rstrip() for row in rows), sheets, "workbook")


@contextmanager
def _opened(content: bytes) -> Iterator[CalamineWorkbook]:
    if content.startswith(ZIP_SIGNATURE):
        check_archive(content)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            yield workbook
    except PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except BaseException as error:
        # Some damage makes the Rust parser panic, and that class cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise damaged_workbook() from None
        raise


def _sheet_names(workbook: CalamineWorkbook) -> tuple[str, ...]:
    sheets = workbook.sheets_metadata
    return tuple(sheet.name for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet)


def _choose_sheet(workbook: CalamineWorkbook, sheet: str | int | None) -> CalamineSheet:
    names = _sheet_names(workbook)
    if not names:
        raise InputError("The workbook has no sheet of cells. Choose a file that has data.")
    if sheet is None:
        return _first_table(workbook, names)
    if str(sheet) in names and isinstance(sheet, str):
        return workbook.get_sheet_by_name(sheet)
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return workbook.get_sheet_by_name(names[int(sheet) - 1])
    raise InputError(
        f"The workbook has no sheet {quoted(str(sheet))}. "
        f"Set the sheet to a name or a number from 1: it has {listed(names)}."
    )


def _first_table(workbook: CalamineWorkbook, names: Sequence[str]) -> CalamineSheet:
    hidden = {s.name for s in workbook.sheets_metadata if s.visible != SheetVisibleEnum.Visible}
    small = []
    for name in [name for name in names if name not in hidden] or names:
        sheet = workbook.get_sheet_by_name(name)
        if sheet.width > 1 and sheet.height >= MIN_TABLE_ROWS:
            return sheet
        small.append(sheet)
    return max(small, key=lambda sheet: (sheet.width > 1, sheet.height * sheet.width))


def _sheet_findings(name: str, sheets: Sequence[str]) -> list[Finding]:
    others = [other for other in sheets if other != name]
    if not others:
        return []
    message = (
        f"Read sheet {quoted(name)}. The workbook also has {listed(others)}: "
        "set the sheet to read another."
    )
    return [Finding("sheet", (), message)]


def _fill_merged_cells(sheet: CalamineSheet, values: list[list[Any]]) -> list[Finding]:
    """A cell merged down a column shows its value beside every row, but stores it once."""
    top, left = sheet.start or (0, 0)
    n_filled = 0
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or []:
        is_inside = 0 <= first - top < len(values) and 0 <= column - left < len(values[0])
        if is_inside and column == last_column:
            for row in values[first - top + 1 : last - top + 1]:
                row[column - left] = values[first - top][column - left]
                n_filled += 1
    if not n_filled:
        return []
    message = (
        f"Cells merged down a column were read as repeating their value, in "
        f"{counted(n_filled, 'cell')}. Unmerge them if they should be empty."
    )
    return [Finding("merged_cells", (), message)]


def _cells(values: Sequence[Any]) -> Cells:
    stored = np.array([value if type(value) in (int, float) else np.nan for value in values], float)
    text = pa.chunked_array([text_array([_text(value) for value in values])])
    return Cells(text, None if np.isnan(stored).all() else stored)


def _text(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()
