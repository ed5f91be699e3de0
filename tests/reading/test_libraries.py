"""What pandas, NumPy, Arrow and spreadsheets can hand over is read, or refused with its cause."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from metricviz import InputError, TableEncoder, diagnose, read_table
from metricviz.reading.frames import as_frame
from metricviz.table.source import frame_source
from tests.making import clean_frame

FILES = Path(__file__).parent / "files"


def parquet(column, **options):
    pq.write_table(pa.table({"x": column}), file := io.BytesIO(), **options)
    return file.getvalue()


def workbook(layout, *values):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["n", "x"])
    for row, value in enumerate(values, 2):
        book.active.cell(row, 1, row)
        book.active.cell(row, 2, value).number_format = layout
    book.save(file)
    return file.getvalue()


def test_a_mask_makes_gaps():
    masked = np.ma.masked_equal([[1, 2], [7, 4], [3, 7]], 7)
    assert np.argwhere(frame_source(as_frame(masked)).frame.isna()).tolist() == [[1, 0], [2, 1]]
    assert TableEncoder([0], standardise=False).fit_transform(masked).tolist() == [[1], [2], [3]]


def test_long_keys_beside_a_gap_stay_exact_in_an_arrow_table():
    keys = [2**62 + n for n in range(30)]
    frame = frame_source(as_frame(pa.table({"key": [*keys, None]}))).frame
    assert frame["key"].dropna().tolist() == list(map(str, keys))


def test_old_and_fine_times_in_parquet():
    days = pa.array(np.array(["2020-01-31", "9999-12-31"], "datetime64[us]"))
    table = read_table(parquet(days, use_deprecated_int96_timestamps=True))
    assert table.frame["x"].dt.year.tolist() == [2020, 9999]
    table = read_table(
        parquet(pa.array([9 * 3600 * 10**9 + 1, 14 * 3600 * 10**9], pa.time64("ns")))
    )
    assert table.readings["x"].parsed(table.frame["x"]).dt.hour.tolist() == [9, 14]


def test_hours_past_midnight_in_a_workbook_are_durations():
    table = read_table(workbook("h:mm", 0.5, 1, 1.25, 70.5))
    assert table.frame["x"].tolist() == [3600 * hours for hours in (12, 24, 30, 1692)]
    with pytest.raises(InputError, match="formatted as a duration"):
        read_table(workbook("[h]:mm", 0.5, 1e10))


def test_a_negative_date_in_a_workbook_is_a_reported_gap():
    table = read_table(workbook("yyyy-mm-dd", *range(45_000, 45_009), -5))
    assert table.frame["x"].dt.year.fillna(0).tolist() == [2023] * 9 + [0]
    assert [finding.code for finding in table.findings] == ["stray_text"]


def test_the_data_is_read_and_not_its_dictionary():
    assert read_table(FILES / "dictionary_first.xlsx").reading.sheet == "Data"


def test_a_second_axis_is_skipped_as_units():
    table = read_table(FILES / "two_axis_rows.csv")
    assert (len(table.frame), table.findings[0].code) == (30, "units_row")


WORDS = ["oak", "elm", "ash"] * 30
VIEWS = pa.array(WORDS, pa.string_view())
HALVES = pa.array(np.linspace(0, 1, 90).astype(np.float16))
ODD_TABLES = {
    "views": pa.table({"a": np.sin(range(90)), "x": VIEWS}),
    "halves": pa.table({"a": np.sin(range(90)), "x": HALVES}),
    "views in pandas": pd.DataFrame(
        {"a": np.sin(range(90)), "x": pd.arrays.ArrowExtensionArray(VIEWS)}
    ),
    "halves in pandas": pd.DataFrame(
        {"a": np.sin(range(90)), "x": pd.arrays.ArrowExtensionArray(HALVES)}
    ),
    "a huge number": clean_frame().assign(x=pd.Series([10**400, 1.5, 2] * 30, dtype=object)),
    "a huge key": clean_frame().assign(x=pd.Series([10**400, 1, 2] * 30, dtype=object)),
    "a surrogate": clean_frame().assign(x=pd.Series(["a\ud800", "b"] * 45, dtype=object)),
    "self": pd.DataFrame({"self": list(np.sin(range(180)).reshape(90, 2)), "x": WORDS}),
    "self as index": clean_frame().set_axis(pd.date_range("2020", periods=90, name="self")),
}


@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
@pytest.mark.parametrize("table", ODD_TABLES.values(), ids=ODD_TABLES)
def test_odd_types_and_names_are_read(table):
    result = diagnose(table)
    assert np.isfinite(result.pipeline().transform(table)).all()
    assert result.neighbours(table[:3], k=1)["distance"].max() < 1e-6
    assert "aside" not in result.roles.values()
