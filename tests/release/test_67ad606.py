"""What the release at 67ad606 offered. Add to these lists; never change what is in them.

The files in the folder of that name were written by that release.
"""

import inspect
import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import metricviz
from metricviz.cli import main
from metricviz.cli.arguments import parse_arguments
from tests.making import SAMPLES

RECORDS = Path(__file__).parent / "67ad606"
SIGNATURES = {
    "ClosedFormMetric": "pairs='all', projection='clip', target='auto', random_state=None",
    "PenalizedMahalanobis": "penalty=1.0, n_components=None, center=True, solver='auto', "
    "scatter='total', target='auto'",
    "LocalMetric": "n_neighbors=30, max_samples=5000, target='auto', random_state=0",
    "make_synthetic": "n_samples=100, n_features=10, *, n_responses=None, noise=0.0, "
    "correlation=0.0, random_state=None",
    "read_table": "source, *, encoding=None, separator=None, decimal=None, header_row=None, "
    "sheet=None",
}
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
    "--no-standardise --rivals --k 3 --folds 4 --sample 60 --seed 1"
)
LINK = (
    "v=1&data=synthetic&roles=1-aside_3-category&task=numeric&standardise=0&rows=50&features=4"
    "&responses=2&noise=0.5&correlation=0.25&draw=3&pairs=200&projection=optimal&penalty=1e-05"
    "&components=2&centre=0&route=gram&scatter=within&k=7&folds=4&sample=60&seed=9&rivals=1"
    "&panel=found&distance=nca&left=lda&right=mahalanobis&row=12&lesson=6&step=0"
)
EXAMPLE_SCORES = json.loads((RECORDS / "example_scores.json").read_text())


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_order_and_defaults(name):
    parameters = inspect.signature(getattr(metricviz, name)).parameters.values()
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    assert re.match(rf"\({re.escape(SIGNATURES[name])}[,)]", str(bare))
    assert name in metricviz.__all__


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


def assert_same_shape(released, current):
    if isinstance(released, dict):
        for key, value in released.items():
            assert_same_shape(value, current[key])
    elif isinstance(released, list) and released:
        assert_same_shape(released[0], current[0])
    else:
        assert type(current) is type(released)


@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_the_json_keeps_its_keys_and_their_meaning(capsys, target):
    released = json.loads((RECORDS / f"penguins_{target}.json").read_text())
    main(["diagnose", str(SAMPLES / "penguins.csv"), "--target", target, "--json", "--rivals"])
    current = json.loads(capsys.readouterr().out)
    assert_same_shape(released, current)
    for key in ("format_version", "rows", "rows_scored", "features", "targets", "task", "folds"):
        assert current[key] == released[key]
    for name in ("baseline", "euclidean", "closed_form"):
        assert current["scores"][name]["mean"] == pytest.approx(released["scores"][name]["mean"])


def test_a_downloaded_snippet_still_runs(monkeypatch):
    monkeypatch.chdir(SAMPLES)
    names = {}
    exec((RECORDS / "snippet.txt").read_text(), names)
    assert names["transformed"].shape == (344, 9)


def test_a_link_of_version_1_is_read_whole():
    from metricviz.ui.session.links import from_query, to_query

    query = dict(parse_qsl(LINK))
    link = from_query(query)
    assert not link.ignored
    assert to_query(link.view) == query


def test_the_pages_keep_their_paths():
    from metricviz.ui.pages import TITLES

    assert {"data", "closed-form", "shrinkage", "compare", "neighbours", "lessons"} <= set(TITLES)


@pytest.mark.parametrize("example", EXAMPLE_SCORES)
@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
def test_the_examples_keep_their_scores(example):
    from metricviz.compare.comparison import compare
    from metricviz.views.built_in import built_in_study
    from metricviz.views.view import View

    view = View(data=example)
    compared = compare(built_in_study(view), view.metric_settings, 5, False)
    scores = {score.name: score.interval.mean for score in (*compared.ranked, compared.baseline)}
    assert {name: scores[name] for name in EXAMPLE_SCORES[example]} == pytest.approx(
        EXAMPLE_SCORES[example], abs=1e-5
    )
