"""CSV files in which users' text stays text."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.rows.batch import Batch, batch_ids
from metricviz.analysis.rows.disputes import Disputes
from metricviz.analysis.rows.inspection import Neighbourhood
from metricviz.analysis.rows.neighbours import Alike, nearest_rows
from metricviz.analysis.rows.restriction import UNRESTRICTED, Restriction
from metricviz.analysis.rows.unusual import FALSE_ALARM_RATE, Oddness, own_oddness
from metricviz.analysis.scoring.models import own_predictions
from metricviz.analysis.study import Study
from metricviz.core.arrays import Indexes
from metricviz.core.neighbours import NOBODY
from metricviz.evaluation.distances import Recipe
from metricviz.labels import label_text
from metricviz.tables.cells import LARGEST_EXACT, is_vector
from metricviz.tables.dataset import Dataset
from metricviz.tables.frames import column_names
from metricviz.tables.names import id_columns, name_column, row_names
from metricviz.tables.reading.labels import read_labels
from metricviz.tables.source import Source

N_NEAREST = 3
_FORMULA = re.compile(r"[=@\t\r]|[+-](?!\d+(\.\d+)?([eE][+-]?\d+)?\Z)", re.ASCII)


def as_text_cell(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell. A number needs none."""
    return f"'{text}" if _FORMULA.match(text) else text


def transformed_rows_csv(study: Study, recipe: Recipe | None) -> bytes:
    """Each row's number in the table, its IDs and targets, and its place under the metric."""
    dataset = study.dataset
    mapped = fitted_map(study, recipe).apply(study.X)
    names = [f"dimension {n + 1}" for n in range(mapped.shape[1])]
    kept = [*id_columns(dataset), *dataset.target.names]
    return _rows_csv(dataset.source, dataset.rows, kept, pd.DataFrame(mapped, columns=names))


def metric_matrix_csv(study: Study, recipe: Recipe | None) -> bytes:
    """B in the file's own units, so that distance² = (x−x′)ᵀB(x−x′) needs no scaling step."""
    names, scale = study.feature_names, study.encoder.scale_
    A = fitted_map(study, recipe).components
    B = np.diag(scale**-2) if A is None else (A / scale).T @ (A / scale)
    return _csv(
        pd.concat([pd.Series(names, name="feature"), pd.DataFrame(B, columns=names)], axis=1)
    )


def neighbours_csv(study: Study, found: Neighbourhood) -> bytes:
    """One row, at rank 0, and then its neighbours, with all their cells but the vectors."""
    dataset = study.dataset
    told = pd.DataFrame({"rank": range(len(found.rows)), "distance": found.distances})
    rest = [*dataset.target.names, *dataset.source.frame.columns]
    return _rows_csv(dataset.source, found.rows, id_columns(dataset), told, rest)


def rows_csv(
    result: Diagnosis,
    batch: Batch | None = None,
    rate: float = FALSE_ALARM_RATE,
    penalty: float | None = None,
    restriction: Restriction = UNRESTRICTED,
) -> tuple[bytes, str]:
    """A line for each row of the batch, or else of the table; and any note on the search."""
    study, dataset = result.study, result.study.dataset
    source = batch.source if batch else dataset.source
    restriction = restriction.checked(dataset.source, source)
    found = nearest_rows(study, result.recipe(), source, N_NEAREST, restriction)
    oddness = batch.oddness if batch else own_oddness(study, penalty)
    told = [predictions(result, source.frame if batch else None), _nearest(dataset, found)]
    return _rows_csv(
        source,
        np.arange(len(source.frame)),
        batch_ids(dataset, source) if batch else id_columns(dataset),
        pd.concat([*told, oddness.frame(rate)], axis=1),
        [n for n in source.frame if n not in dataset.plain_columns or n in restriction.columns],
    ), found.note


