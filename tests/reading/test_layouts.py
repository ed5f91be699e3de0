"""Files that are easy to misread: each gives the right table, or a message with the true cause."""

import gzip
import io
import json
import zipfile
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from metricviz.cli import main
from metricviz.errors import InputError
from metricviz.reading import limits
from metricviz.reading.numerals import NumberReading
from metricviz.reading.options import KEEPABLE, describe_reading, reading_arguments
from metricviz.reading.reader import peek, read_table

FILES = Path(__file__).parent / "files"
RNG = np.random.default_rng(0)
TREES = pd.DataFrame(
    {
        "site": [f"plot {i}" for i in range(30)],
        "height": RNG.normal(20, 3, 30).round(2),
        "girth": RNG.normal(9, 1, 30).round(2),
        "kind": ["oak", "elm"] * 15,
    }
)
CSV = TREES.to_csv(index=False)


def read(text, **options):
    return read_table(text.encode(), **options)


def codes(table):
    return [finding.code for finding in table.findings]


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def sheet(**cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [list(TREES), *TREES.to_numpy().tolist()]:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(file)
    return file.getvalue()


def parquet(column):
    file = io.BytesIO()
    pq.write_table(pa.table({"key": column}), file)
    return file.getvalue()


@pytest.fixture
def diagnose(capsys, tmp_path):
    """The command's JSON, or its message."""

    def run(file, *flags):
        path = FILES / file if isinstance(file, str) else tmp_path / "table"
        if isinstance(file, bytes):
            path.write_bytes(file)
        status = main(["diagnose", str(path), "--json", "--folds", "2", *flags])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


@pytest.mark.parametrize(
    ("name", "flags", "n_rows", "features", "code"),
    [
        ("plain.arff", "--target kind", 30, "height,girth,age", None),
        ("commented.arff", "--target kind", 30, "height,girth,age", None),
        ("trees.csv.gz", "--target kind", 30, "height,girth,age", None),
        ("orange.tab", "--target kind", 30, "height,girth,age", "units_row"),
        ("short_header.csv", "--target 1", 20, "height,girth,age", "renamed"),
        ("flagged_values.tsv", "--target 2021", 38, "2018,2019,2020", "left_off"),
        ("detection_limit.csv", "--target kind", 60, "lead,zinc,iron", "bounds"),
        ("multi_select.csv", "--target kind", 40, "height,girth,tools", "other_decimal"),
        ("slipped_cells.csv", "--target kind", 60, "height,girth,age", "slipped_cells"),
        (
            "doubled_tabs.txt",
            "--target 4 --separator spaces",
            30,
            "column 1,column 2,column 3",
            None,
        ),
    ],
)
def test_the_command_reads(diagnose, name, flags, n_rows, features, code):
    result = diagnose(name, *flags.split())
    assert (result["rows"], result["features"]) == (n_rows, features.split(","))
    assert code in [None, *(finding["code"] for finding in result["findings"])]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("transposed.csv", "is a row, not a column"),
        ("doubled_tabs.txt", "--separator spaces"),
        ("spaces_then_tab.data", "--separator spaces"),
        (TREES.assign(kind=None).to_csv(index=False).encode(), "“kind” is empty"),
        (CSV.replace(",", ":").encode(), "“:”"),
        (CSV.replace("plot 3,", '",').replace("plot 4,", '",').encode(), "ditto"),
        (sheet(Z1000000="slip"), "stray cells"),
    ],
    ids=["transposed", "tabs", "spaces", "empty target", "colons", "ditto", "stray cell"],
)
def test_the_command_names_the_cause(diagnose, file, cause):
    assert cause in diagnose(file, "--target", "kind")


