import numpy as np
import pytest

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.view import View
from metricviz.evaluation.intervals import mean_interval, score_interval, standard_error
from metricviz.evaluation.verdict import reach_verdict
from tests.making import clean_frame, result_of, study_of

N_ROWS = 300


@pytest.fixture(scope="module")
def folds():
    return study_of(clean_frame(N_ROWS)).folds


def right_on(count):
    return (np.arange(N_ROWS) < count).astype(float)


def verdict_for(folds, baseline=100, **counts):
    scores = {name: right_on(count) for name, count in counts.items()}
    return reach_verdict(scores, right_on(baseline), folds)


def test_a_clear_lead_wins(folds):
    verdict = verdict_for(folds, euclidean=200, mahalanobis=190, local=270)
    assert verdict.distance.name == "local"
    assert verdict.gain.mean == pytest.approx(70 / N_ROWS)


def test_a_small_lead_keeps_euclidean(folds):
    verdict = verdict_for(folds, euclidean=200, local=204)
    assert verdict.headline == "No real difference: keep Euclidean"


def test_euclidean_can_win(folds):
    assert verdict_for(folds, euclidean=270, local=200).headline == "Euclidean wins: keep it"


def test_beating_euclidean_is_not_enough_without_beating_a_guess(folds):
    assert not verdict_for(folds, baseline=250, euclidean=180, local=250).has_winner


def test_the_simpler_of_two_close_winners_is_named(folds):
    verdict = verdict_for(folds, euclidean=200, mahalanobis=269, local=270)
    assert verdict.distance.name == "mahalanobis"


def test_more_challengers_widen_the_interval(folds):
    assert mean_interval(right_on(20), folds, 6).low < mean_interval(right_on(20), folds, 1).low


def test_the_error_is_at_least_nadeau_and_bengio_s(folds):
    values = np.random.default_rng(0).normal(size=N_ROWS) + folds.fold_of
    means = [values[folds.fold_of == number].mean() for number in range(5)]
    expected = np.sqrt((1 / 5 + 1 / 4) * np.var(means, ddof=1))
    assert standard_error(values, folds) == pytest.approx(expected)


def test_a_perfect_score_keeps_some_doubt(folds):
    interval = score_interval(right_on(N_ROWS), folds)
    assert 0.9 < interval.low < 0.995
    assert interval.high == 1


def test_the_synthetic_setup_finds_the_closed_form():
    comparison = result_of(built_in_study(View(data="synthetic"))).comparison
    assert comparison.verdict.distance.name == "closed_form"
    assert comparison.ranked[0].true_neighbours == pytest.approx(1)


def test_every_distance_scores_at_chance_on_noise():
    frame = clean_frame(300)
    frame["label"] = np.random.default_rng(0).permutation(frame["label"].to_numpy())
    comparison = result_of(study_of(frame), rivals=True).comparison
    assert len(comparison.ranked) == 9
    assert all(score.interval.low < 1 / 3 < score.interval.high for score in comparison.ranked)
    assert not comparison.verdict.has_winner
