"""Each lesson's claim, at every position of its control, on two draws of its data."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from metricviz.checks.findings import findings
from metricviz.cli import main
from metricviz.examples.generated import bumps
from metricviz.explore.closed_form import ALL_PAIRS, raw_fit
from metricviz.lessons import LESSONS
from metricviz.ui.session.links import from_query, to_query
from metricviz.views.built_in import built_in_study

draws = pytest.mark.parametrize("draw", range(2))


@cache
def outcomes(number, draw=0):
    lesson = LESSONS[number - 1]
    found = [lesson.run(value, draw) for value in lesson.choices.values()]
    assert all(from_query(to_query(outcome.view)).view == outcome.view for outcome in found)
    return found


def facts(number, draw=0):
    return [outcome.facts for outcome in outcomes(number, draw)]


def falls(positions, name):
    return all(before[name] > after[name] for before, after in pairwise(positions))


@draws
def test_every_copy_of_a_feature_costs_euclid_and_not_mahalanobis(draw):
    found = facts(1, draw)
    assert [at["euclidean weight"] for at in found] == pytest.approx(range(1, 9))
    assert [at["mahalanobis weight"] for at in found] == pytest.approx([1] * 8)
    assert found[-1]["euclidean accuracy"] < found[0]["euclidean accuracy"] - 0.05
    assert len({at["mahalanobis accuracy"] for at in found}) == 1
    assert all(at["euclidean accuracy"] < at["mahalanobis accuracy"] for at in found[2:])


@draws
def test_inverting_blows_up_noise_and_the_penalty_stops_it(draw):
    plain, *penalized = found = facts(2, draw)
    assert plain["noise in the data"] < 0.1 and plain["noise in the distance"] > 0.9
    assert falls(found, "noise in the distance") and found[-1]["noise in the distance"] < 0.1
    assert all(at["accuracy"] > plain["accuracy"] + 0.15 for at in penalized)


@draws
def test_the_penalty_runs_from_mahalanobis_to_euclidean(draw):
    found = facts(3, draw)
    assert found[0]["mahalanobis"] > 0.98 and found[-1]["euclidean"] > 0.98
    assert falls(found, "mahalanobis") and falls(found[:0:-1], "euclidean")
    assert found[4]["top k"] > max(found[4]["mahalanobis"], found[4]["euclidean"])


def test_the_drawn_weights_add_up_to_the_stated_dimension():
    for outcome in outcomes(3):
        (curve,) = (m for m in outcome.pictures[0]["marks"] if m.get("name") == "Penalized")
        stated = outcome.text.split("effective dimension of **")[1].split("**")[0]
        assert float(stated) == pytest.approx(sum(w**2 for w in curve["y"]), rel=0.05)


@draws
def test_centring_changes_the_neighbours_and_can_hurt(draw):
    for at in facts(4, draw):
        assert at["changed"] > 0.5
        assert at["centred accuracy"] < at["uncentred accuracy"] - 0.1


@draws
def test_the_regression_recovers_b(draw):
    for at in facts(5, draw):
        assert at["error"] < 1e-9


@draws
def test_noise_makes_negative_eigenvalues_and_clipping_has_a_price(draw):
    clean, *noisy = found = facts(6, draw)
    assert clean["negative"] == 0 and clean["clipped"] < 1e-9
    assert falls(found[::-1], "before clipping") and falls(found[::-1], "clipped")
    for at in noisy:
        assert at["negative"] > 0 and at["before clipping"] < at["optimal"] < at["clipped"]


def test_the_clipping_lesson_links_to_the_fit_that_it_draws():
    for outcome in outcomes(6):
        opened = raw_fit(built_in_study(outcome.view), ALL_PAIRS)
        assert opened.raw_loss == outcome.facts["before clipping"]


@draws
def test_near_pairs_fit_worse_and_find_better_neighbours(draw):
    assert facts(7, draw)[0]["all accuracy"] > 0.9 and facts(7, draw)[-1]["all accuracy"] < 0.65
    for outcome in outcomes(7, draw):
        at = outcome.facts
        assert at["all loss"] < at["near loss"]
        assert at["near accuracy"] > at["all accuracy"] + 0.02
        assert at["guess"] == pytest.approx(5 / 9, abs=0.05)


@pytest.mark.parametrize(("step", "n_irrelevant"), [(0, 2), (1, 2), (2, 4), (None, 4), (20, 10)])
def test_released_steps_of_the_near_pairs_lesson_keep_their_meaning(step, n_irrelevant):
    assert built_in_study(LESSONS[6].outcome_at(step).view).dataset.n_features == 2 + n_irrelevant


@draws
def test_shuffled_folds_flatter_neighbours(draw):
    found = facts(8, draw)
    assert falls(found, "own votes") and found[0]["own votes"] > 0.7
    assert all(at["shuffled"] > at["grouped"] + 0.1 for at in found)


def test_the_link_of_the_folds_lesson_is_warned_of_its_patients():
    study = built_in_study(outcomes(8)[2].view)
    assert "ungrouped" in {finding.code for finding in findings(study)}


@draws
def test_kiosks_hide_from_the_plain_ring_and_not_from_the_robust_one(draw):
    found = facts(9, draw)
    assert [at["robust"] for at in found] == [1, 2, 4, 8, 14, 20]
    assert found[0]["plain"] == 1 and found[-2]["plain"] == found[-1]["plain"] == 0
    assert max(at["robust cafés"] for at in found) <= 1


@draws
def test_the_drawn_fit_is_scikit_learns_ridge_and_the_bars_are_its_degrees_of_freedom(draw):
    for outcome in outcomes(10, draw):
        frame, penalty = built_in_study(outcome.view).dataset.source.frame, outcome.view.penalty
        X, ridge = frame.filter(like="bump").to_numpy(), Ridge(penalty, solver="svd")
        (_, curve, _), (bars,) = (picture["marks"] for picture in outcome.pictures)
        expected = ridge.fit(X, frame["height"]).predict(bumps(np.linspace(0, 1, 120)))
        assert curve["y"] == pytest.approx(expected, abs=1e-3)
        freedom = np.trace(ridge.fit(X, np.eye(len(X))).predict(X)) - 1  # less the intercept's
        assert sum(bars["y2"]) == pytest.approx(freedom, rel=1e-3)
    misses = [at["miss"] for at in facts(10, draw)]
    assert min(misses) < 0.7 * min(misses[0], misses[-1])


def test_released_links_open_their_lessons():
    topics = "Correlation,Noise,λ and top-k,Centring,Regression,Clipping,Near pairs,Folds,Odd rows"
    assert [lesson.topic for lesson in LESSONS[:9]] == topics.split(",")


def test_the_bars_of_the_folds_lesson_average_the_stated_share():
    for outcome in outcomes(8):
        shares = outcome.pictures[0]["marks"][0]["y2"]
        assert f"cast **{np.mean(shares):.0%}** of the votes" in outcome.text


def test_the_command_refuses_a_file_that_it_cannot_write(tmp_path, capsys):
    assert main(["lessons", "--html", str(tmp_path / "absent" / "lessons.html")]) == 2
    assert "Name a file in a folder that exists" in capsys.readouterr().err
