"""Delimited and aligned text, in the forms that people save it."""

import io
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from metricviz.errors import InputError
from metricviz.reading.options import Reading
from metricviz.reading.reader import peek, read_table

SAMPLES = Path(__file__).parents[2] / "sample_data"
CLEAN = """\
length,mass,kind
1.5,1200,oak
-2.25,950,ash
3.5,13400,oak
4.75,800,elm
5.5,2100,ash
"""
HEADER, BODY = CLEAN.split("\n", 1)
FRAME = pd.DataFrame(
    {
        "length": [1.5, -2.25, 3.5, 4.75, 5.5],
        "mass": [1200.0, 950, 13400, 800, 2100],
        "kind": ["oak", "ash", "oak", "elm", "ash"],
    }
)
SEMICOLONS = CLEAN.replace(",", ";")
EUROPEAN = SEMICOLONS.replace(".", ",")


def read(text, **options):
    return read_table(text if isinstance(text, bytes) else text.encode(), **options)


def codes(table):
    return [finding.code for finding in table.findings]


def column(*cells, **options):
    """Read the cells as column "x" of a table that gives no hint of the decimal mark."""
    rows = "".join(f"{i};{cell}\n" for i, cell in enumerate(cells))
    return read("n;x\n" + rows, **{"separator": ";", "header_row": 1, **options})


FORMS = {
    "clean": (CLEAN, []),
    "semicolons": (SEMICOLONS, []),
    "tabs": (CLEAN.replace(",", "\t"), []),
    "bars": (CLEAN.replace(",", "|"), []),
    "one space": (CLEAN.replace(",", " "), []),
    "runs of spaces": (CLEAN.replace(",", "    "), []),
    "aligned": (FRAME.to_string(index=False), []),
    "trailing separator": (CLEAN.replace("\n", ",\n"), []),
    "trailing separator in rows": (HEADER + "\n" + BODY.replace("\n", ",\n"), []),
    "trailing separator in header": (HEADER + ",\n" + BODY, []),
    "crlf": (CLEAN.replace("\n", "\r\n"), []),
    "cr": (CLEAN.replace("\n", "\r"), []),
    "no last line end": (CLEAN.strip(), []),
    "blank lines around": ("\n\n" + CLEAN + "\n,,\n\n", []),
    "padded with zero bytes": (CLEAN.replace("elm", "elm\0\0"), []),
    "bom": (CLEAN.encode("utf-8-sig"), []),
    "utf-16": (CLEAN.replace(",", "\t").encode("utf-16"), []),
    "utf-16 without bom": (CLEAN.encode("utf-16-le"), []),
    "spaces around cells": (CLEAN.replace(",", " , ").replace("\n", " \n"), []),
    "quotes": (FRAME.to_csv(index=False, quoting=1), []),
    "space before quotes": (FRAME.to_csv(index=False, quoting=1).replace(",", ", "), []),
    "decimal commas": (EUROPEAN, []),
    "quoted decimal commas": (FRAME.to_csv(index=False, decimal=","), []),
    "thousands commas": (CLEAN.replace("1200", '"1,200"').replace("13400", '"13,400"'), []),
    "thousands points": (EUROPEAN.replace("1200", "1.200").replace("13400", "13.400"), []),
    "thousands spaces": (EUROPEAN.replace("13400", "13\u00a0400"), []),
    "thousands apostrophes": (SEMICOLONS.replace("13400", "13'400"), []),
    "unicode minus": (CLEAN.replace("-", "−"), []),
    "accounting minus": (CLEAN.replace("-2.25", "(2.25)"), []),
    "percent": (CLEAN.replace("5,", "5%,"), ["signs"]),
    "currency": (EUROPEAN.replace("0;", "0 €;"), ["signs"]),
    "units in cells": (CLEAN.replace("5,", "5 mm,"), ["signs"]),
    "title": ("Trees of the park\n" + CLEAN, ["title_rows"]),
    "padded title": ("Trees,,\n,,\n" + CLEAN, ["title_rows"]),
    "title with a comma": ("Trees, spring survey\n\n" + CLEAN, ["title_rows"]),
    "title over semicolons": ("Trees, spring survey\n" + EUROPEAN, ["title_rows"]),
    "title over aligned": ("Trees of the park\n\n" + FRAME.to_string(index=False), ["title_rows"]),
    "settings": ("Site,North\nTrees,5\n\n" + CLEAN, ["title_rows"]),
    "settings without gap": ("Site,North\nTrees,5\n" + CLEAN, ["title_rows"]),
    "comments": ("# by A, B, C\n# in May\n" + CLEAN, ["title_rows"]),
    "aligned decimal commas": (FRAME.to_string(index=False, decimal=","), []),
    "single quotes": (FRAME.to_csv(index=False, quoting=1, quotechar="'"), []),
    "code fence": (f"```csv\n{CLEAN}```\n", ["title_rows", "footer"]),
    "footnote under spaces": (CLEAN.replace(",", " ") + "\nBy the park office\n", ["footer"]),
    "commented header with spaces": ("# " + CLEAN.replace(",", " "), []),
    "separator line": ("sep=;\n" + EUROPEAN, ["title_rows"]),
    "group names": ("Size,,Class\n" + CLEAN, ["title_rows"]),
    "units": (f"{HEADER}\nm,kg,\n{BODY}", ["units_row"]),
    "bracketed units": (f"{HEADER}\n[m],[kg],[-]\n{BODY}", ["units_row"]),
    "dashes for units": (f"{HEADER}\n-,-,\n{BODY}", ["units_row"]),
    "empty row": (CLEAN.replace("ash\n", "ash\n\n", 1), ["empty"]),
    "row of separators": (CLEAN.replace("ash\n", "ash\n,,\n", 1), ["empty"]),
    "empty column": (FRAME.assign(note=None).to_csv(index=False), ["empty"]),
    "nameless empty column": (CLEAN.replace(",", ",,"), ["empty"]),
    "total": (CLEAN + "Total,18450,\n", ["footer"]),
    "footnote": (CLEAN + "\nSource: the park office\n", ["footer"]),
    "letter case": (CLEAN.replace("13400,oak", "13400,OAK"), ["merged_labels"]),
    "repeated header": (CLEAN.replace("elm\n", f"elm\n{HEADER}\n"), ["repeated_header"]),
}


