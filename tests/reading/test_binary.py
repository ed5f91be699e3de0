"""Workbooks and Parquet."""

import datetime
import io
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from pandas.testing import assert_frame_equal

from metricviz.errors import InputError
from metricviz.reading.options import Reading
from metricviz.reading.reader import peek, read_table

ROWS = [["length", "kind"], [1.234, "oak"], [2.345, "None"], [3.456, "oak"]]
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def workbook(extension="xlsx", **sheets):
    file = io.BytesIO()
    if extension == "xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for i, row in enumerate(rows):
                for j, value in enumerate(row):
                    sheet.write(i, j, value)
        book.save(file)
    else:
        with pd.ExcelWriter(file, engine={"xlsx": "openpyxl", "ods": "odf"}[extension]) as writer:
            for name, rows in sheets.items():
                frame = pd.DataFrame([dict(enumerate(row)) for row in rows])
                frame.to_excel(writer, sheet_name=name, header=False, index=False)
    return file.getvalue()


def codes(table):
    return [finding.code for finding in table.findings]


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_workbooks(extension):
    table = read_table(workbook(extension, Trees=ROWS))
    assert_frame_equal(table.frame, FRAME)
    assert table.reading == Reading("workbook", header_row=1, sheet="Trees", sheets=("Trees",))
    assert not table.findings


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_title_units_and_margins(extension):
    rows = [[], ["Trees"], [], ROWS[0], ["m"], *ROWS[1:]]
    content = workbook(extension, Trees=[[None, *row] for row in rows])
    for table in read_table(content), read_table(content, header_row=4):
        assert_frame_equal(table.frame, FRAME)
        assert (table.reading.header_row, codes(table)) == (4, ["title_rows", "units_row"])


def test_the_sheet_with_the_data_is_found_and_named():
    content = workbook(Blank=[], Notes=[["Read me"], ["Measured in May"]], Trees=ROWS)
    table = read_table(content)
    assert_frame_equal(table.frame, FRAME)
    assert (table.reading.sheet, codes(table)) == ("Trees", ["sheet"])
    assert peek(content, n_lines=1).lines == ("length\tkind",)
    assert peek(content, sheet="absent").sheets == ("Blank", "Notes", "Trees")


def test_a_sheet_is_chosen_by_name_before_number():
    content = workbook(**{"A": ROWS, "1": ROWS, "Blank": []})
    assert [read_table(content, sheet=sheet).reading.sheet for sheet in ("1", 1, "2")] == [
        "1",
        "A",
        "1",
    ]
    with pytest.raises(InputError, match=r"no sheet “4”.*“A”, “1” and “Blank”"):
        read_table(content, sheet="4")
    with pytest.raises(InputError, match="“Blank” is empty"):
        read_table(content, sheet="Blank")


def test_the_decimal_mark_applies_to_text_cells_only():
    table = read_table(workbook(Data=[["x", "y"], [1.234, 1], ["2,5", 2], ["n/a", 3], [0.1, 4]]))
    np.testing.assert_array_equal(table.frame["x"], [1.234, 2.5, np.nan, 0.1])
    assert table.reading.decimal == ","


def test_cell_types():
    day = datetime.datetime(2024, 1, 31)
    rows = [["day", "at", "ok", "code", 400], [day, datetime.time(9), True, "007", 0.5]]
    frame = read_table(workbook(Data=[*rows, [day, datetime.time(10), False, "012", 0.7]])).frame
    assert frame.iloc[0].drop("at").to_dict() == {
        "day": day,
        "ok": "True",
        "code": "007",
        "400": 0.5,
    }
    assert frame["at"].tolist() == ["09:00:00", "10:00:00"]


def test_numbers_among_labels_are_written_as_shown():
    rows = [["x", "rooms"], *([i + 0.5, rooms] for i, rooms in enumerate([1, 2, 3, "4a"]))]
    assert read_table(workbook(Data=rows)).frame["rooms"].tolist() == ["1", "2", "3", "4a"]


def test_a_label_merged_down_a_column_covers_its_rows():
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(Trees=ROWS))), io.BytesIO()
    book.active.merge_cells("B2:B3")
    book.save(file)
    table = read_table(file)
    assert (table.frame["kind"].tolist(), codes(table)) == (["oak"] * 3, ["merged_cells"])


def test_parquet():
    table = read_table(FRAME.to_parquet())
    assert_frame_equal(table.frame, FRAME)
    assert (table.reading, table.findings) == (Reading("parquet"), ())
    assert peek(FRAME.to_parquet()).format == "parquet"


def test_parquet_types():
    stored = pd.DataFrame(
        {
            "category": pd.Categorical([" a", None]),
            "integer": pd.array([1, None], "Int8"),
            "flag": pd.array([True, None], "boolean"),
            "decimal": [Decimal("1.10"), None],
            "day": pd.to_datetime(["2024-01-31", None], utc=True),
            "wait": pd.to_timedelta(["90s", None]),
            "written": ["2.5", "NA"],
            "bin": pd.arrays.IntervalArray.from_tuples([(0, 1), None]),
            "point": [{"x": 1.5}, None],
            "map": [[{"x": 1}], None],
            "picture": [b"\x89PNG", None],
        }
    ).set_axis(["first", "second"])
    table = read_table(stored.to_parquet())
    assert table.frame.iloc[0].to_dict() == {
        "category": "a",
        "integer": 1.0,
        "flag": "True",
        "decimal": 1.1,
        "day": pd.Timestamp("2024-01-31"),
        "wait": 90.0,
        "written": 2.5,
        "bin": "(0.0, 1.0]",
        "point.x": 1.5,
        "(index)": "first",
    }
    assert table.frame.iloc[1].count() == 1
    assert {kind.kind for kind in table.frame.dtypes} == {"O", "f", "M"}
    assert [(finding.code, finding.columns) for finding in table.findings] == [
        ("nested", ("map",)),
        ("nested", ("picture",)),
    ]


def test_a_named_parquet_index_is_a_column():
    assert_frame_equal(read_table(FRAME.set_index("kind").to_parquet()).frame, FRAME)
