import numpy as np
import pytest
from scipy.spatial.distance import cdist

from metricviz.core.robust import Ruler, reach
from metricviz.estimators.unusual import UnusualRows
from tests import oracles
from tests.making import correlated
from tests.rows import spectra


def own(X, groups=None):
    return UnusualRows().fit(X, groups=groups).examine(X, own=True)


def normal(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize("n_columns", [4, 70])
def test_the_ruler_measures_by_the_whole_penalized_inverse(n_columns):
    X, new = np.split(correlated(60, n_columns)[0], [40])
    ruler = Ruler(X, np.ones(n_columns), np.ones(n_columns, dtype=bool))
    known, rows = ((each - X.mean(axis=0)) / X.std(axis=0) for each in (X, new))
    inverse = oracles.penalized_inverse(known, 40 * 0.3) * 40 * 1.3
    distances = cdist(rows, known, "mahalanobis", VI=inverse)
    points, landmarks = (ruler.points(each) * ruler.scalings(np.array([0.3])) for each in (new, X))
    assert reach(points, landmarks, 0.25) == pytest.approx(np.sort(distances)[:, 10])
    by_column = ruler.by_column(points - landmarks[0])
    assert np.linalg.norm(by_column, axis=1) == pytest.approx(distances[:, 0])


@pytest.mark.parametrize("shape", [(400, 2), (400, 6), (100, 150)])
@pytest.mark.parametrize("share", [0.01, 0.1, 0.25])
def test_a_far_clump_is_flagged_and_no_other_row(shape, share):
    X, clump = normal(shape), np.arange(shape[0]) < share * shape[0]
    X[clump] = X[clump] / 3 + 12
    found = own(X)
    assert found.flagged[clump].all() and found.flagged[~clump].sum() <= 1


@pytest.mark.parametrize("n_rows", [3, 15, 45])
def test_a_tight_clump_beside_the_trend_is_flagged_though_each_value_is_usual(n_rows):
    X = normal((300, 1), seed=2) + 0.1 * normal((300, 6), seed=1)
    X[:n_rows] = 0.3 * X[:n_rows] + [1, -1, 0, 0, 0, 0]
    assert np.flatnonzero(own(X).flagged).tolist() == [*range(n_rows)]


@pytest.mark.parametrize("shape", [(300, 1), (300, 6), (60, 40), (40, 200)])
def test_clean_tables_get_next_to_no_flags(shape):
    assert sum(own(normal(shape, seed)).flagged.sum() for seed in range(8)) <= 4


@pytest.mark.parametrize("centres", [[[0, 0], [10, 0], [5, 9]], [[0, 0], [10, 0], [100, 0]]])
def test_three_equal_clusters_are_not_odd(centres):
    X = normal((300, 4)) + np.repeat(centres, 100, axis=0) @ np.eye(2, 4)
    assert own(X).flagged.sum() <= 1


def test_whole_numbers_that_mostly_tie_are_not_odd():
    rng = np.random.default_rng(0)
    assert not own(rng.binomial(4, 0.5, size=(500, 3))).flagged.any()
    assert own(np.c_[normal((500, 2)), rng.poisson(0.05, 500)]).flagged.sum() <= 1


def test_a_wild_value_does_not_mask_a_milder_one_and_units_do_not_matter():
    X = normal((200, 3))
    X[:2, 0] = 1e12, 20
    assert np.flatnonzero(own(X).flagged).tolist() == [0, 1]
    assert own((X + 5) * [1e-9, 1, 1e9]).scores[1:] == pytest.approx(own(X).scores[1:], abs=1e-4)


def test_a_spiked_spectrum_is_flagged_and_its_channel_is_blamed():
    X = spectra(100).filter(like="nm").to_numpy(copy=True)
    X[7, 20] += 0.05
    found = own(X)
    assert (found.scores.argmax(), found.flagged[7], found.blamed_columns[7, 0]) == (7, True, 20)


def test_rows_in_the_hole_of_a_ring_rank_first_unless_they_vouch_for_each_other():
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 400)
    X = np.c_[np.cos(angles), np.sin(angles)] + 0.03 * normal((400, 2))
    X[:12] = 0.01 * normal((12, 2))
    as_a_group, as_strangers = own(X, groups=np.arange(400) // 12).scores, own(X).scores
    assert as_a_group[:12].min() > as_a_group[12:].max()
    assert as_strangers[:12].max() < as_strangers[12:].max()


def test_columns_that_nearly_repeat_each_other_get_next_to_no_flags():
    tables = (normal((200, 1), seed) + 0.1 * normal((200, 50), seed + 9) for seed in range(1, 7))
    assert sum(own(X).flagged.sum() for X in tables) <= 3
