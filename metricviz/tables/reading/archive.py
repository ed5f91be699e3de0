"""Check a zipped workbook before it is unpacked."""

import io
import re
import zipfile
import zlib

from metricviz.errors import InputError
from metricviz.tables import limits
from metricviz.tables.reading.sizes import SPARE_LINES, check_bytes
from metricviz.tables.reading.source import not_a_table

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')


def check_archive(content: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = archive.namelist()
            if not any(name.startswith("xl/") or name == "content.xml" for name in names):
                raise not_a_table("a zip archive or a document")
            unpacked = sum(member.file_size for member in archive.infolist())
            check_bytes(unpacked, limits.MAX_UNPACKED_BYTES, "Unpacked, the workbook")
            for name in names:
                if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                    _check_extent(archive, name)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise damaged_workbook() from None


def damaged_workbook() -> InputError:
    return InputError(
        "The file is damaged, or is not a workbook. "
        "Open it in a spreadsheet program and save it again, as xlsx or CSV."
    )


def _check_extent(archive: zipfile.ZipFile, name: str) -> None:
    """The parser allocates the whole rectangle, so one far-off cell could exhaust memory."""
    with archive.open(name) as member:
        declared = _DIMENSION.search(member.read(4_096))
    if declared and _fits(declared[1], int(declared[2])):
        return
    # The declared extent also counts cells that are formatted but empty.
    last_column, last_row = b"A", 1
    for cell in _FILLED_CELL.finditer(archive.read(name)):
        last_row = max(last_row, int(cell[2]))
        if (len(cell[1]), cell[1]) > (len(last_column), last_column):
            last_column = cell[1]
    if not _fits(last_column, last_row):
        raise InputError(
            f"A sheet reaches column {last_column.decode()} and row {last_row:,}, which makes "
            f"{_column_number(last_column) * last_row:,} cells, and the limit is "
            f"{limits.MAX_CELLS:,}. Delete stray cells far from the table, or keep fewer rows."
        )


def _fits(last_column: bytes, last_row: int) -> bool:
    return _column_number(last_column) * (last_row - SPARE_LINES) <= limits.MAX_CELLS


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))
