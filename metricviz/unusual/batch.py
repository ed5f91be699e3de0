"""Which rows of a second batch are odd, and whether it looks like the first table as a whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from metricviz.core.arrays import Indexes, Mask
from metricviz.core.batch import compare_batch
from metricviz.core.unusual import FALSE_ALARM_RATE
from metricviz.finding import Severity
from metricviz.labels import label_key
from metricviz.reading.cells import as_labels
from metricviz.study.folds import Split
from metricviz.study.naming import batch_names
from metricviz.study.study import Study
from metricviz.table.batch import unseen_labels
from metricviz.table.dataset import Dataset
from metricviz.table.kinship import group_codes
from metricviz.table.repeats import linked
from metricviz.table.roles import Role
from metricviz.table.source import Source
from metricviz.unusual.oddness import Oddness, judged_values, judges, new_oddness
from metricviz.wording import counted, joined, listed, quoted, rounded

MIN_JUDGED = 5  # with fewer rows or subjects, finding no difference says nothing
CHANGES = {None: "it never varied before", Role.CATEGORY: "other shares of its labels"}
DROPPING_ROWS = ("footer", "repeated_header")  # the reader's findings


@dataclass(frozen=True, eq=False)
class Whole:
    """The test of a batch as a whole."""

    verdict: str  # a clause that starts with "the batch"
    differs: bool = False
    p_value: float | None = None  # of "it comes from where the first table did"; None if untested
    moved: tuple[str, ...] = ()  # the table's columns, largest shift first
    note: str = ""


@dataclass(frozen=True, eq=False)
class Batch:
    source: Source
    oddness: Oddness
    far_out: Mask  # odd, even allowing for the size of the batch
    filled_in: list[str]  # the columns in which each row has no usable value
    n_known: int
    whole: Whole
    notes: tuple[str, ...]  # what was left out, filled in or assumed

    def frame(self, rate: float) -> pd.DataFrame:
        clear = self.far_out & self.oddness.flagged(rate)
        return self.oddness.frame(rate).assign(stands_clear=clear, filled_in=self.filled_in)

    def can_reach(self, rate: float) -> bool:
        return 1 / (self.n_known + 1) <= rate

    def summary(self, rate: float = FALSE_ALARM_RATE) -> str:
        """One sentence, which names no row and no label."""
        n_rows, n_odd = len(self.far_out), int(self.oddness.flagged(rate).sum())
        if not self.can_reach(rate):
            return (
                f"With {self.n_known:,} known rows no p-value can be under 1/{self.n_known + 1:,}, "
                f"so no new row can be called odd at {100 * rate:g}%; {self.whole.verdict}."
            )
        said = f"{n_odd:,} of {counted(n_rows, 'new row')} {'is' if n_odd == 1 else 'are'} odd"
        if n_odd and (by_chance := round(rate * n_rows)):
            said += f", where chance gives about {by_chance:,}"
        if n_odd and len(far := np.flatnonzero(self.far_out)):
            lie = "lies" if len(far) == 1 else "lie"
            said += f", and the oddest {lie} far out{self.oddness.mostly_in(far)}"
        return f"{said if n_odd else 'No new row is odd'}; {self.whole.verdict}."

    @property
    def message(self) -> str:
        return " ".join([self.summary(), *self.notes])


def examine_batch(study: Study, source: Source) -> Batch:
    frame, fitted = source.frame, judges(study)
    oddness, n_known = new_oddness(study, frame), len(fitted.sample)
    far = fitted.features.chance_of_any(oddness.scores, len(frame)) <= FALSE_ALARM_RATE
    far &= oddness.flagged(max(FALSE_ALARM_RATE, 1 / (n_known + 1)))
    gaps, departures = _gaps(study, frame), _departures(study.dataset, frame)
    filled_in = [", ".join(compress(gaps.columns, row)) if any(row) else "" for row in gaps.values]
    whole = _as_a_whole(study, frame, oddness, departures)
    notes = filter(None, [*_notes(study, source, gaps, departures), whole.note])
    return Batch(source, oddness, far, filled_in, n_known, whole, tuple(notes))


def _as_a_whole(study: Study, frame: pd.DataFrame, new: Oddness, departures: pd.DataFrame) -> Whole:
    """The test needs independent rows, so it takes one row of each subject."""
    dataset, folds, fitted = study.dataset, study.folds, judges(study)
    groups = dataset.with_role(Role.GROUP)
    if folds.split == Split.TIME:
        return Whole("the batch as a whole is not tested, since rows in time are not independent")
    if absent := [name for name in groups if name not in frame]:
        return Whole(f"the batch as a whole cannot be tested without {listed(absent)}")
    X = study.encoder.transform(frame)
    kin = [group_codes(frame[name]) for name in groups]
    if folds.split == Split.GROUPED:  # so that copies count once, as in the first table
        kin.append(np.unique(X, axis=0, return_inverse=True)[1])
    ours, theirs = _one_each(folds.units[fitted.sample]), _one_each(linked(kin, len(X)))
    kept = ~np.isin(study.feature_owners, groups)
    known = study.X[folds.rows[fitted.sample[ours]]][:, kept]
    known = np.pad(known, [(0, 0), (0, departures.shape[1])])
    batch = np.hstack([X[:, kept], departures])[theirs]
    found = compare_batch(known, batch, fitted.features.known_scores[ours], new.scores[theirs])
    owners = [*compress(study.feature_owners, kept), *departures]
    changes: dict[str, str] = {}
    for column in found.moved:
        name, shift = owners[column], found.shifts[column]
        how = CHANGES.get(dataset.features.get(name), "other values")
        if name in dataset.numbers:
            how = f"{'up' if shift > 0 else 'down'} {rounded(abs(shift), 2)} standard deviations"
        changes.setdefault(name, f"{quoted(name)} ({how})")
    tested = counted(len(theirs), "subject" if groups else "row")
    chance = "p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.2g}"
    note = f"The test of the whole batch, on {tested}, gives {chance}"
    note += f": {joined(list(changes.values()))} moved." if changes else "."
    if changes:
        more = f" and {counted(len(changes) - 2, 'more column')}" if len(changes) > 3 else ""
        which = ", ".join(map(quoted, [*changes][:2])) + more if more else listed(changes)
        verdict = f"the batch differs from the first table in {which}"
    elif found.differs:
        blame = new.mostly_in(np.flatnonzero(new.flagged()))
        verdict = f"the batch as a whole is odder than the first table{blame}"
    elif len(theirs) < MIN_JUDGED:
        verdict, note = f"the batch of {tested} is too small to judge as a whole", ""
    else:
        verdict = "the batch as a whole looks like the first table"
    return Whole(verdict, found.differs, found.p_value, tuple(changes), note)


def _one_each(units: Indexes) -> Indexes:
    """Drawn at random, since a subject's first visit may be unlike its others."""
    order = np.random.default_rng(0).permutation(len(units))
    return order[np.unique(units[order], return_index=True)[1]]


