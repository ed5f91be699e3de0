"""One row's neighbours, and what each has in common with it.

Rows are positions in the source, so a row that has no target or is not scored can be asked about.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.neighbours import NOBODY
from metricviz.neighbours.restriction import UNRESTRICTED, Restriction, standings
from metricviz.neighbours.search import mapped_queries, mapped_rows, nearest_rows
from metricviz.study.distances import Recipe
from metricviz.study.fitting import fitted_map
from metricviz.study.study import Study, once_per_table
from metricviz.table.spreadsheet import id_columns, rows_with_cells_csv

CLOSE = 0.2  # of the usual difference between two rows, in one column


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    study: Study
    recipe: Recipe | None
    restriction: Restriction
    rows: Indexes  # the row itself, and then its neighbours, nearest first

    @property
    def neighbours(self) -> Indexes:
        return self.rows[1:]

    def including(self, other: int) -> "Neighbourhood":
        """With one more row at the end, however far it is."""
        return self if other in self.rows else replace(self, rows=np.r_[self.rows, other])

    def distances(self) -> Floats:
        """Of each of `rows` from the first."""
        mapped = mapped_queries(self.study, self.recipe, self.study.dataset.source, self.rows)
        return np.linalg.norm(mapped - mapped[0], axis=1)

    def all_distances(self) -> Floats:
        """Of each of the data set's rows."""
        point = mapped_queries(self.study, self.recipe, self.study.dataset.source, self.rows[:1])
        known = mapped_rows(self.study, self.recipe)
        blocks = row_blocks(*known.shape)
        return np.concatenate([np.linalg.norm(known[block] - point, axis=1) for block in blocks])

    def barred(self) -> np.ndarray | None:
        """For each of the data set's rows, whether the restriction rules it out."""
        if not self.restriction:
            return None
        dataset, row = self.study.dataset, self.rows[0]
        found = standings(self.restriction, dataset.source, dataset.source.frame.iloc[[row]])
        known, own = found.iloc[dataset.rows], found.iloc[-1]
        outside = (known["block"] != own["block"]) | (known["time"] >= own["time"])
        return outside.to_numpy() & (dataset.rows != row)

    def parts(self) -> pd.DataFrame:
        """For each neighbour, each column's part of its squared distance.

        With v the rows' difference, feature j's part of vᵀBv is vⱼ(Bv)ⱼ. Each cross term is split
        evenly between its two features, so a part can be negative.
        """
        metric, X = fitted_map(self.study, self.recipe), self._encoded()
        if (A := metric.components) is None:
            mapped = metric.apply(X)
            return _by_column(self.study, self.recipe, (mapped[1:] - mapped[0]) ** 2)
        return _by_column(self.study, self.recipe, (X[1:] - X[0]) * ((X[1:] - X[0]) @ A.T @ A))

    def is_close(self) -> pd.DataFrame:
        """For each neighbour and column, whether they differ far less than two rows usually do."""
        X, usual = self._encoded(), _by_column(self.study, None, 2 * self.study.X.var(axis=0)[None])
        return _by_column(self.study, None, (X[1:] - X[0]) ** 2) <= CLOSE**2 * usual.iloc[0]

    def as_csv(self) -> bytes:
        """The row, at rank 0, and then its neighbours, with all their cells but the vectors."""
        dataset = self.study.dataset
        told = pd.DataFrame({"rank": range(len(self.rows)), "distance": self.distances()})
        rest = [*dataset.target.names, *dataset.source.frame.columns]
        return rows_with_cells_csv(dataset.source, self.rows, id_columns(dataset), told, rest)

    def _encoded(self) -> Floats:
        return self.study.encoder.transform(self.study.dataset.source.frame.iloc[self.rows])


def neighbourhood(
    study: Study, recipe: Recipe | None, row: int, k: int, restriction: Restriction = UNRESTRICTED
) -> Neighbourhood:
    """As the library and the downloads give it."""
    found = nearest_rows(study, recipe, study.dataset.source, k, restriction, np.array([row])).rows
    return Neighbourhood(study, recipe, restriction, np.r_[row, found[found != NOBODY]])


@once_per_table
def opening_row(study: Study) -> int:
    """The first row that lacks its target, being the one to predict; or else the most central."""
    dataset = study.dataset
    lacking = np.setdiff1d(np.arange(len(dataset.source.frame)), dataset.rows)
    return int(lacking[0] if len(lacking) else np.square(study.X - study.X.mean(0)).sum(1).argmin())


def _by_column(study: Study, recipe: Recipe | None, parts: Floats) -> pd.DataFrame:
    """Sums of one part for each encoded feature or, under the cosine, for each coordinate."""
    metric, owners = fitted_map(study, recipe), np.array(study.encoder.owners_)
    if metric.components is None and metric.step is not None:
        insisted = [] if metric.learned is metric.step else [metric.step.features_]
        owners = owners[np.concatenate([*metric.learned.blocks_, *insisted])]
    sums = pd.DataFrame(parts.T).groupby(owners).sum()
    return sums.reindex(study.dataset.feature_columns, fill_value=0.0).T
