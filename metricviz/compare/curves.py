"""A measure against k, for every distance."""

from dataclasses import dataclass

import numpy as np

from metricviz.compare.comparison import compare
from metricviz.core.arrays import Floats
from metricviz.core.interval import Interval
from metricviz.study.distances import MetricSettings
from metricviz.study.intervals import Estimate, score_interval
from metricviz.study.scores import baseline_scores, chance_shares, found_shares, held_out
from metricviz.study.study import Study, once_per_scoring


@dataclass(frozen=True, eq=False)
class Curves:
    """A measure for each k from 1."""

    measure: str
    by_distance: dict[str, list[Interval]]
    baseline: Floats


@once_per_scoring
def score_curves(study: Study, settings: MetricSettings, k: int, rivals: bool) -> Curves:
    folds, measure = study.folds, study.dataset.target.measure
    curves = {
        distance.name: [
            score_interval(rows, folds, measure)
            for rows in held_out(study, distance.recipe(settings)).row_scores
        ]
        for distance in compare(study, settings, k, rivals).distances
    }
    baseline = np.full(folds.max_k, Estimate(baseline_scores(study), folds, measure).mean)
    return Curves(f"kNN {measure.label}", curves, baseline)


@once_per_scoring
def found_curves(study: Study, settings: MetricSettings, k: int, rivals: bool) -> Curves:
    curves = {
        distance.name: [
            Estimate(rows, study.folds).interval()
            for rows in found_shares(study, distance.recipe(settings))
        ]
        for distance in compare(study, settings, k, rivals).distances
    }
    return Curves("share of true neighbours found", curves, chance_shares(study))