def _gaps(study: Study, frame: pd.DataFrame) -> pd.DataFrame:
    """For each column of numbers, dates or vectors, the rows that have no usable value."""
    dataset = study.dataset
    gaps = pd.DataFrame(np.isnan(judged_values(study, frame)), columns=study.feature_owners)
    names = [*dataset.numbers, *dataset.of_kind(Role.DATE, Role.VECTOR)]
    return gaps.loc[:, ~gaps.columns.duplicated()][names]


def lost_columns(study: Study, frame: pd.DataFrame) -> list[str]:
    """The features that have no usable value in most new rows, far more often than at first.

    Such a column would otherwise pass as one of typical values.
    """
    dataset, known = study.dataset, study.dataset.frame
    shares = frame[[name for name in dataset.features if name in frame]].isna().mean()
    shares.update(pd.Series(np.isnan(study.encoder.numbers_of(frame)).mean(0), dataset.numbers))
    hollow = shares[(shares > 0.5) & (len(frame) > 1)].items()
    return [str(name) for name, share in hollow if share > 2 * known[name].isna().mean()]


def _departures(dataset: Dataset, frame: pd.DataFrame) -> pd.DataFrame:
    """For each column that never varied in the first table, the new rows with another value.

    Such a column is no feature, so no distance would notice.
    """
    departures = {}
    for name in (p.name for p in dataset.source.profiles if p.obstacle == "constant"):
        usual = dataset.frame[name].dropna()[:1]
        if name in frame and name not in dataset.features and len(usual):
            cells = as_labels(frame[name]).map(label_key, na_action="ignore")
            departures[name] = cells.notna() & (cells != label_key(as_labels(usual).iloc[0]))
    return pd.DataFrame(departures, index=frame.index, dtype=bool)


def _notes(
    study: Study, batch: Source, gaps: pd.DataFrame, departures: pd.DataFrame
) -> Iterator[str]:
    dataset = study.dataset
    for found in batch.findings:
        # A header of wavelengths is in no doubt once it has matched the first table's.
        doubtful = found.severity != Severity.NOTE and found.code != "numeric_header"
        if doubtful or found.code in DROPPING_ROWS:
            yield found.message
    if names := [name for name, rows in departures.items() if rows.any()]:
        yield (
            f"In {counted(int(departures.any(axis=1).sum()), 'new row')}, {listed(names)} left the "
            "one value that it had in the first table. No score or prediction uses it."
        )
    if n_cells := int(gaps.sum().sum()):
        yield (
            f"The first table's typical values fill {counted(n_cells, 'empty or unreadable cell')} "
            f"of {listed(gaps.columns[gaps.any()])}, but only the other cells make a row odd."
        )
        if len(blank := np.flatnonzero(gaps.all(axis=1))) and gaps.shape[1] > 1:
            which = joined(batch_names(dataset, batch).take(blank))
            yield f"Nothing at all is measured for {which}, so trust no result there."
    if lost := lost_columns(study, batch.frame):
        yield f"Most cells of {listed(lost)} hold no usable value."
    unseen = unseen_labels(dataset, batch.frame).items()
    if labels := [
        f"{listed(new)} in {quoted(n)}" for n, new in unseen if n not in dataset.subjects
    ]:
        yield f"Labels that the first table does not have: {joined(labels)}."
