import numpy as np
import pytest
from scipy.linalg import sqrtm
from scipy.spatial.distance import cdist

from metricviz.core.robust import Ruler
from metricviz.estimators.unusual import UnusualRows
from tests import oracles
from tests.making import correlated
from tests.rows import spectra


def own(X, groups=None):
    return UnusualRows().fit(X, groups=groups).examine(X, own=True)


def normal(shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def standardised_and_inverse(X, new, penalty):
    known, rows = ((each - X.mean(axis=0)) / X.std(axis=0) for each in (X, new))
    return known, rows, oracles.penalized_inverse(known, len(X) * penalty) * len(X) * (1 + penalty)


@pytest.mark.parametrize("n_columns", [4, 70])
def test_the_ruler_measures_by_the_whole_penalized_inverse_and_blames_by_its_root(n_columns):
    X, new = np.split(correlated(60, n_columns)[0], [40])
    ruler = Ruler(X, np.ones(n_columns, dtype=bool))
    known, rows, inverse = standardised_and_inverse(X, new, 0.3)
    points, others = (ruler.points(each) * np.sqrt(ruler.weights(0.3)) for each in (new, X))
    assert cdist(points, others) == pytest.approx(cdist(rows, known, "mahalanobis", VI=inverse))
    assert ruler.by_column(points) == pytest.approx(rows @ sqrtm(inverse).real)


@pytest.mark.parametrize("n_columns", [4, 70])
def test_a_row_with_gaps_is_as_far_out_as_on_the_cells_that_it_has(n_columns):
    X, new = np.split(correlated(60, n_columns)[0], [40])
    new[np.random.default_rng(0).random(new.shape) < 0.2] = np.nan
    ruler = Ruler(X, np.ones(n_columns, dtype=bool))
    for row, square in zip(new, ruler.points(ruler.filled(new, 0.1)) ** 2, strict=True):
        has = ~np.isnan(row)
        _, offset, inverse = standardised_and_inverse(X[:, has], row[has], 0.1)
        assert square @ ruler.weights(0.1) == pytest.approx(offset @ inverse @ offset, rel=1e-4)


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


LONG_TAILS = {
    "mild": lambda rng: rng.lognormal(3, 0.4, (300, 4)),
    "money": lambda rng: rng.lognormal(8, 1, (300, 4)),
    "related": lambda rng: np.exp(rng.normal(size=(300, 1)) + 0.3 * rng.normal(size=(300, 4))),
    "counts": lambda rng: rng.poisson(rng.lognormal(2, 1, (300, 4))).astype(float),
    "zeros": lambda rng: rng.lognormal(5, 1, (300, 4)) * (rng.random((300, 4)) > 0.15),
}


@pytest.mark.parametrize("kind", LONG_TAILS)
def test_a_long_tail_is_not_odd_but_a_value_a_thousand_times_too_large_is(kind):
    tables = [LONG_TAILS[kind](np.random.default_rng(seed)) for seed in range(14)]
    assert sum(own(X).flagged.any() for X in tables) <= 2
    for X in tables[:3]:
        row = np.argsort(X[:, 1])[180]
        X[row, 1] *= 1_000
        found = own(X)
        assert found.flagged[row] and found.blamed_columns[row, 0] == 1


def test_a_far_clump_buys_no_logarithm_to_hide_behind():
    X = normal((300, 3)) + 4
    X[:70, 0] += 15
    assert np.flatnonzero(own(X).flagged).tolist() == [*range(70)]


def test_a_column_that_is_mostly_empty_makes_no_row_odd():
    X = normal((300, 1)) + 0.1 * normal((300, 4), seed=1)
    X[:220, 0] = X[150:260, 1] = np.nan
    assert not own(X).flagged.any()
