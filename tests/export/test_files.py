import io
import json
import re
from html import escape, unescape

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from metricviz.compare.downloads import transformed_rows_csv
from metricviz.export.report import html_report
from metricviz.export.snippet import snippet
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.table.batch import batch_from_file
from metricviz.table.roles import Role
from metricviz.unusual.batch import examine_batch
from tests.kinds import WORDS, every_kind
from tests.making import awkward_frame, clean_frame, csv_bytes, result_of, study_of


def messy_frame():
    rng, frame = np.random.default_rng(1), clean_frame()
    frame = frame.assign(id=range(90), size=rng.choice(["S", "M", "L"], 90), flat=1.0)
    frame = frame.assign(side=rng.choice(["left", "right"], 90), code=rng.integers(3, size=90))
    frame.loc[[3, 8], "a"], frame.loc[5, "size"], frame.loc[7, "label"] = np.nan, None, None
    frame.loc[11, "b"] = np.inf
    return frame


def exported(content):
    return pd.read_csv(io.BytesIO(content), keep_default_na=False)


def assert_snippet_gives_the_exported_rows(frame, study, distance, settings, folder, monkeypatch):
    (folder / "table.csv").write_bytes(csv_bytes(frame))
    monkeypatch.chdir(folder)
    names = {}
    exec(snippet(study, distance, settings), names)
    rows = exported(transformed_rows_csv(study, distance.recipe(settings)))
    expected = rows.filter(like="dimension").to_numpy()
    assert names["transformed"] == pytest.approx(expected, abs=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("name", [name for name in DISTANCES if name != "pairs"])
def test_the_snippet_rebuilds_each_distance_from_a_messy_file(name, tmp_path, monkeypatch):
    frame = messy_frame()
    study = study_of(frame, roles={"code": Role.CATEGORY})
    assert_snippet_gives_the_exported_rows(
        frame, study, DISTANCES[name], MetricSettings(), tmp_path, monkeypatch
    )


@pytest.mark.parametrize("name", ["penalized_mahalanobis", "closed_form", "local"])
@pytest.mark.parametrize(
    ("frame", "target"),
    [(messy_frame(), ["c", "d"]), (messy_frame(), "code"), (awkward_frame(), "<i>label</i>")],
    ids=["two numeric targets", "class codes", "awkward names"],
)
def test_the_snippet_keeps_the_settings(frame, target, name, tmp_path, monkeypatch):
    study = study_of(frame, target, standardise=False)
    settings = MetricSettings(n_pairs=400, penalty=2.0, n_components=3, center=False, seed=4)
    assert_snippet_gives_the_exported_rows(
        frame, study, DISTANCES[name], settings, tmp_path, monkeypatch
    )


def test_the_report_leads_with_the_verdict_and_holds_names_as_text():
    result = result_of(study_of(awkward_frame(), "<i>label</i>"))
    body = html_report(result).split("<body>")[-1]
    assert body.index(result.verdict.headline) < body.index("<figure>")
    assert escape("<i>label</i>") in body
    assert "<i>label" not in body and "<b>x" not in body


@pytest.mark.parametrize("target", ["label", "size", None])
def test_a_report_holds_no_id_name_text_or_cell_of_its_table(target):
    rng, frame = np.random.default_rng(0), every_kind(150).drop(columns="embedding")
    subject = np.arange(150) // 5
    frame = frame.assign(
        patient_id=[f"PX{n:03}Q" for n in subject],
        name=[f"{WORDS[n % 24].title()} {WORDS[n // 24].title()}son" for n in range(150)],
        size=rng.normal(size=30)[subject] + frame["size"] / 9,
        weight=[f"{value:.3f}" for value in rng.normal(7_000, 90, 150)],
        income=rng.normal(50_000, 900, 150).round(2),
    )
    frame.loc[7, ["weight", "income", "shop"]] = ["ask Tolliver", 8_765_432.1, "Zanzibar"]
    new = frame[:20].assign(shop="Quarrytown", name="New " + frame["name"], income=7_654_321.9)
    result = result_of(study_of(frame, target, n_folds=2))
    batch = batch_from_file(result.study.dataset, "new.csv", csv_bytes(new))
    report = html_report(result, examine_batch(result.study, batch))
    body = unescape(report.split("<body>")[-1])
    cells = pd.concat([frame, new])[["id", "patient_id", "name", "note", "day", "weight", "income"]]
    private = {
        *cells.stack().dropna().astype(str),
        "Tolliver",
        "Zanzibar",
        "Quarrytown",
        "8,765",
        "8.77e",
    }
    assert [text for text in private if text in body] == []
    assert "holds no row's ID" in body and "“weight”" in body
    assert not re.search(r"[A-Za-z0-9+/]{2000}", body)  # no packed array of coordinates


@pytest.mark.parametrize("target", ["y", None])
def test_the_live_penalty_of_a_report_holds_only_rounded_positions_from_one_row(target):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 3)) @ rng.normal(size=(3, 3)), columns=list("abc"))
    frame["y"] = (5_000 + 300 * frame["a"] + 90 * rng.normal(size=80)).round(3)
    report = html_report(result_of(study_of(frame, target, n_folds=2)))
    stage = json.loads(re.search('application/json">(.*?)</script>', report)[1])["data"]
    assert "cloud" not in stage and set(stage["rows"]) == {"kind", "axis", "heights"}
    (heights,) = stage["rows"]["heights"]
    assert not target or (np.array([*heights, *stage["rows"]["axis"]["range"]]) % 10 == 0).all()

    X = frame.drop(columns=target or []).to_numpy()
    X, last = (X - X.mean(axis=0)) / X.std(axis=0), stage["score"]["penalties"][-1]
    assert len(stage["drawn"]) == len(stage["score"]["penalties"]) < 15
    for view, penalty in [(stage["drawn"][0], 0), (stage["drawn"][-1], last)]:
        assert view["distances"] == np.round(view["distances"], 2).tolist()
        every = cdist(X, X, "mahalanobis", VI=np.linalg.inv(X.T @ X + penalty * np.eye(X.shape[1])))
        every = np.sort(every)
        every = (every / np.median(every[:, 1:], axis=1, keepdims=True)).clip(max=2.5)
        assert np.abs(every - np.sort(view["distances"])).max(axis=1).min() < 0.0051
