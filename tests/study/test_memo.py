import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from metricviz.charts.chart import Chart, figure, line
from metricviz.compare.comparison import compare
from metricviz.study.distances import MetricSettings, Recipe
from metricviz.study.memo import MAX_ENTRIES, Memo, size_of
from metricviz.study.study import once_per_table
from tests.making import clean_frame, study_of


def test_the_least_recently_used_goes_when_the_bytes_run_out():
    memo = Memo(max_bytes=2_000)
    for key in "abac":
        memo.get(key, lambda: np.zeros(100))
    assert [key in memo for key in "abc"] == [True, False, True]


def test_large_results_never_push_out_a_small_one():
    memo = Memo(max_bytes=2_000)
    memo.get("score", lambda: np.zeros(2))
    for key in "abcd":
        memo.get(key, lambda: np.zeros(100))
    assert "score" in memo and "a" not in memo


def test_a_memory_of_shared_objects_counts_them():
    memo = Memo(24, (object,))
    for key in range(30):
        memo.get(key, object)
    assert [key for key in range(30) if key in memo] == [*range(6, 30)]


def test_results_without_arrays_are_bounded_too():
    memo = Memo(max_bytes=1_000 * MAX_ENTRIES)
    for key in range(MAX_ENTRIES + 5):
        memo.get(key, str)
    assert sum(key in memo for key in range(MAX_ENTRIES + 5)) == MAX_ENTRIES


def test_threads_that_want_one_result_share_one_computation():
    memo, calls, all_started = Memo(1), [], threading.Barrier(8)

    def compute():
        calls.append(np.linalg.svd(np.ones((200, 200))))
        return object()

    def ask(_):
        all_started.wait()
        return memo.get("key", compute)

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ask, range(8)))) == len(calls) == 1


def test_a_cancelled_computation_can_be_started_again():
    memo = Memo(1)
    with pytest.raises(ZeroDivisionError):
        memo.get("key", lambda: 1 / 0)
    assert memo.get("key", lambda: 2) == 2


def test_a_change_refits_only_what_depends_on_it(monkeypatch):
    study, fitted, fit = study_of(clean_frame()), set(), Recipe.step
    compare(study, MetricSettings(), 5, False)
    monkeypatch.setattr(Recipe, "step", lambda self, *args: fitted.add(self) or fit(self, *args))

    compare(study, MetricSettings(), 9, False)
    assert not fitted
    compare(study, MetricSettings(penalty=3.0), 9, False)
    assert [recipe.name for recipe in fitted] == ["PenalizedMahalanobis"]
    fitted.clear()
    compare(study, MetricSettings(penalty=3.0, n_pairs=100), 9, False)
    assert {recipe.name for recipe in fitted} == {"ClosedFormMetric"}


def test_keyword_arguments_tell_results_apart_but_the_progress_does_not():
    study, calls = study_of(clean_frame()), []

    @once_per_table
    def doubled(study, *, value, progress=None):
        calls.append(value)
        return 2 * value

    assert [doubled(study, value=1), doubled(study, value=2, progress=print)] == [2, 4]
    assert (doubled(study, value=2), calls) == (4, [1, 2])


def test_a_chart_is_charged_for_its_points():
    points = np.random.default_rng(0).normal(size=10_000)
    assert size_of(Chart("", figure([line(points, points, "red")]), "")) >= 2 * points.nbytes
