"""Read one sheet of an xlsx, xls or ods workbook as far as a grid of cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any
from xml.etree import ElementTree

import numpy as np
import python_calamine as calamine

from metricviz.errors import InputError
from metricviz.finding import Finding, Severity
from metricviz.reading.files import ARCHIVE_DAMAGE
from metricviz.reading.grid import Grid
from metricviz.reading.limits import check_shape
from metricviz.reading.notes import note
from metricviz.wording import counted, listed, numbered, quoted

# A smaller sheet may be a cover or a dictionary, so the search for the data goes on past it.
MIN_TABLE_ROWS, MIN_SHARE_OF_LARGEST = 10, 1 / 3
HARMLESS_CELLS = 2_000_000
MIN_FILLED_SHARE = 0.01

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_ERROR = re.compile(rb'<c (?=[^>]*\bt="e")[^>]*?\br="(\w+)"')
_UNSAVED = re.compile(
    rb'<c (?![^>]*"str")[^>]*?\br="(\w+)"[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._content = content
        with _damage_refused():
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        self.names = tuple(sheet.name for sheet in sheets)
        self._shown = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        if not sheets:
            raise InputError("The workbook has no sheet of cells. Choose a file that has data.")

    def first_rows(self, wanted: str | int | None, n_rows: int) -> list[list[str]]:
        return [list(map(_text, row)) for row in _rows(self._choose(wanted)[0], n_rows)]

    def read(self, wanted: str | int | None, fills_merged: bool) -> tuple[Grid, str, list[Finding]]:
        """Return the sheet's cells and its name."""
        sheet, findings = self._choose(wanted)
        check_shape(*(1 + last for last in sheet.end or (0, 0)), roughly=True)
        rows = _rows(sheet)
        others = [name for name in self.names if name != sheet.name]
        if others and all(found.code != "sheet" for found in findings):
            findings.insert(0, note("sheet", name=quoted(sheet.name), what=listed(others)))
        if fills_merged and (n_filled := _fill_merged_cells(sheet, rows)):
            findings.append(note("merged_cells", cells=counted(n_filled, "cell")))
        grid = Grid.of_rows([list(map(_text, row)) for row in rows])
        if len(grid) < 2 and (unsaved := [f for f in findings if f.code == "unsaved_formulas"]):
            raise InputError(unsaved[0].message)
        if not len(grid):
            raise InputError(f"Sheet {quoted(sheet.name)} is empty. Choose a sheet that has data.")
        stored = np.array([list(map(_number, row)) for row in rows], float)
        return replace(grid, stored=stored), sheet.name, findings

    def _choose(self, wanted: str | int | None) -> tuple[calamine.CalamineSheet, list[Finding]]:
        by_number = {str(number): name for number, name in enumerate(self.names, 1)}
        if name := wanted if wanted in self.names else by_number.get(str(wanted)):
            return self._open(str(name))
        if wanted is not None:
            raise InputError(
                f"The workbook has no sheet {quoted(str(wanted))}. "
                f"Set the sheet to a name or a number from 1: it has {listed(self.names)}."
            )
        opened = [self._open((self._shown or self.names)[0])]
        for name in (self._shown or self.names)[1:]:
            with suppress(InputError):  # a sheet that cannot be read is no rival
                opened.append(self._open(name))
        sizes = [(sheet.width > 1, sheet.height * sheet.width) for sheet, _ in opened]
        tables = [
            (sheet, findings)
            for (sheet, findings), (is_wide, size) in zip(opened, sizes, strict=True)
            if is_wide
            and sheet.height >= MIN_TABLE_ROWS
            and size >= MIN_SHARE_OF_LARGEST * max(sizes)[1]
        ]
        (sheet, findings), *rivals = tables or [opened[sizes.index(max(sizes))]]
        if rivals:
            others = listed(other.name for other, _ in rivals)
            found = note("sheet", name=quoted(sheet.name), what=others)
            findings.insert(0, replace(found, severity=Severity.WARNING))
        return sheet, findings

    def _open(self, name: str) -> tuple[calamine.CalamineSheet, list[Finding]]:
        with _damage_refused():
            findings = _inspect_xlsx(self._content, name) if self._content[:2] == b"PK" else []
            return self._book.get_sheet_by_name(name), findings


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError:
        raise InputError("The workbook has a password. Save a copy without one.") from None
    except BaseException as error:
        # Some damage makes the Rust parser panic, and that class cannot be imported.
        damage = (calamine.CalamineError, KeyError, SyntaxError, *ARCHIVE_DAMAGE)
        if not (isinstance(error, damage) or type(error).__name__ == "PanicException"):
            raise
        raise InputError(
            "The file is damaged, or is not a workbook. "
            "Open it in a spreadsheet program and save it again, as xlsx or CSV."
        ) from None


