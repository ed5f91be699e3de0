"""A second batch of rows, read as the first table was."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metricviz.errors import InputError
from metricviz.finding import Finding, Severity
from metricviz.reading.cells import coded_labels, holds_lists
from metricviz.reading.column import ColumnReading
from metricviz.reading.frames import as_rows
from metricviz.reading.labels import places_among
from metricviz.reading.limits import MAX_CELLS
from metricviz.reading.names import column_names, positions_of, require_columns
from metricviz.reading.numerals import NumberReading, marks_from, table_mark
from metricviz.reading.options import Reading
from metricviz.reading.reader import Cells, read_cells
from metricviz.table.dataset import Dataset
from metricviz.table.source import Given, Source
from metricviz.table.spreadsheet import id_columns
from metricviz.wording import counted

MIN_PROOFS = 5  # cells that need the other decimal mark


def batch_from_file(dataset: Dataset, name: str, content: bytes | str | Path) -> Source:
    """With the first file's layout or, where its cells fit the first table better, its own."""
    first = dataset.source.reading or Reading("text")
    batches, refusals = [], []
    for options in dict.fromkeys([first, Reading("text", keep=first.keep)]):
        try:
            cells = _under_known_names(dataset, read_cells(content, options, options.sheet))
            table = cells.typed(_known_readings(dataset, cells))
            batches.append(Source.from_file(name, table))
        except InputError as refusal:
            refusals.append(refusal)
        if batches and not any(_misfits(dataset, batches[-1])):
            break
    if not batches:
        raise InputError(f"Cannot read {name}. {refusals[-1]}") from refusals[-1]
    return _checked(dataset, min(batches, key=lambda batch: _misfits(dataset, batch)))


def batch_from_frame(dataset: Dataset, rows: Any) -> Source:
    """Only the features are read. The other columns are the caller's own."""
    raw = as_rows(rows, dataset.feature_columns, dataset.vectors)
    names = column_names(raw.columns)
    given = Given(raw.index, dict(zip(names, raw.columns, strict=True)))
    frame = raw.set_axis(_known_names(dataset, names), axis=1).reset_index(drop=True)
    batch = _checked(dataset, Source("the new rows", "new.csv", frame, given=given))
    # The encoder takes floats as they are, and codes for a gap among them.
    kinds = frame.dtypes
    unread = {n: frame[n] for n in dataset.features if n in frame and kinds[n] != np.float64}
    if not unread:
        return batch
    table = Cells(unread, Reading("parquet")).typed({n: dataset.reading_of(n) for n in unread})
    frame = pd.concat([frame.drop(columns=[*unread]), table.frame], axis=1)[frame.columns]
    return replace(batch, frame=frame, findings=table.findings)


def _known_readings(dataset: Dataset, cells: Cells) -> dict[str, ColumnReading]:
    """Of the features, and of other labels: by itself, the code 401.10 would pass for a number."""
    source, own = dataset.source, cells.reading
    labels = [profile.name for profile in source.profiles if profile.kind == "text"]
    names = [name for name in (*labels, *dataset.readings) if name in cells.columns]
    known = {name: dataset.reading_of(name) for name in names}
    numbers = {name: r for name, r in known.items() if isinstance(r, NumberReading)}
    # A file may have its own decimal mark, as it has its own encoding. Neither a slip nor a code
    # shows one.
    is_other = source.reading is not None and own.separator != source.reading.separator
    least = 1 if is_other else MIN_PROOFS
    mark = table_mark([cells.columns[name] for name in numbers], own.separator, least)
    if mark or (is_other and own.separator == ","):
        known |= {name: replace(r, marks=marks_from(mark)) for name, r in numbers.items()}
    return known


def _under_known_names(dataset: Dataset, cells: Cells) -> Cells:
    """Columns are matched by name, whatever its case; by position if either table has no names."""
    known, columns, findings = list(dataset.roles), cells.columns, cells.findings
    empty = [name for found in findings if found.code == "empty" for name in found.columns]
    layouts = [known, [name for name in known if name not in dataset.target.names]]
    layout = next((names for names in layouts if len(names) == len(columns)), None)
    nameless = [bool(r and r.header_row == 0) for r in (dataset.source.reading, cells.reading)]
    if not (layout and any(nameless) and not empty):
        columns = columns | dict.fromkeys(empty, np.full(max(map(len, columns.values())), np.nan))
        layout = _known_names(dataset, list(columns))
    elif not all(nameless):
        message = "One table has no header, so the columns are matched by their order."
        findings = (*findings, Finding("by_position", (), message, Severity.WARNING))
    columns = dict(zip(layout, columns.values(), strict=True))
    return replace(cells, columns=columns, findings=findings)


def _known_names(dataset: Dataset, names: list[str]) -> list[str]:
    known = dict(zip(positions_of(names, [*dataset.roles]).tolist(), dataset.roles, strict=True))
    return [known.get(place, name) for place, name in enumerate(names)]


def _misfits(dataset: Dataset, batch: Source) -> tuple[int, int]:
    """The features that it lacks, and the columns and labels that the first table cannot read."""
    strays = [n for found in batch.findings if found.code == "unreadable" for n in found.columns]
    unseen = sum(map(len, unseen_labels(dataset, batch.frame).values()))
    return len({*dataset.features} - {*batch.frame, *dataset.subjects}), len(strays) + unseen


def unseen_labels(dataset: Dataset, frame: pd.DataFrame) -> dict[str, list[str]]:
    unseen = {}
    for name in (name for name in dataset.categories if name in frame):
        known, labels = ({*coded_labels(f[name]).spellings} - {""} for f in (dataset.frame, frame))
        places = zip(sorted(labels), places_among(sorted(labels), [*known]), strict=True)
        if new := [label for label, place in places if place < 0]:
            unseen[name] = new
    return unseen


def _checked(dataset: Dataset, batch: Source) -> Source:
    needed = [name for name in dataset.features if name not in dataset.subjects]
    hint = "" if dataset.has_target else " To predict a column, make it the target."
    require_columns([name for name in needed if name not in batch.frame], batch.name, hint)
    if not 0 < len(batch.frame) * dataset.n_features <= MAX_CELLS:
        raise InputError(
            f"There are {counted(len(batch.frame), 'row')} in {batch.name}. Give at least one, and "
            f"at most {MAX_CELLS // dataset.n_features:,} at a time."
        )
    return batch


def batch_ids(dataset: Dataset, batch: Source) -> list[str]:
    """What results are joined on: the first table's IDs, then those that only the batch has."""
    shared = [name for name in id_columns(dataset) if name in batch.frame]
    return shared + own_ids(dataset, batch)


def own_ids(dataset: Dataset, batch: Source) -> list[str]:
    return [
        name
        for name, cells in batch.frame.items()
        if name not in dataset.roles
        and not holds_lists(cells)
        and cells.nunique() == len(cells)
        and (cells.dtype.kind != "f" or (cells % 1 == 0).all())
    ]
