"""Unusual rows in a sentence and a small table."""

import pandas as pd

from metricviz.study.study import Study
from metricviz.table.names import name_column, row_names
from metricviz.unusual.batch import Batch
from metricviz.unusual.oddness import headline, scored_oddness
from metricviz.wording import Rows, abridged, rounded

MAX_ODD_ROWS = 5


def odd_rows(study: Study, batch: Batch | None = None, by_number: bool = False) -> tuple[str, Rows]:
    """Whether rows of the table or of a second batch stand apart, and the first few that do.

    `by_number` leaves out every row's name and label, for a file that is passed on.
    """
    dataset = study.dataset
    oddness = batch.oddness if batch else scored_oddness(study)
    source = batch.source if batch else dataset.source
    names = row_names(source, name_column(dataset))
    if by_number:
        names = pd.RangeIndex(1, len(names) + 1)
    if not batch:
        names = names[sorted(dataset.rows[study.folds.rows])]
    rows = oddness.ranking[: min(oddness.flagged().sum(), MAX_ODD_ROWS)]
    table = [
        {
            "Row": abridged(str(names[row]), 30),
            "p-value": rounded(oddness.p_values[row], 2),
            "Columns to blame": abridged(oddness.blamed[row]),
        }
        for row in rows
    ]
    if batch and any(filled := [abridged(batch.oddness.filled_in[row]) for row in rows]):
        table = [line | {"Filled in": text} for line, text in zip(table, filled, strict=True)]
    if batch and by_number:
        return batch.oddness.summary(), table
    return f"{batch.message} {batch.oddness.summary()}" if batch else headline(study), table
