"""Every distance on the same folds, and the verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from metricviz.checks.findings import check_scores
from metricviz.compare.signal import Signal, signal_in
from metricviz.compare.verdict import Verdict, figure, reach_verdict
from metricviz.core.interval import Interval
from metricviz.core.penalty import TUNING_ANCHORS
from metricviz.estimators.closed_form import NOT_CONVERGED
from metricviz.finding import Severity
from metricviz.study.distances import (
    BY_PROJECTION,
    BY_SCATTER,
    DISTANCES,
    EUCLIDEAN,
    FAVOURITES,
    MANY_FEATURES,
    SCORING_TOLERANCE,
    Distance,
    MetricSettings,
    RivalFailed,
)
from metricviz.study.folds import guessed_groups
from metricviz.study.method import describe_method
from metricviz.study.scores import Score, baseline_scores, held_out, ranked, score, usable_k
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.pairs import PairTarget
from metricviz.wording import listed

LOCAL = DISTANCES["local"]


@dataclass(frozen=True)
class Stage:
    """How far a comparison has come."""

    share: float
    doing: str
    n_left: int  # distances after this one
    scores: Sequence[Score]  # so far

    def __str__(self) -> str:
        return f"{self.doing}, then {self.n_left} more" if self.n_left else self.doing


Onlooker = Callable[[Stage], object]  # it may raise, to abandon the rest


@dataclass(frozen=True, eq=False)
class Comparison:
    k: int
    ranked: tuple[Score, ...]  # best first
    baseline: Score
    verdict: Verdict
    known: Interval | None  # the advised distance's score for known codes of a guessed group
    method: str
    caveats: tuple[str, ...]

    @property
    def scores(self) -> tuple[Score, ...]:
        return (*self.ranked, self.baseline)

    @property
    def distances(self) -> list[Distance]:
        """Those that were scored, simplest first."""
        names = {result.name for result in self.ranked}
        return [distance for name, distance in DISTANCES.items() if name in names]


def contenders(study: Study, rivals: bool) -> list[Distance]:
    return [distance for distance in _wanted(study, rivals) if not _obstacle(study, distance)]


def _wanted(study: Study, rivals: bool) -> list[Distance]:
    apt = [distance for distance in DISTANCES.values() if distance.applies_to(study.dataset.target)]
    return [distance for distance in apt if rivals or not distance.rival]


def _obstacle(study: Study, distance: Distance) -> str | None:
    return distance.obstacle(len(study.folds.rows), study.dataset.n_features, study.dataset.target)


@once_per_scoring
def compare(
    study: Study,
    settings: MetricSettings,
    k: int,
    rivals: bool,
    *,
    progress: Onlooker | None = None,
) -> Comparison:
    tell = progress or (lambda stage: None)
    k, first = usable_k(study, k), (EUCLIDEAN.name, *FAVOURITES)
    # The likely advice is scored early, so that an onlooker soon sees it beside Euclidean.
    distances = sorted(contenders(study, rivals), key=lambda distance: distance.name not in first)
    results: list[Score] = []
    found, left_out = {}, []
    done, total = 0.0, sum(distance.cost for distance in distances)
    for number, distance in enumerate(distances, start=1):
        stage = Stage(done / total, f"Scoring {distance.label}", len(distances) - number, results)

        def report(share: float, stage: Stage = stage, cost: float = distance.cost) -> None:
            tell(replace(stage, share=stage.share + share * cost / total))

        report(0.0)
        try:
            found[distance.name] = held_out(study, distance.recipe(settings), progress=report)
            results.append(score(study, distance, settings, k))
        except RivalFailed as failure:
            left_out.append(f"{distance.label} is left out: {failure.args[0]}.")
        done += distance.cost
    row_scores = {name: result.row_scores[k - 1] for name, result in found.items()}
    signal = signal_in(study, [*found.values()], k)
    known = _ForKnownCodes.of(study, settings, k)
    if known and signal == Signal.NONE and known.has_signal():
        signal = Signal.KNOWN_CODES
    verdict = reach_verdict(row_scores, baseline_scores(study), study.folds, signal)
    if known and signal != Signal.NONE:
        sentence = known.describe(DISTANCES[verdict.distance])
        verdict = replace(verdict, explanation=f"{verdict.explanation} {sentence}")
    if any(finding.severity == Severity.SERIOUS for finding in check_scores(study.folds)):
        label = DISTANCES[verdict.distance].label  # the headline must not sound sure
        verdict = replace(
            verdict, headline=f"{label} for now, but settle the serious finding first"
        )
    unsettled = [] if all(result.converged for result in found.values()) else [NOT_CONVERGED]
    return Comparison(
        k=k,
        ranked=ranked(results),
        baseline=score(study, None, settings, k),
        verdict=verdict,
        known=known and known.score(DISTANCES[verdict.distance]),
        method=describe_method(study, k),
        caveats=(*_caveats(study, settings, k, rivals), *left_out, *unsettled),
    )


@dataclass(frozen=True)
class _ForKnownCodes:
    """Where the folds hide a guessed subject whole: the same study, for codes that come again."""

    study: Study
    settings: MetricSettings
    k: int

    @classmethod
    def of(cls, study: Study, settings: MetricSettings, k: int) -> Self | None:
        is_needed = study.dataset.has_target and guessed_groups(study.dataset)
        if not is_needed or study.folds.times is not None:
            return None
        known = study.on(study.folds.with_known_codes())
        return cls(known, settings, usable_k(known, k))

    def score(self, distance: Distance) -> Interval:
        return score(self.study, distance, self.settings, self.k).interval

    def has_signal(self) -> bool:
        result = held_out(self.study, LOCAL.recipe(self.settings))
        return signal_in(self.study, [result], self.k) == Signal.FULL

    def describe(self, advised: Distance) -> str:
        names, own = listed(guessed_groups(self.study.dataset)), self.score(advised)
        sentence = f"That is for new values of {names}; for known ones it scores {figure(own.mean)}"
        # Euclidean distance hardly sees one code among many features.
        if advised is EUCLIDEAN and (learned := self.score(LOCAL)).low > own.high:
            sentence += (
                ". If only those will come, give that column the role category, and "
                f"{LOCAL.label} scores about {learned.mean:.2f}"
            )
        return f"{sentence}."


def _caveats(study: Study, settings: MetricSettings, k: int, rivals: bool) -> tuple[str, ...]:
    caveats, folds, target = [], study.folds, study.dataset.target
    if isinstance(target, PairTarget):
        hidden = [folds.rows[folds.parts(number)[1]] for number in range(len(folds))]
        caveats.append(f"The pairs are matched to the rows by {target.naming}.")
        caveats += target.notes(hidden, study.dataset.n_features)
    elif k >= folds.training_sizes.min():
        caveats.append(f"At k = {k} a whole training fold votes, whatever the distance. Lower k.")
    if settings.penalty is not None:
        label = BY_SCATTER[settings.scatter].label
        caveats.append(f"If you chose λ from the kNN curve, the score of {label} is optimistic.")
    optimal = BY_PROJECTION["optimal"]
    if study.dataset.n_features > MANY_FEATURES and not _obstacle(study, optimal):
        caveats.append(f"{optimal.label} stops at a tolerance of {SCORING_TOLERANCE:g}.")
    n_training = int(study.folds.training_sizes.max())
    if n_training > TUNING_ANCHORS:
        caveats.append(
            f"Tuning looks at the neighbours of {TUNING_ANCHORS} sampled training rows at a time."
        )
    caveats += [
        f"{distance.label} is fitted on {distance.fitted_on(n_training)} of a training fold."
        for distance in _wanted(study, rivals)
        if n_training > distance.fitted_rows
    ]
    left_out: dict[str, list[str]] = {}
    for distance in _wanted(study, rivals):
        if obstacle := _obstacle(study, distance):
            left_out.setdefault(obstacle.removeprefix(distance.label), []).append(distance.label)
    caveats += [
        f"{'Each of ' * (len(labels) > 1)}{listed(labels) if len(labels) > 1 else labels[0]}{why}"
        for why, labels in left_out.items()
    ]
    return tuple(caveats)