def _nearest(dataset: Dataset, found: Alike) -> pd.DataFrame:
    """By name and, where names repeat, by row too. A place that nobody takes stays empty."""
    names = row_names(dataset.source, name_column(dataset))
    headings = ["nearest", *(f"nearest {n + 1}" for n in range(1, found.rows.shape[1]))]
    frame = pd.DataFrame(names.to_numpy(object)[found.rows], columns=headings)
    rows = pd.DataFrame(found.rows + 1, columns=headings, dtype="Int64")
    taken = found.rows != NOBODY
    frame = frame.where(taken)
    frame.insert(1, "distance", np.where(taken, found.distances, np.nan)[:, 0])
    return frame if names.is_unique else frame.join(rows.where(taken).add_prefix("row of "))


def predictions(result: Diagnosis, new: pd.DataFrame | None) -> pd.DataFrame:
    """A column for each target, if there is one. The table's own rows are predicted held out."""
    targets = result.study.dataset.target.names
    if not targets:
        return pd.DataFrame()
    headings = ["prediction"] if len(targets) == 1 else [f"prediction of {n}" for n in targets]
    if new is not None:
        return pd.DataFrame(result.predictor().predict(new), columns=headings)
    return pd.DataFrame(own_predictions(result.study, result.recipe()), columns=headings)


def odd_rows_csv(study: Study, oddness: Oddness, rate: float) -> bytes:
    """The table's rows, oddest first."""
    told = oddness.frame(rate).iloc[oddness.ranking]
    return _rows_csv(study.dataset.source, oddness.ranking, id_columns(study.dataset), told)


def disputes_csv(study: Study, found: Disputes) -> bytes:
    dataset = study.dataset
    said = found.predicted if found.predicted.ndim == 1 else found.neighbours_say
    told = pd.DataFrame({"neighbours say": said, "firmness": found.firmness})
    kept = [*id_columns(dataset), *dataset.target.names]
    return _rows_csv(dataset.source, found.rows, kept, told)


def source_csv(source: Source) -> bytes:
    return _csv(source.frame)


def _rows_csv(
    source: Source, rows: Indexes, first: list[str], told: pd.DataFrame, last: Sequence[str] = ()
) -> bytes:
    """`row`, from 1, and what is `told` of these rows, between some of their own columns.

    Where a heading is taken twice, the user's is numbered, so that programs can rely on ours.
    """
    frame = source.frame
    kept = [n for n in dict.fromkeys([*first, *last]) if n in frame and not is_vector(frame[n])]
    cells = (_as_in_the_file(source, name).iloc[rows] for name in kept)
    parts = [pd.Series(rows + 1, name="row"), told, *cells]
    table = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    table.columns = pd.Index(column_names(table.columns))
    start = 1 + told.shape[1]
    end = start + len(set(first) & set(kept))
    return _csv(table.iloc[:, np.r_[0, start:end, 1:start, end : table.shape[1]]])


def _as_in_the_file(source: Source, name: str) -> pd.Series:
    """An ID is written 31, not 31.0, and a quarter 1960Q1, so that a join finds them."""
    column = source.frame[name]
    if name in source.written_dates:
        return read_labels(source.written_dates[name]).where(column.notna()).rename(name)
    whole = column.dtype.kind == "f" and (column.dropna() % 1 == 0).all()
    return column.astype("Int64") if whole and column.abs().max() < LARGEST_EXACT else column


def _csv(frame: pd.DataFrame) -> bytes:
    def spelt(cell: object) -> str:
        return (
            str(cell.tolist()) if isinstance(cell, np.ndarray) else as_text_cell(label_text(cell))
        )

    columns = [
        column if column.dtype.kind in "fiubM" else column.map(spelt, na_action="ignore")
        for _, column in frame.items()
    ]
    header = [as_text_cell(name) for name in column_names(frame.columns)]
    # The byte order mark makes Excel read the file as UTF-8.
    return pd.concat(columns, axis=1).to_csv(index=False, header=header).encode("utf-8-sig")
