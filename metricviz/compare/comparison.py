"""Every distance on the same folds, and the verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from metricviz.checks.findings import check_scores
from metricviz.compare.signal import Signal, signal_in
from metricviz.compare.verdict import Verdict, figure, reach_verdict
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
from metricviz.study.intervals import Interval
from metricviz.study.method import describe_method
from metricviz.study.scores import (
    HeldOut,
    Score,
    baseline_scores,
    held_out,
    ranked,
    score,
    usable_k,
)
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
    verdict, known = _judged(study, found, settings, k)
    unsettled = [] if all(result.converged for result in found.values()) else [NOT_CONVERGED]
    return Comparison(
        k=k,
        ranked=ranked(results),
        baseline=score(study, None, settings, k),
        verdict=verdict,
        known=known,
        method=describe_method(study, k),
        caveats=(*_caveats(study, settings, k, rivals), *left_out, *unsettled),
    )


def _for_known_codes(study: Study) -> Study | None:
    """Where the folds hide a guessed subject whole: the same study, for codes that come again."""
    is_needed = study.dataset.has_target and guessed_groups(study.dataset)
    in_time = study.folds.times is not None
    return study.on(study.folds.with_known_codes()) if is_needed and not in_time else None


def _judged(
    study: Study, found: Mapping[str, HeldOut], settings: MetricSettings, k: int
) -> tuple[Verdict, Interval | None]:
    """The verdict, and its distance's score for known codes."""
    signal, known = signal_in(study, [*found.values()], k), _for_known_codes(study)
    if known and signal == Signal.NONE:
        # Euclidean distance hardly sees one code among many features, so ask the local metric.
        for_known = signal_in(known, [held_out(known, LOCAL.recipe(settings))], usable_k(known, k))
        signal = Signal.KNOWN_CODES if for_known == Signal.FULL else signal
    row_scores = {name: result.row_scores[k - 1] for name, result in found.items()}
    verdict = reach_verdict(row_scores, baseline_scores(study), study.folds, signal)
    advised, seen = DISTANCES[verdict.distance], None
    if any(finding.severity == Severity.SERIOUS for finding in check_scores(study)):
        headline = f"{advised.label} for now, but settle the serious finding first"
        verdict = replace(verdict, headline=headline)
    if known:
        seen = score(known, advised, settings, usable_k(known, k)).interval
        names = listed(guessed_groups(study.dataset))
        more = f"These scores are for new values of {names}. For known ones, {advised.label} scores"
        more += f" {figure(seen.mean)}."
        if advised is EUCLIDEAN and signal == Signal.KNOWN_CODES:
            more += " If only those will come, make that column a category."
        verdict = replace(verdict, explanation=f"{verdict.explanation} {more}")
    return verdict, seen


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
    if settings.n_pairs is not None:
        caveats.append(f"The closed form is fitted on at most {settings.n_pairs:,} sampled pairs.")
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
