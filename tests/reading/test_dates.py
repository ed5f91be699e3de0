"""Dates and times in every spelling, read without a warning."""

import numpy as np
import pandas as pd
import pytest

from metricviz.reading.dates import DateReading
from metricviz.reading.options import reading_arguments
from metricviz.reading.reader import read_table
from metricviz.table.source import Source, frame_source

pytestmark = pytest.mark.filterwarnings("error")

DAYS = pd.date_range("2024-01-09", periods=6)
MONTHS = pd.date_range("1998-01-01", periods=40, freq="MS")
QUARTERS = pd.date_range("1960-01-01", periods=9, freq="QS")
MONDAYS = pd.date_range("2009-12-21", periods=6, freq="7D")
HOURS = pd.date_range("2020-09-13 12:26:40", periods=12, freq="h")
SECONDS = 1_600_000_000 + 3_600 * np.arange(12)
LAYOUTS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%Y"),
    *("%d.%m.%y", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a %d/%m/%Y", "%Y%m%d"),
    *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S+00:00", "%m/%d/%Y %I:%M %p", "%d/%m/%Y %H:%M EST"),
]
SPELLINGS = {layout: (DAYS.strftime(layout), DAYS) for layout in LAYOUTS}
SPELLINGS |= {
    layout: (MONTHS.strftime(layout), MONTHS)
    for layout in ("%b-%y", "%b %Y", "%Y-%m", "%m/%Y", "%YM%m")
}
SPELLINGS |= {
    layout: (QUARTERS.to_period().strftime(layout), QUARTERS)
    for layout in ("%YQ%q", "%Y-Q%q", "%Y Q%q", "Q%q %Y")
}
SPELLINGS |= {layout: (MONDAYS.strftime(layout), MONDAYS) for layout in ("%G-W%V", "%G-W%V-%u")}
SPELLINGS |= {f"epoch {zeros}": (SECONDS * 10**zeros, HOURS) for zeros in (0, 3, 6, 9)}


def read(options=None, **columns):
    frame = pd.DataFrame({name: list(cells) for name, cells in columns.items()})
    return read_table(frame.assign(n=0.5).to_csv(index=False).encode(), **(options or {}))


def as_used(source):
    return source.read("x", source.reading_as("x")).values


@pytest.mark.parametrize(("cells", "dates"), SPELLINGS.values(), ids=SPELLINGS)
def test_a_file_a_frame_and_one_new_row_agree(cells, dates):
    assert as_used(Source.from_file("t", read(x=[*cells, ""]))).tolist() == [*dates, pd.NaT]
    source = frame_source(pd.DataFrame({"x": cells}))
    assert as_used(source).tolist() == list(dates)
    new = source.readings["x"].read(pd.Series(cells[:1], index=[7])).values
    assert new.to_dict() == {7: dates[0]}


def test_times_and_unreadable_dates():
    assert as_used(Source.from_file("t", read(x=["09:30", "14:05"]))).dt.hour.tolist() == [9, 14]
    assert read(x=["2024-01-31"] * 9 + ["soon"]).frame["x"].isna().sum() == 1
    for cells in ["soon"], [None], [np.nan], [7.5], []:
        assert DateReading().parsed(pd.Series(cells)).dt.year.isna().all()


@pytest.mark.parametrize("layout", ["%b-%d", "%d-%b"])
def test_days_without_a_year_keep_their_order(layout):
    days = pd.date_range("2000-01-20", periods=330)
    assert read(x=days.strftime(layout)).frame["x"].tolist() == list(days)


def test_large_numbers_are_times_only_by_their_name_or_their_steps():
    large = SECONDS + np.arange(12) ** 2
    table = read(revenue=large, runtime_ns=large, createdAt=large, time=large + 0.5)
    assert [name for name, own in table.readings.items() if own.kind == "date"] == [
        "createdAt",
        "time",
    ]
    assert table.frame["createdAt"].tolist() == large.tolist()  # until its role is known


def test_dates_that_fit_either_order():
    either, april = ["03/04/2021", "05/04/2021"], [4, 4]
    table = read(x=either)
    assert table.frame["x"].dt.day.tolist() == april
    assert [finding.code for finding in table.findings] == ["date_order"]

    beside = read(x=either, y=["13/04/2021", "01/05/2021"])
    for table in beside, read(reading_arguments(beside.reading), x=either):
        assert (table.frame["x"].dt.month.tolist(), table.findings) == (april, ())


@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%m/%d/%Y"])
def test_the_first_of_each_month_is_not_the_start_of_january(layout):
    assert read(x=MONTHS.strftime(layout)).frame["x"].tolist() == list(MONTHS)


@pytest.mark.parametrize(
    ("name", "first", "last"), [("x", 1925, 2001), ("x", 1931, 1975), ("born", 1928, 1938)]
)
def test_years_of_two_digits_get_the_century_that_fits(name, first, last):
    days = pd.date_range(f"{first}-03-14", f"{last}-03-14", periods=60).normalize()
    table = read(**{name: days.strftime("%d/%m/%y")})
    assert table.frame[name].tolist() == list(days)
    assert [finding.code for finding in table.findings] == ["century"]


@pytest.mark.parametrize("spell", [lambda times: times, lambda times: times.map(str)])
def test_times_keep_their_local_clock(spell):
    times = pd.Series(pd.date_range("2021-01-01", periods=90, freq="97h", tz="Australia/Sydney"))
    source, local = frame_source(spell(times).to_frame("x")), times.dt.tz_localize(None).tolist()
    assert source.frame["x"].tolist() == local
    winter = slice(30, 60)  # an offset cannot tell when summer time starts
    in_utc = spell(times[winter].dt.tz_convert("UTC"))
    assert source.readings["x"].read(in_utc).values.tolist() == local[winter]
