"""Random tables in random dialects come back as they were written."""

import csv
import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from metricviz.errors import InputError
from metricviz.reading.reader import peek, read_table

NAMES = ["height", "leaf width", "mass (g)", "größe", "<b>x</b>", 'a"b', "=1+1", "x,y", "p;q"]
LABELS = ["oak", "red ash", "None", "NA", "élan", "<b>x</b>", 'a"b', "=1+1", "a, b", "c;d", "it's"]

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=6, unique=True))
    n_rows = draw(st.integers(5, 30))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    # The first column is complete, and its quarters show which decimal mark is in use.
    columns = {names[0]: rng.integers(-50, 5_000, n_rows) + 0.25}
    for name in names[1:]:
        if draw(st.booleans()):
            labels = draw(st.lists(st.sampled_from(LABELS), min_size=1, max_size=4))
            columns[name] = rng.choice(labels, n_rows)
        else:
            values = rng.normal(0, 10 ** draw(st.integers(0, 6)), n_rows)
            values[2:][rng.random(n_rows - 2) < 0.1] = np.nan
            columns[name] = values.round(draw(st.integers(0, 4)))
    return pd.DataFrame(columns)[draw(st.permutations(names))]


@st.composite
def written(draw, frame):
    separator = draw(st.sampled_from(",;\t|"))
    marks = str.maketrans(*draw(st.sampled_from([("", ""), (".,", ",."), (".,-", ", −")])))
    style = draw(st.sampled_from(["", ","]))
    missing = draw(st.sampled_from(["", "NA", "?", "n/a", "-"]))

    def spelled(value):
        if isinstance(value, str):
            return value
        return missing if np.isnan(value) else format(value, style).translate(marks)

    file = io.StringIO()
    writer = csv.writer(
        file,
        delimiter=separator,
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    writer.writerows(draw(st.sampled_from([[], [["Survey of trees"]], [["Survey"], []]])))
    trailing = draw(st.sampled_from([[], [""]]))
    for row in [frame.columns, *frame.itertuples(index=False)]:
        writer.writerow([*map(spelled, row), *trailing])
    return file.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@seeded
@given(tables(), st.data())
def test_delimited_text_comes_back(frame, data):
    assert_frame_equal(read_table(data.draw(written(frame))).frame, frame, check_exact=True)


@seeded
@given(tables())
def test_aligned_text_comes_back(frame):
    cells = [list(frame), *([str(value) for value in row] for row in frame.to_numpy(object))]
    text = "\n".join("".join(cell.ljust(16) for cell in row) for row in cells)
    assert_frame_equal(read_table(text.encode(), separator="whitespace").frame, frame)


@settings(seeded, max_examples=30)
@given(tables())
def test_parquet_comes_back(frame):
    assert_frame_equal(read_table(frame.to_parquet()).frame, frame, check_exact=True)


@settings(seeded, max_examples=200)
@given(
    st.lists(
        st.sampled_from([*',,;\t "\n\n\n#-', "1", "2.5", "a", "é", "NA", "2024-01-31"]), max_size=40
    ),
    st.sampled_from([None, ",", "whitespace"]),
    st.sampled_from([None, 0, 1, 2]),
)
@example(["#"], None, None)
def test_any_text_gives_a_well_formed_table_or_an_input_error(pieces, separator, header_row):
    content = "".join(pieces).encode()
    peek(content)
    with suppress(InputError):
        frame = read_table(content, separator=separator, header_row=header_row).frame
        assert frame.size and frame.columns.is_unique
        assert all(kind == "float64" or kind.kind in "OM" for kind in frame.dtypes)


PIECES = ["oak", "ash", "é", " ", ",", ";", "\t", "|", '"', '"', "'", "\\", "\n", "\n", ":"]


def awkward_table(rng):
    """Cells of quotes, separators and line breaks, beside a column that numbers the rows."""
    n_rows, n_labels = rng.integers(5, 30), rng.integers(1, 4)
    pieces = rng.choice(PIECES, rng.integers(2, len(PIECES)), replace=False)
    columns = {"number": np.arange(n_rows) + 0.5, "size": rng.normal(size=n_rows).round(2)}
    for i in range(n_labels):
        cells = ["".join(rng.choice(pieces, rng.integers(1, 5))).strip() for _ in range(n_rows)]
        columns[f"text {i}"] = [cell if cell and rng.random() < 0.5 else "elm" for cell in cells]
    return pd.DataFrame(columns)[rng.permutation(list(columns))]


def in_random_dialect(frame, rng):
    quotes, dialect = [
        ("double", {}),
        ("single", {"quotechar": "'"}),
        ("backslash", {"doublequote": False, "escapechar": "\\"}),
    ][rng.choice(3, p=[0.7, 0.15, 0.15])]
    separator, file = rng.choice(list(",;\t|")).item(), io.StringIO()
    csv.writer(
        file,
        delimiter=separator,
        lineterminator=rng.choice(["\n", "\r\n"]).item(),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]).item(),
        **dialect,
    ).writerows([frame.columns, *frame.to_numpy(object).tolist()])
    return file.getvalue().encode(), {"separator": separator, "quotes": quotes}


@pytest.mark.parametrize(
    ("is_told", "least_read"), [(False, 0.7), (True, 0.95)], ids=["detected", "told"]
)
def test_awkward_cells_come_back_exactly_or_are_refused(is_told, least_read):
    n_tables, n_read = 200, 0
    for seed in range(n_tables):
        rng = np.random.default_rng(seed)
        frame = awkward_table(rng)
        content, dialect = in_random_dialect(frame, rng)
        with suppress(InputError):
            table = read_table(content, keep="spellings", **(dialect if is_told else {}))
            assert_frame_equal(table.frame, frame, check_exact=True, obj=f"Table {seed}")
            n_read += 1
    assert n_read > least_read * n_tables
