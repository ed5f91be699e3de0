"""One line for each row: its prediction, its nearest rows, and how unusual it is."""

import numpy as np
import pandas as pd

from metricviz.compare.inquiry import Inquiry
from metricviz.core.neighbours import NOBODY
from metricviz.core.unusual import FALSE_ALARM_RATE
from metricviz.neighbours.restriction import UNRESTRICTED, Restriction
from metricviz.neighbours.search import Alike, nearest_rows
from metricviz.study.naming import row_names
from metricviz.table.batch import batch_ids
from metricviz.table.dataset import Dataset
from metricviz.table.spreadsheet import id_columns, rows_with_cells_csv
from metricviz.unusual.batch import Batch
from metricviz.unusual.oddness import own_oddness

N_NEAREST = 3


def rows_csv(
    result: Inquiry,
    batch: Batch | None = None,
    rate: float = FALSE_ALARM_RATE,
    restriction: Restriction = UNRESTRICTED,
) -> tuple[bytes, str]:
    """A line for each row of the batch, or else of the table; and a note on how they were made."""
    study, dataset = result.study, result.study.dataset
    source = batch.source if batch else dataset.source
    restriction = restriction.checked(dataset.source, source)
    found = nearest_rows(study, result.recipe(), source, N_NEAREST, restriction)
    oddness = batch or own_oddness(study)
    told, notes = [_nearest(dataset, found)], [found.note]
    if dataset.has_target:
        predicted = result.predictions(source.frame if batch else None)
        told = [predicted.assign(model=predicted.attrs["model"]), *told]
        notes.insert(0, predicted.attrs["note"])
    return rows_with_cells_csv(
        source,
        np.arange(len(source.frame)),
        batch_ids(dataset, source) if batch else id_columns(dataset),
        pd.concat([*told, oddness.frame(rate)], axis=1),
        [n for n in source.frame if n not in dataset.plain_columns or n in restriction.columns],
    ), " ".join(filter(None, notes))


def _nearest(dataset: Dataset, found: Alike) -> pd.DataFrame:
    """By name, with their targets, and by row where names repeat. An untaken place stays empty."""
    names = row_names(dataset, dataset.source)
    headings = ["nearest", *(f"nearest {n + 1}" for n in range(1, found.rows.shape[1]))]
    frame = pd.DataFrame(names.to_numpy(object)[found.rows], columns=headings)
    rows = pd.DataFrame(found.rows + 1, columns=headings, dtype="Int64")
    taken = found.rows != NOBODY
    frame = frame.where(taken)
    frame.insert(1, "distance", np.where(taken, found.distances, np.nan)[:, 0])
    for name in dataset.target.names:
        cells = pd.Series(dataset.frame[name].to_numpy(object), dataset.rows)
        for heading, known in zip(headings, found.rows.T, strict=True):
            frame[f"{name} of {heading}"] = cells.reindex(known).to_numpy()
    return frame if names.is_unique else frame.join(rows.where(taken).add_prefix("row of "))
