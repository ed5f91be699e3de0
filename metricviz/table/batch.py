"""A second batch of rows, read as the first table was."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from metricviz.errors import InputError
from metricviz.finding import Finding, Severity
from metricviz.labels import label_key, name_key
from metricviz.reading.cells import as_labels, holds_lists, is_text
from metricviz.reading.frames import as_rows
from metricviz.reading.labels import read_labels
from metricviz.reading.limits import MAX_CELLS
from metricviz.reading.names import column_names
from metricviz.reading.options import reading_arguments
from metricviz.reading.reader import Table, read_table
from metricviz.table.columns import missing_columns
from metricviz.table.dataset import Dataset
from metricviz.table.names import id_columns
from metricviz.table.source import Given, Source
from metricviz.wording import counted, listed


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
    unseen = sum(map(len, unseen_labels(dataset, frame).values()))
    return 0, int(frame[texts].count().sum()) + len(strays) + unseen


def unseen_labels(dataset: Dataset, frame: pd.DataFrame) -> dict[str, list[str]]:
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
        *own_ids(dataset, batch),
    ]


def own_ids(dataset: Dataset, batch: Source) -> list[str]:
    return [
        name
        for name, cells in batch.frame.items()
        if name not in dataset.roles
        and not holds_lists(cells)
        and cells.nunique() == len(cells)
        and (cells.dtype.kind != "f" or (cells % 1 == 0).all())
    ]
