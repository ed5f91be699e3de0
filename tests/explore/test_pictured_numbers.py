"""What the pictures are drawn from, against the literal formulas."""

import pytest

from metricviz.explore import closed_form
from metricviz.explore.closed_form import ALL_PAIRS
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from tests.making import clean_frame, result_of, study_of

LOCAL = DISTANCES["local"].recipe(MetricSettings())


@pytest.mark.parametrize("standardise", [True, False])
def test_the_synthetic_metric_is_recovered_in_the_features_own_units(standardise):
    study = built_in_study(View(data="synthetic", standardise=standardise))
    assert closed_form.recovery_error(study, ALL_PAIRS, "clip") < 1e-9


@pytest.mark.parametrize(("data", "damaged"), [("breast-cancer", True), ("iris", False)])
def test_damage_by_clipping_is_noticed(data, damaged):
    study = built_in_study(View(data=data))
    fits = [closed_form.projected(study, ALL_PAIRS, name) for name in ("clip", "optimal")]
    assert closed_form.clipping_did_damage(*fits) == damaged


def test_an_unfinished_fit_is_stated_beside_the_result(monkeypatch):
    monkeypatch.setattr("metricviz.core.least_squares.MAX_ITERATIONS", 2)
    monkeypatch.setattr("metricviz.core.least_squares.MAX_DIRECT_CELLS", 0)
    comparison = result_of(study_of(clean_frame()), n_pairs=50).comparison()
    assert "approximate" in comparison.caveats[-1]


def test_samples_are_stated_beside_the_result():
    comparison = result_of(study_of(clean_frame(1_500), sample=1_400), n_pairs=50).comparison()
    assert "sample of 1,400 of the 1,500 rows" in comparison.method
    assert "50 sampled pairs" in comparison.caveats[0]
    assert "400 sampled training rows" in comparison.caveats[1]
    assert "5,000 of the 6,000" in DISTANCES["local"].fitted_on(6_000)
