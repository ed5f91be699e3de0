import numpy as np
import pytest
from scipy.stats import fisher_exact, mannwhitneyu

from metricviz.core.batch import compare_batch
from metricviz.estimators.unusual import UnusualRows


def compared(known, new):
    detector = UnusualRows().fit(known)
    return compare_batch(known, new, detector.p_values(new), detector.n_samples_used_)


@pytest.fixture
def tables():
    return np.random.default_rng(0).normal(size=(2, 300, 10))


def test_a_large_batch_with_few_calibration_rows_keeps_the_level():
    rng, alike, rejected = np.random.default_rng(0), np.zeros((2, 1)), []
    for _ in range(300):
        calibration, scores = rng.normal(size=(30, 1)), rng.normal(size=1_000)
        p_values = (1 + np.sum(calibration >= scores, axis=0)) / 31
        rejected.append(compare_batch(alike, alike, p_values, 30).differs)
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


def test_column_p_values_are_scipy_s_with_holm_s_correction(tables):
    known, new = tables[0, :, :2].copy(), tables[1, :100, :2] + [0.3, 1]
    known[:, 1], new[:, 1] = known[:, 1] > 2, new[:, 1] > 2
    ranks = mannwhitneyu(known[:, 0], new[:, 0], use_continuity=False).pvalue
    counts = [np.bincount(rows[:, 1].astype(int)) for rows in (known, new)]
    labels = 2 * fisher_exact(counts, alternative="greater").pvalue
    assert labels < ranks / 2
    assert compared(known, new).column_p_values == pytest.approx([3 * ranks, 3 * 2 * labels])


def test_constant_columns_and_a_single_new_row(tables):
    known, new = tables
    known[:, :2], new[:, :2] = 0.1, [0.1, 0.2]
    result = compared(known, new)
    assert result.shifts[:2].tolist() == [0, np.inf]
    assert result.moved.tolist() == [1]
    assert compared(known, known[:1]).p_value > 0.5
