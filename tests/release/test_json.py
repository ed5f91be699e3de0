"""The JSON of version 1 keeps its keys, and their types."""

import json
from pathlib import Path

import pytest

from metricviz.cli import main
from metricviz.examples.generated import visits
from tests.making import SAMPLES

RECORDS = Path(__file__).parent  # a folder for each release, with the files that it wrote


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
    released = json.loads((RECORDS / "67ad606" / f"penguins_{target}.json").read_text())
    main(["diagnose", str(SAMPLES / "penguins.csv"), "--target", target, "--json", "--rivals"])
    current = json.loads(capsys.readouterr().out)
    assert_same_shape(released, current)
    for key in ("format_version", "rows", "rows_scored", "features", "targets", "task", "folds"):
        assert current[key] == released[key]
    for name in ("baseline", "euclidean", "closed_form"):
        assert current["scores"][name]["mean"] == pytest.approx(released["scores"][name]["mean"])


@pytest.mark.parametrize(
    ("record", "arguments"),
    [
        ("f831e2f/penguins", "{penguins} --target species --models --new {penguins}"),
        ("f831e2f/no_target", "{penguins}"),
        ("f831e2f/visits", "{visits} --target outcome"),
        ("7acd988/steered", "{penguins} --target body_mass_g --insist island=0.2 --models"),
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
