"""CSV files in which users' text stays text."""

import numpy as np
import pandas as pd

from metricviz.analysis.explanation import fitted_map
from metricviz.analysis.study import Study
from metricviz.evaluation.distances import Recipe
from metricviz.tables.source import Source

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text_cell(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def transformed_rows_csv(study: Study, recipe: Recipe | None) -> bytes:
    """Each row's number in the table, its targets, and its place under the metric."""
    dataset = study.dataset
    mapped = fitted_map(study, recipe).apply(study.X)
    targets = dataset.source.frame[list(dataset.target_names)].iloc[dataset.rows]
    blocks = [
        pd.DataFrame({"row": dataset.rows + 1}),
        targets.reset_index(drop=True),
        pd.DataFrame(mapped, columns=[f"dimension {n + 1}" for n in range(mapped.shape[1])]),
    ]
    return _csv(pd.concat(blocks, axis=1))


def metric_matrix_csv(study: Study, recipe: Recipe | None) -> bytes:
    """B in the file's own units, so that distance² = (x−x′)ᵀB(x−x′) needs no scaling step."""
    names, scale = study.dataset.feature_names, study.preparation.scale
    A = fitted_map(study, recipe).components
    B = np.diag(scale**-2) if A is None else (A / scale).T @ (A / scale)
    labels = pd.DataFrame({"feature": names})
    return _csv(pd.concat([labels, pd.DataFrame(B, columns=names)], axis=1))


def source_csv(source: Source) -> bytes:
    return _csv(source.frame)


def _csv(frame: pd.DataFrame) -> bytes:
    columns = [
        column if column.dtype.kind in "fi" else column.map(as_text_cell, na_action="ignore")
        for _, column in frame.items()
    ]
    header = [as_text_cell(name) for name in frame.columns]
    # The byte order mark makes Excel read the file as UTF-8.
    return pd.concat(columns, axis=1).to_csv(index=False, header=header).encode("utf-8-sig")
