import numpy as np
import pytest
from scipy.stats import fisher_exact, mannwhitneyu

from metricviz.core.batch import compare_batch
from metricviz.core.unusual import Detector


def compared(known, new):
    detector = Detector(known, np.arange(len(known)) % 5)
    return compare_batch(known, new, detector.known_scores, detector.new(new, 0.05).scores)


@pytest.fixture
def tables():
    return np.random.default_rng(0).normal(size=(2, 300, 10))


def test_a_large_batch_with_few_calibration_rows_keeps_the_level():
    rng, alike = np.random.default_rng(0), np.zeros((330, 1))
    tables = (np.split(rng.normal(size=330), [30]) for _ in range(100))
    rejected = [compare_batch(alike[:30], alike[30:], *scores).differs for scores in tables]
    assert np.mean(rejected) <= 0.05


def test_a_like_batch_passes(tables):
    result = compared(*tables)
    assert not result.differs
    assert not len(result.moved)


def test_moved_columns_are_named_with_their_shifts(tables):
    known, new = tables
    new[:, [2, 7]] += [0.5, -1]
    result = compared(known * 50, new * 50)
    assert result.differs
    assert result.moved.tolist() == [7, 2]
    assert result.shifts == pytest.approx((new.mean(0) - known.mean(0)) / known.std(0))


@pytest.mark.parametrize(("n_changed", "factor"), [(300, 1.15), (45, 5)])
def test_a_wider_batch_differs_though_no_column_moved(tables, n_changed, factor):
    known, new = tables
    new[:n_changed] *= factor
    result = compared(known, new)
    assert result.differs
    assert not len(result.moved)


def test_the_p_values_are_scipy_s_with_bonferroni_s_correction(tables):
    known, new = tables[0, :, :2].copy(), tables[1, :100, :2] + [0.3, 1]
    known[:, 1], new[:, 1] = known[:, 1] > 2, new[:, 1] > 2
    ranks = mannwhitneyu(known[:, 0], new[:, 0], use_continuity=False).pvalue
    counts = [np.bincount(rows[:, 1].astype(int)) for rows in (known, new)]
    labels = 2 * fisher_exact(counts, alternative="greater").pvalue
    for columns, expected in [([0], ranks), ([1], labels), ([0, 1], 2 * min(ranks, labels))]:
        found = compare_batch(known[:, columns], new[:, columns], np.zeros(300), np.zeros(100))
        assert found.p_value == pytest.approx(3 * expected)


def test_constant_columns_and_a_single_new_row(tables):
    known, new = tables
    known[:, :2], new[:, :2] = 0.1, [0.1, 0.2]
    result = compared(known, new)
    assert result.shifts[:2].tolist() == [0, np.inf]
    assert result.moved.tolist() == [1]
    assert compared(known, known[:1]).p_value > 0.05
