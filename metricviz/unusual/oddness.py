"""Which rows stand apart from the table: among its own, or in a second batch."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from metricviz.core.apart import HIGHEST_USUAL, Yardstick, largest_group
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.robust import Core, Mask
from metricviz.core.threads import blas_threads_for
from metricviz.core.unusual import (
    BLEND,
    FALSE_ALARM_RATE,
    MAX_SAMPLES,
    N_NEIGHBOURS,
    Detector,
    Examination,
    sample_and_folds,
)
from metricviz.errors import InputError, warn
from metricviz.estimators.parts import PLACE_IN_TIME
from metricviz.reading.dates import as_dates
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.names import name_column, row_names
from metricviz.table.roles import Role
from metricviz.table.source import Source
from metricviz.wording import counted, joined, listed, rounded

__all__ = ["FALSE_ALARM_RATE", "Oddness", "headline", "new_oddness", "own_oddness"]

MIN_BLAME = 0.1  # of the squared distance; a column with less is not named beside a larger one
MIN_GROUP = 3
MIN_POPULATION, MIN_POPULATION_SHARE = 20, 0.05  # a group this large is no run of errors
MIN_OFFSET = 2.0  # in standard deviations, for a group to be called high or low in a column
N_NAMED = 3


@dataclass(frozen=True, eq=False)
class Oddness:
    """One entry for each row examined, in their order."""

    scores: Floats  # higher is more unusual
    p_values: Floats
    culprits: list[tuple[str, ...]]  # the table's columns that make up most of the distance
    n_known: int  # the rows that they are compared with
    sampled: bool  # those are a sample of the table

    @cached_property
    def blamed(self) -> list[str]:
        texts = {names: ", ".join(names) for names in set(self.culprits)}
        return [texts[names] for names in self.culprits]

    @cached_property
    def ranking(self) -> Indexes:
        """Oddest first."""
        return np.argsort(-self.scores, kind="stable")

    def flagged(self, rate: float = FALSE_ALARM_RATE) -> Mask:
        if not 0 < rate < 1:
            raise InputError(
                f"A false-alarm rate of {rate!r} cannot work. Give one between 0 and 1."
            )
        return self.p_values <= rate

    def frame(self, rate: float) -> pd.DataFrame:
        columns = {"score": self.scores, "p_value": self.p_values, "flagged": self.flagged(rate)}
        return pd.DataFrame(columns | {"columns": self.blamed})

    def mostly_in(self, rows: Indexes) -> str:
        """The column that most of these rows blame first, as the end of a sentence."""
        firsts = Counter(name for row in rows for name in self.culprits[row][:1])
        names = [name for name, count in firsts.most_common(1) if count > len(rows) / 2]
        return f", mostly in {listed(names)}" if names else ""

    @property
    def sample_note(self) -> str:
        return f" Each is compared with a sample of {self.n_known:,} known rows." * self.sampled


@dataclass(frozen=True, eq=False)
class OwnOddness(Oddness):
    """A p-value is the chance that a clean table of this size has any row as far out."""

    X: Floats
    yardstick: Yardstick
    owners: list[str]  # the table's column for each of X
    directions: list[tuple[str, str]]  # and the words for a row that is under or over the usual

    def line(self, rate: float) -> float:
        return self.yardstick.line(len(self.scores), rate)

    def headline(self, rate: float = FALSE_ALARM_RATE, among: str = "") -> str:
        rows = np.flatnonzero(self.flagged(rate))
        if not len(rows):
            return f"No row stands apart{among}."
        start = f"{counted(len(rows), 'row')} stand{'s' * (len(rows) == 1)} apart{among}"
        members, offsets = largest_group(self.yardstick.core, self.X[rows])
        if len(members) < MIN_GROUP:
            return f"{start}{self.mostly_in(rows)}."
        who = "they" if len(members) == len(rows) else f"{len(members):,} of them"
        large = len(members) >= max(MIN_POPULATION, MIN_POPULATION_SHARE * len(self.scores))
        what = "a second population" if large else "one group"
        return f"{start}; {who} form {what}{self._lying(offsets) or self.mostly_in(rows[members])}."

    def summary(self, rate: float = FALSE_ALARM_RATE) -> str:
        return self.headline(rate) + self.sample_note

    def _lying(self, offsets: Floats) -> str:
        """For example ", high in “a” and “b”, and low in “c”"."""
        sizes = np.abs(offsets)
        ways: dict[str, str] = {}
        parts: dict[str, list[str]] = {}
        for feature in np.argsort(-sizes)[: np.sum(sizes >= max(MIN_OFFSET, sizes.max() / 4))]:
            ways.setdefault(
                self.owners[feature], self.directions[feature][int(offsets[feature] > 0)]
            )
        for name in sorted([*ways][:N_NAMED], key=self.owners.index):
            parts.setdefault(ways[name], []).append(name)
        said = [f"{way} in {listed(names)}" for way, names in parts.items()]
        more = f", among {len(ways):,} such columns" * (len(ways) > N_NAMED)
        return f", {joined(said)}{more}" if said else ""


@dataclass(frozen=True, eq=False)
class ScoredOddness(Oddness):
    """Of the scored rows, in the table's order. It holds no fit, so it is cheap to remember."""

    headline: str


