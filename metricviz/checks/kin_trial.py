"""The paired trial for kin: how much worse is a row predicted when its kin may not vote?

Kin are the rows of one subject, or rows close in time. Each row is predicted twice, with its kin
and without. Its voters are found in two ways: by Euclidean distance over all features, and by
looking the candidate column up, as a learned distance could. Either side takes its better way.
"""

from dataclasses import replace
from functools import cache, cached_property
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import NOBODY, kin_barred, nearest
from metricviz.core.targets import Classes
from metricviz.study.folds import Scoring, known_units, plain_encoder
from metricviz.study.scores import mean_vote, ranked_targets
from metricviz.study.twins import twin_codes
from metricviz.table.dataset import Dataset
from metricviz.table.kinship import (
    MIN_VALUES,
    Kin,
    group_codes,
    has_codes,
    moments,
    possible_times,
    repeats,
)
from metricviz.table.repeats import linked
from metricviz.table.roles import Role

SAMPLED_ROWS, JUDGED_ROWS = 5_000, 1_000
VOTERS, FLANK = 5, 3  # by distance, and on either side in a column that is looked up
LARGEST, REACH = 0.1, 0.2  # shares of the rows: the most that a subject holds, and a time bars
# Errors are shares of guessing's, and skill is 1 less the error.
MIN_SKILL = 0.15
MIN_LOSS = 0.4  # of the skill
# Where series differ in level nearly all skill is in the level, so ask how the error grows too.
MIN_GROWTH = {Role.TIME: 2.5, Role.GROUP: 4.0}
MIN_EVIDENCE = 3.5  # standard errors
ABOUT_AS_MUCH = 0.85

Mask = NDArray[np.bool_]


def find_kin(dataset: Dataset, ordinary: set[str]) -> tuple[Kin, ...]:
    """At most one time and one subject, in that order. `ordinary` columns mark no kin."""
    trial = _Trial(dataset)
    given = tuple(dataset.with_role(Role.TIME))
    clocks = filter(None, [given, *possible_times(trial.frame.drop(columns=[*ordinary]))])
    times = [*islice(filter(None, map(trial.of_time, dict.fromkeys(clocks))), 1)]
    few = (profile.name for profile in dataset.source.profiles if profile.n_distinct < MIN_VALUES)
    spared = {*ordinary, *few, *(name for kin in times for name in kin.columns)}
    subjects = [kin for name in trial.coded if name not in spared and (kin := trial.of_codes(name))]
    if not subjects:
        return tuple(times)
    # A patient's age repeats with the patient: of the costliest columns, take the plainest.
    most = max(kin.loss for kin in subjects)
    subject = min(
        (kin for kin in subjects if kin.loss >= ABOUT_AS_MUCH * most),
        key=lambda kin: (kin.columns[0] in dataset.numbers, -trial.codes(kin.columns[0]).max()),
    )
    # Every number repeats with a row's twins, and with its moment. The folds see to those anyway.
    (name,) = subject.columns
    if name in dataset.numbers and times:
        return (*times, subject) if name in times[0].series else tuple(times)
    if name in dataset.numbers and (twins := twin_codes(trial.X, MIN_VALUES)) is not None:
        return (subject,) if _Trial(dataset, twins).of_codes(name) else ()
    return (*times, subject)


