"""A second batch of rows: read and encoded as the first table was, and compared with it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metricviz.analysis.rows.naming import Names
from metricviz.analysis.rows.unusual import FALSE_ALARM_RATE, Oddness, new_oddness
from metricviz.analysis.study import Study
from metricviz.core.arrays import Floats
from metricviz.errors import InputError
from metricviz.estimators.encoder import missing_columns
from metricviz.evaluation.folds import Split
from metricviz.labels import label_key, name_key
from metricviz.tables.dataset import Dataset
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.frames import as_frame, as_labels, column_names
from metricviz.tables.limits import MAX_CELLS
from metricviz.tables.names import id_columns, name_column
from metricviz.tables.reading import read_table, reading_arguments
from metricviz.tables.source import Given, Source
from metricviz.wording import counted, joined, listed, quoted, rounded

MIN_JUDGED_ROWS = 5  # with fewer, finding no difference says nothing
DROPPING_ROWS = ("footer", "repeated_header")  # the reader's findings


@dataclass(frozen=True, eq=False)
class Batch:
    source: Source
    X: Floats  # encoded
    oddness: Oddness
    differs: bool
    p_value: float  # of "it comes from where the first table came from"
    moved: tuple[str, ...]  # the table's columns, largest shift first
    verdict: str  # one sentence on the batch as a whole
    notes: tuple[str, ...]  # what was left out, filled in or assumed

    @property
    def message(self) -> str:
        return " ".join([self.verdict, *self.notes])


def batch_from_file(dataset: Dataset, name: str, content: bytes | str | Path) -> Source:
    """With the first file's options or, where its cells fit the first table better, its own."""
    first = dataset.source.reading
    own = {"keep": first.keep} if first else {}
    readings, refusals = [], []
    for options in [reading_arguments(first), own] if first else [own]:
        try:
            read = Source.from_file(name, read_table(content, **options))
        except InputError as refusal:
            refusals.append(refusal)
            continue
        readings.append(_under_known_names(dataset, read))
        if not any(_misfits(dataset, readings[-1])):
            break
    if not readings:
        raise InputError(f"Cannot read {name}. {refusals[-1]}") from refusals[-1]
    return _checked(dataset, min(readings, key=lambda read: _misfits(dataset, read)))


def batch_from_frame(dataset: Dataset, rows: Any) -> Source:
    """The encoder takes raw cells, so they are left as they are."""
    frame = as_frame(rows)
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
    """The first table's ID columns, then those of the batch's own that tell its rows apart."""
    frame = batch.frame
    own = [
        name
        for name, cells in frame.items()
        if name not in dataset.roles
        and cells.notna().all()
        and cells.is_unique
        and (cells.dtype.kind != "f" or (cells % 1 == 0).all())
    ]
    return [*(name for name in id_columns(dataset) if name in frame), *own]


def batch_names(dataset: Dataset, batch: Source) -> Names:
    column = name_column(dataset)
    if column not in batch.frame:
        own = (name for name in batch_ids(dataset, batch) if name not in dataset.roles)
        column = next(own, None)
    return Names.of(batch, column)


def examine_batch(study: Study, source: Source, penalty: float | None = None) -> Batch:
    from metricviz.core.batch import compare_batch  # SciPy's statistics are slow to load

    X = study.encoder.transform(source.frame)
    oddness = new_oddness(study, X, penalty)
    found = compare_batch(study.X[study.folds.rows], X, oddness.p_values, oddness.n_known)
    owners, n_numbers = study.feature_owners, len(study.dataset.numbers)
    changes: dict[str, str] = {}
    for column in found.moved:
        shift = found.shifts[column]
        how = "other shares of its labels"
        if column < n_numbers:
            how = f"{'up' if shift > 0 else 'down'} {rounded(abs(shift), 2)} standard deviations"
        changes.setdefault(owners[column], f"{quoted(owners[column])} ({how})")
    chance = "p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.2g}"
    if not found.differs and len(X) < MIN_JUDGED_ROWS:
        message = f"With {counted(len(X), 'row')}, the batch is too small to judge as a whole."
    elif not found.differs:
        message = f"As a whole the batch looks like the first table ({chance})."
    elif changes:
        moved = joined(list(changes.values()))
        message = f"The batch differs from the first table ({chance}): {moved} moved."
    else:
        message = (
            f"The batch differs from the first table ({chance}): its rows are more unusual than "
            f"chance allows, {_commonest_blame(oddness)}."
        )
    notes = tuple(_notes(study, source))
    return Batch(source, X, oddness, found.differs, found.p_value, tuple(changes), message, notes)


def _commonest_blame(oddness: Oddness) -> str:
    """A contaminant in a few rows moves no column's ranks, but those rows agree on it."""
    flagged = np.flatnonzero(oddness.p_values <= FALSE_ALARM_RATE)
    firsts = Counter(name for row in flagged for name in oddness.culprits[row][:1])
    for name, count in firsts.most_common(1):
        if count > len(flagged) / 2:
            return f"mostly in {quoted(name)}"
    return "though no one column has clearly moved"


def _notes(study: Study, batch: Source) -> Iterator[str]:
    dataset = study.dataset
    for found in batch.findings:
        # A header of wavelengths is in no doubt once it has matched the first table's.
        doubtful = found.severity != Severity.NOTE and found.code != "numeric_header"
        if doubtful or found.code in DROPPING_ROWS:
            yield found.message
    # A column of text where numbers belong would otherwise pass as a column of medians.
    blank = np.isnan(study.encoder.numbers_of(batch.frame)).mean(axis=0)
    usual = dataset.number_gaps.mean(axis=0)
    if names := [dataset.numbers[i] for i in np.flatnonzero(blank > usual + 0.5)]:
        yield f"Most cells of {listed(names)} hold no number, and get the first table's median."
    if names := [dataset.numbers[i] for i in np.flatnonzero((blank > 0) & (blank <= usual + 0.5))]:
        yield f"Gaps in {listed(names)} get the first table's median."
    if unseen := _unseen_labels(dataset, batch.frame):
        labels = [f"{listed(labels)} in {quoted(name)}" for name, labels in unseen.items()]
        yield f"Labels that the first table does not have: {joined(labels)}."
    if study.folds.split != Split.SHUFFLED:
        yield (
            "The test takes rows to be independent. These come in groups or in time, so it finds "
            "a difference too readily."
        )
