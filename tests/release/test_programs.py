"""Programs that follow a release's docs keep working. Never change what is in these lists."""

import inspect
import json
from operator import attrgetter
from pathlib import Path

import pandas as pd
import pytest

import metricviz
from metricviz.cli.arguments import parse_arguments
from tests.making import SAMPLES

RECORDS = Path(__file__).parent  # a folder for each release, with the files that it wrote
PENGUINS = pd.read_csv(SAMPLES / "penguins.csv")
SIGNATURES = json.loads((RECORDS / "7acd988" / "signatures.json").read_text())
EVERY_METRIC = (
    "components_ mean_ get_feature_names_out get_mahalanobis_matrix get_metric pair_distance"
)
MEMBERS = {
    "ClosedFormMetric": "raw_metric_ raw_eigenvalues_ eigenvalues_ raw_loss_ loss_ n_pairs_ "
    "converged_",
    "PenalizedMahalanobis": "eigenvalues_ shrinkage_weights_ penalty_ effective_dimension_",
    "LocalMetric": "penalty_ n_samples_used_",
}
FLAGS = (
    "--target a --target b --task numeric --number c --category d --group e --aside f --json "
    "--html r.html --encoding utf-8 --separator tab --decimal , --header-row 2 --sheet s "
    "--no-standardise --rivals --k 3 --folds 4 --sample 60 --seed 1 "
    "--time a --row-order --models --new b.csv --rows c.csv --keep units --quotes none "
    "--date g --text h --tags i --vector j --name k --pairs p.csv --missing c=-99 --insist c=0.2 "
    "--same d --before g --labels l.csv --day-first"
)


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_order_and_defaults(name):
    parameters = inspect.signature(attrgetter(name)(metricviz)).parameters.values()
    bare = str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))
    assert bare.startswith(SIGNATURES[name].removesuffix(")"))


@pytest.mark.parametrize("name", MEMBERS)
def test_fitted_estimators_keep_their_members(name):
    setup = metricviz.make_synthetic(40, 3, random_state=0)
    fitted = getattr(metricviz, name)().fit(setup.X, setup.Y)
    assert all(hasattr(fitted, member) for member in f"{EVERY_METRIC} {MEMBERS[name]}".split())


def test_errors_keep_their_kinds():
    assert issubclass(metricviz.InputError, ValueError)
    assert issubclass(metricviz.MetricWarning, UserWarning)


def test_every_flag_is_still_taken():
    options = parse_arguments(["diagnose", "table.csv", *FLAGS.split()])
    assert (options.target, options.header_row, options.sample) == (["a", "b"], 2, 60)
    options = parse_arguments(["--port", "9000", "--address", "::1", "--no-browser"])
    assert (options.port, options.address, options.no_browser) == (9000, "::1", True)
    assert parse_arguments(["lessons", "--html", "l.html"]).html == "l.html"


@pytest.mark.parametrize(
    ("script", "n_rows"),
    [
        ("67ad606/snippet", 344),
        ("f831e2f/snippet_file", 342),
        ("f831e2f/snippet_frame", 344),
        ("7acd988/snippet_file", 344),
        ("7acd988/snippet_steered", 344),
    ],
)
def test_a_downloaded_script_still_runs(monkeypatch, script, n_rows):
    monkeypatch.chdir(SAMPLES)
    names, code = {"table": PENGUINS}, (RECORDS / f"{script}.txt").read_text()
    exec(code, names)
    assert len(names["transformed"]) == n_rows
    if "predictor" in code:
        assert len(names["predictor"].predict(PENGUINS.head(3))) == 3
