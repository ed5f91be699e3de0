"""Codes for a gap, and what a target is taken for."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from metricviz import diagnose
from metricviz.checks.cells import code_findings
from metricviz.cli import main
from metricviz.opening import file_source
from metricviz.table.dataset import build_dataset
from metricviz.table.roles import Role, changes_for
from metricviz.table.source import frame_source
from tests.making import clean_frame

FILES = Path(__file__).parents[1] / "reading" / "files"
RNG = np.random.default_rng(0)
AGES = RNG.integers(18, 90, 300)


def dataset_of(source, target):
    return build_dataset(source, changes_for(source, {target: Role.TARGET}, targets_given=True))


@pytest.mark.parametrize(
    ("values", "code", "n_cells", "is_gap"),
    [
        (AGES, -999, 1, True),
        (AGES, -9, 20, True),
        (AGES, 999, 20, True),
        (AGES, np.float32(999.9), 20, True),
        (AGES % 5 + 1, 99, 20, True),
        (RNG.normal(size=300), -9999, 20, True),
        (AGES % 2, -9, 20, True),
        (AGES, 0, 20, False),
        (AGES, -1, 20, False),
        (AGES, 999, 280, False),  # so many mean "never"
        (500 * AGES, 99_999, 20, False),  # as where larger amounts are cut off
        (RNG.normal(0, 400, 300), -999, 3, False),
    ],
)
def test_only_a_plain_code_is_a_gap_and_it_can_be_undone(values, code, n_cells, is_gap):
    source = frame_source(
        clean_frame(300).assign(x=np.where(np.arange(300) < n_cells, code, values))
    )
    assert dataset_of(source, "label").frame["x"].isna().sum() == n_cells * is_gap
    assert len(dataset_of(source, "x")) == 300 - n_cells * is_gap
    assert not dataset_of(replace(source, missing=(("x", None),)), "label").frame["x"].hasnans


def test_a_code_has_one_finding_and_is_a_gap_in_new_rows(capsys):
    result = diagnose(FILES / "missing_code.csv", "y", folds=2)
    (found,) = [finding for finding in result.findings if "age" in finding.columns]
    assert (found.code, "--missing COLUMN=none" in found.message) == ("missing_code", True)
    coded, empty = result.pipeline().transform(pd.DataFrame({"age": [-999, None], "b": 0.5}))
    assert coded == pytest.approx(empty)
    flags = ["--target", "y", "--folds", "2", "--missing", "age=none", "--json"]
    assert main(["diagnose", str(FILES / "missing_code.csv"), *flags]) == 0
    assert '"missing_code"' not in capsys.readouterr().out


def test_a_date_with_no_end_is_a_gap_and_can_be_undone():
    source = file_source(FILES / "no_end_date.csv")
    n_open = (FILES / "no_end_date.csv").read_text().count("9999-12-31")
    dataset = dataset_of(source, "y")
    assert dataset.frame["ends"].isna().sum() == n_open > 0
    assert f"9999-12-31 in {n_open} cells of “ends”" in next(code_findings(dataset)).message
    kept = dataset_of(replace(source, missing=(("ends", None),)), "y")
    assert kept.frame["ends"].max().year == 9999


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (pd.read_csv(FILES / "marks_out_of_20.csv")["grade"][:300], "numeric"),
        (RNG.poisson(6, 300), "numeric"),
        (RNG.integers(100, 900, 300), "numeric"),
        (RNG.integers(10, size=300), "classes"),
        (RNG.integers(26, size=300), "classes"),
        (RNG.choice([10, 20, 30], 300), "classes"),
        (RNG.choice([0.5, 1.5], 300), "classes"),
    ],
)
def test_whole_numbers_are_classes_only_if_they_are_codes(values, task):
    assert dataset_of(frame_source(clean_frame(300).assign(y=values)), "y").target.kind == task


def test_predictions_of_bins_are_bins():
    frame = clean_frame().drop(columns="label")
    y = pd.qcut(frame["a"], 3)
    result = diagnose(frame, y.rename("y"), folds=2)
    assert np.mean(result.predictor().predict(frame) == y.to_numpy()) > 0.8
