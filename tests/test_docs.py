"""The code in the docs runs, and what they say of it is so."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.making import ROOT, SAMPLES

DATA = "metricviz/examples/data/houses.csv"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def run(text):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    return names


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def recipe(heading):
    return run(
        "```python\nimport metricviz\n```"
        + page("library.md").split(f"### {heading}")[1].split("\n#")[0]
    )


@pytest.fixture(autouse=True)
def clone_with_fewer_houses(tmp_path, monkeypatch):
    for path, frame in [
        (tmp_path / DATA, pd.read_csv(ROOT / DATA)[::5]),
        (tmp_path / "sample_data/penguins.csv", pd.read_csv(SAMPLES / "penguins.csv")),
    ]:
        path.parent.mkdir(parents=True)
        frame.to_csv(path, index=False)
    monkeypatch.chdir(tmp_path)


def test_the_tutorial_ends_with_a_value_a_range_and_comparables(tmp_path):
    names = run(page("tutorial.md"))
    change = names["why"]["match"] - names["why"]["euclidean_match"]
    assert change["living area"] > 0 > max(change["deck area"], change["porch area"])
    assert names["cost"] < 0.02 and names["held"] >= 0.75
    assert names["nearby"].verdict.headline in (tmp_path / "houses.html").read_text("utf-8")

    house, value, found = names["house"].iloc[0], names["value"], names["comparables"]
    assert 0 < value["low"] < value["prediction"] < value["high"] < 2 * value["prediction"]
    assert found["type"].tolist() == [house["type"]] * 3 and (found["sold"] < house["sold"]).all()


def test_matching_makes_the_controls_like_the_treated():
    names = recipe("Match")
    treated, controls, matched = (names[n]["age"] for n in ("treated", "controls", "matched"))
    assert abs(matched.mean() - treated.mean()) < abs(controls.mean() - treated.mean()) / 4


def test_clusters_on_the_pipeline_find_the_species():
    names = recipe("Cluster")
    assert adjusted_rand_score(names["penguins"]["species"], names["clusters"]) > 0.9


def test_a_saved_model_scores_the_next_file():
    names = recipe("Save")
    assert np.mean(names["predicted"] == names["next_month"]["species"]) > 0.95


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_to_a_page_and_a_heading(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{target}#{anchor}"


def test_a_vector_finds_itself_in_the_index():
    assert run(page("data.md"))["rows"][0, 0] == 0
