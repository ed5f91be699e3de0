import re
import shutil

import joblib
import pandas as pd

from tests.making import ROOT

DATA = "metricviz/tables/data"


def test_the_tutorial_runs_and_what_it_says_is_so(tmp_path, monkeypatch):
    shutil.copytree(ROOT / DATA, tmp_path / DATA)
    monkeypatch.chdir(tmp_path)
    text, names = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    change = names["why"]["match"] - names["why"]["euclidean_match"]
    assert change["living area"] > -0.05 and change["porch area"] < -0.2
    assert names["cost"] < 0.01 and names["miss"] < 20_000

    found = pd.read_csv("comparables.csv")
    asked = names["new"].loc[found["row"]].reset_index()
    assert len(found) == 120 and found["type"].equals(asked["type"])
    assert (found["sold"] < asked["sold"]).all()
    assert len(joblib.load("houses.joblib").predict(names["new"])) == 40
    assert names["nearby"].verdict.headline in (tmp_path / "houses.html").read_text("utf-8")