@pytest.mark.parametrize(("content", "expected_codes"), FORMS.values(), ids=FORMS)
def test_each_form_gives_the_clean_table(content, expected_codes):
    table = read(content)
    assert_frame_equal(table.frame, FRAME, check_exact=True)
    assert codes(table) == expected_codes

    options = asdict(table.reading)
    del options["format"], options["sheets"]
    again = read(content, **options)
    assert_frame_equal(again.frame, FRAME)
    assert (again.reading, again.findings) == (table.reading, table.findings)


def test_reading_says_how_the_file_was_read():
    assert read("Trees\n\n" + EUROPEAN).reading == Reading("text", "utf-8", ";", ",", 3)


def test_paths_bytes_and_files_agree_and_a_file_can_be_read_twice(tmp_path):
    path = tmp_path / "misnamed.xlsx"
    path.write_text(CLEAN)
    file = io.BytesIO(CLEAN.encode())
    for source in path, str(path), file, file:
        assert_frame_equal(read_table(source).frame, FRAME)


def test_windows_1252():
    text = "größe;stadt\n1,5;München\n2,5;Köln\n3,5;Düsseldorf\n"
    for encoding in None, "windows-1252":
        frame = read(text.encode("cp1252"), encoding=encoding).frame
        assert frame.to_dict("list") == {
            "größe": [1.5, 2.5, 3.5],
            "stadt": ["München", "Köln", "Düsseldorf"],
        }


