"""One distance's score on the shared folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.study import Study, once_per_scoring
from metricviz.core.arrays import Floats, Indexes
from metricviz.evaluation import scores
from metricviz.evaluation.distances import Distance, MetricSettings, Recipe
from metricviz.evaluation.intervals import Interval, score_interval
from metricviz.evaluation.parallel import Progress
from metricviz.evaluation.scores import HeldOut
from metricviz.tables.pairs import PairTarget
from metricviz.tables.target import Measure


@dataclass(frozen=True, eq=False)
class Score:
    distance: Distance | None  # None for the baseline
    label: str
    interval: Interval  # in the target's measure
    plain: Interval  # accuracy or R², also where the measure is balanced accuracy
    balanced: Interval | None  # for classes
    errors: tuple[float, ...]  # for numbers: each target's root mean squared error, in its units
    true_neighbours: float | None  # for numbers: the share found
    fit_seconds: float

    @property
    def name(self) -> str:
        return self.distance.name if self.distance else "baseline"


@once_per_scoring
def held_out(study: Study, recipe: Recipe | None, *, progress: Progress | None = None) -> HeldOut:
    fit_at = partial(fitted_map, study, recipe)
    return scores.cross_validate(study.folds, study.fold, fit_at, progress)


@once_per_scoring
def baseline_scores(study: Study) -> Floats:
    folds, target = study.folds, study.dataset.target
    if isinstance(target, PairTarget):
        return np.full(len(folds.rows), target.chance)
    everyone = np.arange(len(folds.rows))
    return folds.targets.row_scores(scores.baseline_predictions(folds), everyone).astype(float)


@once_per_scoring
def _true_neighbours(study: Study) -> Indexes:
    return scores.true_neighbours(study.folds)


@once_per_scoring
def found_shares(study: Study, recipe: Recipe | None) -> Floats:
    """(k, rows): the share of each row's nearest rows in the targets that the distance finds."""
    return scores.shared_neighbours(held_out(study, recipe).neighbours, _true_neighbours(study))


def chance_shares(study: Study) -> Floats:
    """For each k, the share of true neighbours that a random pick would find."""
    folds = study.folds
    training_rows = folds.training_sizes[folds.fold_of]
    return np.arange(1, folds.max_k + 1) * np.mean(1 / training_rows)


def usable_k(study: Study, k: int) -> int:
    return min(k, study.folds.max_k)


def score(study: Study, distance: Distance | None, settings: MetricSettings, k: int) -> Score:
    """Of a distance, or with None of the baseline."""
    folds, target = study.folds, study.dataset.target
    recipe = distance.recipe(settings) if distance else None
    result = held_out(study, recipe) if distance else None
    rows = result.row_scores[k - 1] if result else baseline_scores(study)
    label = distance.label if distance else target.baseline_label
    seconds = result.fit_seconds if result else 0.0
    if isinstance(target, PairTarget):
        plain = score_interval(rows, folds, target.measure)
        return Score(distance, label, plain, plain, None, (), None, seconds)
    if target.measure != Measure.R2:
        plain = score_interval(rows, folds, Measure.ACCURACY)
        balanced = score_interval(rows, folds, Measure.BALANCED_ACCURACY)
        judged = plain if target.measure == Measure.ACCURACY else balanced
        return Score(distance, label, judged, plain, balanced, (), None, seconds)
    if result:
        predicted = folds.targets.values[result.neighbours[:, :k]].mean(axis=1)
        found = found_shares(study, recipe)[k - 1].mean()
    else:
        predicted, found = scores.baseline_predictions(folds), chance_shares(study)[k - 1]
    errors = np.sqrt(np.mean((predicted - folds.targets.values) ** 2, axis=0))
    plain = score_interval(rows, folds, Measure.R2)
    return Score(distance, label, plain, plain, None, tuple(errors.tolist()), float(found), seconds)


def ranked(results: Sequence[Score]) -> tuple[Score, ...]:
    return tuple(sorted(results, key=lambda result: -round(result.interval.mean, 9)))
