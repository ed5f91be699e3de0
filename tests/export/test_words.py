"""What the summary, the report, the notebook view and the JSON all say."""

from html import unescape

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import metricviz
from tests.making import clean_frame, diagnosis_of, study_of
from tests.rows import spectra


def assert_every_output_says(result, *phrases):
    report = result.to_html().split("<body>")[-1]
    for output in (repr(result), unescape(report), unescape(result._repr_html_())):
        for phrase in phrases:
            assert phrase in " ".join(output.split())


def homes():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 4)), columns=["area", "age", "porch", "north"])
    return frame.assign(price=3 * frame.area - 2 * frame.age + rng.normal(0, 0.2, 200))


def test_the_why_gives_the_errors_and_names_what_is_matched_and_what_is_not():
    result = diagnosis_of(study_of(homes().drop(columns="north"), "price"))
    why, errors = result.to_dict()["why"], result.scores.rmse
    misses, matches = why["message"].split(" for Euclidean. ")
    assert misses.endswith(
        f"Its neighbours miss “price” by {errors[why['distance']]:.3g} (root mean squared error), "
        f"against {errors['euclidean']:.3g}"
    )
    assert "“area” and “age”, and" in matches and matches.endswith("“porch”.")
    assert pd.DataFrame(why["columns"]).T.to_numpy() == pytest.approx(result.why(), abs=1e-9)
    assert_every_output_says(result, why["message"], "No row stands apart.")


def test_noise_has_no_column_that_matters():
    frame = homes().assign(price=np.random.default_rng(1).normal(size=200))
    message = diagnosis_of(study_of(frame, "price")).to_dict()["why"]["message"]
    assert message.endswith("for guessing. No single column clearly matters on its own.")


def test_insisting_is_stated_with_its_cost():
    study = study_of(homes(), "price")
    result = diagnosis_of(study, insist=(("porch", 0.125), ("north", 0.2)))
    name, document = result.verdict.distance, result.to_dict()
    change = result.scores.loc[name, "mean"] - diagnosis_of(study).scores.loc[name, "mean"]
    assert document["insist"] == {"porch": 0.125, "north": 0.2}
    assert document["insist_gain"]["mean"] == pytest.approx(change, abs=1e-9) and change < 0
    assert_every_output_says(result, "12.5% to “porch” and 20% to “north”", f"R² by −{-change:.3f}")


def test_a_vector_is_compared_with_its_raw_cosine():
    frame = homes()
    raw = frame.iloc[:, :4].to_numpy() + 2
    result = metricviz.diagnose(pd.DataFrame({"v": list(raw), "y": frame.price}), "y")
    folds, kept, scores = result._inquiry.study.folds, [], result.scores["mean"]
    for number in range(5):
        known, hidden = (folds.rows[part] for part in folds.parts(number))
        rows = result._inquiry.study.dataset.frame
        ours = result.pipeline().fit(rows.iloc[known], rows.y.iloc[known]).transform(rows)
        for distances in zip(
            cdist(ours[hidden], ours[known]), cdist(raw[hidden], raw[known], "cosine"), strict=True
        ):
            kept.append(len(np.intersect1d(*np.argsort(distances)[:, :5])) / 5)
    found = result.to_dict()["cosine"]
    assert found["neighbours_kept"] == pytest.approx(np.mean(kept))
    assert found["gain"]["mean"] == pytest.approx(scores[result.verdict.distance] - scores.cosine)
    assert_every_output_says(result, f"keeps {np.mean(kept):.0%} of cosine's neighbours")


@pytest.mark.parametrize("listed", [False, True])
def test_pairs_are_written_out(listed):
    frame = clean_frame().drop(columns="label")
    pairs = cdist(frame[["b"]], frame[["b"]])
    if listed:
        first, second = np.random.default_rng(0).permutation(np.argwhere(np.triu(pairs)))[:900].T
        pairs = pd.DataFrame({"row": first, "other": second, "alike": pairs[first, second] < 1})
    result = metricviz.diagnose(frame, pairs=pairs)
    document = result.to_dict()
    assert document["task"] == "pairs" and next(iter(document["why"]["columns"])) == "b"
    assert_every_output_says(result, result.verdict.headline, document["why"]["message"])


def test_an_odd_row_is_named_where_only_a_sample_is_scored():
    frame = clean_frame(120).drop(columns="label")
    frame.insert(0, "ring id", [f"R{number}" for number in range(120)])
    odd = study_of(frame, None, sample=60).folds.rows[0]
    frame.loc[odd, "c"] = 40
    result = diagnosis_of(study_of(frame, None, sample=60))
    assert_every_output_says(result, "1 row stands apart", "most closely")
    assert f"R{odd}" in repr(result) and f"<td>{odd + 1}</td>" in result.to_html()
    assert "sample of 60 of the 120 rows</summary>" in result._repr_html_()


@pytest.mark.parametrize("n_odd", [0, 10])
def test_a_table_with_odd_rows_is_not_called_clean(n_odd):
    X = np.random.default_rng(0).normal(size=(100, 3))
    X[:n_odd] += 12
    result = metricviz.diagnose(X)
    for text in repr(result), result._repr_html_():
        assert ("looks clean" in text) == (n_odd == 0)


def test_a_copy_is_named_beside_its_own_column():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)), columns=[*"abcd"])
    result = metricviz.diagnose(frame.assign(twin=frame.a, y=2 * frame.a + frame.b), "y")
    assert "“a” (with 1 near copy) and “b”" in result.to_dict()["why"]["message"]


def test_a_spectrum_is_explained_by_bands():
    message = diagnosis_of(study_of(spectra(60), "fat")).to_dict()["why"]["message"]
    assert "the band “11" in message and "copies" not in message
