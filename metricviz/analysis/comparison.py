"""Every distance on the same folds, and the verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from metricviz.analysis.study import Study, once_per_protocol
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.penalty import TUNING_ANCHORS
from metricviz.estimators.closed_form import NOT_CONVERGED
from metricviz.evaluation import scores
from metricviz.evaluation.distances import BY_SCATTER, DISTANCES, Distance, MetricSettings, Recipe
from metricviz.evaluation.intervals import Interval, mean_interval, score_interval
from metricviz.evaluation.parallel import Progress
from metricviz.evaluation.scores import HeldOut
from metricviz.evaluation.verdict import Verdict, reach_verdict
from metricviz.wording import counted, rounded


@dataclass(frozen=True, eq=False)
class Score:
    distance: Distance | None  # None for the baseline
    label: str
    interval: Interval
    balanced_accuracy: float | None
    true_neighbours: float | None  # the share found, for numeric targets
    fit_seconds: float

    @property
    def name(self) -> str:
        return self.distance.name if self.distance else "baseline"


@dataclass(frozen=True, eq=False)
class Comparison:
    k: int
    score_name: str
    ranked: tuple[Score, ...]  # best first
    baseline: Score
    verdict: Verdict
    method: str
    caveats: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Curves:
    """A measure for each k from 1."""

    measure: str
    by_distance: dict[str, list[Interval]]
    baseline: Floats


@once_per_protocol
def held_out(study: Study, recipe: Recipe | None, *, progress: Progress | None = None) -> HeldOut:
    return scores.cross_validate(study.folds, recipe, progress)


def contenders(study: Study, rivals: bool) -> list[Distance]:
    return [distance for distance in _wanted(rivals) if not _obstacle(study, distance)]


def _wanted(rivals: bool) -> list[Distance]:
    return [distance for distance in DISTANCES.values() if rivals or not distance.rival]


def _obstacle(study: Study, distance: Distance) -> str | None:
    return distance.obstacle(len(study.folds.rows), study.dataset.X.shape[1], study.dataset.targets)


@once_per_protocol
def _baseline_scores(study: Study) -> Floats:
    folds = study.folds
    everyone = np.arange(len(folds.rows))
    return folds.targets.row_scores(scores.baseline_predictions(folds), everyone).astype(float)


@once_per_protocol
def _true_neighbours(study: Study) -> Indexes:
    return scores.true_neighbours(study.folds)


@once_per_protocol
def _found_shares(study: Study, recipe: Recipe | None) -> Floats:
    return scores.shared_neighbours(held_out(study, recipe).neighbours, _true_neighbours(study))


def _chance_shares(study: Study) -> Floats:
    """For each k, the share of true neighbours that a random pick would find."""
    folds = study.folds
    training_rows = folds.training_sizes[folds.fold_of]
    return np.arange(1, folds.max_k + 1) * np.mean(1 / training_rows)


def usable_k(study: Study, k: int) -> int:
    return min(k, study.folds.max_k)


def score(study: Study, distance: Distance | None, settings: MetricSettings, k: int) -> Score:
    """Of a distance, or with None of the baseline."""
    folds, classes = study.folds, study.dataset.has_classes
    if distance is None:
        label = "Baseline: commonest class" if classes else "Baseline: the mean"
        rows, seconds = _baseline_scores(study), 0.0
        found = None if classes else float(_chance_shares(study)[k - 1])
    else:
        label, recipe = distance.label, distance.recipe(settings)
        result = held_out(study, recipe)
        rows, seconds = result.row_scores[k - 1], result.fit_seconds
        found = None if classes else float(_found_shares(study, recipe)[k - 1].mean())
    balanced = scores.balanced_accuracy(rows, folds.targets.groups()) if classes else None
    return Score(distance, label, score_interval(rows, folds), balanced, found, seconds)


def ranked(results: Sequence[Score]) -> tuple[Score, ...]:
    return tuple(sorted(results, key=lambda result: -round(result.interval.mean, 9)))


@once_per_protocol
def compare(
    study: Study,
    settings: MetricSettings,
    k: int,
    rivals: bool,
    *,
    progress: Callable[[float, Distance, Sequence[Score]], None] | None = None,
) -> Comparison:
    """`progress` is told the share done, the distance at work and the scores so far."""
    k, distances = usable_k(study, k), contenders(study, rivals)
    results: list[Score] = []
    row_scores = {}
    for distance in distances:

        def report(share: float, distance: Distance = distance) -> None:
            if progress:
                progress((len(results) + share) / len(distances), distance, results)

        report(0.0)
        result = held_out(study, distance.recipe(settings), progress=report)
        row_scores[distance.name] = result.row_scores[k - 1]
        results.append(score(study, distance, settings, k))
    return Comparison(
        k=k,
        score_name=study.dataset.score_name,
        ranked=ranked(results),
        baseline=score(study, None, settings, k),
        verdict=reach_verdict(row_scores, _baseline_scores(study), study.folds),
        method=describe_method(study, k),
        caveats=_caveats(study, settings, k, rivals),
    )


def describe_method(study: Study, k: int) -> str:
    n_scored, n_rows = len(study.folds.rows), len(study.dataset.X)
    rows = f"all {counted(n_rows, 'row')}"
    if n_scored < n_rows:
        rows = f"a stratified sample of {n_scored:,} of the {n_rows:,} rows"
    return (
        f"{k}-NN {study.dataset.score_name} over {len(study.folds)} folds of {rows} (seed "
        f"{study.protocol.seed}). Imputing, scaling and the metric are fitted inside each "
        "training fold."
    )


def _caveats(study: Study, settings: MetricSettings, k: int, rivals: bool) -> tuple[str, ...]:
    caveats = []
    if k >= study.folds.training_sizes.min():
        caveats.append(f"At k = {k} a whole training fold votes, whatever the distance. Lower k.")
    label = BY_SCATTER[settings.scatter].label
    if settings.penalty is not None:
        caveats.append(
            f"{label} uses the λ that you set, {rounded(settings.penalty)}. If you chose it from "
            "the kNN curve, its score is optimistic."
        )
    if settings.n_components is not None:
        caveats.append(f"{label} keeps the top {counted(settings.n_components, 'component')}.")
    if not settings.center:
        caveats.append(f"{label} is fitted without centring.")
    if settings.n_pairs is not None:
        caveats.append(f"The closed form is fitted on at most {settings.n_pairs:,} sampled pairs.")
    if not all(held_out(study, d.recipe(settings)).converged for d in contenders(study, rivals)):
        caveats.append(NOT_CONVERGED)
    n_training = int(study.folds.training_sizes.max())
    if n_training > TUNING_ANCHORS:
        caveats.append(
            f"Tuning looks at the neighbours of {TUNING_ANCHORS:,} sampled training rows at a time."
        )
    caveats += [
        f"{distance.label} is fitted on {distance.fitted_on(n_training)} of a training fold."
        for distance in DISTANCES.values()
        if n_training > distance.fitted_rows
    ]
    caveats += filter(None, (_obstacle(study, distance) for distance in _wanted(rivals)))
    return tuple(caveats)


@once_per_protocol
def score_curves(study: Study, settings: MetricSettings, rivals: bool) -> Curves:
    folds = study.folds
    curves = {
        distance.name: [
            score_interval(rows, folds)
            for rows in held_out(study, distance.recipe(settings)).row_scores
        ]
        for distance in contenders(study, rivals)
    }
    baseline = np.full(folds.max_k, _baseline_scores(study).mean())
    return Curves(f"kNN {study.dataset.score_name}", curves, baseline)


@once_per_protocol
def found_curves(study: Study, settings: MetricSettings, rivals: bool) -> Curves:
    curves = {
        distance.name: [
            mean_interval(rows, study.folds)
            for rows in _found_shares(study, distance.recipe(settings))
        ]
        for distance in contenders(study, rivals)
    }
    return Curves("share of true neighbours found", curves, _chance_shares(study))
