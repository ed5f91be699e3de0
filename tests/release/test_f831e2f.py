"""What the release at f831e2f offered. Add to these lists; never change what is in them.

The files in the folder of that name were written by that release. Its models were fitted on every
third penguin, and the answers are theirs for every twelfth, from the second on.
"""

import inspect
import json
from operator import attrgetter
from pathlib import Path
from urllib.parse import parse_qsl

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import metricviz
from metricviz.cli import main
from metricviz.cli.arguments import parse_arguments
from metricviz.examples.generated import visits
from tests.making import SAMPLES
from tests.release.test_67ad606 import assert_same_shape

RECORDS = Path(__file__).parent / "f831e2f"
SIGNATURES = json.loads((RECORDS / "signatures.json").read_text())
ANSWERS = dict(np.load(RECORDS / "answers.npz"))
SAVED = sorted({key.split("|")[0] for key in ANSWERS})
PENGUINS = pd.read_csv(SAMPLES / "penguins.csv")
FLAGS = "--time a --row-order --models --new b.csv --rows c.csv --keep units --quotes none"
EXAMPLES = (
    "breast-cancer iris wine digits diabetes penguins coffee cafes visits two-features echoes "
    "faint-noise fading far-from-zero uneven-units chequerboard synthetic upload"
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(scope="module")
def models():
    return joblib.load(RECORDS / "models.joblib")


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_order_and_defaults(name):
    parameters = inspect.signature(attrgetter(name)(metricviz)).parameters.values()
    bare = str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))
    assert bare.startswith(SIGNATURES[name].removesuffix(")"))


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_model_gives_the_same_answers(models, name, tmp_path):
    answers = {key.split("|")[1]: ANSWERS[key] for key in ANSWERS if key.startswith(f"{name}|")}
    rows = answers.pop("rows", PENGUINS.iloc[1::12])
    joblib.dump(models[name], tmp_path / "again.joblib")
    for model in (models[name], joblib.load(tmp_path / "again.joblib")):
        for method, released in answers.items():
            found = getattr(model, method)(rows)
            if released.dtype.kind == "f":
                np.testing.assert_allclose(found, released, rtol=1e-7, atol=1e-7)
            else:
                assert found.tolist() == released.tolist()


@pytest.mark.parametrize("name", ["species local", "species kernel", "body_mass_g neighbours"])
def test_a_saved_pipeline_can_be_printed_cloned_and_fitted_again(models, name):
    rows, target = PENGUINS.dropna(), name.split()[0]
    assert "TableEncoder" in repr(models[name])
    refitted = clone(models[name]).fit(rows, rows[target])
    assert list(refitted["encoder"].get_feature_names_out()[:2]) == list(
        models[name]["encoder"].get_feature_names_out()[:2]
    )


def test_every_flag_is_still_taken():
    options = parse_arguments(["diagnose", "table.csv", *FLAGS.split()])
    assert (options.time, options.new, options.keep) == (["a"], "b.csv", ["units"])
    assert parse_arguments(["lessons", "--html", "l.html"]).html == "l.html"


@pytest.mark.parametrize(
    ("record", "arguments"),
    [
        ("penguins", "{penguins} --target species --models --new {penguins}"),
        ("no_target", "{penguins}"),
        ("visits", "{visits} --target outcome"),
    ],
)
def test_the_json_keeps_its_keys(capsys, tmp_path, record, arguments):
    files = {"penguins": SAMPLES / "penguins.csv", "visits": tmp_path / "visits.csv"}
    visits(0).to_csv(files["visits"], index=False)
    main(["diagnose", *(part.format(**files) for part in arguments.split()), "--json"])
    current = json.loads(capsys.readouterr().out)
    released = json.loads((RECORDS / f"{record}.json").read_text())
    assert set(released.pop("findings")[0]) <= set(current["findings"][0])
    assert_same_shape(released, current)
    assert current["format_version"] == 1


@pytest.mark.parametrize(("kind", "n_rows"), [("file", 342), ("frame", 344)])
def test_a_downloaded_snippet_still_runs(monkeypatch, kind, n_rows):
    monkeypatch.chdir(SAMPLES)
    names = {"table": PENGUINS}
    exec((RECORDS / f"snippet_{kind}.txt").read_text(), names)
    assert len(names["transformed"]) == n_rows
    assert len(names["predictor"].predict(PENGUINS.head(3))) == 3


@pytest.mark.parametrize("data", EXAMPLES.split())
def test_a_link_of_version_1_is_read_whole(data):
    from metricviz.ui.session.links import from_query

    link = from_query(dict(parse_qsl(f"v=1&data={data}&row_order=1&rate=0.01&lesson=9")))
    assert not link.ignored
    assert (link.view.data, link.view.row_order, link.view.rate) == (data, True, 0.01)


def test_a_link_of_version_1_that_names_no_table_opens_the_one_it_did():
    from metricviz.ui.session.links import from_query

    assert from_query({"v": "1", "k": "7"}).view.data == "breast-cancer"


def test_the_pages_keep_their_paths():
    from metricviz.ui.pages import TITLES

    assert "unusual" in TITLES
