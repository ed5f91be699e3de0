import json
import subprocess
import sys
import warnings

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from metricviz import (
    ClosedFormMetric,
    InputError,
    KernelRegressor,
    MetricWarning,
    TableEncoder,
    diagnose,
)
from metricviz.cli import main
from metricviz.export.snippet import snippet
from tests.making import awkward_frame, clean_frame, correlated, result_of, study_of
from tests.misleading import random_walks


def messy_frame():
    rng, frame = np.random.default_rng(1), clean_frame()
    frame = frame.assign(
        ID=[f"S-{n}" for n in range(90)],
        size=rng.choice(["Small", "Medium", "Large", "small "], 90),
        share=[f"{n}%" for n in rng.integers(1, 99, 90)],
        paid=rng.random(90) < 0.5,
        visits=rng.integers(9, size=90),
        day=pd.Timestamp("2020") + pd.to_timedelta(rng.permutation(90), "D"),
        flat=1,
    )
    frame.loc[[3, 8], "a"], frame.loc[5, "size"], frame.loc[7, "label"] = np.nan, None, None
    return frame


@pytest.fixture(scope="module")
def result():
    return diagnose(messy_frame(), "label")


def numbers_of(document):
    keys = ("rows", "features", "scores", "verdict", "roles", "split", "penalty")
    return {key: document[key] for key in keys}


def test_a_frame_a_path_and_the_command_give_equal_numbers(result, tmp_path, capsys):
    path = tmp_path / "table.csv"
    messy_frame().to_csv(path, index=False)
    main(["diagnose", str(path), "--target", "label", "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert diagnose(path, "label").to_dict() == printed
    assert numbers_of(result.to_dict()) == numbers_of(printed)
    assert printed["roles"]["ID"] == "aside" and printed["roles"]["share"] == "number"


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"label": "category", "paid": "category", "visits": "uint8"}),
        lambda frame: frame.assign(day=frame["day"].dt.tz_localize("UTC")).set_axis([0] * 90),
        lambda frame: frame.set_axis(pd.MultiIndex.from_product([range(45), ["a", "b"]])),
    ],
    ids=["nullable", "arrow", "object", "categorical", "repeated index", "two-level index"],
)
def test_no_type_or_index_changes_a_number_and_the_input_is_left_alone(result, convert):
    frame = convert(messy_frame())
    before = frame.copy(deep=True)
    other = diagnose(frame, "label")
    assert numbers_of(other.to_dict()) == numbers_of(result.to_dict())
    assert other.pipeline().transform(frame) == pytest.approx(
        result.pipeline().transform(messy_frame())
    )
    assert other.unusual().index.equals(frame.index)
    pd.testing.assert_frame_equal(frame, before)


def test_every_way_to_name_the_target_gives_the_same_scores():
    frame = clean_frame().assign(label=np.arange(90) % 3)
    X, y = frame.drop(columns="label"), frame["label"]
    expected = diagnose(frame, "label").scores
    for table, target in [
        (X.to_numpy(), y.to_numpy()),
        (X, y.tolist()),
        (X, y[::-1]),
        (frame, y),
        (frame.to_numpy(), 4),
        (frame.set_axis([0, 1.5, ("a", 1), None, 7], axis=1), 7),
        (frame.set_axis(["a", "a", "a", "b", "y"], axis=1), ["y"]),
    ]:
        found = diagnose(table, target)
        pd.testing.assert_frame_equal(found.scores, expected)
        assert found.pipeline("euclidean").transform(table).shape == (90, 4)


def test_the_verdict_and_the_findings_have_the_attributes_of_the_json(result):
    document = result.to_dict()
    for key, value in document["verdict"].items():
        held = getattr(result.verdict, key)
        assert (pytest.approx(vars(held)) if key == "gain" else held) == value
    for finding, entry in zip(result.findings, document["findings"], strict=True):
        assert (finding.code, finding.severity, list(finding.columns)) == (
            entry["code"], entry["severity"], entry["columns"],
        )  # fmt: skip
    assert result.scores["mean"].to_dict() == {n: s["mean"] for n, s in document["scores"].items()}
    assert result.penalty == result.pipeline("penalized_mahalanobis")["metric"].penalty_


@pytest.mark.parametrize("name", ["euclidean", "cosine", "penalized_within", "local"])
def test_the_folds_score_the_very_pipeline_that_is_handed_out(result, name):
    folds = result._inquiry.study.folds
    rows = result._inquiry.study.dataset.frame.iloc[folds.rows]
    model = make_pipeline(clone(result.pipeline(name)), KNeighborsClassifier(5))
    predicted = cross_val_predict(model, rows, rows["label"], cv=PredefinedSplit(folds.fold_of))
    assert result.scores["mean"][name] == pytest.approx(np.mean(predicted == rows["label"]))