@pytest.mark.parametrize(
    "content",
    [
        CSV.replace("plot 4,", '"12 High St\nLeeds, West Yorkshire, UK",').encode(),
        CSV.replace("plot 28", "Min").replace("plot 29", "Max").encode(),
        CSV.replace("plot 4", "word " * 1_000_000).encode(),
        zipped({"trees.csv": CSV}),
        sheet(B3="#DIV/0!", C5="=C4+1"),
        TREES.assign(site=-(2**62) + np.arange(30)).to_parquet(),
    ],
    ids=["line break", "Min and Max", "long cell", "zip", "no values", "keys"],
)
def test_the_command_uses_every_row(diagnose, content):
    result = diagnose(content, "--target", "kind")
    assert (result["rows"], result["features"]) == (30, ["height", "girth"])


def test_the_command_passes_its_switches_on(diagnose, capsys):
    content = CSV.replace("plot 3,", '",').replace("plot 5,", '",').encode() + b"Source: a survey\n"
    flags = ["--target", "kind", "--quotes", "none", "--keep", "footer", "--keep", "spellings"]
    reading = diagnose(content, *flags)["reading"]
    assert (reading["quotes"], reading["keep"]) == ("none", ["footer", "spellings"])
    with pytest.raises(SystemExit):
        main(["diagnose", "--help"])
    assert set(KEEPABLE) <= set(capsys.readouterr().out.replace(",", " ").split())


@pytest.mark.parametrize("column", ["site", "kind"])
def test_a_quoted_line_break(column):
    frame = TREES[["site", "height", "kind"]].copy()
    frame.loc[4, column] = "12 High St\nLeeds, West Yorkshire, UK"
    table = read(frame.to_csv(index=False))
    assert_frame_equal(table.frame, frame)
    assert table.lines.tolist() == [*range(2, 7), *range(8, 33)]


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("rows", [[3], [3, 4], [3, 9], [i for i in range(30) if i % 3]])
@pytest.mark.parametrize("column", ["site", "kind"])
def test_ditto_marks_lose_no_row(separator, rows, column):
    frame = TREES.copy()
    frame.loc[rows, column] = "DITTO"
    text = frame.to_csv(index=False, sep=separator).replace("DITTO", '"')
    with pytest.raises(InputError, match=rf"Line {rows[0] + 2} .*ditto.*--quotes none"):
        read(text)
    assert_frame_equal(read(text, quotes="none").frame, frame.replace("DITTO", '"'))


def test_rows_between_two_stray_quotation_marks_are_reported():
    table = read(CSV.replace("plot 3,", '"plot 3,').replace("plot 5,", 'plot 5",'))
    assert codes(table) == ["line_breaks"]
    assert "line 5" in table.findings[0].message


def test_a_ditto_mark_that_closes_a_stray_quotation_mark_is_refused():
    with pytest.raises(InputError, match=r"Line 5 .*ditto"):
        read(CSV.replace("plot 3,", '"plot 3,').replace("plot 5,", '",'))


def test_escaped_quotation_marks_are_asked_about():
    text = "size,name\n" + '1.5,"a \\"big, old\\" oak"\n' * 5
    with pytest.raises(InputError, match="--quotes backslash"):
        read(text)
    assert set(read(text, quotes="backslash").frame["name"]) == {'a "big, old" oak'}


@pytest.mark.parametrize("names", [["Min", "Max"], ["Sum"], ["Mean", "SD"], ["N"]])
def test_last_rows_that_are_only_named_like_statistics_stay(names):
    frame = TREES.assign(site=[*TREES["site"][: -len(names)], *names])
    assert_frame_equal(read(frame.to_csv(index=False)).frame, frame)


@pytest.mark.parametrize("decimals", [0, 2, 9])
@pytest.mark.parametrize(
    "names", [{"Min": "min", "Max": "max"}, {"Total": "sum"}, {"Mean": "mean", "SD": "std"}]
)
def test_last_rows_that_hold_their_statistic_go(names, decimals):
    summary = TREES[["height", "girth"]].agg(list(names.values())).set_axis(list(names))
    text = CSV + summary.round(decimals).assign(kind="").to_csv(header=False)
    table = read(text)
    assert_frame_equal(table.frame, TREES)
    assert codes(table) == ["footer"]


