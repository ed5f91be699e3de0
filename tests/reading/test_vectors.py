"""Vectors and tags, from every kind of file and table."""

import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from metricviz.errors import InputError
from metricviz.reading import limits
from metricviz.reading.cells import as_vectors
from metricviz.reading.frames import as_frame
from metricviz.reading.labels import TagReading
from metricviz.reading.reader import read_table
from metricviz.table.source import frame_source

VECTORS = np.random.default_rng(0).normal(size=(12, 30)).round(4)
KINDS = ["oak", "elm", "ash"] * 4
WAYS = {
    "frame": lambda frame: frame_source(frame).frame,
    "arrow": lambda frame: frame_source(as_frame(pa.Table.from_pandas(frame))).frame,
    "parquet": lambda frame: read_table(frame.to_parquet()).frame,
    "csv": lambda frame: read_table(frame.to_csv(index=False).encode()).frame,
    "tsv": lambda frame: read_table(frame.to_csv(index=False, sep="\t").encode()).frame,
    "semicolons": lambda frame: read_table(frame.to_csv(index=False, sep=";").encode()).frame,
}
every_way = pytest.mark.parametrize("read", WAYS.values(), ids=WAYS)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@every_way
@pytest.mark.parametrize("cell", [np.ndarray.tolist, np.asarray], ids=["lists", "arrays"])
@pytest.mark.parametrize("order", [["v", "kind"], ["kind", "v"]], ids=["first", "last"])
def test_lists_of_numbers_are_vectors(read, cell, order):
    frame = read(pd.DataFrame({"v": [None, *map(cell, VECTORS[1:])], "kind": KINDS})[order])
    assert frame["v"][0] is None and frame["kind"].tolist() == KINDS
    np.testing.assert_array_equal(np.stack(frame["v"][1:]), VECTORS[1:])


@every_way
@pytest.mark.parametrize(
    ("lists", "tags"),
    [
        ([[], ["Drama", "Rock 'n' roll"], ["Comedy"]], ["", "Drama|Rock 'n' roll", "Comedy"]),
        ([["1", "2"], ["2", "3"], None], ["1|2", "2|3", ""]),
        ([[18, 35], [28], []], ["18|35", "28", ""]),
    ],
    ids=["words", "digits", "codes"],
)
def test_other_lists_are_tags(read, lists, tags):
    frame = pd.DataFrame({"x": VECTORS[:, 0], "genres": lists * 4})
    assert read(frame)["genres"].fillna("").tolist() == tags * 4
    assert (
        TagReading().parsed(frame["genres"].map(repr, na_action="ignore")).fillna("").tolist()
        == tags * 4
    )


def test_lists_that_are_no_vectors_are_named():
    ragged = pd.DataFrame({"v": [[0.5, 1.5], [0.5]] * 6, "kind": KINDS})
    with pytest.raises(InputError, match="“v” differ in length"):
        frame_source(ragged)
    for content in ragged.to_parquet(), ragged.to_csv(index=False).encode():
        assert "row 2 has 1" in read_table(content).findings[0].message
    abridged = pd.DataFrame({"v": list(np.ones((12, 2_000)) / 2), "kind": KINDS})
    assert "in full" in read_table(abridged.to_csv(index=False).encode()).findings[0].message


def test_labels_in_brackets_stay_labels():
    for labels, keep in (["[0,5]", "(5,10]"], ()), (["[1] a", "[b]"], ()), (["[0, 5]"] * 2, "text"):
        content = pd.DataFrame({"x": VECTORS[:, 0], "bin": labels * 6}).to_csv(index=False)
        assert read_table(content.encode(), keep=keep).frame["bin"].tolist() == labels * 6


@pytest.mark.parametrize("kind", ["<f8", ">f4", "f2", "i1"])
def test_an_array_is_one_column_of_vectors(kind):
    array = np.asfortranarray(VECTORS.astype(kind))
    frame = read_table(gzip.compress(npy(array))).frame
    np.testing.assert_array_equal(as_vectors(frame["vector"]), array)


SENTENCES = [f'The "old" tree stands {"far, " * i}away from gate {i}.' for i in range(12)]
LABELS = {
    "csv": (pd.DataFrame({"kind": KINDS, "n": 0.5}).to_csv(index=False).encode(), "kind", KINDS),
    "header": ("\n".join(["kind", *KINDS]).encode(), "kind", KINDS),
    "no header": ("\n".join("abcdefghijkl").encode(), "column 1", list("abcdefghijkl")),
    "sentences": ("\n".join(SENTENCES).encode(), "column 1", SENTENCES),
    "quoted": (pd.Series(SENTENCES, name="text").to_csv(index=False).encode(), "text", SENTENCES),
    "npy": (npy(np.array(KINDS)), "label", KINDS),
}


@pytest.mark.parametrize(("labels", "name", "cells"), LABELS.values(), ids=LABELS)
def test_labels_stand_beside_their_vectors(labels, name, cells):
    frame = read_table(npy(VECTORS), labels=labels).frame
    assert frame[name].tolist() == cells
    np.testing.assert_array_equal(as_vectors(frame["vector"]), VECTORS)


def test_a_header_that_stands_in_for_a_lost_label_is_warned_of():
    table = read_table(npy(VECTORS), labels="\n".join(["kind", *KINDS[1:]]).encode())
    assert (table.findings[0].code, table.findings[0].severity) == ("label_rows", "warning")


class Trap:
    def __reduce__(self):
        return pytest.fail, ("The file was unpickled.",)


@pytest.mark.parametrize(
    ("content", "labels", "cause"),
    [
        (npy(np.array([Trap()])), None, "Python objects"),
        (npy(VECTORS)[:-9], None, "damaged"),
        (npy(VECTORS.reshape(12, 5, 6)), None, r"shape \(12, 5, 6\)"),
        (npy(VECTORS[:0]), None, "no rows"),
        (npy(VECTORS), b"kind\noak\nelm\noak\n", "3 rows, and the array has 12"),
        (npy(VECTORS), b"kind,n\n" + b"oak,1\n" * 11, "11 rows, and the array has 12"),
        (npy(VECTORS), b"%PDF-1.7\n", "labels cannot be read"),
        (b"a,b\n1,2\n", b"kind\noak\n", r"go with a \.npy file"),
    ],
    ids=["pickle", "cut", "3-D", "empty", "few labels", "one short", "no table", "no array"],
)
def test_refused_arrays(content, labels, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content, labels=labels)


def test_each_number_of_a_vector_counts_as_a_cell(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", VECTORS.size - 1)
    for content in npy(VECTORS), pd.DataFrame({"v": list(VECTORS)}).to_parquet():
        with pytest.raises(InputError, match="360 cells"):
            read_table(content)


def test_a_sparse_matrix_is_taken_within_the_limits():
    np.testing.assert_array_equal(as_frame(sparse.csr_array(VECTORS)), VECTORS)
    with pytest.raises(InputError, match="limit"):
        as_frame(sparse.coo_matrix((100_000, 100_000)))


@pytest.mark.parametrize("way", ["frame", "arrow", "parquet"])
@pytest.mark.parametrize("levels", [[3, 1, 2], ["3", "1", "2"], [3.0, 1.0, 2.0]], ids=str)
def test_a_category_of_numbers_stays_a_category(way, levels):
    frame = WAYS[way](pd.DataFrame({"grade": pd.Categorical([*levels, None])}))
    assert frame["grade"].fillna("").tolist() == ["3", "1", "2", ""]
