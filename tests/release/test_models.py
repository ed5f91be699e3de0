"""Saved models open, and give the answers that they gave.

Those of format 1 were fitted on every third penguin. Those of format 2 were fitted on
`known_rows.parquet`, which has every kind of column, or on arrays.
"""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from tests.making import SAMPLES

RECORDS = Path(__file__).parent  # a folder for each release, with the files that it wrote
PENGUINS = pd.read_csv(SAMPLES / "penguins.csv")
NEW_ROWS = {
    "f831e2f": PENGUINS.iloc[1::12],
    "7acd988": pd.read_parquet(RECORDS / "7acd988" / "new_rows.parquet"),
}
ANSWERS = {release: dict(np.load(RECORDS / release / "answers.npz")) for release in NEW_ROWS}
SAVED = sorted({(release, key.split("|")[0]) for release in ANSWERS for key in ANSWERS[release]})

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(scope="module")
def models():
    return {release: joblib.load(RECORDS / release / "models.joblib") for release in NEW_ROWS}


@pytest.mark.parametrize(("release", "name"), SAVED)
def test_a_saved_model_gives_the_same_answers(models, release, name, tmp_path):
    stored = ANSWERS[release]
    answers = {key.split("|")[1]: stored[key] for key in stored if key.startswith(f"{name}|")}
    rows = answers.pop("rows", NEW_ROWS[release])
    answers.pop("fitted", None)
    if name.startswith("unusual"):  # it is fitted again as it opens, and keeps only its flags
        answers = {"predict": answers["predict"]}
    joblib.dump(models[release][name], tmp_path / "again.joblib")
    for model in (models[release][name], joblib.load(tmp_path / "again.joblib")):
        for method, released in answers.items():
            found = getattr(model, method)(rows)
            if released.dtype.kind == "f":
                np.testing.assert_allclose(found, released, rtol=1e-7, atol=1e-7)
            else:
                assert found.tolist() == released.tolist()


@pytest.mark.parametrize("name", ["species local", "species kernel", "body_mass_g neighbours"])
def test_a_saved_pipeline_can_be_printed_cloned_and_fitted_again(models, name):
    rows, target = PENGUINS.dropna(), name.split()[0]
    assert "TableEncoder" in repr(models["f831e2f"][name])
    refitted = clone(models["f831e2f"][name]).fit(rows, rows[target])
    assert list(refitted["encoder"].get_feature_names_out()[:2]) == list(
        models["f831e2f"][name]["encoder"].get_feature_names_out()[:2]
    )


def test_a_saved_detector_is_fitted_again_on_the_rows_that_it_holds(models):
    saved, stored = models["7acd988"]["unusual rows"], ANSWERS["7acd988"]
    known, new = stored["unusual rows|fitted"], stored["unusual rows|rows"]
    fresh = clone(saved).fit(known)
    assert saved.score_samples(new) == pytest.approx(fresh.score_samples(new), abs=1e-5)
    own = [detector.examine(known, own=True).scores for detector in (saved, fresh)]
    assert own[0] == pytest.approx(own[1], abs=1e-5)