@dataclass(frozen=True, eq=False)
class NewOddness(Oddness):
    """A p-value is the chance that one ordinary row would look as unusual."""

    X: Floats  # encoded
    clear: Mask  # the row is far out even allowing for the size of the batch
    filled_in: list[str]  # the columns in which the row has no usable value

    @cached_property
    def ranking(self) -> Indexes:
        return np.lexsort((-self.scores, ~self.clear))

    def can_reach(self, rate: float) -> bool:
        return 1 / (self.n_known + 1) <= rate

    def frame(self, rate: float) -> pd.DataFrame:
        return super().frame(rate).assign(stands_clear=self.clear, filled_in=self.filled_in)

    def summary(self, rate: float = FALSE_ALARM_RATE) -> str:
        n_rows, n_flagged = len(self.scores), int(self.flagged(rate).sum())
        if not self.can_reach(rate):
            return (
                f"With {self.n_known:,} known rows no p-value can be under 1/{self.n_known + 1:,}, "
                f"so none is flagged at {100 * rate:g}%. Raise the rate, or read the ranking."
            )
        return (
            f"{n_flagged:,} of {counted(n_rows, 'row')} {'is' if n_flagged == 1 else 'are'} "
            f"flagged by a p-value of at most {rate:g}, as about "
            f"{rounded(rate * n_rows, 2)} would be in an ordinary batch.{self.sample_note}"
        )


def headline(study: Study) -> str:
    return scored_oddness(study).headline


@once_per_scoring
def scored_oddness(study: Study) -> ScoredOddness:
    """It reads only the scored rows, so it is quick on any table."""
    rows = np.sort(study.dataset.rows[study.folds.rows])
    if len(rows) == len(study.dataset.source.frame):
        found, among = own_oddness(study, None), ""
    else:
        found = _own(study, study.X[np.sort(study.folds.rows)], rows, None)
        among = f" among the {len(rows):,} that are scored"
    fields = found.scores, found.p_values, found.culprits, found.n_known, found.sampled
    return ScoredOddness(*fields, found.headline(among=among))


@once_per_scoring
def own_oddness(study: Study, penalty: float | None = None) -> OwnOddness:
    """Of every row of the source. `penalty` is λ for the whole table; None blends several."""
    frame = study.dataset.source.frame
    X = study.X if len(frame) == len(study.dataset) else study.encoder.transform(frame)
    return _own(study, X, np.arange(len(frame)), penalty)


def new_oddness(study: Study, source: Source, penalty: float | None = None) -> NewOddness:
    X = study.encoder.transform(source.frame)
    found = _detector(study, penalty).examine(X)
    apart = _from_the_core(study, X, source.frame, np.zeros(len(X), dtype=np.intp), penalty)
    # A row like those of a second population is far from the core, and yet nothing new.
    unlike = found.p_values <= max(FALSE_ALARM_RATE, 1 / (len(_dealt(study)[0]) + 1))
    clear = unlike & (apart.p_values <= FALSE_ALARM_RATE)
    gaps = unusable_cells(study, source.frame)
    filled_in = [", ".join(compress(gaps.columns, row)) if any(row) else "" for row in gaps.values]
    return NewOddness(*_fields(study, found), X, clear, filled_in)


def unusable_cells(study: Study, frame: pd.DataFrame) -> pd.DataFrame:
    """True where the encoder puts a typical value of the table in place of a row's own."""
    dataset = study.dataset
    gaps = pd.DataFrame(np.isnan(study.encoder.numbers_of(frame)), columns=list(dataset.numbers))
    others = {name: as_dates(frame[name]) for name in dataset.of_kind(Role.DATE)}
    others |= {name: frame[name] for name in dataset.vectors}
    return gaps.assign(**{name: cells.isna().to_numpy() for name, cells in others.items()})


def unusual_frame(study: Study, source: Source | None, rate: float) -> pd.DataFrame:
    """A line for each row of a second batch, or else of the table, under the caller's index."""
    source = source or study.dataset.source
    own = source is study.dataset.source
    found = own_oddness(study, None) if own else new_oddness(study, source)
    frame = found.frame(rate)
    frame.insert(0, "row", row_names(source, name_column(study.dataset)))
    frame.attrs["summary"] = found.summary(rate)
    if isinstance(found, NewOddness) and not found.can_reach(rate):
        warn(frame.attrs["summary"], stacklevel=3)
    return frame.set_axis(source.given.index) if source.given else frame


