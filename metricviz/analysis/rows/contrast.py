"""One row beside the usual values of the table, and beside the rows that are most like it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.analysis.rows.appearance import feature_values
from metricviz.analysis.study import Study, once_per_scoring
from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.estimators.encoder import EMPTY_LEVEL

N_LOOKALIKES = 5
BAND = (0.05, 0.5, 0.95)


@dataclass(frozen=True, eq=False)
class Contrast:
    """The arrays have one entry for each numeric feature, in its own units."""

    values: pd.Series  # the row's features, with its gaps
    numbers: Floats
    band: Floats  # (3, numbers): the scored rows' quantiles at `BAND`
    lookalikes: Indexes  # the source's rows nearest to it by Euclidean distance
    expected: Floats  # their mean
    label_shares: dict[str, float]  # for each category, the share of rows with this row's label
    lookalike_labels: dict[str, str]  # the commonest among them


@once_per_scoring
def _band(study: Study) -> Floats:
    values = pd.DataFrame(study.dataset.number_values(study.folds.rows))
    return values.quantile(list(BAND)).to_numpy() if values.size else np.empty((len(BAND), 0))


def _lookalikes(study: Study, row: pd.DataFrame, own: int | None) -> Indexes:
    """With every column standardised, a rare label too, as it is for the scores."""
    X, point, rows = study.X, study.encoder.transform(row), study.dataset.rows
    variances = X[study.folds.rows].var(axis=0)
    weights = 1 / np.where(variances > 0, variances, np.inf)
    squares = np.concatenate([(X[block] - point) ** 2 @ weights for block in row_blocks(*X.shape)])
    nearest = rows[np.argsort(squares, kind="stable")[: N_LOOKALIKES + 1]]
    return nearest[nearest != own][:N_LOOKALIKES]


def contrast(study: Study, row: pd.DataFrame, own: int | None = None) -> Contrast:
    """`row` is a table of one row, and `own` its place in the source if it comes from there."""
    dataset, values = study.dataset, feature_values(study, row).iloc[0]
    found = _lookalikes(study, row, own)
    alike = feature_values(study, dataset.source.frame.iloc[found])
    known = feature_values(study, study.folds.table) if dataset.categories else alike
    shares = {
        name: float((known[name].isna() if pd.isna(label) else known[name] == label).mean())
        for name, label in values[list(dataset.categories)].items()
    }
    return Contrast(
        values=values,
        numbers=study.encoder.numbers_of(row)[0],
        band=_band(study),
        lookalikes=found,
        expected=alike[list(dataset.numbers)].mean().to_numpy(dtype=np.float64),
        label_shares=shares,
        lookalike_labels={n: alike[n].fillna(EMPTY_LEVEL).mode()[0] for n in dataset.categories},
    )