def test_first_accent_far_into_a_long_file():
    frame = read(CLEAN + BODY * 5_000 + "1.5,1,érable\n").frame
    assert frame["kind"].iloc[-1] == "érable"
    assert frame["mass"].sum() == 5_001 * 18_450 + 1


@pytest.mark.parametrize("marker", ["?", "NA", "n/a", "-", "", " ", "NaN", "None", "#N/A"])
def test_missing_numbers(marker):
    table = column("1.5", marker, "2.5")
    np.testing.assert_array_equal(table.frame["x"], [1.5, np.nan, 2.5])
    assert not table.findings


def test_classes_called_none_or_na_stay_classes():
    table = column("None", "NA", "EU", "", "NA")
    assert table.frame["x"].fillna("missing").tolist() == ["None", "NA", "EU", "missing", "NA"]
    assert codes(table) == ["missing_label"]
    assert not column("None", "Mild", "None").findings


def test_infinity_is_kept():
    assert column("inf", "-Inf", "1,5").frame["x"].tolist() == [np.inf, -np.inf, 1.5]


def test_stray_text_is_reported_with_its_line():
    table = column("1.5", "2.5", "broken", "3.5")
    np.testing.assert_array_equal(table.frame["x"], [1.5, 2.5, np.nan, 3.5])
    (finding,) = table.findings
    assert (finding.code, finding.columns) == ("stray_text", ("x",))
    assert "“broken” in line 4" in finding.message


@pytest.mark.parametrize(("late", "value"), [("NA", np.nan), ("lost", np.nan), ("1,200.5", 1200.5)])
def test_a_late_surprise_in_plain_numbers(late, value):
    np.testing.assert_array_equal(column(*["0.5"] * 500, late).frame["x"], [0.5] * 500 + [value])


def test_stray_text_in_the_first_row_does_not_make_it_units():
    table = read(CLEAN.replace("1.5,", "lost,"))
    assert (len(table.frame), codes(table)) == (5, ["stray_text"])


@pytest.mark.parametrize("before", ["", "1.5,2.5,a\n\n"])
def test_a_row_of_stray_text_with_a_known_label_is_data(before):
    table = read(f"x,y,kind\n{before}<LOD,<LOD,a\n" + "1.5,2.5,a\n3.5,4.5,b\n" * 10)
    assert list(table.frame) == ["x", "y", "kind"]
    assert table.frame["x"].isna().sum() == 1


def test_many_values_under_the_detection_limit_stay_numbers():
    table = column(*(f"{i}.5" for i in range(20)), *["<LOD"] * 10)
    assert (table.frame["x"].count(), codes(table)) == (20, ["stray_text"])


@pytest.mark.parametrize(
    "labels",
    [
        ["1", "2", "3", "4"] * 20 + [">4"],
        ["1", "2", "other"] * 5,
        ["007", "012", "120"],
        ["A1", "B2", "3"],
        ["<b>x</b>", 'a"b', "=1+1", "![a](b)", "%{x}"],
        ["True", "False", "True"],
        ["1234567890123456789", "1234567890123456788"],
        ["1.2.3", "1.2.10", "2.0.1"],
        ["1:10", "1:20", "1:40"],
        ["May", "June", "May"],
    ],
    ids=lambda labels: labels[-1],
)
def test_labels_are_not_damaged(labels):
    table = column(*labels)
    assert table.frame["x"].tolist() == labels
    assert not table.findings


def test_lookalike_labels_are_one_class():
    table = column("caf\u00e9 noir", "cafe\u0301 noir", "café\u00a0noir", "Café noir.", "tea")
    assert table.frame["x"].tolist() == ["café noir"] * 4 + ["tea"]


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)]
)
def test_ambiguous_numbers_need_the_decimal_mark(cell, point, comma):
    with pytest.raises(InputError, match=f"“x” has “{cell}” in line 3.*Set the decimal mark"):
        column("7", cell)
    assert column("7", cell, decimal=".").frame["x"][1] == point
    assert column("7", cell, decimal=",").frame["x"][1] == comma


