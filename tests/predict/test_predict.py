"""Probabilities are true rates, and ranges hold, on rows that no fit has seen."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score

from metricviz import InputError, MetricWarning, diagnose
from metricviz.core.calibration import half_widths


def features(n_rows, seed, n_columns=3):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("x"), rng


def rare_class(n_rows, seed):
    frame, rng = features(n_rows, seed)
    chances = 1 / (1 + np.exp(3.8 - 1.5 * frame.x0))
    return frame.assign(y=np.where(rng.random(n_rows) < chances, "ill", "well")), chances


def prices(n_rows, seed):
    frame, rng = features(n_rows, seed)
    return frame.assign(y=np.exp(0.7 * frame.x0 + rng.normal(0, 0.25, n_rows)))


def holds(found, truth):
    return ((found["low"] <= truth) & (truth <= found["high"])).to_numpy()


@pytest.fixture(scope="module")
def priced():
    return diagnose(prices(400, 0), "y")


def test_a_rare_class_gets_its_true_rate_and_only_the_decision_moves():
    (known, _), (new, chances) = rare_class(600, 0), rare_class(3_000, 1)
    result = diagnose(known, "y")
    found, predictor = result.predict(new), result.predictor()
    assert result.verdict.measure == "balanced_accuracy"
    assert list(found) == ["row", "prediction", "probability of ill", "probability of well"]
    assert found["probability of ill"].mean() == pytest.approx(chances.mean(), abs=0.015)
    assert np.abs(found["probability of ill"] - chances).mean() < 0.03
    assert balanced_accuracy_score(new.y, found["prediction"]) > 0.7
    assert predictor.predict_proba(new) == pytest.approx(found.iloc[:, 2:].to_numpy())
    assert predictor.predict(new).tolist() == found["prediction"].tolist()


@pytest.mark.parametrize("n_columns", [50, 200])
def test_noise_gives_the_base_rate_and_the_mean_however_wide(n_columns):
    gaps, scores = [], []
    for seed in range(3):
        frame, rng = features(380, seed, n_columns)
        y = rng.normal(size=380)
        classes = diagnose(frame[:80], y[:80] > 0, folds=3).predictor("local")
        gaps.append(np.abs(classes.predict_proba(frame[80:])[:, 1] - np.mean(y[:80] > 0)).mean())
        numbers = diagnose(frame[:80], y[:80], folds=3).predictor("local")
        scores.append(numbers.score(frame[80:], y[80:]))
    assert np.mean(gaps) < 0.03 and np.mean(scores) > -0.05


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_ranges_hold_at_their_level_also_for_the_largest_predictions(priced, level):
    new = prices(3_000, 1)
    found = priced.predict(new, level)
    top, widths = found["prediction"].rank(pct=True) > 0.8, found["high"] - found["low"]
    assert holds(found, new.y).mean() == pytest.approx(level, abs=0.05)
    assert holds(found, new.y)[top].mean() > level - 0.12
    assert widths[top].mean() > 2 * widths[~top].mean() and found["low"].min() >= 0
    assert found["prediction"].to_numpy() == pytest.approx(priced.predictor().predict(new))
    assert "kernel" in found.attrs["model"]


def test_own_rows_are_predicted_as_new_ones_are(priced):
    known, found = prices(400, 0), priced.predict()
    assert found.index.equals(known.index)
    assert 0.86 < holds(found, known.y).mean() < 0.95
    seen = priced.predictor().predict(known)
    assert np.mean((found["prediction"] - known.y) ** 2) > np.mean((seen - known.y) ** 2)


@pytest.mark.parametrize("options", [{"sample": 100}, {"row_order": True}], ids=str)
def test_rows_that_are_not_scored_are_predicted_too(options):
    known = prices(200, 0)
    known.loc[5, "y"] = np.nan
    found = diagnose(known, "y", folds=3, **options).predict()
    assert found.notna().all(axis=None) and 0.8 < holds(found, known.y).mean() < 0.98


def visits(n_patients, seed):
    frame, rng = features(n_patients, seed)
    frame["y"] = frame.x0 + rng.normal(size=n_patients)
    frame = frame.loc[frame.index.repeat(6)].rename_axis("patient").reset_index()
    return frame + rng.normal(0, 0.05, frame.shape) * (frame.columns != "patient")


def test_with_groups_ranges_hold_for_new_subjects():
    new = visits(500, 1)
    found = diagnose(visits(60, 0), "y", roles={"patient": "group"}).predict(new)
    assert 0.83 < holds(found, new.y).mean() < 0.97 and "new groups" in found.attrs["note"]


@pytest.mark.parametrize("task", ["classes", "numeric"])
def test_a_guessed_subject_counts_only_when_it_comes_again(task):
    effects = np.random.default_rng(0).normal(size=200)

    def rows(codes, seed):
        frame, rng = features(len(codes), seed)
        y = effects[codes] + rng.normal(0, 0.2, len(codes))
        return frame.assign(code=[f"P{n:03}" for n in codes], y=y > 0 if task == "classes" else y)

    known, again = rows(np.arange(50).repeat(6), 0), rows(np.arange(50), 1)
    mixed, result = pd.concat([again, rows(np.arange(50, 200), 2)]), diagnose(known, "y", folds=3)
    predictor, found = pickle.loads(pickle.dumps(result.predictor())), result.predict(mixed)
    assert result.roles["code"] == "group" and predictor.score(again, again.y) > 0.8
    assert predictor.predict(mixed).tolist() == pytest.approx(found["prediction"].tolist())
    strangers = found["probability of True" if task == "classes" else "prediction"][50:]
    assert np.abs(strangers - known.y.mean()).mean() < 0.05
    assert clone(predictor).fit(known, known.y).score(again, again.y) > 0.8


def test_a_row_from_within_the_known_period_is_predicted_from_its_time():
    frame, rng = features(360, 0, 1)
    frame = frame.assign(
        day=pd.date_range("2020-01-01", periods=360), y=rng.normal(size=360).cumsum()
    )
    known, between = frame[::2], frame[1:-1:2]
    result = diagnose(known, "y", roles={"day": "time"}, folds=3)
    assert result.predictor().score(between, between.y) > 0.7
    assert result.predict(between)["prediction"].to_numpy() == pytest.approx(
        result.predictor().predict(between)
    )


def test_too_few_rows_or_groups_for_a_level_give_no_range():
    result = diagnose(visits(12, 0), "y", roles={"patient": "group"}, folds=3)
    assert result.predict(visits(3, 1), 0.9).notna().all(axis=None)
    with pytest.warns(MetricWarning, match="19 groups"):
        found = result.predict(visits(3, 1), 0.95)
    assert found[["low", "high"]].isna().all(axis=None) and found["prediction"].notna().all()


def test_several_targets_are_named():
    frame = prices(80, 0).assign(z=lambda frame: frame.x1 * 1e6)
    found = diagnose(frame, ["y", "z"], folds=2).predict(frame[:3])
    parts = ("prediction", "low", "high")
    assert list(found) == ["row", *(f"{part} of {name}" for name in "yz" for part in parts)]


def test_what_cannot_be_predicted_is_refused(priced):
    for level in (90, 0, "high"):
        with pytest.raises(InputError, match="between 0 and 1"):
            priced.predict(level=level)
    with pytest.raises(InputError, match="target"):
        diagnose(prices(40, 0)).predict()


def test_half_widths_match_the_literal_formula():
    hidden, misses, new = np.random.default_rng(0).normal(size=(3, 400))

    def usual(value, without=None):
        others = np.delete(np.arange(400), [] if without is None else without)
        alike = others[np.argsort(np.abs(hidden[others] - value))[:40]]
        return np.abs(misses[alike]).mean() + 0.01 * np.abs(misses).mean()

    ratios = sorted(abs(misses[row]) / usual(hidden[row], row) for row in range(400))
    expected = [ratios[361 - 1] * usual(value) for value in new]  # ⌈0.9 × 401⌉
    assert half_widths(hidden, misses, 400, new, 0.9) == pytest.approx(expected)
