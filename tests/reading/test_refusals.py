"""Bad input ends in an InputError that names the cause."""

import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from metricviz.errors import InputError
from metricviz.reading import limits
from metricviz.reading.reader import read_table

TABLE = b"a,b\n1.5,x\n2.5,y\n3.5,x\n"
FRAME = pd.read_csv(io.BytesIO(TABLE))
PROSE = b"""\
The survey took place in spring, when the trees were in leaf.
We measured each of them twice.
Some, however, had fallen, and these were left out of the count entirely.
Nothing else of note happened.
"""


def zipped(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, "text")
    return file.getvalue()


def xlsx(frame):
    file = io.BytesIO()
    frame.to_excel(file, index=False)
    return file.getvalue()


REFUSED = {
    "empty": (b"", "is empty"),
    "blank": (b" \n\n", "is empty"),
    "bom alone": (b"\xef\xbb\xbf", "is empty"),
    "separators alone": (b",,\n,,\n", "is empty"),
    "header alone": (b"a,b,c\n", "no rows"),
    "header and blanks": (b"a,b,c\n,,\n", "no rows"),
    "pdf": (b"%PDF-1.7\n1 0 obj", "PDF"),
    "png": (b"\x89PNG\r\n\x1a\n\0\0", "image"),
    "cut gzip": (gzip.compress(TABLE, mtime=0)[:-9], "cut short"),
    "binary": (bytes(range(256)) * 4, "not a table"),
    "json": (FRAME.to_json(orient="records", indent=1).encode(), "JSON"),
    "json lines": (FRAME.to_json(orient="records", lines=True).encode(), "JSON"),
    "json arrays": (b"[[1, 2], [3, 4]]", "JSON"),
    "html": (FRAME.to_html().encode(), "web page"),
    "prose": (PROSE, "not a table"),
    "other zip": (zipped("word/document.xml"), "zip archive"),
    "cut zip": (xlsx(FRAME)[:900], "damaged"),
    "hollow workbook": (zipped("xl/workbook.xml"), "damaged"),
    "cut xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "damaged"),
    "empty workbook": (xlsx(pd.DataFrame()), "is empty"),
    "workbook header alone": (xlsx(FRAME[:0]), "no rows"),
    "cut parquet": (FRAME.to_parquet()[:-20], "damaged"),
    "parquet header alone": (FRAME[:0].to_parquet(), "no rows"),
    "long row": (TABLE + b"4,5,y\n5.5,x\n", "Line 5 has 3 cells"),
    "long first row": (b"a,b\n1,5,x\n2.5,y\n3.5,x\n4.5,y\n", "Line 2 has 3 cells"),
    "late long row": (TABLE + b"1.5,x\n" * 999 + b"4,5,y\n", "Line 1,?004 has 3 cells"),
    "unquoted decimal commas": (b"a,b\n1,5,x\n1,7,y\n2,5,x\n", "Line 2 has 3 cells"),
    "unclosed quote": (b'a,b\n1,x\n2,"y\n3,x\n4,y\n', "Line 3 opens a quotation mark"),
    "absurd width": (b"a," * 20_000 + b"b\n" + b"1," * 20_000 + b"1\n", "20,001 columns"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_refused_files(content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "klingon"}, "no encoding called “klingon”"),
        ({"encoding": "base64"}, "no encoding called"),
        ({"encoding": "ascii"}, "Line 5 is not valid ascii"),
        ({"separator": ";;"}, "separator cannot be"),
        ({"separator": ""}, "separator cannot be"),
        ({"decimal": ";"}, "decimal mark cannot be"),
        ({"header_row": -1}, "header row cannot be"),
        ({"header_row": 99}, "past the end"),
        ({"header_row": 5}, "no rows"),
    ],
)
def test_refused_options(options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(TABLE + "4.5,é\n".encode(), **options)


def test_missing_path_and_folder(tmp_path):
    with pytest.raises(InputError, match="no file at"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path)


def test_a_large_file_is_refused_unread(tmp_path):
    path = tmp_path / "large.csv"
    with path.open("wb") as file:
        file.truncate(200 * 2**20 + 1)
    with pytest.raises(InputError, match="is over the limit of 200 MB"):
        read_table(path)


def test_too_many_rows():
    with pytest.raises(InputError, match="rows, and the limit is 1,000,000"):
        read_table(b"a,b\n" + b"1,2\n" * 1_100_000)


@pytest.mark.parametrize(
    "content", [TABLE, xlsx(FRAME), FRAME.to_parquet()], ids=["csv", "xlsx", "pq"]
)
@pytest.mark.parametrize(
    ("limit", "size", "unit"), [("MAX_ROWS", 3, "rows"), ("MAX_CELLS", 6, "cells")]
)
def test_limits_are_exact(monkeypatch, content, limit, size, unit):
    monkeypatch.setattr(limits, limit, size)
    assert len(read_table(content).frame) == 3
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(InputError, match=f"{size} {unit}.*limit is {size - 1}"):
        read_table(content)


def test_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(InputError, match="Unpacked, the workbook"):
        read_table(xlsx(FRAME))


def test_a_cell_far_from_the_table_is_refused_before_memory_runs_out():
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active["A1"] = "a"
    workbook.active["CZ600000"] = "slip"
    workbook.save(file)
    with pytest.raises(InputError, match="column CZ and row 600,000"):
        read_table(file)