def test_evidence_for_the_decimal_mark_may_come_late():
    assert column(*["1.234"] * 300, "2,5").frame["x"][0] == 1234
    assert column(*["1.234"] * 300, "0.234").frame["x"][0] == 1.234


def test_commas_between_cells_make_the_point_decimal():
    assert read("a,b\n1.234,x\n5.678,y\n").frame["a"].tolist() == [1.234, 5.678]


@pytest.mark.parametrize("first", ["1,5;560\n", "1,5;1,065\n" * 9])
def test_thousands_that_contradict_the_files_mark_are_not_guessed(first):
    with pytest.raises(InputError, match="“1,065”"):
        read(f"a;b\n{first}2,5;1,065\n3,5;735\n")


def test_dollars_settle_the_mark():
    assert column("$1,234", "-$5").frame["x"].tolist() == [1234, -5]


def test_mixed_decimal_marks_are_read_and_reported():
    table = column("1.5", "2,5", "3.5")
    assert table.frame["x"].tolist() == [1.5, 2.5, 3.5]
    assert (codes(table), table.reading.decimal) == (["mixed_decimals"], None)


def test_a_chosen_mark_is_obeyed():
    table = read(EUROPEAN, decimal=".")
    assert (table.frame["length"][0], codes(table)) == ("1,5", ["other_decimal"])


def test_mixed_currencies_are_reported():
    assert codes(column("$1.50", "€2.50")) == ["mixed_signs"]


def test_no_header():
    table = read(BODY)
    assert_frame_equal(table.frame, FRAME.set_axis(["column 1", "column 2", "column 3"], axis=1))
    assert (table.reading.header_row, codes(table)) == (0, ["no_header"])


@pytest.mark.parametrize(
    "text",
    ["1,2,3\n4,5,6\n7,8,9\n", "a,x\nb,y\na,y\nb,x\n", "0.1,0.2,0.4\n0.2,0.3,0.6\n0.1,0.3,0.7\n"],
)
def test_a_first_row_like_the_others_is_data(text):
    assert len(read(text).frame) == text.count("\n")


def test_a_table_of_labels_alone_has_a_header():
    assert list(read("colour,shape\nred,round\nblue,flat\n").frame) == ["colour", "shape"]


@pytest.mark.parametrize(
    "names", [[400, 410, 420, 430], [1100.5, 1098.2, 1096.4], [0, 1, 2], [0, 1]]
)
@pytest.mark.parametrize("label", [None, "kind"])
def test_headers_that_are_numbers(names, label):
    frame = pd.DataFrame(np.random.default_rng(0).random((12, len(names))), columns=map(str, names))
    if label:
        frame[label] = ["a", "b"] * 6
    table = read(frame.to_csv(index=False))
    assert_frame_equal(table.frame, frame, check_exact=True)
    assert not table.findings


def test_years_as_names():
    table = read("country,2019,2020\nChad,15,25\nPeru,12,22\nIran,11,20\n")
    assert (list(table.frame), table.findings) == (["country", "2019", "2020"], ())


def test_a_doubtful_header_of_numbers_is_reported():
    table = read("0,1,2,3\n1,0,3,3\n2,2,0,1\n0,3,1,2\n")
    assert (list(table.frame), codes(table)) == (["0", "1", "2", "3"], ["numeric_header"])


def test_header_row_can_be_set():
    assert list(read("a,b,c\n" + CLEAN, header_row=2).frame) == list(FRAME)
    assert len(read("400,410,420\n1.5,2.5,3.5\n", header_row=0).frame) == 2


def test_repeated_and_blank_names():
    table = read("a,a,,a (2)\n1,2,3,4\n5,6,7,9\n")
    assert list(table.frame) == ["a", "a (3)", "column 3", "a (2)"]
    assert codes(table) == ["renamed"]


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(),
        FRAME.to_csv(index_label=False),
        FRAME.to_csv(index_label=False, sep=" ", quoting=2),
        FRAME.to_csv(index_label="Unnamed: 0"),
        FRAME.to_string(),
    ],
    ids=["pandas", "R", "R with spaces", "pandas twice", "printed"],
)
def test_unnamed_index(text):
    table = read(text)
    assert_frame_equal(table.frame, FRAME.reset_index(names="(index)").astype({"(index)": float}))
    assert not table.findings


