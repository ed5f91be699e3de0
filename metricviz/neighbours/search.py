"""The known rows that are nearest to a row, under a metric fitted on the whole table.

The Neighbours page, the downloads and the library all ask here, so they give the same rows.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import NOBODY, Barred, Found, search
from metricviz.errors import InputError, warn
from metricviz.neighbours.restriction import UNRESTRICTED, Restriction, standings
from metricviz.study.distances import Recipe
from metricviz.study.fitting import fitted_map
from metricviz.study.naming import row_names
from metricviz.study.study import Study, once_per_table
from metricviz.table.source import Source
from metricviz.wording import counted

MAX_COMPARED_PAIRS = 2_500_000_000  # past it, a search among all rows would take minutes
MAX_RESTRICTED_PAIRS = 10_000_000_000  # here a sample could leave a row with no candidate
MAX_LISTED = 25_000_000  # rows × neighbours


@dataclass(frozen=True, eq=False)
class Alike:
    """One row for each query, nearest first. `NOBODY` fills the places that no row may take."""

    rows: Indexes  # of the source
    distances: Floats
    note: str  # empty unless the search was among a sample, or some rows got too few


def nearest_rows(
    study: Study,
    recipe: Recipe | None,
    source: Source,
    k: int,
    restriction: Restriction = UNRESTRICTED,
    rows: Indexes | None = None,
) -> Alike:
    """For `rows` of the source, or all. It is the table itself, or else it holds new rows."""
    dataset, own = study.dataset, source is study.dataset.source
    restriction = restriction.checked(dataset.source, source)
    asking = np.arange(len(source.frame)) if rows is None else rows
    frame, order, note = source.frame.iloc[asking], _tie_order(study), ""
    n_sampled, too_many = len(study.folds.rows), len(order) * len(frame) > MAX_COMPARED_PAIRS
    if too_many and not restriction and n_sampled < len(order):
        note = f"Nearest rows are sought among a sample of {n_sampled:,} of the {len(order):,}."
        order = order[:n_sampled]
    k = min(k, len(order) - own)
    if k * len(frame) > MAX_LISTED:
        raise InputError(
            f"{k:,} neighbours for each of {len(frame):,} rows pass the limit of {MAX_LISTED:,} in "
            f"all. Ask for at most {MAX_LISTED // len(frame):,} each, or about fewer rows."
        )
    known, reference = dataset.rows[order], mapped_rows(study, recipe)[order]
    queries = mapped_queries(study, recipe, source, asking)
    if restriction:
        standing = standings(restriction, dataset.source, frame)
        table, askers = standing.iloc[known], standing.iloc[-len(frame) :]
        found = _restricted_search(reference, queries, k + own, table, askers)
    else:
        found = search(reference, queries, k + own)
    nearest = np.where(found.rows == NOBODY, NOBODY, known[found.rows])
    others = np.argsort(own & (nearest == asking[:, None]), axis=1, kind="stable")[:, :k]
    nearest, distances = (
        np.take_along_axis(each, others, 1) for each in (nearest, found.distances)
    )
    return Alike(nearest, distances, note or _shortage(nearest, restriction))


def neighbour_frame(
    study: Study,
    recipe: Recipe | None,
    source: Source,
    k: int,
    restriction: Restriction = UNRESTRICTED,
) -> pd.DataFrame:
    """A line for each row and neighbour. Where names repeat, row numbers stand beside them."""
    found = nearest_rows(study, recipe, source, k, restriction)
    if found.note:
        warn(found.note, stacklevel=3)
    rows, ranks = np.nonzero(found.rows != NOBODY)
    neighbours = found.rows[rows, ranks]
    asking, known = (row_names(study.dataset, each) for each in (source, study.dataset.source))
    frame = pd.DataFrame({"row": asking[rows], "rank": ranks + 1, "neighbour": known[neighbours]})
    frame["distance"] = found.distances[rows, ranks]
    if not (asking.is_unique and known.is_unique):
        frame["row_number"], frame["neighbour_number"] = rows + 1, neighbours + 1
    return frame


@once_per_table
def _tie_order(study: Study) -> Indexes:
    """Equal distances go to the earlier row. As in the scores, the order is random."""
    shuffled = np.random.default_rng(study.scoring.seed).permutation(len(study.dataset))
    return pd.unique(np.concatenate([study.folds.rows, shuffled]))


@once_per_table
def mapped_rows(study: Study, recipe: Recipe | None) -> Floats:
    return fitted_map(study, recipe).apply(study.X)


def mapped_queries(study: Study, recipe: Recipe | None, source: Source, rows: Indexes) -> Floats:
    dataset = study.dataset
    if source is dataset.source and np.isin(rows, dataset.rows).all():
        return mapped_rows(study, recipe)[np.searchsorted(dataset.rows, rows)]
    return fitted_map(study, recipe).apply(study.encoder.transform(source.frame.iloc[rows]))


def _restricted_search(
    reference: Floats, queries: Floats, k: int, known: pd.DataFrame, asking: pd.DataFrame
) -> Found:
    """Block by block, so that rows that differ in `same` are never compared."""
    n_pairs = (known["block"].value_counts() * asking["block"].value_counts()).sum()
    if n_pairs > MAX_RESTRICTED_PAIRS:
        raise InputError(
            f"This search would compare {n_pairs:,.0f} pairs of rows; the limit is "
            f"{MAX_RESTRICTED_PAIRS:,}. Ask about fewer rows at a time, as a second batch."
        )
    found = Found(np.full((len(queries), k), NOBODY), np.full((len(queries), k), np.inf))
    candidates = known.groupby("block").indices
    known_times, asking_times = known["time"].to_numpy(), asking["time"].to_numpy()
    for block, part in asking.groupby("block").indices.items():
        if (allowed := candidates.get(block)) is not None:
            width = min(k, len(allowed))
            barred = _not_earlier(asking_times[part], known_times[allowed])
            near = search(reference[allowed], queries[part], width, barred=barred)
            found.rows[part, :width] = np.where(near.rows == NOBODY, NOBODY, allowed[near.rows])
            found.distances[part, :width] = near.distances
    return found


def _not_earlier(asking: Floats, known: Floats) -> Barred:
    return lambda part: known >= asking[part, None]


def _shortage(nearest: Indexes, restriction: Restriction) -> str:
    n_short, n_bare = (int(np.sum(nearest[:, place] == NOBODY)) for place in (-1, 0))
    if not n_short:
        return ""
    k = nearest.shape[1]
    fewer = f"fewer than {k} neighbours" if k > 1 else "no neighbour"
    return (
        f"{n_short:,} of {counted(len(nearest), 'row')} {'gets' if n_short == 1 else 'get'} {fewer}"
        + (f" ({n_bare:,} none at all)" if n_bare and k > 1 else "")
        + f", because too few rows have {restriction}."
    )
