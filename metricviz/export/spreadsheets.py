"""CSV files in which users' text stays text."""

import numpy as np
import pandas as pd

from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.rows.batch import Batch, batch_ids
from metricviz.analysis.rows.disputes import Disputes
from metricviz.analysis.rows.neighbours import UNRESTRICTED, Restriction, nearest_rows
from metricviz.analysis.rows.unusual import FALSE_ALARM_RATE, Oddness, own_oddness
from metricviz.analysis.scoring.models import own_predictions
from metricviz.analysis.study import Study
from metricviz.core.arrays import Indexes
from metricviz.core.neighbours import NOBODY
from metricviz.evaluation.distances import Recipe
from metricviz.labels import label_text
from metricviz.tables.frames import column_names
from metricviz.tables.names import id_columns, name_column, row_names
from metricviz.tables.source import Source

N_NEAREST = 3
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text_cell(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def transformed_rows_csv(study: Study, recipe: Recipe | None) -> bytes:
    """Each row's number in the table, its IDs and targets, and its place under the metric."""
    dataset = study.dataset
    mapped = fitted_map(study, recipe).apply(study.X)
    names = [f"dimension {n + 1}" for n in range(mapped.shape[1])]
    leading = _identity(dataset.source, [*id_columns(dataset), *dataset.target.names], dataset.rows)
    return _csv(leading, pd.DataFrame(mapped, columns=names))


def metric_matrix_csv(study: Study, recipe: Recipe | None) -> bytes:
    """B in the file's own units, so that distance² = (x−x′)ᵀB(x−x′) needs no scaling step."""
    names, scale = study.feature_names, study.encoder.scale_
    A = fitted_map(study, recipe).components
    B = np.diag(scale**-2) if A is None else (A / scale).T @ (A / scale)
    return _csv(pd.DataFrame({"feature": names}), pd.DataFrame(B, columns=names))


def rows_csv(
    result: Diagnosis,
    batch: Batch | None = None,
    rate: float = FALSE_ALARM_RATE,
    penalty: float | None = None,
    restriction: Restriction = UNRESTRICTED,
) -> tuple[bytes, str]:
    """A line for each row of the batch, or else of the table; and a note of any sample."""
    study, dataset = result.study, result.study.dataset
    source = batch.source if batch else dataset.source
    ids = batch_ids(dataset, source) if batch else id_columns(dataset)
    found = nearest_rows(study, result.recipe(), source, N_NEAREST, restriction)
    names = pd.Series(row_names(dataset.source, name_column(dataset)), dtype=object)
    called = [names.reindex(rows).to_numpy() for rows in found.rows.T]
    nearest = {
        "nearest": called[0],
        "distance": np.where(found.rows == NOBODY, np.nan, found.distances)[:, 0],
    }
    nearest |= {f"nearest {n + 1}": called[n] for n in range(1, len(called))}
    oddness = batch.oddness if batch else own_oddness(study, penalty)
    leading = _identity(source, ids, np.arange(len(source.frame)))
    predicted = predictions(result, source.frame if batch else None)
    return _csv(leading, predicted, pd.DataFrame(nearest), oddness.frame(rate)), found.note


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
    leading = _identity(study.dataset.source, id_columns(study.dataset), oddness.ranking)
    return _csv(leading, oddness.frame(rate).iloc[oddness.ranking].reset_index(drop=True))


def disputes_csv(study: Study, found: Disputes) -> bytes:
    dataset = study.dataset
    leading = _identity(dataset.source, [*id_columns(dataset), *dataset.target.names], found.rows)
    said = found.predicted if found.predicted.ndim == 1 else found.neighbours_say
    return _csv(leading, pd.DataFrame({"neighbours say": said, "firmness": found.firmness}))


def source_csv(source: Source) -> bytes:
    return _csv(source.frame)


def _identity(source: Source, names: list[str], rows: Indexes) -> pd.DataFrame:
    """`row`, from 1, and these columns. An ID is written 31, not 31.0, so that a join finds it."""
    kept = source.frame[[name for name in names if name in source.frame]].iloc[rows]
    columns = [pd.Series(rows + 1, name="row")]
    for _, column in kept.reset_index(drop=True).items():
        whole = column.dtype.kind == "f" and (column.dropna() % 1 == 0).all()
        columns.append(column.astype("Int64") if whole and column.abs().max() < 2**53 else column)
    return pd.concat(columns, axis=1)


def _csv(*parts: pd.DataFrame) -> bytes:
    frame = pd.concat(parts, axis=1)
    columns = [
        column
        if column.dtype.kind in "fiubM"
        else column.map(lambda cell: as_text_cell(label_text(cell)), na_action="ignore")
        for _, column in frame.items()
    ]
    header = [as_text_cell(name) for name in column_names(frame.columns)]
    # The byte order mark makes Excel read the file as UTF-8.
    return pd.concat(columns, axis=1).to_csv(index=False, header=header).encode("utf-8-sig")