@pytest.mark.parametrize("index", [False, True])
def test_aligned_text_with_spaces_in_cells_and_empty_cells(index):
    frame = pd.DataFrame(
        {
            "leaf length": [1.5, np.nan, 3.5],
            "mass": [10.5, 20.5, 30.5],
            "tree kind": ["red oak", "ash", "elm"],
        }
    )
    table = read(frame.to_string(index=index, na_rep=""), separator="whitespace")
    assert_frame_equal(table.frame[list(frame)], frame)


def test_a_missing_cell_between_spaces_is_not_guessed():
    with pytest.raises(InputError, match="Line 3 has 2 cells"):
        read("a b c\n1.5 22.5 3.5\n14.5 6.5\n7.5 8.5 9.5\n1.5 2.5 3.5\n")


def test_short_rows_are_filled_and_reported():
    table = read(CLEAN.replace("950,ash", "950"))
    assert table.frame["kind"].isna().tolist() == [False, True, False, False, False]
    assert codes(table) == ["short_rows"]
    assert "line 3" in table.findings[0].message


def test_line_numbers_allow_for_cells_that_span_lines():
    table = read('x,note\n1.5,"two\nlines"\n2.5,b\nlost,c\n3.5,d\n')
    assert table.frame["note"][0] == "two\nlines"
    assert "line 5" in table.findings[0].message


def test_long_lists_of_columns_are_abbreviated():
    names = [f"c{i}" for i in range(40)]
    (finding,) = read(",".join(names) + "\n" + ("1%," * 39 + "2%\n") * 3).findings
    assert finding.columns == tuple(names)
    assert "34 more" in finding.message


def test_peek_shows_lines_whatever_is_wrong():
    assert peek(CLEAN.encode("utf-16"), n_lines=2).lines == (HEADER, "1.5,1200,oak")
    assert peek(CLEAN.encode(), encoding="nonsense").lines[0] == HEADER
    for content in b"", b"\x89PNG\0\xff", b"PK\x03\x04broken", b"PAR1\x15broken":
        assert peek(content).sheets == ()


@pytest.mark.parametrize(
    ("name", "shape", "target", "first", "expected_codes"),
    [
        ("penguins.csv", (344, 8), "species", 39.1, ["missing_label"]),
        ("wine_semicolon.csv", (178, 14), "cultivar", 14.23, []),
        ("iris_titled.xlsx", (150, 5), "species", 5.1, ["title_rows"]),
    ],
)
def test_sample_files(name, shape, target, first, expected_codes):
    table = read_table(SAMPLES / name)
    assert (table.frame.shape, table.frame[target].nunique()) == (shape, 3)
    assert table.frame.select_dtypes("number").iloc[0, 0] == first
    assert codes(table) == expected_codes


def test_ledger_amounts_and_genotypes():
    frame = read("amount,gene\n$4.25,AA\n $-   ,Aa\n$12.50-,aa\n$3.00,AA\n").frame
    assert frame.amount.tolist() == [4.25, 0, -12.5, 3]
    assert frame.gene.tolist() == ["AA", "Aa", "aa", "AA"]


@pytest.mark.parametrize("word", ["grün", "Genève", "café", "temp (°C)", "µg/m³", "Tromsø", "it’s"])
@pytest.mark.parametrize("n_rows", [1, 60])
def test_a_few_western_accents(word, n_rows):
    table = read((CLEAN + BODY * 20 + f"1.5,1,{word}\n" * n_rows).encode("cp1252"))
    assert table.frame["kind"].iloc[-1] == word
    assert codes(table) == ["encoding"] and word in table.findings[0].message


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "Москва берёза"),
        ("cp1253", "Αθήνα πόλη"),
        ("cp1254", "İzmir Çankırı Eskişehir Ağrı"),
    ],
)
def test_other_alphabets_among_many_numbers(encoding, words):
    text = CLEAN + BODY * 3_000 + "".join(f"1.5,1,{word}\n" for word in words.split())
    assert set(words.split()) < set(read(text.encode(encoding)).frame["kind"])


