"""One row's neighbours, their vote, and each column's share of the distance between two rows.

Rows are positions in the source, so a row that has no target or is not scored can be asked about.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.neighbours import NOBODY
from metricviz.neighbours.restriction import UNRESTRICTED, Restriction
from metricviz.neighbours.search import mapped_queries, mapped_rows, nearest_rows
from metricviz.study.distances import Recipe
from metricviz.study.fitting import FittedMap, fitted_map
from metricviz.study.scores import held_out
from metricviz.study.study import Study, once_per_table
from metricviz.table.names import id_columns
from metricviz.table.spreadsheet import rows_with_cells_csv
from metricviz.table.target import ClassTarget

MAX_DISPUTED = 30


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    rows: Indexes  # the row itself, and then its neighbours, nearest first
    distances: Floats  # of each from the first

    @property
    def neighbours(self) -> Indexes:
        return self.rows[1:]


@dataclass(frozen=True, eq=False)
class Vote:
    prediction: str
    n_agreeing: int | None  # with the prediction; None for numeric targets
    truth: str | None  # None where the row has no target


@dataclass(frozen=True, eq=False)
class Pair:
    distance: float
    shares: pd.Series  # of the squared distance, by the table's column; zeros for equal rows
    n_nearer: int  # of the candidates, how many lie nearer to the first row than the second does
    n_candidates: int


def neighbourhood(
    study: Study, recipe: Recipe | None, row: int, k: int, restriction: Restriction = UNRESTRICTED
) -> Neighbourhood:
    """As the library and the downloads give it."""
    found = nearest_rows(study, recipe, study.dataset.source, k, restriction, np.array([row]))
    taken = found.rows != NOBODY
    return Neighbourhood(np.r_[row, found.rows[taken]], np.r_[0, found.distances[taken]])


def scored_rows(study: Study) -> Indexes:
    return study.dataset.rows[study.folds.scored]


def hidden_neighbourhood(study: Study, recipe: Recipe | None, row: int, k: int) -> Neighbourhood:
    """As the scores found it, for one of the scored rows: by the fit that left the row out."""
    (place,) = np.flatnonzero(scored_rows(study) == row)
    places = np.r_[place, held_out(study, recipe).neighbours[place, :k]]
    rows = study.dataset.rows[study.folds.rows[places]]
    number = int(study.folds.fold_of[place])
    X = study.fold(number).encoder.transform(study.dataset.source.frame.iloc[rows])
    mapped = fitted_map(study, recipe, number).apply(X)
    distances = np.linalg.norm(mapped - mapped[0], axis=1)
    return Neighbourhood(rows, distances * (X[0] != X).any(axis=1))


def vote(study: Study, found: Neighbourhood) -> Vote:
    dataset = study.dataset
    places, values = np.searchsorted(dataset.rows, found.neighbours), dataset.targets.values
    prediction, spell = dataset.targets.predict(places[None])[-1, 0], dataset.target.spell
    counts = isinstance(dataset.target, ClassTarget)
    return Vote(
        prediction=spell(prediction),
        n_agreeing=int(np.sum(values[places] == prediction)) if counts else None,
        truth=next((spell(value) for value in values[dataset.rows == found.rows[0]]), None),
    )


def pair(study: Study, recipe: Recipe | None, row: int, other: int) -> Pair:
    """With v the rows' difference, feature j's part of vᵀBv is vⱼ(Bv)ⱼ.

    Each cross term is split evenly between its two features, so a part can be negative.
    """
    dataset, metric = study.dataset, fitted_map(study, recipe)
    X = study.encoder.transform(dataset.source.frame.iloc[[row, other]])
    v, A = X[1] - X[0], metric.components
    # Subtracting first leaves equal rows exactly 0 apart.
    mapped = np.subtract(*metric.apply(X)) if A is None else A @ v
    parts, total = mapped**2 if A is None else v * (mapped @ A), float(mapped @ mapped)
    shares = _by_column(study, metric, parts / (total or 1.0))
    known = mapped_rows(study, recipe)
    point = mapped_queries(study, recipe, dataset.source, np.array([row]))
    squares = [np.square(known[block] - point).sum(axis=1) for block in row_blocks(*known.shape)]
    nearer = (np.concatenate(squares) < total * (1 - 1e-9)) & ~np.isin(dataset.rows, [row, other])
    return Pair(total**0.5, shares, int(nearer.sum()), int(np.sum(dataset.rows != row)))


@once_per_table
def leading_columns(study: Study, recipe: Recipe | None) -> list[str]:
    """The features by the spread that each brings to the distance, and equal ones in order."""
    metric = fitted_map(study, recipe)
    if (A := metric.components) is None:
        spreads = mapped_rows(study, recipe).var(axis=0)
    else:
        spreads = study.X.var(axis=0) * np.square(A).sum(axis=0)
    weights = _by_column(study, metric, spreads / (spreads.sum() or 1)).round(9)
    return weights.sort_values(ascending=False, kind="stable").index.tolist()


def _by_column(study: Study, metric: FittedMap, parts: Floats) -> pd.Series:
    """Sums of one part for each encoded feature or, under the cosine, for each coordinate."""
    owners = np.array(study.encoder.owners_)
    if metric.components is None and metric.step is not None:
        insisted = [] if metric.learned is metric.step else [metric.step.features_]
        owners = owners[np.concatenate([*metric.learned.blocks_, *insisted])]
    sums = pd.Series(parts).groupby(owners).sum()
    return sums.reindex(study.dataset.feature_columns, fill_value=0.0)


def rows_won(study: Study, recipe: Recipe | None, other: Recipe | None, k: int) -> Indexes:
    """Rows that one distance gets right and the other wrong, in table order.

    For numeric targets, those on which its error is smaller by the most.
    """
    lead = held_out(study, recipe).row_scores[k - 1] - held_out(study, other).row_scores[k - 1]
    won, rows = np.flatnonzero(lead > 1e-9), scored_rows(study)
    if isinstance(study.dataset.target, ClassTarget):
        return np.sort(rows[won])
    return rows[won[np.argsort(-lead[won])][:MAX_DISPUTED]]


def neighbours_csv(study: Study, found: Neighbourhood) -> bytes:
    """One row, at rank 0, and then its neighbours, with all their cells but the vectors."""
    dataset = study.dataset
    told = pd.DataFrame({"rank": range(len(found.rows)), "distance": found.distances})
    rest = [*dataset.target.names, *dataset.source.frame.columns]
    return rows_with_cells_csv(dataset.source, found.rows, id_columns(dataset), told, rest)
