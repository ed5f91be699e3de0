"""A distance beside the one that its user would have otherwise, on the same hidden rows."""

from dataclasses import dataclass, replace

from metricviz.compare.why import hidden_neighbours
from metricviz.core.interval import Interval
from metricviz.study.distances import DISTANCES, Distance, MetricSettings, Recipe
from metricviz.study.intervals import Estimate
from metricviz.study.scores import held_out, shared_neighbours, usable_k
from metricviz.study.study import Study

COSINE = DISTANCES["cosine"]


@dataclass(frozen=True)
class AgainstCosine:
    gain: Interval | None  # None where nothing is scored
    kept: float  # the share of cosine's neighbours


def cost_of_insisting(
    study: Study, distance: Distance, settings: MetricSettings, k: int
) -> Interval:
    """The score with the insisted columns less the score without, so a cost is negative."""
    return _gain(study, distance.recipe(settings), distance.recipe(replace(settings, insist=())), k)


def against_cosine(
    study: Study, distance: Distance, settings: MetricSettings, k: int
) -> AgainstCosine | None:
    """For a table with a vector, unless the distance is cosine itself."""
    if not study.dataset.vectors or distance is COSINE:
        return None
    recipes, k = (distance.recipe(settings), COSINE.recipe(settings)), usable_k(study, k)
    ours, theirs = (hidden_neighbours(study, recipe, k) for recipe in recipes)
    gain = _gain(study, *recipes, k) if study.dataset.is_scored else None
    return AgainstCosine(gain, float(shared_neighbours(ours, theirs)[-1].mean()))


def _gain(study: Study, recipe: Recipe | None, other: Recipe | None, k: int) -> Interval:
    ours, theirs = (held_out(study, r).row_scores[usable_k(study, k) - 1] for r in (recipe, other))
    return Estimate(ours - theirs, study.folds, study.dataset.target.measure).interval()
