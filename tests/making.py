"""Small tables, and the way from a table to a study."""

from pathlib import Path

import numpy as np
import pandas as pd

from metricviz import read_table
from metricviz.analysis.comparison import compare
from metricviz.analysis.diagnosis import findings
from metricviz.analysis.study import Study
from metricviz.evaluation.distances import MetricSettings
from metricviz.evaluation.folds import Protocol
from metricviz.export.result import Result
from metricviz.tables.dataset import build_dataset
from metricviz.tables.roles import Role, changes_for
from metricviz.tables.source import Source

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


def study_of(frame, target="label", roles=None, task="auto", **protocol):
    """As the frame would arrive in a file called table.csv."""
    source = Source.from_file("table.csv", read_table(csv_bytes(frame)))
    targets = dict.fromkeys([target] if isinstance(target, str) else target, Role.TARGET)
    changes = changes_for(source, targets | (roles or {}), targets_given=True)
    return Study.of(build_dataset(source, changes, task), Protocol(**protocol))


def result_of(study, rivals=False, **settings):
    settings = MetricSettings(**settings)
    found = findings(study, settings.n_pairs)
    return Result(study, settings, rivals, found, compare(study, settings, 5, rivals))
