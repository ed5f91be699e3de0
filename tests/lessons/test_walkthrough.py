"""The closed form's four pictures, against the literal formulas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from metricviz import ClosedFormMetric
from metricviz.charts.stage import as_json
from metricviz.checks.kin import settled_dataset
from metricviz.lessons.walkthrough import walkthrough
from metricviz.study.study import Study
from metricviz.table.given_pairs import with_pairs
from metricviz.table.source import Source
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View


@pytest.fixture(autouse=True)
def only_the_position_on_show(monkeypatch):
    monkeypatch.setattr("metricviz.explore.closed_form.QUICK_WORK", 0)


def steps_of(view, study=None):
    stage = walkthrough(study or built_in_study(view), view)
    assert "NaN" not in as_json(stage) and "Infinity" not in as_json(stage)
    return {step["value"]: step for step in stage["steps"]}


@pytest.mark.parametrize("n_pairs", [None, 20])
def test_every_picture_speaks_of_the_same_pair(n_pairs):
    view = View(data="iris", pairs=n_pairs)
    study = built_in_study(view)
    y = study.dataset.targets.values
    metric = ClosedFormMetric(pairs=n_pairs or "all", random_state=0).fit(study.X, y)
    rows, fit, clip, moved = (p["pairs"]["values"] for p in steps_of(view)[n_pairs]["pictures"])
    i, j = ([int(name.removeprefix("Row ")) - 1 for name in side] for side in rows[:2])
    v, close = study.X[i] - study.X[j], {"rel": 1e-3, "abs": 1e-4}
    assert rows[2] == [study.feature_names[n] for n in np.abs(v).argmax(axis=1)]
    assert rows[3] == fit[1] == (2 * (y[i] != y[j])).tolist()
    assert fit[0] == pytest.approx(np.sum(v @ metric.raw_metric_ * v, axis=1), **close)
    assert np.subtract(*clip) == pytest.approx(fit[0], rel=1e-2, abs=1e-3)
    assert moved[0] == pytest.approx(np.sum((v @ metric.components_.T) ** 2, axis=1), **close)


def test_noise_ends_exact_recovery_and_makes_negative_eigenvalues():
    levels = (0.0, 0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
    clean, *noisy = (steps_of(View("synthetic", responses=2, noise=n))[None] for n in levels)
    assert "**exact**" in clean["text"] and clean["pictures"][2]["note"].startswith("0 of 10")
    for step in noisy:
        assert "% off" in step["text"] and int(step["pictures"][2]["note"].split()[0]) > 0


@pytest.mark.parametrize("form", ["matrix", "distances", "judgements"])
def test_given_pairs_are_drawn_with_the_values_that_were_given(form):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc"))
    matrix, (i, j) = squareform(pdist(table[["a", "b"]])), np.triu_indices(40, 1)
    listed = pd.DataFrame({"row": i + 1, "other": j + 1, "distance": matrix[i, j]})
    judged = listed[["row", "other"]].assign(alike=listed["distance"] < 1)
    pairs = {"matrix": matrix, "distances": listed, "judgements": judged}[form]
    source = with_pairs(Source("table", "table.csv", table), pairs)
    steps = steps_of(View("upload"), Study.of(settled_dataset(source)))
    rows, fit = (p["pairs"]["values"] for p in steps[None]["pictures"][:2])
    given = matrix[*([int(name.split()[1]) - 1 for name in side] for side in rows[:2])]
    assert fit[1] == pytest.approx(
        1.0 * (given >= 1) if form == "judgements" else given**2, rel=1e-3
    )
    assert form == "judgements" or fit[0] == pytest.approx(fit[1], rel=1e-3)
    assert (len(steps) > 1) == (form == "matrix")


def test_a_slow_fit_waits_until_it_is_asked_for():
    for view in (View(data="iris"), View(data="iris", pairs=77)):
        assert [n for n, step in steps_of(view).items() if "pictures" in step] == [view.pairs]


@pytest.mark.parametrize("projection", ["clip", "optimal"])
def test_the_smallest_table_and_a_single_pair_are_drawn(projection):
    view = View(data="synthetic", rows=10, features=1, responses=1, k=25, projection=projection)
    assert len(steps_of(view)[None]["pictures"]) == len(
        steps_of(replace(view, pairs=1))[1]["pictures"]
    )