def test_a_person_called_max_stays_above_a_total():
    frame = TREES.assign(site=[*TREES["site"][:-1], "Max"])
    total = f"Total,{frame['height'].sum():.2f},{frame['girth'].sum():.2f},\n"
    assert_frame_equal(read(frame.to_csv(index=False) + total).frame, frame)


def test_a_total_that_does_not_add_up_is_kept_and_reported():
    table = read(CSV + "Total,999.5,888.5,\n")
    assert (len(table.frame), codes(table)) == (31, ["kept_total"])


MERGED = openpyxl.load_workbook(io.BytesIO(sheet()))
MERGED.active.merge_cells("D2:D3")
MERGED.save(MERGED_FILE := io.BytesIO())
SWITCHES = {
    "units": (CSV.replace("kind\n", "kind\n,m,cm,\n").encode(), "units_row", len, 30, 31),
    "footer": (f"{CSV}Source: a survey\n".encode(), "footer", len, 30, 31),
    "headers": (f"{CSV}{CSV}".encode(), "repeated_header", len, 60, 61),
    "spellings": (
        CSV.replace("oak", "CO").replace("elm", "Co").replace("CO", "Ni", 5).encode(),
        "merged_labels",
        lambda frame: frame["kind"].nunique(),
        2,
        3,
    ),
    "text": (
        f"{CSV}plot 30,lost,9.5,oak\n".encode(),
        "stray_text",
        lambda frame: frame["height"].count(),
        30,
        31,
    ),
    "numbers": (
        TREES.assign(time=1_600_000_000 + np.arange(30)).to_csv(index=False).encode(),
        "epoch",
        lambda frame: frame["time"].min(),  # only its role makes it a date
        1_600_000_000,
        1_600_000_000,
    ),
    "blanks": (MERGED_FILE.getvalue(), "merged_cells", lambda frame: frame["kind"].count(), 30, 29),
}


@pytest.mark.parametrize("what", KEEPABLE)
def test_each_guess_names_its_switch_and_obeys_it(what):
    content, code, measure, guessed, kept = SWITCHES[what]
    table = read_table(content)
    assert (measure(table.frame), codes(table)) == (guessed, [code])
    assert f"--keep {what}" in table.findings[0].message

    table = read_table(content, keep=what)
    assert measure(table.frame) == kept and code not in codes(table)
    assert f"keeping {what}" in describe_reading(table.reading)
    assert_frame_equal(read_table(content, **reading_arguments(table.reading)).frame, table.frame)


def test_arff_keeps_its_declared_types():
    table = read(
        "% Trees\n@RELATION the park\n@attribute\t'leaf size'\tREAL\n@attribute grade{1,2}\n"
        '@attribute note string\n@attribute seen date "yyyy-MM-dd"\n@data\n'
        "1.234, 1, 'größer, alt', 2024-01-31\n% a comment\n?,2,?,2024-02-01\n"
    )
    expected = {
        "leaf size": [1.234, np.nan],
        "grade": ["1", "2"],
        "note": ["größer, alt", np.nan],
        "seen": pd.to_datetime(["2024-01-31", "2024-02-01"]).as_unit("us"),
    }
    assert_frame_equal(table.frame, pd.DataFrame(expected))
    assert (table.reading.format, table.findings) == ("arff", ())


def test_arff_is_read_as_weka_reads_it():
    frame = read(
        "@relation r\n@attribute n integer\n@attribute x real [0, 5] % a range\n"
        '@attribute day date "dd/MM/yyyy"\n@attribute at date "yyyy-MM-dd\'T\'HH:mm"\n'
        "@attribute kind {'red oak', 'it\\'s', '?'}\n@data\n"
        "1.7\t2\t03/04/2021\t2021-01-02T10:30\t'red oak' % tabs\n"
        "2, 3, 04/04/2021, ?, 'it\\'s', {5}\n3 4 ? ? '?'\n"
    ).frame
    assert frame["kind"].tolist() == ["red oak", "it's", "?"]
    first = [1.7, 2, pd.Timestamp("2021-04-03"), pd.Timestamp("2021-01-02 10:30"), "red oak"]
    assert frame.iloc[0].tolist() == first


