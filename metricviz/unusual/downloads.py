"""Unusual rows and disputed targets as CSV files."""

import pandas as pd

from metricviz.study.study import Study
from metricviz.table.names import id_columns
from metricviz.table.spreadsheet import rows_with_cells_csv
from metricviz.unusual.disputes import Disputes
from metricviz.unusual.oddness import Oddness


def odd_rows_csv(study: Study, oddness: Oddness, rate: float) -> bytes:
    """The table's rows, oddest first."""
    told = oddness.frame(rate).iloc[oddness.ranking]
    return rows_with_cells_csv(
        study.dataset.source, oddness.ranking, id_columns(study.dataset), told
    )


def disputes_csv(study: Study, found: Disputes) -> bytes:
    dataset = study.dataset
    said = found.predicted if found.predicted.ndim == 1 else found.neighbours_say
    told = pd.DataFrame({"neighbours say": said, "firmness": found.firmness})
    kept = [*id_columns(dataset), *dataset.target.names]
    return rows_with_cells_csv(dataset.source, found.rows, kept, told)
