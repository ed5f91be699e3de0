"""Small tables, and the way from a table to a study."""

from pathlib import Path

import numpy as np
import pandas as pd

from metricviz import Diagnosis, read_table
from metricviz.compare.inquiry import Inquiry
from metricviz.opening import open_inquiry
from metricviz.study.distances import MetricSettings
from metricviz.study.folds import Scoring
from metricviz.table.roles import Role
from metricviz.table.source import Source

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_data"
AWKWARD_NAMES = ["<b>x</b>", "![a](b)", "%{x}", 'a"b', "=1+1"]


def correlated(n_rows=60, n_features=5, seed=0):
    """Features with unequal means and spreads, and three classes that depend on them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_features)) @ rng.normal(size=(n_features, n_features))
    signal = X[:, 0] / X[:, 0].std() + 0.5 * rng.normal(size=n_rows)
    return X + rng.normal(size=n_features), signal.argsort().argsort() * 3 // n_rows


def clean_frame(n_rows=90, seed=0):
    rng = np.random.default_rng(seed)
    classes = np.arange(n_rows) % 3
    X = rng.normal(size=(n_rows, 4)) + classes[:, None] * [1.0, 0.5, 0, 0]
    frame = pd.DataFrame(X.round(4), columns=list("abcd"))
    return frame.assign(label=np.array(["red", "green", "blue"])[classes])


def awkward_frame():
    """Names and labels that Markdown, HTML, Plotly, Python or a spreadsheet would act on."""
    rng = np.random.default_rng(0)
    classes = np.arange(75) % 5
    frame = pd.DataFrame(rng.normal(size=(75, 5)) + np.eye(5)[classes], columns=AWKWARD_NAMES)
    return frame.assign(**{"<i>label</i>": np.array(AWKWARD_NAMES)[classes]})


def csv_bytes(frame):
    return frame.to_csv(index=False).encode()


def study_of(frame, target="label", roles=None, task="auto", **scoring):
    """As the frame would arrive in a file called table.csv."""
    source = Source.from_file("table.csv", read_table(csv_bytes(frame)))
    targets = dict.fromkeys([target] if isinstance(target, str) else target or (), Role.TARGET)
    given = (targets | (roles or {})).items()
    return open_inquiry(source, given, task, Scoring(**scoring), k=5).study


def result_of(study, rivals=False, **settings):
    return Inquiry(study, MetricSettings(**settings), 5, rivals)


def diagnosis_of(study, rivals=False, **settings):
    return Diagnosis(result_of(study, rivals, **settings))