def _rows(sheet: calamine.CalamineSheet, n_rows: int | None = None) -> list[list[Any]]:
    try:
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, nrows=n_rows)
    except OverflowError:
        raise InputError(
            f"Sheet {quoted(sheet.name)} has a cell that is formatted as a duration, and is "
            "millions of years long. Empty it, or format its column as numbers."
        ) from None
    for place, cells in enumerate(zip(*rows, strict=True)):
        # The format h:mm shows 30 hours as 6:00, and they arrive as a date in 1900.
        if {cell.year for cell in cells if isinstance(cell, date)} == {1900}:
            for row in rows:
                row[place] = _as_duration(row[place])
    return rows


def _as_duration(cell: Any) -> Any:
    if not isinstance(cell, date | time):
        return cell
    moment = datetime.fromisoformat(f"1899-12-31 {cell}" if isinstance(cell, time) else str(cell))
    is_late = moment.year == 1900 and moment.month > 2  # Excel counts a 29 February
    return moment - datetime(1899, 12, 31 - is_late)


def _fill_merged_cells(sheet: calamine.CalamineSheet, rows: list[list[Any]]) -> int:
    """A cell merged down a column shows its value beside every row, but stores it once."""
    n_filled = 0
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or []:
        for row in rows[first + 1 : last + 1]:
            if column == last_column < len(row):
                row[column] = rows[first][column]
                n_filled += 1
    return n_filled


def _number(value: Any) -> float:
    if type(value) is timedelta:
        return value.total_seconds()
    return value if type(value) in (int, float) else np.nan


def _text(value: object) -> str:
    return f"{_number(value):.15g}" if isinstance(value, float | timedelta) else str(value).strip()


def _inspect_xlsx(content: bytes, name: str) -> list[Finding]:
    """What only the file's own XML shows: a sheet too large to load, and cells without a value."""
    xml = _sheet_xml(zipfile.ZipFile(io.BytesIO(content)), name)
    _check_extent(xml, name)
    searches = [("error_cells", b't="e"', _ERROR), ("unsaved_formulas", b"<f", _UNSAVED)]
    return [
        note(code, cells=numbered("cell", cells))
        for code, clue, pattern in searches
        if clue in xml and (cells := [cell.decode() for cell in pattern.findall(xml)])
    ]


def _sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    if "xl/workbook.xml" not in archive.namelist():
        return b""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = [v for s in sheets if s.get("name") == name for k, v in s.items() if k.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = [link.get("Target", "").lstrip("/") for link in links if link.get("Id") in ids]
    return b"".join(archive.read("xl/" + path.removeprefix("xl/")) for path in paths)


def _check_extent(xml: bytes, name: str) -> None:
    """The parser allocates the whole rectangle, however few of its cells are filled."""
    declared, harmless = _DIMENSION.search(xml[:4_096]), max(HARMLESS_CELLS, len(xml) // 20)
    if declared and _column_number(declared[1]) * int(declared[2]) <= harmless:
        return
    # The declared extent also counts cells that are formatted but empty.
    n_filled, last_row, columns = 0, 1, {b"A"}
    for cell in _FILLED_CELL.finditer(xml):
        n_filled, last_row = n_filled + 1, max(last_row, int(cell[2]))
        columns.add(cell[1])
    last_column = max(columns, key=_column_number)
    if _column_number(last_column) * last_row > max(HARMLESS_CELLS, n_filled / MIN_FILLED_SHARE):
        raise InputError(
            f"Sheet {quoted(name)} reaches column {last_column.decode()} and row {last_row:,}, "
            f"but only {n_filled:,} of its cells are filled. Delete stray cells far from the table."
        )
    check_shape(last_row, _column_number(last_column), roughly=True)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))
