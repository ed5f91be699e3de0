"""Uploading a file, its second files, and closing it."""

import io

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from metricviz.ui.widgets.roles_form import PAIRS
from tests.making import clean_frame, csv_bytes

FRAME = clean_frame(40)
NUMBERS = FRAME.select_dtypes("number")


def give(app, label, content):
    return app.set("file_uploader", label, ("second.csv", content, "text/csv"))


def dataset(app):
    return app.session_state.metricviz.study.dataset


def test_an_array_takes_its_labels_from_a_second_file(open_app):
    np.save(array := io.BytesIO(), NUMBERS.to_numpy())
    app = open_app().upload("vectors.npy", array.getvalue())
    assert (dataset(app).vectors, dataset(app).has_target) == (("vector",), False)

    give(app, "The labels", csv_bytes(FRAME[["label"]][:20]))
    assert "20 rows, and the array has 40" in app.text
    give(app.click("Remove the labels"), "The labels", csv_bytes(FRAME[["label"]]))
    assert dataset(app).has_target and not app.error
    assert dataset(app).source.frame["label"].tolist() == FRAME["label"].tolist()


def test_pairs_come_from_a_second_file_and_can_be_removed(open_app):
    distances = pd.DataFrame(squareform(pdist(NUMBERS)))
    app = open_app().upload("rows.csv", csv_bytes(FRAME)).set("multiselect", "Target", ["label"])
    give(app.set("multiselect", "Target", ["label", PAIRS]), "A square", csv_bytes(distances[:30]))
    assert app.error and dataset(app).source.name == "rows.csv"
    give(app, "A square", csv_bytes(distances))
    assert app.widget("multiselect", "Target").value == [PAIRS] and len(app.file_uploader) == 1
    assert dataset(app).is_scored and not dataset(app).has_target
    assert dataset(app.click("Remove the pairs")).source.pairs is None


def test_a_refused_file_is_closed_before_the_one_that_is_open(open_app):
    app = open_app().upload("own.csv", csv_bytes(FRAME))
    assert app.upload("bad.csv", b"a,b\n").click("Close “bad").view.is_upload
    assert not app.click("Close “own").view.is_upload
    assert "own.csv" not in app.text + str(app.widget("selectbox", "Data set").options)


def test_classes_or_numbers_stays_with_its_sheet(open_app):
    with pd.ExcelWriter(book := io.BytesIO(), engine="openpyxl") as writer:
        FRAME.assign(label=np.arange(40) % 3).to_excel(writer, sheet_name="Codes", index=False)
        FRAME.to_excel(writer, sheet_name="Words", index=False)
    app = open_app().upload("book.xlsx", book.getvalue())
    app.set("button_group", "The target holds", "numeric").set("selectbox", "Sheet", "Words")
    assert (app.view.task, len(app.error)) == ("auto", 0)
