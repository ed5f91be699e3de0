"""Whether a second batch of rows looks like the first table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.batch import compare_batch
from metricviz.finding import Severity
from metricviz.labels import label_key
from metricviz.reading.cells import as_labels
from metricviz.study.folds import Split
from metricviz.study.naming import batch_names
from metricviz.study.study import Study
from metricviz.table.batch import unseen_labels
from metricviz.table.dataset import Dataset
from metricviz.table.roles import Role
from metricviz.table.source import Source
from metricviz.unusual.oddness import NewOddness, new_oddness, unusable_cells
from metricviz.wording import counted, joined, listed, quoted, rounded

MIN_JUDGED_ROWS = 5  # with fewer, finding no difference says nothing
CHANGES = {None: "it never varied before", Role.CATEGORY: "other shares of its labels"}
DROPPING_ROWS = ("footer", "repeated_header")  # the reader's findings


@dataclass(frozen=True, eq=False)
class Batch:
    source: Source
    oddness: NewOddness
    differs: bool
    p_value: float  # of "it comes from where the first table came from"
    moved: tuple[str, ...]  # the table's columns, largest shift first
    lead: str  # the rows that stand clear, or else the batch as a whole
    whole: str  # the batch as a whole, where the lead does not say it
    notes: tuple[str, ...]  # what was left out, filled in or assumed

    @property
    def message(self) -> str:
        return " ".join(filter(None, [self.lead, self.whole, *self.notes]))


def examine_batch(study: Study, source: Source, penalty: float | None = None) -> Batch:
    oddness, dataset = new_oddness(study, source, penalty), study.dataset
    known, departures = study.X[study.folds.rows], _departures(dataset, source.frame)
    found = compare_batch(
        np.pad(known, [(0, 0), (0, departures.shape[1])]),
        np.hstack([oddness.X, departures]),
        oddness.p_values,
        oddness.n_known,
    )
    owners = [*study.feature_owners, *departures]
    changes: dict[str, str] = {}
    for column in found.moved:
        name, shift = owners[column], found.shifts[column]
        how = CHANGES.get(dataset.features.get(name), "other values")
        if name in dataset.numbers:
            how = f"{'up' if shift > 0 else 'down'} {rounded(abs(shift), 2)} standard deviations"
        changes[name] = changes.get(name) or f"{quoted(name)} ({how})"

    clear, n_rows = oddness.ranking[: oddness.clear.sum()], len(source.frame)
    chance = "p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.2g}"
    whole = f"The batch differs from the first table ({chance}): "
    if changes:
        whole += f"{joined(list(changes.values()))} moved."
    elif found.differs:
        blame = oddness.mostly_in(np.flatnonzero(oddness.flagged()))
        whole += f"its rows are more unusual than chance allows{blame}."
    elif n_rows < MIN_JUDGED_ROWS:
        whole = f"With {counted(n_rows, 'row')}, the batch is too small to judge as a whole."
    elif len(clear):
        whole = f"Otherwise the batch looks like the first table ({chance})."
    else:
        whole = f"No new row stands clear, and the batch looks like the first table ({chance})."
    lead, whole = whole, ""
    if len(clear):
        which = joined(batch_names(dataset, source).take(clear))
        stand = f"{len(clear):,} of {counted(n_rows, 'new row')} stand{'s' * (len(clear) == 1)}"
        lead, whole = f"{stand} clear{oddness.mostly_in(clear)}: {which}.", lead
    notes = tuple(_notes(study, source, departures))
    return Batch(source, oddness, found.differs, found.p_value, tuple(changes), lead, whole, notes)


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


def _notes(study: Study, batch: Source, departures: pd.DataFrame) -> Iterator[str]:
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
    gaps = unusable_cells(study, batch.frame)
    if n_cells := int(gaps.sum().sum()):
        yield (
            f"The first table's typical values fill {counted(n_cells, 'empty or unreadable cell')} "
            f"of {listed(gaps.columns[gaps.any()])}."
        )
        # A column of text where numbers belong would otherwise pass as a column of medians.
        if len(hollow := gaps.columns[gaps.mean() > 0.5]) and len(gaps) > 1:
            yield f"Most cells of {listed(hollow)} hold no usable value."
        if len(blank := np.flatnonzero(gaps.all(axis=1))) and gaps.shape[1] > 1:
            which = joined(batch_names(dataset, batch).take(blank))
            yield f"Nothing at all is measured for {which}, so trust no result there."
    if unseen := unseen_labels(dataset, batch.frame):
        labels = [f"{listed(labels)} in {quoted(name)}" for name, labels in unseen.items()]
        yield f"Labels that the first table does not have: {joined(labels)}."
    if study.folds.split != Split.SHUFFLED:
        yield (
            "The test takes rows to be independent. These come in groups or in time, so it finds "
            "a difference too readily."
        )