@pytest.mark.parametrize("row", ["1", "1,x,2", "one,x", "{2 1}", "{0}", "{a 1}", "1,'x"])
def test_a_faulty_row_of_arff_is_named(row):
    with pytest.raises(InputError, match="Line 6 of the ARFF file"):
        read(f"@relation r\n@attribute a numeric\n@attribute b {{x,y}}\n@data\n1,x\n{row}\n")


def test_sparse_and_faulty_arff():
    start = "@relation r\n@attribute a numeric\n@attribute b {x,y}\n@data\n"
    frame = read(start + "{0 2.5}\n{1 y}\n").frame
    assert frame.to_dict("list") == {"a": [2.5, 0], "b": ["x", "y"]}
    with pytest.raises(InputError, match=r"Line 6 .*“2,z”"):
        read(start + "1,x\n2,z\n3,y\n")


@pytest.mark.parametrize("content", [CSV.encode(), sheet()], ids=["csv", "xlsx"])
def test_one_table_in_an_archive(content):
    archives = [gzip.compress(content), zipped({"d/": "", "d/t": content, "__MACOSX/d/._t": "x"})]
    for archive in archives:
        assert_frame_equal(read_table(archive).frame, TREES)
        assert peek(archive).lines[0].startswith("site")


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"t.csv": content})])
def test_the_size_limit_holds_for_the_unpacked_bytes(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(CSV))
    assert len(read_table(pack(CSV.encode())).frame) == 30
    with pytest.raises(InputError, match="Unpacked, the file is over the limit"):
        read_table(pack(CSV.encode() + b"\n"))


def test_an_archive_of_several_files_lists_them():
    with pytest.raises(InputError, match=r"“a\.csv” and “b\.csv”"):
        read_table(zipped({"a.csv": CSV, "b.csv": CSV}))


def test_the_spaces_that_a_message_advises_do_mend_the_file():
    assert read_table(FILES / "spaces_then_tab.data", separator="spaces").frame.shape == (30, 5)


@pytest.mark.parametrize("separator", [":", "~", "§", "；"])
def test_any_one_character_can_be_the_separator(separator):
    frame = TREES.assign(site=TREES["site"] + separator)
    assert_frame_equal(
        read(frame.to_csv(index=False, sep=separator), separator=separator).frame, frame
    )


def test_what_the_files_hold():
    assert set(read_table(FILES / "orange.tab").frame["kind"]) == {"oak", "elm"}
    assert read_table(FILES / "short_header.csv").frame.iloc[0].tolist() == [
        "oak",
        4.84,
        2.24,
        8.42,
    ]
    assert set(read_table(FILES / "multi_select.csv").frame["tools"]) == {*"1234", "1,3", "2,4"}
    assert read_table(FILES / "detection_limit.csv").frame["lead"][:3].tolist() == [0.5, 0.5, 2.8]
    flagged = read_table(FILES / "flagged_values.tsv").frame
    np.testing.assert_array_equal(flagged["2020"][:3], [57.8, 36.7, np.nan])
    cover = read_table(FILES / "cover_sheet.xlsx")
    assert (cover.reading.header_row, cover.lines[0], len(cover.frame)) == (7, 9, 30)


@pytest.mark.parametrize(
    "keys",
    [
        pa.array([Decimal(10**30 + i) for i in range(4)], pa.decimal128(38, 0)),
        pa.array([-(2**62) + i for i in range(4)]),
        pa.array([1, 2, 3, 2**62, 2**62 + 1]),
        pa.array([UUID(int=2**127 + i).bytes for i in range(4)], pa.uuid()),
    ],
    ids=["decimal", "negative", "a few long", "uuid"],
)
def test_parquet_keys_stay_distinct(keys):
    assert read_table(parquet(keys)).frame["key"].tolist() == list(map(str, keys.to_pylist()))