def test_big5_is_detected():
    text = "城市,人口\n" + "臺北市,250\n高雄市,270\n臺中市,280\n" * 10
    assert read(text.encode("big5")).frame["城市"][0] == "臺北市"


@pytest.mark.parametrize("n_like_numbers", [2, 15, 200])
def test_ids_of_which_some_look_like_exponents_stay_text(n_like_numbers):
    ids = [f"{10 + i}{'eE'[i % 2]}{i % 7}" for i in range(n_like_numbers)] + ["7f2a"]
    table = column(*ids)
    assert (table.frame["x"].tolist(), table.findings) == (ids, ())


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("id", [f"10.{i:02}" for i in range(1, 13)]),
        ("section", [f"10.{i}" for i in range(1, 13)]),
        ("sample_id", [f"{i}E{j}" for i in (1, 2, 3) for j in (1, 2, 3, 4)]),
        ("id", ["10.1", "10.10", "10.2"] * 4),
    ],
)
def test_ids_that_numbers_would_respell_stay_as_written(name, ids):
    frame = read(f"{name},x\n" + "".join(f"{cell},{i}.50\n" for i, cell in enumerate(ids))).frame
    assert (frame[name].tolist(), frame["x"].dtype) == (ids, float)


def test_measurements_are_not_taken_for_ids():
    frame = read("size,ID (mm)\n" + "1.5,2.50\n1.50,2.75\n2,3.10\n" * 5).frame
    assert frame.sum().tolist() == pytest.approx([25, 41.75])


def test_exponents_beside_a_stray_word_stay_numbers():
    np.testing.assert_array_equal(column("1e3", "2E4", "lost").frame["x"], [1e3, 2e4, np.nan])


@pytest.mark.parametrize(
    ("cell", "quotes", "meant"),
    [("'Golden Delicious'", "single", "Golden Delicious"), (r"a\\b", "backslash", r"a\b")],
)
def test_cells_that_depend_on_the_quoting_are_asked_about(cell, quotes, meant):
    text = CLEAN.replace("elm", cell)
    with pytest.raises(InputError, match=f"--quotes {quotes}"):
        read(text)
    assert read(text, quotes=quotes).frame["kind"][3] == meant
    assert read(text, quotes="double").frame["kind"][3] == cell


@pytest.mark.parametrize("cell", ["it's", "'t Hooft", r"\\server\share", '5" nail'])
def test_marks_that_cannot_be_quoting_are_text(cell):
    assert read(CLEAN.replace("elm", cell)).frame["kind"][3] == cell


def test_text_after_a_closing_quotation_mark_is_not_altered():
    text = CLEAN.replace("elm", '"Old" elm')
    with pytest.raises(InputError, match=r"Line 5 .*--quotes none"):
        read(text)
    assert read(text, quotes="none").frame["kind"][3] == '"Old" elm'


def test_odd_columns_among_many_plain_ones():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 600))).add_prefix("x")
    frame["x7"], frame["x300"] = "007", "oak"
    frame.loc[50, ["x9", "x400"]] = np.nan
    written = frame.astype({"x400": object})
    written.loc[50, "x400"] = "lost"
    table = read(written.to_csv(index=False, na_rep="NA"))
    assert_frame_equal(table.frame, frame, check_exact=True)
    assert codes(table) == ["stray_text"]


def test_a_csv_loads_no_library_for_other_formats():
    script = (
        "import sys, metricviz; metricviz.read_table(b'a,b\\n1,x\\n2,y'); "
        "print({'python_calamine', 'pyarrow.parquet', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
