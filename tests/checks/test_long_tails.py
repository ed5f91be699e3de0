import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import skew

from metricviz import Diagnosis, InputError, TableEncoder, diagnose
from metricviz.cli import main
from metricviz.compare.downloads import metric_matrix_csv
from metricviz.core.tails import least_skewed_bends
from metricviz.export.snippet import snippet
from tests.making import ROOT, csv_bytes, result_of, study_of
from tests.rows import read_csv

PATH = ROOT / "tests" / "unusual" / "files" / "skewed.csv"
SKEWED = pd.read_csv(PATH)


def codes(result):
    return [finding.code for finding in result.findings]


def test_a_long_tail_gets_a_logarithm_and_no_row_is_blamed():
    result, plain = diagnose(PATH, "y"), diagnose(PATH, "y", roles={"reviews": "number"})
    assert (result.roles["reviews"], plain.roles["reviews"]) == ("log", "number")
    assert "long_tail" in codes(result) and "long_tail" not in codes(plain)
    assert result.scores.loc["local", "mean"] > 0.9 > 0.7 > plain.scores.loc["euclidean", "mean"]
    assert "odd_rows" not in codes(result) and not result.unusual()["flagged"].any()


def test_it_is_proposed_with_no_target_but_not_in_raw_units_nor_against_the_trial():
    assert diagnose(SKEWED.drop(columns="y")).roles["reviews"] == "log"
    assert diagnose(SKEWED, "y", standardise=False).roles["reviews"] == "number"
    for target in (SKEWED["reviews"] / 1e3 + SKEWED["a"], SKEWED["a"] * 2 + 0.5):
        assert diagnose(SKEWED.assign(y=target), "y").roles["reviews"] == "number"


def test_a_spectrum_and_a_vector_get_none():
    rng = np.random.default_rng(0)
    peak = np.exp(-(((np.arange(40) - 20) / 15) ** 2))
    spectra = rng.lognormal(0, 1.5, (200, 1)) * peak + rng.uniform(0, 0.01, (200, 40))
    frame = pd.DataFrame(spectra).assign(counts=list(rng.lognormal(0, 2, (200, 8))))
    assert "log" not in diagnose(frame).roles.values()


def test_the_bend_is_the_one_of_seven_that_leaves_the_least_skew():
    X = np.random.default_rng(0).lognormal([0, 5, 9], [0.4, 1, 2], (501, 3))
    X[:100, 1] = 0
    for column, bend in zip(X.T, least_skewed_bends(X), strict=True):
        capped = np.minimum(column, np.quantile(column, 0.99, method="nearest"))
        bends = np.geomspace(0.01, 10, 7) * np.median(column[column > 0])
        best = min(bends, key=lambda c, capped=capped: abs(skew(np.log1p(capped / c))))
        assert bend == pytest.approx(best, rel=0.06)


def test_zeros_gaps_and_values_past_the_known_range_keep_their_order():
    encoder = TableEncoder(["reviews"], logs=["reviews"]).fit(SKEWED)
    values = [-5, 0, 1, SKEWED["reviews"].median(), 1e15, np.nan]
    *ordered, gap = encoder.transform(pd.DataFrame({"reviews": values}))[:, 0]
    assert (np.diff(ordered) > 0).all() and ordered[-1] < 30 and gap == ordered[3]
    assert np.isfinite(encoder.fit_transform(pd.DataFrame({"reviews": [0, 0, np.nan]}))).all()
    with pytest.raises(InputError, match="Name it in both"):
        TableEncoder(["a"], logs=["reviews"]).fit(SKEWED)


def test_the_matrix_names_the_scale_on_which_it_gives_the_distances():
    result = result_of(study_of(SKEWED, "y"))
    matrix = read_csv(metric_matrix_csv(result.study, result.recipe()), index_col=0)
    bend = float(matrix.index[0].removeprefix("reviews = log(1 + x/").removesuffix(")"))
    X = SKEWED[["reviews", "a", "b"]].assign(reviews=np.log1p(SKEWED["reviews"] / bend))[:9]
    mapped = Diagnosis(result).pipeline().transform(SKEWED[:9])
    assert cdist(X, X, "mahalanobis", VI=matrix) == pytest.approx(cdist(mapped, mapped))


def test_the_script_keeps_the_scale_and_it_can_be_insisted_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_bytes(csv_bytes(SKEWED))
    result, names = result_of(study_of(SKEWED, "y"), insist=(("reviews", 0.5),)), {}
    exec(snippet(result.study, result.distance, result.settings), names)
    assert names["result"].roles["reviews"] == "log"
    assert names["transformed"] == pytest.approx(Diagnosis(result).pipeline().transform(SKEWED))


def test_the_flag_gives_the_role_to_any_number(capsys):
    main(["diagnose", str(PATH), "--log", "a", "--number", "reviews", "--json"])
    assert '"a": "log"' in capsys.readouterr().out
