"""A second batch of rows: read and encoded as the first table was, and compared with it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metricviz.analysis.study import Study
from metricviz.analysis.unusual import Oddness, new_oddness
from metricviz.core.arrays import Floats
from metricviz.errors import InputError
from metricviz.estimators.encoder import missing_columns
from metricviz.tables.dataset import Dataset
from metricviz.tables.frames import as_frame, column_names
from metricviz.tables.limits import MAX_CELLS
from metricviz.tables.reading import read_table, reading_arguments
from metricviz.tables.source import Given, Source
from metricviz.wording import counted, joined, listed, quoted, rounded


@dataclass(frozen=True, eq=False)
class Batch:
    source: Source
    X: Floats  # encoded
    oddness: Oddness
    differs: bool
    p_value: float  # of "it comes from where the first table came from"
    moved: tuple[str, ...]  # the table's columns, largest shift first
    message: str


def batch_from_file(dataset: Dataset, name: str, content: bytes | str | Path) -> Source:
    """With the first file's options or, where those do not find its columns, with its own."""
    first = dataset.source.reading
    same = reading_arguments(first) | {"sheet": None} if first else {}
    if first and first.sheet:
        same["sheet"] = first.sheet
    try:
        return _with_known_columns(dataset, Source.from_file(name, read_table(content, **same)))
    except InputError:
        own = {"keep": same.get("keep")}
        return _with_known_columns(dataset, Source.from_file(name, read_table(content, **own)))


def batch_from_frame(dataset: Dataset, rows: Any) -> Source:
    """The encoder takes raw cells, so they are left as they are."""
    frame = as_frame(rows)
    names = column_names(frame.columns)
    given = Given(frame.index, dict(zip(names, frame.columns, strict=True)))
    plain = frame.set_axis(names, axis=1).reset_index(drop=True)
    return _with_known_columns(dataset, Source("the new rows", "new.csv", plain, given=given))


def _with_known_columns(dataset: Dataset, batch: Source) -> Source:
    frame, first = batch.frame, dataset.source
    if first.reading and first.reading.header_row == 0 and batch.reading:
        # With no names to go by, a batch that is narrower by just the targets lacks the targets.
        others = [name for name in first.frame.columns if name not in dataset.target.names]
        if frame.shape[1] == len(others) and not batch.empty_columns:
            frame = frame.set_axis(others, axis=1)
    empty = [name for name in batch.empty_columns if name not in frame]
    frame = frame.reindex(columns=[*frame.columns, *empty]) if empty else frame
    if missing := missing_columns(list(frame.columns), dataset.feature_columns):
        raise InputError(
            f"There is no column {listed(missing)} in {batch.name}, and the first table uses it as "
            "a feature. Add it, with empty cells where the value is unknown, or set it aside in "
            "the first table."
        )
    if not 0 < len(frame) * dataset.n_features <= MAX_CELLS:
        raise InputError(
            f"There are {counted(len(frame), 'row')} in {batch.name}. Give at least one, and "
            f"at most {MAX_CELLS // dataset.n_features:,} at a time."
        )
    return replace(batch, frame=frame)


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
    if not found.differs:
        message = f"As a whole the batch looks like the first table ({chance})."
    elif changes:
        moved = joined(list(changes.values()))
        message = f"The batch differs from the first table ({chance}): {moved} moved."
    else:
        message = (
            f"The batch differs from the first table ({chance}): its rows are more unusual than "
            "chance allows, though no one column has clearly moved."
        )
    message += _blank_note(study, source.frame)
    return Batch(source, X, oddness, found.differs, found.p_value, tuple(changes), message)


def _blank_note(study: Study, frame: pd.DataFrame) -> str:
    """A column of text where numbers belong would otherwise pass as a column of medians."""
    blank = np.isnan(study.encoder.numbers_of(frame)).mean(axis=0)
    usual = study.dataset.number_gaps.mean(axis=0)
    names = [study.dataset.numbers[i] for i in np.flatnonzero(blank > usual + 0.5)]
    if not names:
        return ""
    return f" Most cells of {listed(names)} hold no number, and get the first table's median."
