"""Whether neighbours say anything at all about the target."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto

import numpy as np

from metricviz.core.arrays import Floats, row_dots
from metricviz.core.neighbours import nearest
from metricviz.study.folds import Folds
from metricviz.study.intervals import Estimate
from metricviz.study.scores import HeldOut, baseline_scores, mean_vote, ranked_targets
from metricviz.study.study import Study
from metricviz.table.pairs import PairTarget
from metricviz.table.repeats import row_codes

MIN_EVIDENCE = 2.4  # standard errors, which are widened. Few tables of pure noise reach it.
MANY_NEIGHBOURS = 15  # their mean is steadier, and shows a faint signal that a few do not


class Signal(Enum):
    NONE = auto()
    KNOWN_CODES = auto()  # only for subjects that the table holds already
    LEVELS = auto()  # in time: only which series a row belongs to
    FULL = auto()


def signal_in(study: Study, results: Sequence[HeldOut], k: int) -> Signal:
    """Under some distance, held-out rows resemble their neighbours more than chance allows.

    That shows with far fewer rows than a lead over the commonest class does. In time it is not
    enough, since features that drift are a clock. There the neighbours must follow the target's
    moves from one row of a series to the next, or outdo the series' latest rows.
    """
    folds, guessing = study.folds, baseline_scores(study)
    if isinstance(study.dataset.target, PairTarget):
        leads = (result.row_scores[k - 1] - guessing for result in results)
        return Signal.FULL if _is_convincing(folds, leads) else Signal.NONE
    values, rows = ranked_targets(folds.targets), np.arange(folds.n_scored)
    # Both sides are centred on the training rows, so the commonest class gains nothing.
    usual = np.array([values[train].mean(axis=0) for train in folds.training])[folds.fold_of]
    sets = (result.neighbours[:, :n] for n in (k, MANY_NEIGHBOURS) for result in results)
    resemble = (row_dots(values[rows] - usual, mean_vote(values, found) - usual) for found in sets)
    if folds.times is None:
        return Signal.FULL if _is_convincing(folds, resemble) else Signal.NONE

    # One line on which the series follow each other, each in order of time.
    series = row_codes(study.dataset.frame[[*folds.series]].iloc[folds.rows])
    clock = series * 3 * len(study.dataset) + folds.times
    before, order = rows.copy(), np.argsort(clock[rows], kind="stable")
    follows = (np.diff(folds.fold_of[order]) == 0) & (np.diff(series[order]) == 0)
    before[order[1:][follows]] = order[:-1][follows]
    votes = (mean_vote(values, result.neighbours[:, :k]) for result in results)
    moves = (row_dots(values[rows] - values[before], vote - vote[before]) for vote in votes)
    plainest = max(_by_the_latest(folds, clock, k), guessing, key=np.mean)
    leads = (result.row_scores[k - 1] - plainest for result in results)
    # Moves do not drift, so each row counts.
    if _is_convincing(replace(folds, times=None), moves) or _is_convincing(folds, leads):
        return Signal.FULL
    return Signal.LEVELS if series.any() and _is_convincing(folds, resemble) else Signal.NONE


def _is_convincing(folds: Folds, tests: Iterable[Floats]) -> bool:
    """Whether the mean of any test's values, one for each row, lies clearly above zero."""
    measure = folds.dataset.target.measure
    return any(Estimate(values, folds, measure).evidence >= MIN_EVIDENCE for values in tests)


def _by_the_latest(folds: Folds, clock: Floats, k: int) -> Floats:
    """Each scored row's score, when the k training rows nearest on the clock vote."""
    parts = map(folds.parts, range(len(folds)))
    found = [train[nearest(clock[train, None], clock[test, None], k)] for train, test in parts]
    predicted = folds.targets.predict(folds.in_order(found))[-1]
    return 1.0 * folds.targets.row_scores(predicted, np.arange(folds.n_scored))
