"""A second batch of rows: read and encoded as the first table was, and compared with it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metricviz.analysis.rows.naming import Names
from metricviz.analysis.rows.unusual import NewOddness, new_oddness, unusable_cells
from metricviz.analysis.study import Study
from metricviz.core.batch import compare_batch
from metricviz.errors import InputError
from metricviz.estimators.encoder import missing_columns
from metricviz.evaluation.folds import Split
from metricviz.labels import label_key, name_key
from metricviz.tables.cells import holds_lists, is_text
from metricviz.tables.dataset import Dataset
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.frames import as_labels, as_rows, column_names
from metricviz.tables.limits import MAX_CELLS
from metricviz.tables.names import id_columns, name_column
from metricviz.tables.reading import Table, read_table, reading_arguments
from metricviz.tables.reading.labels import read_labels
from metricviz.tables.roles import Role
from metricviz.tables.source import Given, Source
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


def batch_from_file(dataset: Dataset, name: str, content: bytes | str | Path) -> Source:
    """With the first file's options or, where its cells fit the first table better, its own."""
    first = dataset.source.reading
    own = {"keep": first.keep} if first else {}
    readings, refusals = [], []
    for options in [reading_arguments(first), own] if first else [own]:
        try:
            table = read_table(content, **options)
        except InputError as refusal:
            refusals.append(refusal)
            continue
        read = _under_known_names(dataset, Source.from_file(name, table))
        readings.append(_with_labels_as_written(dataset, read, table))
        if not any(_misfits(dataset, readings[-1])):
            break
    if not readings:
        raise InputError(f"Cannot read {name}. {refusals[-1]}") from refusals[-1]
    return _checked(dataset, min(readings, key=lambda read: _misfits(dataset, read)))


def _with_labels_as_written(dataset: Dataset, batch: Source, table: Table) -> Source:
    """By itself, the code 401.10 passes for a number. The first table shows that it is a label."""
    first, labels = dataset.source.frame, {}
    for own, name in zip(table.frame, batch.frame, strict=False):
        is_label = name in first and is_text(first[name]) and not is_text(batch.frame[name])
        if is_label and own in table.written and not _are_plain_numbers(first[name]):
            labels[name] = read_labels(table.written[own])
    findings = tuple(f for f in batch.findings if not f.columns or {*f.columns} - {*labels})
    return replace(batch, frame=batch.frame.assign(**labels), findings=findings)


def _are_plain_numbers(labels: pd.Series) -> bool:
    """As in a categorical column of numbers, where 1.0 in a file means the label 1."""
    known = labels.dropna().drop_duplicates()
    return bool((as_labels(pd.to_numeric(known, errors="coerce")) == known).all())


def batch_from_frame(dataset: Dataset, rows: Any) -> Source:
    """The encoder takes raw cells, so they are left as they are."""
    frame = as_rows(rows, dataset.feature_columns, dataset.vectors)
    names = column_names(frame.columns)
    given = Given(frame.index, dict(zip(names, frame.columns, strict=True)))
    plain = frame.set_axis(names, axis=1).reset_index(drop=True)
    source = Source("the new rows", "new.csv", plain, given=given)
    return _checked(dataset, _under_known_names(dataset, source))


def _under_known_names(dataset: Dataset, batch: Source) -> Source:
    """Columns are matched by name, whatever its case; by position if either table has no names."""
    first, frame, findings = dataset.source, batch.frame, batch.findings
    known = list(first.frame.columns)
    layouts = [known, [name for name in known if name not in dataset.target.names]]
    layout = next((names for names in layouts if len(names) == frame.shape[1]), None)
    if layout and (_nameless(first) or _nameless(batch)) and not batch.empty_columns:
        if _nameless(first) != _nameless(batch):
            message = "One table has no header, so the columns are matched by their order."
            findings = (*findings, Finding("by_position", (), message, Severity.WARNING))
        return replace(batch, frame=frame.set_axis(layout, axis=1), findings=findings)
    frame = frame.reindex(columns=list(dict.fromkeys([*frame.columns, *batch.empty_columns])))
    absent = {name_key(name): name for name in known if name not in frame}
    names = [name if name in known else absent.pop(name_key(name), name) for name in frame.columns]
    return replace(batch, frame=frame.set_axis(names, axis=1))


def _nameless(source: Source) -> bool:
    return source.reading is not None and source.reading.header_row == 0


def _misfits(dataset: Dataset, batch: Source) -> tuple[int, int]:
    """The features that it lacks, and the cells that the first table has no place for."""
    frame = batch.frame
    if missing := missing_columns(list(frame.columns), dataset.feature_columns):
        return len(missing), 0
    texts = [name for name in dataset.numbers if frame[name].dtype.kind != "f"]
    strays = [n for found in batch.findings if found.code == "stray_text" for n in found.columns]
    unseen = sum(map(len, _unseen_labels(dataset, frame).values()))
    return 0, int(frame[texts].count().sum()) + len(strays) + unseen


def _unseen_labels(dataset: Dataset, frame: pd.DataFrame) -> dict[str, list[str]]:
    unseen = {}
    for name in dataset.categories:
        known = {label_key(label) for label in as_labels(dataset.frame[name]).dropna().unique()}
        labels = as_labels(frame[name]).dropna().unique()
        if new := [label for label in labels if label_key(label) not in known]:
            unseen[name] = new
    return unseen


def _checked(dataset: Dataset, batch: Source) -> Source:
    frame = batch.frame
    if missing := missing_columns(list(frame.columns), dataset.feature_columns):
        one = len(missing) == 1
        lack = f"is no column {listed(missing)}" if one else f"are no columns {listed(missing)}"
        them, features = ("it", "a feature") if one else ("them", "features")
        raise InputError(
            f"There {lack} in {batch.name}, and the first table uses {them} as {features}. Add "
            f"{them}, with empty cells where the value is unknown, or set {them} aside in the "
            "first table."
            + ("" if dataset.has_target else " To predict a column, make it the target.")
        )
    if not 0 < len(frame) * dataset.n_features <= MAX_CELLS:
        raise InputError(
            f"There are {counted(len(frame), 'row')} in {batch.name}. Give at least one, and "
            f"at most {MAX_CELLS // dataset.n_features:,} at a time."
        )
    return batch


def batch_ids(dataset: Dataset, batch: Source) -> list[str]:
    """What results are joined on: the first table's IDs, then those that only the batch has."""
    return [
        *(name for name in id_columns(dataset) if name in batch.frame),
        *_own_ids(dataset, batch),
    ]


def _own_ids(dataset: Dataset, batch: Source) -> list[str]:
    return [
        name
        for name, cells in batch.frame.items()
        if name not in dataset.roles
        and not holds_lists(cells)
        and cells.nunique() == len(cells)
        and (cells.dtype.kind != "f" or (cells % 1 == 0).all())
    ]


def batch_names(dataset: Dataset, batch: Source) -> Names:
    """By the first table's naming column, or else by one of its own that tells its rows apart."""
    column, own = name_column(dataset), iter(_own_ids(dataset, batch))
    return Names.of(batch, column if column in batch.frame else next(own, None))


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
    if unseen := _unseen_labels(dataset, batch.frame):
        labels = [f"{listed(labels)} in {quoted(name)}" for name, labels in unseen.items()]
        yield f"Labels that the first table does not have: {joined(labels)}."
    if study.folds.split != Split.SHUFFLED:
        yield (
            "The test takes rows to be independent. These come in groups or in time, so it finds "
            "a difference too readily."
        )
