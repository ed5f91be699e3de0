import re

import joblib
import pandas as pd

from tests.making import ROOT

DATA = "metricviz/examples/data/houses.csv"


def test_the_tutorial_runs_and_what_it_says_is_so(tmp_path, monkeypatch):
    (tmp_path / DATA).parent.mkdir(parents=True)
    pd.read_csv(ROOT / DATA)[::5].to_csv(tmp_path / DATA, index=False)  # for speed
    monkeypatch.chdir(tmp_path)
    text, names = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    change = names["why"]["match"] - names["why"]["euclidean_match"]
    assert change["living area"] > 0 > max(change["deck area"], change["porch area"])
    assert names["cost"] < 0.01 and names["miss"] < 20_000

    found = pd.read_csv("comparables.csv")
    asked = names["new"].loc[found["row"]].reset_index()
    assert len(found) > 110 and found["type"].equals(asked["type"])
    assert (found["sold"] < asked["sold"]).all()
    assert len(joblib.load("houses.joblib").predict(names["new"])) == 40
    assert names["nearby"].verdict.headline in (tmp_path / "houses.html").read_text("utf-8")
