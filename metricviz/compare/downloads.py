"""A distance as CSV files: the rows' coordinates, and its matrix."""

import numpy as np
import pandas as pd

from metricviz.study.distances import Recipe
from metricviz.study.fitting import fitted_map
from metricviz.study.study import Study
from metricviz.table.spreadsheet import frame_csv, id_columns, rows_with_cells_csv


def transformed_rows_csv(study: Study, recipe: Recipe | None) -> bytes:
    """Each row's number in the table, its IDs and targets, and its place under the metric."""
    dataset = study.dataset
    mapped = fitted_map(study, recipe).apply(study.X)
    names = [f"dimension {n + 1}" for n in range(mapped.shape[1])]
    kept = [*id_columns(dataset), *dataset.target.names]
    return rows_with_cells_csv(
        dataset.source, dataset.rows, kept, pd.DataFrame(mapped, columns=names)
    )


def metric_matrix_csv(study: Study, recipe: Recipe | None) -> bytes:
    """B in the file's own units, so that distance² = (x−x′)ᵀB(x−x′) needs no scaling step.

    A feature on a logarithmic scale has its formula in its name.
    """
    names, scale = study.feature_names, study.encoder.scale_
    A = fitted_map(study, recipe).components
    B = np.diag(scale**-2) if A is None else (A / scale).T @ (A / scale)
    return frame_csv(
        pd.concat([pd.Series(names, name="feature"), pd.DataFrame(B, columns=names)], axis=1)
    )