def test_the_encoder_is_scikit_learns_imputer_scaler_and_one_hot():
    frame = messy_frame().fillna({"size": "Large"}).replace({"small ": "Small"})
    numbers, categories = ["a", "b", "visits", "flat"], ["size", "paid"]
    literal = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
        (OneHotEncoder(drop="if_binary", sparse_output=False), categories),
    )
    encoder = TableEncoder(numbers, categories).fit(frame[:60])
    assert encoder.transform(frame) == pytest.approx(literal.fit(frame[:60]).transform(frame))
    named = encoder.set_output(transform="pandas").transform(frame[60:])
    assert named.columns[-1] == "paid = True" and named.index[0] == 60


def test_the_pipeline_takes_raw_new_rows(result):
    pipeline, rows = result.pipeline("local"), messy_frame()[:3].assign(size="Small")
    expected = pipeline.transform(rows)
    shuffled = rows.drop(columns=["label", "ID"]).assign(extra="x").iloc[:, ::-1]
    assert pipeline.transform(shuffled.rename(columns={"b": "B "})) == pytest.approx(expected)
    assert pipeline.transform(rows.assign(size=["SMALL", " small", "Small."])) == pytest.approx(
        expected
    )
    median = messy_frame().dropna(subset="label")["b"].median()
    gaps = pipeline.transform(rows.assign(b=[None, np.inf, "?"]))
    assert gaps == pytest.approx(pipeline.transform(rows.assign(b=median)))
    unseen = pipeline["encoder"].transform(rows.assign(size="Huge"))
    assert not unseen[:, ["size" in n for n in pipeline["encoder"].get_feature_names_out()]].any()
    with pytest.raises(InputError, match="no columns “b” and “size”"):
        pipeline.transform(rows.drop(columns=["b", "size"]))


def test_pipeline_and_predictor_survive_joblib_and_are_the_callers_own(result, tmp_path):
    rows = messy_frame()
    joblib.dump((result.pipeline("local"), result.predictor()), tmp_path / "saved")
    pipeline, predictor = joblib.load(tmp_path / "saved")
    result.pipeline("local")["metric"].components_[:] = 0
    assert np.array_equal(pipeline.transform(rows), result.pipeline("local").transform(rows))
    assert np.array_equal(predictor.predict(rows), result.predictor().predict(rows))
    assert predictor.predict_proba(rows).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("y", [[True, False], [3, 7], ["x", "y"], pd.Categorical([10, 20])])
def test_predictions_are_spelt_as_the_target_was(y):
    frame = clean_frame().assign(label=lambda frame: pd.Series(y).take(1 * (frame.a > 1)).array)
    predicted = diagnose(frame, "label").predictor().predict(frame)
    assert np.mean(predicted == frame["label"].to_numpy()) > 0.9
    assert {type(label) for label in predicted.tolist()} == {type(pd.Series(y).tolist()[0])}


def test_neighbours_are_the_nearest_rows_under_the_pipeline(result):
    known = messy_frame().dropna(subset="label")
    places = result.pipeline().transform(known)
    distances = cdist(places, places)
    found = result.neighbours(k=2).query("row == 'S-0'")
    assert list(found.columns) == ["row", "rank", "neighbour", "distance"]
    assert found["neighbour"].tolist() == known["ID"].iloc[distances[0].argsort()[1:3]].tolist()
    assert found["distance"].tolist() == pytest.approx(np.sort(distances[0])[1:3])


def test_models_share_the_folds_and_the_predictor_is_the_better_of_ours():
    frame = clean_frame(120).assign(
        label=lambda frame: 3 * frame.a - 2 * frame.b + frame.c + frame.d
    )
    found = diagnose(frame, "label", models=True)
    document, models = found.to_dict(), found.models["mean"]
    assert set(document["models"]) == {"neighbours", "kernel", "linear", "boosting"}
    assert (
        models["linear"] == pytest.approx(1, abs=1e-6)
        and "linear model" in document["model_advice"]
    )
    kernel_wins = models["kernel"] > models["neighbours"]
    assert isinstance(found.predictor()["model"], KernelRegressor) == kernel_wins
    assert "chosen on these same folds" in " ".join(document["notes"])
    euclidean = document["scores"]["euclidean"]
    assert euclidean["rmse"] == pytest.approx(
        np.sqrt(1 - euclidean["mean"]) * frame["label"].std(ddof=0)
    )


def test_with_no_target_no_winner_is_named():
    found = diagnose(clean_frame().drop(columns="label"))
    document = found.to_dict()
    assert (document["task"], document["scores"], document["verdict"]) == ("none", {}, None)
    assert found.verdict is None and found.scores.empty
    assert 0 < document["shared_neighbours"]["mahalanobis"] <= 1
    assert "No target" in repr(found) and "Unusual rows" in found.to_html()
    with pytest.raises(InputError, match="target"):
        found.predictor()


