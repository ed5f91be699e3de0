"""The scores broken down: by k for every distance, and by class for one."""

from dataclasses import dataclass

import numpy as np

from metricviz.compare.comparison import compare
from metricviz.core.arrays import Floats
from metricviz.core.interval import Interval
from metricviz.study.distances import MetricSettings, Recipe
from metricviz.study.intervals import Estimate, score_interval
from metricviz.study.scores import baseline_scores, chance_shares, found_shares, held_out
from metricviz.study.study import Study, once_per_scoring

MAX_CLASSES = 20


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


@dataclass(frozen=True, eq=False)
class Confusion:
    classes: list[str]
    n_classes: int
    counts: np.ndarray  # (true, predicted)


@once_per_scoring
def confusion(study: Study, recipe: Recipe | None, k: int) -> Confusion:
    """Of held-out predictions, among the largest classes where there are many."""
    targets, target = study.folds.targets, study.dataset.target
    true = study.folds.scored_targets.values
    predicted = targets.predict(held_out(study, recipe).neighbours[:, :k])[-1]
    shown = np.sort(np.argsort(-np.bincount(true), kind="stable")[:MAX_CLASSES])
    counts = (true[:, None] == shown).T.astype(int) @ (predicted[:, None] == shown)
    return Confusion([*map(target.spell, shown)], len(np.unique(target.strata())), counts)