def test_workbook_cells_without_a_value_are_reported():
    table = read_table(sheet(B3="#DIV/0!", C5="=C4+1"))
    assert codes(table) == ["error_cells", "unsaved_formulas"]
    assert ["cell B3" in table.findings[0].message, "cell C5" in table.findings[1].message] == [
        True
    ] * 2
    assert np.argwhere(table.frame.isna()).tolist() == [[1, 1], [3, 2]]


def test_workbook_durations_are_seconds():
    content = sheet(E1="wait", **{f"E{row}": timedelta(hours=row) for row in range(2, 32)})
    assert read_table(content).frame["wait"].tolist() == [3600 * row for row in range(2, 32)]


def test_workbook_text_is_unescaped():
    assert read_table(sheet(A2="one_x000D_two")).frame["site"][0] == "one\rtwo"


def test_a_stray_cell_is_named_before_the_sheet_is_loaded():
    with pytest.raises(InputError, match=r"column Z and row 1,000,000.*stray cells"):
        read_table(sheet(Z1000000="slip"))


@pytest.mark.parametrize("row", [0, 29])
def test_a_cell_of_five_megabytes(row):
    frame = TREES.copy()
    frame.loc[row, "site"] = "a, b " * 1_000_000 + "c"
    assert_frame_equal(read(frame.to_csv(index=False)).frame, frame)


def test_a_long_cell_with_line_breaks_meets_the_stated_limit():
    with pytest.raises(InputError, match="more than 2 MB, which is the limit"):
        read(CSV * 40 + '"' + "many words\n" * 500_000 + '",1.5,2.5,oak\n')


def test_windows_japanese():
    frame = TREES.assign(kind=["髙橋さんの樫の木", "①番の楡の木です"] * 15)
    assert_frame_equal(read_table(frame.to_csv(index=False).encode("cp932")).frame, frame)


@pytest.mark.parametrize(
    "content",
    [RNG.bytes(5_000), b"%PDF-1.7\n1 0 obj"],
    ids=["random", "pdf"],
)
def test_binary_files_are_not_shown_as_text(content):
    assert peek(content).lines == ()
    with pytest.raises(InputError, match="not a table"):
        read_table(content)


def test_any_column_can_be_made_numbers():
    cells = pd.Series(["1,5", " 2,5 kg", "lost", None, "3.5"], index=[5, 4, 3, 2, 1], name="x")
    expected = pd.Series([1.5, 2.5, np.nan, np.nan, 3.5], cells.index, name="x")
    pd.testing.assert_series_equal(NumberReading.of(cells).read(cells).values, expected)
    np.testing.assert_array_equal(NumberReading(marks=".").parsed(cells), [np.nan] * 4 + [3.5])


def test_several_choices_among_whole_numbers_are_labels():
    frame = pd.DataFrame({"age": np.arange(20.0), "tools": ["1", "2", "3", "1,3", "2,3"] * 4})
    content = frame.astype({"age": int}).to_csv(index=False)
    table = read(content)
    assert_frame_equal(table.frame, frame)
    assert_frame_equal(read(content, **reading_arguments(table.reading)).frame, frame)


def test_a_sheet_of_unsaved_formulas_says_so():
    cells = {f"{column}{row}": "=RAND()" for column in "ABCD" for row in range(2, 32)}
    with pytest.raises(InputError, match="no saved value"):
        read_table(sheet(**cells))


def test_two_spaces_part_cells_that_hold_one():
    rows = [list(TREES), *TREES.astype("str").to_numpy().tolist()]
    assert_frame_equal(read("\n".join(map("  ".join, rows))).frame, TREES)


def test_a_note_that_ends_in_a_number():
    frame = TREES[["height", "girth", "kind"]]
    table = read(frame.to_csv(index=False) + "\nSource: a survey, 2020\n")
    assert_frame_equal(table.frame, frame)
