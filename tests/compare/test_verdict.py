from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import sem, t

from metricviz import diagnose
from metricviz.compare.signal import Signal
from metricviz.compare.verdict import reach_verdict
from metricviz.study.intervals import Estimate, score_interval
from metricviz.table.target import Measure
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from tests.making import clean_frame, diagnosis_of, result_of, study_of

N_ROWS = 300


@pytest.fixture(scope="module")
def folds():
    return study_of(clean_frame(N_ROWS)).folds


def right_on(count, start=0):
    return np.roll(np.arange(N_ROWS) < count, start).astype(float)


def verdict_for(folds, baseline=100, signal=Signal.FULL, **counts):
    scores = {name: right_on(*np.atleast_1d(count)) for name, count in counts.items()}
    return reach_verdict(scores, right_on(baseline), folds, signal)


def test_a_large_lead_is_clear(folds):
    verdict = verdict_for(folds, euclidean=150, mahalanobis=140, local=280)
    assert (verdict.distance, verdict.confidence) == ("local", "clear")
    assert verdict.beats_euclidean and "clearly" in verdict.headline
    assert verdict.gain.mean == pytest.approx(130 / N_ROWS)


def test_an_unproven_lead_is_advised_all_the_same(folds):
    verdict = verdict_for(folds, euclidean=200, local=(217, 30))
    assert (verdict.distance, verdict.confidence) == ("local", "likely")
    assert verdict.gain.low < 0 and not verdict.beats_euclidean


@pytest.mark.parametrize(
    ("local", "headline"),
    [
        (201, "Use Local metric, though Euclidean is about as good"),
        ((201, 30), "Use Local metric, though its lead may be luck"),
        ((200, 30), "Keep Euclidean: no other distance is clearly better"),
        ((199, 30), "Keep Euclidean: no other distance is clearly better"),
    ],
)
def test_a_toss_up_still_gives_one_piece_of_advice(folds, local, headline):
    verdict = verdict_for(folds, euclidean=200, local=local)
    assert (verdict.headline, verdict.confidence) == (headline, "toss_up")


def test_the_advice_never_scores_under_euclidean(folds):
    rng = np.random.default_rng(0)
    for _ in range(100):
        names = ["euclidean", "mahalanobis", "closed_form", "local"]
        counts = {name: (rng.integers(190, 230), rng.integers(40)) for name in names}
        verdict = verdict_for(folds, **counts)
        assert counts[verdict.distance][0] >= counts["euclidean"][0]
        assert verdict.distance == "euclidean" or verdict.gain.mean > 0


def test_a_distance_that_clearly_leads_the_local_metric_is_advised(folds):
    assert verdict_for(folds, euclidean=200, local=220, mahalanobis=260).distance == "mahalanobis"


@pytest.mark.parametrize("signal", [Signal.FULL, Signal.NONE])
def test_the_best_challenger_is_the_one_with_the_best_score(folds, signal):
    verdict = verdict_for(folds, signal=signal, euclidean=280, mahalanobis=262, local=260)
    assert (verdict.distance, verdict.challenger) == ("euclidean", "mahalanobis")


def test_euclidean_can_win(folds):
    verdict = verdict_for(folds, euclidean=280, local=150)
    assert (verdict.distance, verdict.confidence) == ("euclidean", "clear")
    assert not verdict.beats_euclidean


def test_with_no_signal_the_advice_is_euclidean(folds):
    verdict = verdict_for(folds, signal=Signal.NONE, euclidean=90, local=115)
    assert (verdict.distance, verdict.confidence) == ("euclidean", "no_signal")


def test_beating_euclidean_is_not_enough_without_beating_a_guess(folds):
    verdict = verdict_for(folds, baseline=250, euclidean=120, local=250)
    assert not verdict.beats_euclidean and verdict.confidence == "toss_up"
    assert "no better than guessing" in verdict.headline


def test_a_tie_goes_to_the_simpler_distance(folds):
    verdict = verdict_for(folds, euclidean=200, closed_form_optimal=270, closed_form=270)
    assert verdict.distance == "closed_form"


def test_a_noisy_top_score_gives_way_to_the_local_metric_and_says_why(folds):
    verdict = verdict_for(folds, euclidean=200, mahalanobis=(232, 40), local=229)
    assert verdict.distance == "local"
    assert verdict.explanation.startswith("Local metric scores 0.763 in accuracy, against 0.667")
    assert verdict.explanation.endswith("Mahalanobis scores 0.010 more, which may be luck.")


def test_the_margin_is_a_widened_t_interval_between_rows_or_between_groups(folds):
    values = np.random.default_rng(0).normal(size=N_ROWS)
    assert Estimate(values, folds).margin() == pytest.approx(1.3 * t.ppf(0.975, 299) * sem(values))
    groups = replace(folds, units=np.arange(N_ROWS) // 10)
    means = values.reshape(30, 10).mean(axis=1)
    assert Estimate(values, groups).margin() == pytest.approx(1.3 * t.ppf(0.975, 29) * sem(means))


def test_in_time_folds_the_spread_between_periods_counts(folds):
    values = np.random.default_rng(0).normal(size=N_ROWS) + folds.fold_of
    means = [values[folds.fold_of == number].mean() for number in range(5)]
    in_time = replace(folds, times=1.0 * folds.fold_of)
    assert Estimate(values, in_time).margin() == pytest.approx(1.3 * t.ppf(0.975, 4) * sem(means))


def test_a_perfect_score_keeps_some_doubt(folds):
    interval = score_interval(right_on(N_ROWS), folds, Measure.ACCURACY)
    assert 0.9 < interval.low < 0.995
    assert interval.high == 1


def test_the_synthetic_setup_finds_the_closed_form():
    comparison = result_of(built_in_study(View(data="synthetic"))).comparison()
    assert comparison.ranked[0].name == "closed_form" and comparison.verdict.beats_euclidean
    assert comparison.ranked[0].true_neighbours == pytest.approx(1)


def test_every_distance_scores_at_chance_on_noise():
    frame = clean_frame(300)
    frame["label"] = np.random.default_rng(0).permutation(frame["label"].to_numpy())
    comparison = result_of(study_of(frame), rivals=True).comparison()
    assert len(comparison.ranked) == 10
    assert all(score.interval.low < 1 / 3 < score.interval.high for score in comparison.ranked)
    assert (comparison.verdict.distance, comparison.verdict.confidence) == (
        "euclidean",
        "no_signal",
    )


def test_a_rival_that_cannot_be_fitted_is_left_out_with_a_note():
    frame = clean_frame(30)[["label"]].assign(a=np.tile(["x", "y", "z"], 10))
    result = diagnosis_of(study_of(frame), rivals=True)
    assert "lda" not in result.scores.index and "nca" in result.scores.index
    assert any(note.startswith("LDA is left out") for note in result._inquiry.notes)


@pytest.mark.parametrize("at_random", [False, True])
def test_judged_pairs_have_a_signal_unless_they_are_random(at_random):
    rng, frame = np.random.default_rng(0), clean_frame(120)
    row, other = rng.choice(np.array(np.triu_indices(120, 1)), 900, replace=False, axis=1)
    alike = np.abs(frame["a"].to_numpy()[row] - frame["a"].to_numpy()[other]) < 1
    alike = rng.permutation(alike) if at_random else alike
    pairs = pd.DataFrame({"row": row, "other": other, "alike": alike})
    result = diagnose(frame.drop(columns="label"), pairs=pairs)
    assert result.verdict.confidence == ("no_signal" if at_random else "clear")
    assert "-NN" not in result.to_dict()["notes"][0]
