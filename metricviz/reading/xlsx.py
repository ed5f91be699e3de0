"""What only an xlsx file's own XML shows: a sheet's true extent, and cells without a value."""

import io
import re
import zipfile
from xml.etree import ElementTree

from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.reading.limits import check_shape
from metricviz.reading.notes import note
from metricviz.wording import numbered, quoted

HARMLESS_CELLS = 2_000_000
MIN_FILLED_SHARE = 0.01

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_ERROR = re.compile(rb'<c (?=[^>]*\bt="e")[^>]*?\br="(\w+)"')
_UNSAVED = re.compile(
    rb'<c (?![^>]*"str")[^>]*?\br="(\w+)"[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def inspect_sheet(content: bytes, name: str) -> list[Finding]:
    """Refuse a sheet that would exhaust memory, and report the cells that will seem empty."""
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
