"""One row's neighbours, and each column's share of the distance between two rows.

Rows are positions in the source, so a row that has no target or is not scored can be asked about.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.analysis.fitted import FittedMap, fitted_map
from metricviz.analysis.scoring.scores import held_out
from metricviz.analysis.study import Study, once_per_scoring
from metricviz.core.arrays import Floats, Indexes, row_blocks, row_dots
from metricviz.estimators.encoder import TableEncoder
from metricviz.evaluation.distances import Recipe
from metricviz.tables.target import ClassTarget

MAX_DISPUTED = 30


@dataclass(frozen=True, eq=False)
class Search:
    """One fit, and the rows among which it seeks neighbours."""

    encoder: TableEncoder
    metric: FittedMap
    rows: Indexes
    mapped: Floats


@dataclass(frozen=True, eq=False)
class Vote:
    labels: list[str]  # of the neighbours
    n_agreeing: int | None  # with the prediction; None for numeric targets
    prediction: str
    truth: str | None  # None where the row has no target


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    row: int
    neighbours: Indexes
    distances: Floats
    n_candidates: int
    scored: bool  # its vote counts in the scores
    vote: Vote | None  # None with no target


@dataclass(frozen=True, eq=False)
class Pair:
    distance: float
    shares: pd.Series  # of the squared distance, by the table's column; zeros for equal rows
    n_nearer: int  # of the candidates, how many lie nearer to the first row than the second does
    n_candidates: int


def neighbourhood(study: Study, recipe: Recipe | None, row: int, k: int) -> Neighbourhood:
    """With a target, by the fit that left the row out. With none, among all the other rows."""
    search, place = _search_for(study, recipe, row), _scored_place(study, row)
    scored = study.dataset.has_target and place is not None
    if scored:
        found = study.dataset.rows[study.folds.rows[held_out(study, recipe).neighbours[place, :k]]]
    else:
        squares = _squared_distances(study, search, row)
        near = np.flatnonzero(squares <= np.partition(squares, k - 1)[k - 1])
        found = search.rows[near[np.argsort(squares[near], kind="stable")[:k]]]
    mapped = _differences(study, search, row, found)[1]
    n_candidates = int(np.count_nonzero(search.rows != row))
    vote = _vote(study, row, found) if study.dataset.has_target else None
    return Neighbourhood(row, found, np.linalg.norm(mapped, axis=1), n_candidates, scored, vote)


def pair(study: Study, recipe: Recipe | None, row: int, other: int) -> Pair:
    """Under the fit that finds `row` its neighbours.

    With v the rows' difference, feature j's part of vᵀBv is vⱼ(Bv)ⱼ: each cross term is split
    evenly between its two features, so a part can be negative.
    """
    search = _search_for(study, recipe, row)
    (v,), (mapped,) = _differences(study, search, row, np.array([other]))
    A, total = search.metric.components, float(mapped @ mapped)
    parts = mapped**2 if A is None else v * (mapped @ A)
    levels = zip(study.dataset.categories, search.encoder.indicated_levels(), strict=True)
    owners = [*study.dataset.numbers, *(name for name, found in levels for _ in found)]
    shares = pd.Series(parts / (total or 1.0)).groupby(np.array(owners), sort=False).sum()
    squares = _squared_distances(study, search, row)
    n_nearer = np.count_nonzero((squares < total * (1 - 1e-9)) & (search.rows != other))
    return Pair(total**0.5, shares, int(n_nearer), int(np.isfinite(squares).sum()))


def rows_won(study: Study, recipe: Recipe | None, other: Recipe | None, k: int) -> Indexes:
    """Rows that one distance gets right and the other wrong, in table order.

    For numeric targets, those on which its error is smaller by the most.
    """
    lead = held_out(study, recipe).row_scores[k - 1] - held_out(study, other).row_scores[k - 1]
    won, rows = np.flatnonzero(lead > 1e-9), study.dataset.rows[study.folds.rows]
    if isinstance(study.dataset.target, ClassTarget):
        return np.sort(rows[won])
    return rows[won[np.argsort(-lead[won])][:MAX_DISPUTED]]


def _search_for(study: Study, recipe: Recipe | None, row: int) -> Search:
    if not study.dataset.has_target:
        return _search(study, recipe, None)
    dataset, folds, place = study.dataset, study.folds, _scored_place(study, row)
    if place is not None:
        return _search(study, recipe, int(folds.fold_of[place]))
    # No fold has seen this row. Take one that has not seen its group or its copies either.
    units = dataset.repeats.units
    kin = folds.fold_of[np.isin(units[folds.rows], units[dataset.rows == row])]
    return _search(study, recipe, int(kin[0]) if len(kin) else 0)


@once_per_scoring
def _search(study: Study, recipe: Recipe | None, number: int | None) -> Search:
    """Every fit is seeded, so fitting a fold again gives the metric that scored it."""
    if number is None:
        metric = fitted_map(study, recipe)
        return Search(study.encoder, metric, study.dataset.rows, metric.apply(study.X))
    fold = study.fold(number)
    metric, rows = fitted_map(study, recipe, number), study.dataset.rows[fold.rows]
    return Search(fold.encoder, metric, rows, metric.apply(fold.X_train))


def _scored_place(study: Study, row: int) -> int | None:
    places = np.flatnonzero(study.dataset.rows[study.folds.rows] == row)
    return int(places[0]) if len(places) else None


def _squared_distances(study: Study, search: Search, row: int) -> Floats:
    """To every candidate. The row itself is out of reach."""
    point = search.metric.apply(search.encoder.transform(study.dataset.source.frame.iloc[[row]]))
    squares = np.empty(len(search.rows))
    for block in row_blocks(*search.mapped.shape):
        differences = search.mapped[block] - point
        squares[block] = row_dots(differences, differences)
    squares[search.rows == row] = np.inf
    return squares


def _differences(study: Study, search: Search, row: int, others: Indexes) -> tuple[Floats, Floats]:
    """Before the metric and after it. Subtracting first leaves equal rows exactly 0 apart."""
    X = search.encoder.transform(study.dataset.source.frame.iloc[[row, *others]])
    v, A = X[1:] - X[0], search.metric.components
    if A is not None:
        return v, v @ A.T
    mapped = search.metric.apply(X)
    return v, mapped[1:] - mapped[0]


def _vote(study: Study, row: int, neighbours: Indexes) -> Vote:
    dataset = study.dataset
    places, spell = np.searchsorted(dataset.rows, neighbours), dataset.target.spell
    values, prediction = dataset.targets.values, dataset.targets.predict(places[None])[-1, 0]
    counts = isinstance(dataset.target, ClassTarget)
    return Vote(
        labels=[spell(value) for value in values[places]],
        n_agreeing=int(np.sum(values[places] == prediction)) if counts else None,
        prediction=spell(prediction),
        truth=next((spell(value) for value in values[dataset.rows == row]), None),
    )