def test_the_summary_and_the_report_give_the_penalty_the_roles_and_the_folds():
    frame = clean_frame().assign(site=np.arange(90) // 6)
    found = diagnose(frame, "label", roles={"site": "group", "d": "aside"})
    for text in (" ".join(repr(found).split()), found.to_html()):
        for part in ("λ = ", "Group: “site”", "Set aside: “d”", "one value in “site” share a fold"):
            assert part in text


def test_a_notebook_shows_a_short_report_with_names_as_text():
    found = diagnose(awkward_frame(), "<i>label</i>")
    html = found._repr_html_()
    assert found.verdict.headline in html and len(html) < 10_000
    assert "&lt;i&gt;label" in html and "<i>label" not in html and "<b>x" not in html


@pytest.mark.parametrize(
    ("shape", "n_pairs"),
    [((40, 5), None), ((40, 5), 14), ((40, 5), 15), ((12, 11), None), ((12, 12), None)],
)
def test_the_library_warns_of_an_underdetermined_fit_exactly_when_there_is_a_finding(
    shape, n_pairs
):
    X, y = correlated(*shape)
    study = study_of(pd.DataFrame(X).add_prefix("x").assign(label=y))
    codes = [finding.code for finding in result_of(study, n_pairs=n_pairs).findings]
    with warnings.catch_warnings(record=True, action="always", category=MetricWarning) as caught:
        ClosedFormMetric(n_pairs or "all", random_state=0).fit(X, y)
    warned = any("underdetermined" in str(warning.message) for warning in caught)
    assert ("underdetermined" in codes) == warned == (n_pairs == 14 or shape == (12, 12))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"table": [1, 2, 3]}, "no table"),
        ({"table": pd.DataFrame()}, "no column"),
        ({"target": "lable"}, "Did you mean “label”"),
        ({"target": np.arange(7)}, "7 values"),
        ({"roles": {"a": "feature"}}, "'number'"),
        ({"roles": {"label": "aside"}}, "both"),
        ({"task": "regression"}, "'numeric'"),
        ({"k": 2.5}, "k=2.5"),
        ({"table": clean_frame().assign(a=[{"b": 1}] * 90)}, "“a” holds nested"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        diagnose(**{"table": clean_frame(), "target": "label"} | arguments)


def test_a_diagnosis_is_quiet_loads_no_app_and_gives_blas_its_threads_back():
    code = """if True:
        import sys, numpy as np, metricviz
        assert not {"pandas", "sklearn"} & set(sys.modules)
        import scipy.linalg
        from threadpoolctl import threadpool_info, threadpool_limits
        threadpool_limits(2, "blas")
        metricviz.diagnose(np.random.default_rng(0).normal(size=(20, 30)), 0, progress=False)
        print({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"})
        print({"streamlit", "plotly"} & set(sys.modules))
    """
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert (run.stdout.split(), run.stderr) == (["{2}", "set()"], "")


@pytest.mark.parametrize(
    "spell",
    [
        lambda days: days.dt.strftime("%Y%m%d").astype(int),
        lambda days: days.astype(str).astype("category"),
    ],
    ids=["whole numbers", "categorical"],
)
def test_dates_are_dates_in_a_frame_as_they_are_in_a_file(spell):
    frame = random_walks(0)
    assert diagnose(frame.assign(day=spell(frame["day"])), "y").split == "time"


def test_values_that_are_a_column_do_not_stay_a_feature():
    frame = clean_frame()
    for values in (frame["label"].to_numpy(), frame["label"].astype("category").rename("y")):
        assert diagnose(frame, values).roles["label"] == "target"


def test_a_code_is_found_without_its_leading_zeros():
    encoder = TableEncoder(categories=["zip"]).fit(pd.DataFrame({"zip": ["01", "02", "10"]}))
    assert encoder.transform(pd.DataFrame({"zip": [1, 2, 10]})).tolist() == np.eye(3).tolist()


@pytest.mark.parametrize("separate", [True, False])
def test_the_snippet_of_a_frame_rebuilds_its_pipeline(separate):
    frame = messy_frame().rename(columns={"label": "label ", "a": 0})
    y = frame.pop("label ").to_numpy() if separate else "label "
    found = diagnose(frame, y, roles={"visits": "category"}, seed=3)
    names = {"table": frame, "y": y}
    exec(snippet(found._inquiry.study, found._inquiry.distance, found._inquiry.settings), names)
    used = frame[pd.notna(y if separate else frame[y])]
    assert np.array_equal(names["transformed"], found.pipeline().transform(used))