class _Trial:
    """Random rows, of which the first are judged by the votes of all."""

    def __init__(self, dataset: Dataset, twins: Indexes | None = None) -> None:
        rows = np.random.default_rng(0).permutation(len(dataset))[:SAMPLED_ROWS]
        self.dataset, self.targets = dataset, dataset.targets.take(rows)
        self.frame = dataset.frame.iloc[rows].drop(columns=[*dataset.target.names])
        self.values, self.judged = ranked_targets(self.targets), np.arange(len(rows))[:JUDGED_ROWS]
        # Rows that the folds hold together already never vote for each other.
        units = known_units(dataset)[rows]
        self.units = units if twins is None else linked([units, twins], len(rows))
        # The columns that may tell subjects or series apart, and their codes.
        vectors = {profile.name for profile in dataset.source.profiles if profile.kind == "vector"}
        self.coded = [name for name in has_codes(self.frame) if name not in vectors]
        self.codes = cache(lambda name: group_codes(self.frame[name]))

    def of_time(self, columns: tuple[str, ...]) -> Kin | None:
        """Rows of one moment never vote, so that a code from 1001 up cannot pass for a year."""
        marks = moments(self.frame, columns)
        shares = pd.Series(marks).value_counts() / len(marks)
        if len(shares) < MIN_VALUES or shares.max() > 0.2 or shares.sum() < 0.5:
            return None
        series, reach = self._series(marks, columns), REACH * len(marks)
        near, far = (self._flanks(marks, gap, self._joined(series)) for gap in (0, reach))
        # Voters on both sides bridge a steady trend, such as that of a car's price with its year.
        # A row that has none on one side cannot tell that from drift, so it is not judged.
        bridged = np.all(np.any(far.reshape(-1, 2, FLANK) != NOBODY, axis=2), axis=1)
        if bridged.mean() < REACH:
            return None
        seen, new = [self._by_distance(marks, 0)], [self._by_distance(marks, reach)]
        if columns[0] in self.dataset.features:
            # Few voters suit a clean walk, and more a noisy one.
            seen, new = [*seen, near, near[:, ::FLANK]], [*new, far, far[:, ::FLANK]]
        return self._judge(Kin(columns, Role.TIME, series=series), bridged, seen, new)

    def of_codes(self, name: str) -> Kin | None:
        codes = self.codes(name)
        if not repeats(codes):
            return None
        has_subject = (codes >= 0) & (np.bincount(codes + 1)[codes + 1] <= LARGEST * len(codes))
        if has_subject.mean() < 0.75:
            return None
        everyone, kind = np.arange(len(codes)), self.dataset.features.get(name)
        marks = np.where(has_subject, codes, -1 - everyone)
        seen = [self._nearest, *([self._flanks(everyone, 0, marks)] if kind else [])]
        by_distance, by_code = (1 - self._errors(way).mean() for way in (seen[0], seen[-1]))
        kin_vote = np.mean(marks[self._nearest] == marks[self.judged, None]) >= 1 / VOTERS
        if not kin_vote and by_code <= max(by_distance, MIN_SKILL / 2):
            return None  # there is nothing to lose, so spare the search
        if kind == Role.NUMBER:
            # Near values of a measurement have like targets too. Near codes do not.
            near = self._flanks(self.frame[name].rank().to_numpy(), 0, self._joined(()))
            if 1 - self._errors(near).mean() > max(by_code, 0) / 4:
                return None
        # A number that the features stand in for may be a trait of the subject, such as an age.
        if kind is None or (kind == Role.NUMBER and by_code > by_distance):
            kind = Role.CATEGORY
        kin, new = Kin((name,), Role.GROUP, kind=kind), [self._by_distance(1.0 * marks, 0)]
        found = self._judge(kin, has_subject[self.judged], seen, new)
        if not (found and isinstance(self.targets, Classes)):
            return found
        from sklearn.metrics import adjusted_rand_score  # slow to load, and seldom needed

        # Codes that are the classes under other names are a leak, and no subject.
        return None if adjusted_rand_score(self.targets.values, codes) > 0.5 else found

    def _judge(self, kin: Kin, marked: Mask, seen: list[Indexes], new: list[Indexes]) -> Kin | None:
        """With its two errors on the marked rows, if the loss is large and far past chance."""
        guessing = np.full((len(self.judged), 1), NOBODY)
        with_kin, without = (
            min((self._errors(voters)[marked] for voters in ways), key=np.mean)
            for ways in (seen, [*new, guessing])
        )
        scale, lost = self._errors(guessing)[marked].mean() + 1e-12, without - with_kin
        kin = replace(kin, seen=with_kin.mean() / scale, new=without.mean() / scale)
        is_sure = lost.mean() > MIN_EVIDENCE * lost.std() / np.sqrt(len(lost))
        is_large = kin.loss >= MIN_LOSS or kin.new >= MIN_GROWTH[kin.role] * kin.seen
        return kin if 1 - kin.seen >= MIN_SKILL and is_large and is_sure else None

    def _series(self, times: Floats, own: tuple[str, ...]) -> tuple[str, ...]:
        """The columns, such as a store and an item, within which the next rows tell most."""

        def error(names: tuple[str, ...]) -> float:
            return float(self._errors(self._flanks(times, 0, self._joined(names))).mean())

        series: tuple[str, ...] = ()
        for _ in range(2):
            longer = [(*series, name) for name in self.coded if name not in (*own, *series)]
            best = min(longer, key=error, default=series)
            if error(best) >= ABOUT_AS_MUCH * error(series):
                break
            series = best
        return series

    def _joined(self, names: tuple[str, ...]) -> Indexes:
        codes = np.zeros(len(self.frame), dtype=np.intp)
        for name in names:
            codes = codes * (len(codes) + 1) + self.codes(name) + 1
        return codes

    def _flanks(self, marks: Floats | Indexes, gap: float, series: Indexes) -> Indexes:
        """Each judged row's voters: the rows of its series just beyond the gap, on either side."""
        width = 3 * len(marks)  # marks are ranks, so no series reaches into the next
        places = np.unique(series, return_inverse=True)[1] * width + marks
        order, own = np.argsort(places), places[self.judged]
        before = np.searchsorted(places[order], own - gap, "left")[:, None] - 1 - np.arange(FLANK)
        after = np.searchsorted(places[order], own + gap, "right")[:, None] + np.arange(FLANK)
        at = np.hstack([before, after])
        voters, asking = order.take(at, mode="clip"), self.judged[:, None]
        allowed = (at >= 0) & (at < len(order)) & ~np.isnan(places[voters])
        allowed &= (series[voters] == series[asking]) & (self.units[voters] != self.units[asking])
        return np.where(allowed, voters, NOBODY)

    def _by_distance(self, marks: Floats, gap: float) -> Indexes:
        """Each judged row's nearest rows, of those whose marks are known to lie beyond the gap."""
        voters = self._nearest.copy()
        gaps = np.abs(marks[voters] - marks[self.judged, None])
        asking = self.judged[~np.all(gaps > gap, axis=1)]

        def barred(block: slice) -> Mask:
            rows = asking[block, None]
            return ~(np.abs(marks[rows] - marks) > gap) | (self.units[rows] == self.units)

        if len(asking):
            voters[asking] = nearest(self.X, self.X[asking], VOTERS, barred=barred)
        return voters

    @cached_property
    def _nearest(self) -> Indexes:
        barred = kin_barred(self.units[self.judged], self.units)
        return nearest(self.X, self.X[self.judged], VOTERS, barred=barred)

    @cached_property
    def X(self) -> Floats:
        """The encoded features. Each number is clipped, so that no odd cell can squeeze it."""
        X = plain_encoder(self.dataset, Scoring()).fit_transform(self.frame)
        numbers, n_odd = X[:, : len(self.dataset.numbers)], 1 + len(X) // 200
        ends = np.partition(numbers, [n_odd, -1 - n_odd], axis=0)
        numbers.clip(ends[n_odd], ends[-1 - n_odd], out=numbers)
        numbers /= np.where(ends[n_odd] < ends[-1 - n_odd], numbers.std(axis=0), 1)
        return X

    def _errors(self, voters: Indexes) -> Floats:
        """Squared, for each judged row. A row with no voter is guessed."""
        return np.sum((mean_vote(self.values, voters) - self.values[self.judged]) ** 2, axis=1)