@once_per_scoring
def _dealt(study: Study) -> tuple[Indexes, Indexes]:
    """The data set's rows that are known, and a fold for each row of the source."""
    dataset, folds, rng = study.dataset, study.folds, np.random.default_rng(study.scoring.seed)
    sample, scored_folds = sample_and_folds(len(folds.rows), folds.units, MAX_SAMPLES, rng)
    fold_of = np.zeros(len(dataset.source.frame), dtype=np.intp)
    fold_of[dataset.rows[folds.rows]] = scored_folds
    return folds.rows[sample], fold_of


@once_per_scoring
def _core(study: Study) -> Core:
    (known, fold_of), dataset = _dealt(study), study.dataset
    X, owners, ones = study.X[known], np.array(study.feature_owners), 1 / study.encoder.scale_
    labels = ~np.isin(owners, [*dataset.numbers, *dataset.vectors]) & ~_is_clock(study)
    for name in set(owners[labels]):
        block = labels & (owners == name)
        # No change of label or text moves a row further than across the block.
        across = 2 * np.linalg.norm(X[:, block] - X[:, block].mean(axis=0), axis=1).max()
        ones[block] = 1 if np.isin(X[:, block], (0, 1)).all() else across / np.sqrt(2)
    return Core(X, fold_of[dataset.rows[known]], ones, labels)


def _is_clock(study: Study) -> Mask:
    clocks = [f"{name} = {PLACE_IN_TIME}" for name in study.dataset.of_kind(Role.DATE)]
    return np.isin(study.feature_names, clocks)


def _for_a_row(study: Study, penalty: float | None) -> list[float] | None:
    return None if penalty is None else [penalty / len(study.dataset)]


@once_per_scoring
def _yardstick(study: Study, penalty: float | None) -> Yardstick:
    return Yardstick(_core(study), _for_a_row(study, penalty))


@once_per_scoring
def _detector(study: Study, penalty: float | None) -> Detector:
    folds, rng = study.folds, np.random.default_rng(study.scoring.seed)
    penalties = _for_a_row(study, penalty)
    return Detector(study.X[folds.rows], folds.units, penalties, N_NEIGHBOURS, MAX_SAMPLES, rng)


def _from_the_core(
    study: Study, X: Floats, frame: pd.DataFrame, folds: Indexes, penalty: float | None
) -> Examination:
    """A filled gap can break a relation between columns, so such a row must be plainly far off."""
    with blas_threads_for(len(_dealt(study)[0]), X.shape[1]):
        found = _yardstick(study, penalty).examine(X, folds)
        rows = np.flatnonzero(found.scores > HIGHEST_USUAL)
        if penalty is None and len(rows):
            rows = rows[unusable_cells(study, frame.iloc[rows]).any(axis=1)]
        if penalty is not None or not len(rows):
            return found
        yardstick = _yardstick(study, max(BLEND) * len(study.dataset))
        plain = yardstick.examine(X[rows], folds[rows])
    found.scores[rows], found.blamed_columns[rows] = plain.scores, plain.blamed_columns
    found.p_values[:], found.blamed_shares[rows] = (
        yardstick.p_values(found.scores),
        plain.blamed_shares,
    )
    return found


def _own(study: Study, X: Floats, rows: Indexes, penalty: float | None) -> OwnOddness:
    yardstick, n_numbers = _yardstick(study, penalty), len(study.dataset.numbers)
    directions = [
        ("low", "high") if place < n_numbers else ("early", "late") if clock else ("odd", "odd")
        for place, clock in enumerate(_is_clock(study))
    ]
    frame, folds = study.dataset.source.frame.iloc[rows], _dealt(study)[1][rows]
    fields = _fields(study, _from_the_core(study, X, frame, folds, penalty))
    return OwnOddness(*fields, X, yardstick, study.feature_owners, directions)


def _fields(
    study: Study, found: Examination
) -> tuple[Floats, Floats, list[tuple[str, ...]], int, bool]:
    named = found.blamed_shares >= MIN_BLAME
    named[:, 0] = found.blamed_shares[:, 0] > 0
    owners, n_known = study.feature_owners, len(_dealt(study)[0])
    patterns, pattern_of = np.unique(
        np.where(named, found.blamed_columns, -1), axis=0, return_inverse=True
    )
    names = [tuple(dict.fromkeys(owners[i] for i in row if i >= 0)) for row in patterns.tolist()]
    culprits = [names[pattern] for pattern in pattern_of.tolist()]
    return found.scores, found.p_values, culprits, n_known, n_known < len(study.dataset)
