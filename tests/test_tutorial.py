import re
import shutil

import joblib

from tests.making import ROOT, SAMPLES


def test_the_tutorial_runs_and_ends_with_a_pipeline_in_use(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / SAMPLES.name)
    monkeypatch.chdir(tmp_path)
    text, names = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    assert len(names["coordinates"]) == 40 and names["accuracy"] > 0.8
    assert set(joblib.load("penguins.joblib").predict(names["new"])) == {"female", "male"}
    assert names["result"].verdict.headline in (tmp_path / "penguins.html").read_text("utf-8")
