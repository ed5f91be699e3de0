"""Settling the roles by one test: how much skill do neighbours lose when kin may not vote?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.interval import Interval
from metricviz.core.neighbours import NOBODY, nearest
from metricviz.core.targets import Classes, Targets
from metricviz.errors import InputError
from metricviz.study.folds import Scoring, make_folds, plain_encoder
from metricviz.study.intervals import Estimate, score_interval
from metricviz.study.twins import twin_codes
from metricviz.table.dataset import Dataset, build_dataset
from metricviz.table.kinship import (
    MIN_VALUES,
    Kin,
    are_met_by_chance,
    is_named_as_time,
    moments,
    possible_subjects,
    possible_times,
)
from metricviz.table.roles import Changes, Role, changes_for
from metricviz.table.source import Source

SAMPLED_ROWS, JUDGED_ROWS = 5_000, 1_500
VOTERS, SHORTLIST = 5, 40
KIN_SHARE = 0.1  # of the rows: the most that one subject holds, and the reach of a moment
MIN_SKILL = 0.1  # as a share of guessing's error
MIN_LOSS, MIN_EVIDENCE = 0.4, 3.0  # a share of the skill, and standard errors
ABOUT_AS_MUCH = 0.85  # of the greatest loss
FEW_ROWS_EACH = 12  # a feature's value with more is a category, which new rows will bring again
# With one of these roles, the user says that a column marks no kin.
ORDINARY = (Role.NUMBER, Role.CATEGORY, Role.TEXT, Role.TAGS)


def settled_dataset(source: Source, changes: Changes = (), task: str = "auto") -> Dataset:
    """With the group and the time that the data shows, unless the user has named that column."""
    dataset = build_dataset(source, changes, task)
    if not dataset.has_target:
        return dataset
    told = {source.profiles[position].name: role for position, role in changes}
    ordinary = {name for name, role in told.items() if role in ORDINARY}
    kin = find_kin(dataset, ordinary)
    subjects: dict[str, Role] = {}
    for found in kin:
        holders = dataset.with_role(found.role)
        is_decided = told.keys() & set(found.columns) or (found.role == Role.TIME and holders)
        if is_decided or not found.pressing:
            continue
        added, more = changes, subjects
        if found.role == Role.TIME:
            added = changes_for(source, dict.fromkeys(found.columns, Role.TIME), earlier=changes)
        else:
            more = dict.fromkeys(found.columns, Role.CATEGORY)
        if settled := _workable(source, added, task, more, found.role):
            dataset, changes, subjects = settled, added, more
        elif proposed := [name for name in holders if name not in told]:
            # Groups that cross, as doctors and patients do, chain all rows into a few blocks.
            swapped = changes_for(source, dict.fromkeys(proposed, Role.ASIDE), earlier=added)
            settled = _workable(source, swapped, task, more, found.role)
            if settled and all(left.role != Role.GROUP for left in find_kin(settled, ordinary)):
                dataset, changes, subjects = settled, swapped, more
    return replace(dataset, kin=kin)


def _workable(
    source: Source, changes: Changes, task: str, subjects: dict[str, Role], role: Role
) -> Dataset | None:
    """None where the role that was just given would not keep the kin apart."""
    try:
        dataset = build_dataset(source, changes, task, subjects)
        if role == Role.TIME:
            return dataset
        spans_time = dataset.with_role(Role.TIME) and not make_folds(dataset, Scoring()).units_apart
    except InputError:  # too few blocks, or no feature left
        return None
    is_chained = np.bincount(dataset.repeats.units).max() > len(dataset) / 3
    return None if spans_time or is_chained else dataset


@dataclass(frozen=True, eq=False)
class _Tie:
    """Two rows are kin if their marks are within reach of each other."""

    columns: tuple[str, ...]
    role: Role
    marks: NDArray[Any]
    reach: float = 0.0
    is_number: bool = False  # it may be a measurement


def _any_binds(ties: list[_Tie], rows: Indexes, others: Indexes) -> NDArray[np.bool_]:
    """A row with no subject is nobody's kin. One with no time may be anybody's."""
    gaps = ((np.abs(tie.marks[rows, None] - tie.marks[others]), tie) for tie in ties)
    return np.logical_or.reduce(
        [~(gap > tie.reach) if tie.reach else gap == 0 for gap, tie in gaps]
    )


@dataclass(frozen=True, eq=False)
class _Loss:
    tie: _Tie
    share: float
    seen: Indexes  # each judged row's voters
    new: Indexes


def find_kin(dataset: Dataset, ordinary: set[str]) -> tuple[Kin, ...]:
    """At most one subject and one time, the costlier first, beyond the groups that there are."""
    sample = _Sample(dataset)
    ties = list(sample.ties(ordinary))
    if not ties:
        return ()
    jury = _Jury(sample, [_Tie((), Role.GROUP, dataset.repeats.units[sample.rows])])
    losses = list(filter(None, map(jury.loss, ties)))
    # Codes from 1001 pass for years. They are codes if barring equal ones costs about as much.
    as_codes = {loss.tie.columns: loss.share for loss in losses if loss.tie.role == Role.GROUP}
    losses = [
        loss
        for loss in losses
        if loss.tie.role == Role.GROUP
        or is_named_as_time(sample.frame[loss.tie.columns[0]])
        or as_codes.get(loss.tie.columns, 0) < ABOUT_AS_MUCH * loss.share
    ]
    kin: list[Kin] = []
    while losses:
        most = max(loss.share for loss in losses)
        # A patient's age repeats with the patient, and a month with the date: take the plainest.
        chosen = min(
            (loss for loss in losses if loss.share >= ABOUT_AS_MUCH * most),
            key=lambda loss: (loss.tie.is_number, loss.tie.role, -len(np.unique(loss.tie.marks))),
        )
        columns, role = chosen.tie.columns, chosen.tie.role
        recurs = columns[0] in dataset.features and are_met_by_chance(dataset.frame[columns[0]])
        pressing = not recurs and not any(earlier.pressing for earlier in kin)
        scores = sample.score(chosen.seen), sample.score(chosen.new)
        kin.append(Kin(columns, role, *scores, pressing))
        losses = [loss for loss in losses if loss.tie.role != role and not loss.tie.is_number]
    return tuple(kin)


class _Sample:
    """Random rows, of which the first are judged by the votes of all."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.rows = np.random.default_rng(0).permutation(len(dataset))[:SAMPLED_ROWS]
        self.judged = np.arange(min(len(self.rows), JUDGED_ROWS))
        self.frame = dataset.frame.iloc[self.rows]
        self.roles, self.encoder = dataset.roles, plain_encoder(dataset, Scoring())
        self.targets: Targets = dataset.targets.take(self.rows)
        self.scored = _Rows(self.targets.take(self.judged), self.judged, len(self.judged))

    def ties(self, ordinary: set[str]) -> Iterator[_Tie]:
        frame = self.frame.drop(columns=[*self.dataset.target.names, *ordinary])
        given = tuple(self.dataset.with_role(Role.TIME))
        times = dict.fromkeys([*filter(None, [given]), *possible_times(frame)])
        for columns in times:
            ranks = np.asarray(moments(self, columns))
            shares = pd.Series(ranks).value_counts() / len(ranks)
            if len(shares) >= MIN_VALUES and shares.max() <= 2 * KIN_SHARE and shares.sum() > 0.5:
                yield _Tie(columns, Role.TIME, ranks, KIN_SHARE * len(ranks))
        for name, codes in possible_subjects(frame):
            sizes = np.bincount(codes + 1)[codes + 1]
            marks = np.where((codes < 0) | (sizes > KIN_SHARE * len(codes)), np.nan, codes)
            if np.isnan(marks).mean() <= 0.25:  # most rows have a subject
                yield _Tie((name,), Role.GROUP, marks, is_number=frame[name].dtype.kind == "f")

    @cached_property
    def X(self) -> Floats:
        return self.encoder.fit_transform(self.frame)

    @cached_property
    def shortlist(self) -> Indexes:
        """One search serves nearly every row, whichever kin are barred."""
        depth = min(SHORTLIST, len(self.X) - 1)
        return nearest(self.X, self.X[self.judged], depth, own=self.judged)

    @cached_property
    def twins(self) -> _Tie | None:
        codes = twin_codes(self.X, MIN_VALUES)
        return None if codes is None else _Tie((), Role.GROUP, codes)

    @cached_property
    def _values(self) -> Floats:
        """Classes as one-hot rows, and numbers by rank, so that a few far ones cannot decide."""
        if isinstance(self.targets, Classes):
            return np.equal.outer(self.targets.values, np.unique(self.targets.values)).astype(float)
        return pd.DataFrame(self.targets.values).rank(pct=True).to_numpy()

    @cached_property
    def guessing(self) -> float:
        return float(self._values.var(axis=0).sum())

    def errors(self, voters: Indexes) -> Floats:
        return np.sum((self._values[voters].mean(axis=1) - self._values[self.judged]) ** 2, axis=1)

    def are_classes(self, tie: _Tie) -> bool:
        """Whether the kin are the classes under other names. That is a leak, and no subject."""
        if tie.role != Role.GROUP or not isinstance(self.targets, Classes):
            return False
        return bool(adjusted_rand_score(self.targets.values, pd.factorize(tie.marks)[0]) > 0.5)

    def skill(self, voters: Indexes) -> float:
        return self.guessing - float(self.errors(voters).mean())

    def voters(self, barred: list[_Tie], X: Floats | None = None) -> Indexes:
        """Each judged row's nearest rows that are not its kin, by the features or else by X."""
        out = _any_binds(barred, self.judged, self.shortlist)
        first = np.argsort(out, axis=1, kind="stable")[:, :VOTERS]
        found = np.take_along_axis(self.shortlist, first, axis=1)
        short = self.judged[np.sum(~out, axis=1) < VOTERS] if X is None else self.judged
        if len(short):
            X, everyone = self.X if X is None else X, np.arange(len(self.rows))
            further = nearest(
                X, X[short], VOTERS, short, lambda at: _any_binds(barred, short[at], everyone)
            )
            found[short] = np.where(further == NOBODY, found[short], further)
        return found

    def score(self, voters: Indexes) -> Interval:
        scores = self.targets.row_scores(self.targets.predict(voters)[-1], self.judged)
        return score_interval(1.0 * scores, self.scored, self.dataset.target.measure)


