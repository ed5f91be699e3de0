"""Each lesson's claim, on several draws of its data."""

import pytest

from metricviz.lessons import LESSONS
from metricviz.ui.links import from_query, to_query

pytestmark = pytest.mark.parametrize("draw", range(5))


def facts(number, value, draw):
    lesson = LESSONS[number - 1]
    assert value in lesson.choices.values()
    outcome = lesson.run(value, draw)
    assert from_query(to_query(outcome.view)).view == outcome.view
    return outcome.facts


def test_correlated_features_get_counted_twice(draw):
    one, two, many = (facts(1, copies, draw) for copies in (1, 2, 8))
    assert two["euclidean weight"] == pytest.approx(2)
    assert many["mahalanobis weight"] == pytest.approx(1)
    assert many["euclidean accuracy"] < many["mahalanobis accuracy"] == one["mahalanobis accuracy"]


def test_inverting_blows_up_noise_and_the_penalty_stops_it(draw):
    plain, penalized = facts(2, 0.0, draw), facts(2, 1000.0, draw)
    assert plain["noise in the data"] < 0.1 and plain["noise in the distance"] > 0.9
    assert penalized["noise in the distance"] < 0.25
    assert penalized["accuracy"] > plain["accuracy"] + 0.2


def test_the_penalty_runs_from_mahalanobis_to_euclidean(draw):
    low, middle, high = (facts(3, penalty, draw) for penalty in (0.01, 100.0, 1e6))
    assert low["mahalanobis"] > 0.98 and high["euclidean"] > 0.98
    assert middle["top k"] > max(middle["mahalanobis"], middle["euclidean"])


def test_centring_changes_the_neighbours_and_can_hurt(draw):
    found = facts(4, True, draw)
    assert found["changed"] > 0.5
    assert found["centred accuracy"] < found["uncentred accuracy"] - 0.1


@pytest.mark.parametrize("size", [2, 10])
def test_the_regression_recovers_b_but_a_only_up_to_rotation(size, draw):
    found = facts(5, size, draw)
    assert max(found["B error"], found["A error after rotation"]) < 1e-7
    assert found["A error"] > 0.1


def test_noise_makes_negative_eigenvalues_and_clipping_costs_by_units(draw):
    clean, noisy = facts(6, 0.0, draw), facts(6, 0.5, draw)
    assert clean["negative"] == 0 == clean["clipped, raw units"]
    assert noisy["negative"] > 0
    clipped = noisy["clipped, raw units"], noisy["clipped, standardised"]
    assert noisy["before clipping"] < noisy["optimal"] < min(clipped)
    assert max(clipped) > 1.1 * min(clipped)


def test_near_pairs_fit_worse_and_find_better_neighbours(draw):
    found = facts(7, 4, draw)
    assert found["closed_form_optimal loss"] < found["local loss"]
    assert found["local accuracy"] > found["closed_form_optimal accuracy"] + 0.1
