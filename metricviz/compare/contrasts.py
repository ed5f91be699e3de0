"""The scores as they would be otherwise: at another k, without insisting, or by the cosine."""

from dataclasses import dataclass, replace

from metricviz.compare.comparison import compare
from metricviz.compare.inquiry import Inquiry
from metricviz.compare.why import hidden_neighbours
from metricviz.study.distances import DISTANCES, MetricSettings, Recipe
from metricviz.study.intervals import Estimate, Interval, score_interval
from metricviz.study.scores import baseline_scores, held_out, shared_neighbours, usable_k
from metricviz.study.study import Study, once_per_scoring

COSINE = DISTANCES["cosine"]


@dataclass(frozen=True)
class AgainstCosine:
    gain: Interval | None  # None where nothing is scored
    kept: float  # the share of cosine's neighbours


def cost_of_insisting(result: Inquiry) -> Interval:
    """The score with the insisted columns less the score without, so a cost is negative."""
    return _gain_over(result, result.distance.recipe(replace(result.settings, insist=())))


def against_cosine(result: Inquiry) -> AgainstCosine | None:
    """For a table with a vector, unless the distance is cosine itself."""
    study, cosine = result.study, COSINE.recipe(result.settings)
    if not study.dataset.vectors or result.distance is COSINE:
        return None
    k = usable_k(study, result.k)
    ours, theirs = (hidden_neighbours(study, recipe, k) for recipe in (result.recipe(), cosine))
    gain = _gain_over(result, cosine) if result.is_scored else None
    return AgainstCosine(gain, float(shared_neighbours(ours, theirs)[-1].mean()))


def _gain_over(result: Inquiry, other: Recipe | None) -> Interval:
    study, k = result.study, usable_k(result.study, result.k)
    ours, theirs = (held_out(study, r).row_scores[k - 1] for r in (result.recipe(), other))
    return Estimate(ours - theirs, study.folds, study.dataset.target.measure).interval()


@dataclass(frozen=True, eq=False)
class Curves:
    """A measure for each k from 1."""

    measure: str
    by_distance: dict[str, list[Interval]]
    baseline: float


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
    baseline = Estimate(baseline_scores(study), folds, measure).mean
    return Curves(f"kNN {measure.label}", curves, baseline)