@dataclass(frozen=True, eq=False)
class _Rows:
    scored_targets: Targets
    units: Indexes
    n_scored: int


class _Jury:
    """Measures ties beyond those that are barred already."""

    def __init__(self, sample: _Sample, barred: list[_Tie]) -> None:
        self.sample, self.barred = sample, barred
        self.seen = sample.voters(barred)

    def loss(self, tie: _Tie) -> _Loss | None:
        """From the first trial that shows one, unless another has far more skill to lose."""
        sample, losses = self.sample, []
        for seen, new in self._trials(tie):
            lost = sample.errors(new) - sample.errors(seen)
            share = lost.mean() / max(sample.skill(seen), MIN_SKILL * sample.guessing, 1e-12)
            is_large = share >= MIN_LOSS and sample.skill(seen) > 0
            if is_large and Estimate(lost, sample.scored).evidence >= MIN_EVIDENCE:
                losses.append(_Loss(tie, share, seen, new))
        if not losses or sample.are_classes(tie):
            return None
        # Every column repeats with a row's twins, which the folds keep together anyway.
        if tie.is_number and sample.twins and sample.twins not in self.barred:
            return _Jury(sample, [*self.barred, sample.twins]).loss(tie)
        most = max(sample.skill(loss.seen) for loss in losses)
        return next(loss for loss in losses if sample.skill(loss.seen) >= most / 2)

    def _trials(self, tie: _Tie) -> Iterator[tuple[Indexes, Indexes]]:
        """Voters with and without kin: by Euclidean distance, then as a learned one might choose.

        Euclidean distance hardly sees one code or one date among many features, where a learned
        distance can look the kin up by it.
        """
        sample, apart = self.sample, [*self.barred, tie]
        new = sample.voters(apart)
        yield self.seen, new
        own = np.isin(sample.encoder.owners_, tie.columns)
        if not own.any():
            return
        if tie.role == Role.TIME:
            # Features that tell the time bridge the barred stretch, and so hide the loss. Leave
            # out the dates' own, and bar a longer stretch against those that merely drift.
            apart = [*self.barred, replace(tie, reach=2 * tie.reach)]
            dated = np.isin(sample.encoder.owners_, sample.dataset.of_kind(Role.DATE))
            if dated.any():
                new = sample.voters(apart, sample.X * ~dated)
                yield sample.voters(self.barred, sample.X * ~dated), new
            clock = np.nan_to_num(tie.marks)[:, None]
            by_clock = sample.voters(self.barred, clock)
            if sample.skill(by_clock) >= ABOUT_AS_MUCH * sample.skill(self.seen):
                # A number that is named like a time may be a measurement, whose trend is skill.
                trend = new if dated.any() else sample.voters(apart, clock)
                yield by_clock, max(new, trend, key=sample.skill)
        else:
            by_code = self._looked_up(tie)
            if sample.skill(by_code) > sample.skill(self.seen):
                # Near values of a measurement have like targets too. Near codes do not.
                near = sample.voters(apart, sample.X[:, own])
                if sample.skill(near) < sample.skill(by_code) / 4:
                    yield by_code, new

    def _looked_up(self, tie: _Tie) -> Indexes:
        """Each row's own kin as its voters, in turn, where it has any."""
        codes = np.unique(tie.marks, return_inverse=True, equal_nan=False)[1]
        sizes, order, rows = np.bincount(codes), np.argsort(codes), self.sample.judged
        if sizes[codes].mean() > FEW_ROWS_EACH:
            return self.seen
        start, size = (np.cumsum(sizes) - sizes)[codes[rows], None], sizes[codes[rows], None]
        steps = 1 + np.arange(VOTERS) % np.maximum(size - 1, 1)
        kin = order[start + (np.argsort(order)[rows, None] - start + steps) % size]
        return np.where(_any_binds(self.barred, rows, kin), self.seen, kin)
