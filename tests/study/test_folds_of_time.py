"""Folds of time fit on earlier rows only, so the earliest rows are in no fold's hidden part."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.model_selection import TimeSeriesSplit

from metricviz import diagnose
from metricviz.table.roles import Role
from tests.making import study_of


def series(n_rows=150):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 3))).add_prefix("x")
    days = pd.date_range("2021-01-01", periods=n_rows)
    return frame.assign(day=days, y=frame["x0"] + 0.1 * rng.normal(size=n_rows))


def test_the_folds_are_those_of_time_series_split():
    folds = study_of(series(), "y", {"day": Role.TIME}).folds
    expected = TimeSeriesSplit(5, test_size=20).split(range(150))
    for number, parts in enumerate(expected):
        for ours, theirs in zip(folds.parts(number), parts, strict=True):
            assert sorted(folds.rows[ours]) == theirs.tolist()
    assert sorted(folds.scored) == list(range(50, 150))
    assert "the earliest 50 rows go unscored" in folds.describe()


def test_the_spare_fold_has_seen_no_unscored_row():
    folds = study_of(series(), "y", {"day": Role.TIME}).folds
    assert sorted(folds.fold(folds.spare).rows) == list(range(50, 150))


@pytest.mark.parametrize("classes", [False, True])
def test_every_answer_covers_the_unscored_rows_too(classes, tmp_path):
    frame = series()
    if classes:
        frame["y"] = np.where(frame["y"] > 0, "up", "down")
    result = diagnose(frame, "y", roles={"day": "time"})
    assert result.to_dict()["rows_scored"] == 100
    assert result.why().index[0] == "x0"
    assert len(result.unusual()) == 150
    result.to_html(tmp_path / "report.html")


def test_the_score_is_that_of_the_scored_rows_alone():
    frame = series().assign(y=lambda frame: frame["y"] + np.arange(150) / 10)
    result = diagnose(frame, "y", roles={"day": "time"})
    guesses = np.repeat([frame["y"][:end].mean() for end in range(50, 150, 20)], 20)
    assert result.scores.loc["baseline", "mean"] == pytest.approx(
        r2_score(frame["y"][50:], guesses)
    )
