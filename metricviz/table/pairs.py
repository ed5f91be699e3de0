"""Given pairs, which stand in for a target: a whole matrix of dissimilarities, or a list."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from metricviz.core.agreement import pair_scores, rank_correlations, spread_over_rows
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.scaling import MAX_DIMENSIONS, non_euclidean_share, scaled_points
from metricviz.core.targets import Responses, Targets
from metricviz.table.repeats import linked
from metricviz.table.target import Measure, Target
from metricviz.wording import counted

FEW_HIDDEN_PAIRS = 100
MAX_FITTED_CELLS = 20_000_000  # pairs times features
MAX_DESCRIBED_ROWS = 1_000


class PairTarget(Target):
    file_name: str
    naming: str  # what the pairs call the rows by
    names = ()
    kind = task = "pairs"
    baseline_label = "Baseline: chance"

    @property
    def measure(self) -> Measure:
        return Measure.RANK_CORRELATION

    @property
    def chance(self) -> float:
        return 0.5 if self.measure == Measure.AUROC else 0.0

    @abstractmethod
    def take(self, rows: Indexes) -> Self:
        """Among these rows only, which are numbered anew."""

    @abstractmethod
    def row_scores(self, known: Indexes, train: Floats, hidden: Indexes, test: Floats) -> Floats:
        """One for each hidden row, from the known and the hidden rows' coordinates."""

    @abstractmethod
    def notes(self, hidden: list[Indexes], n_features: int) -> list[str]:
        """What the scores rest on, given each fold's hidden rows."""


@dataclass(frozen=True, eq=False)
class PairMatrix(PairTarget):
    distances: Floats
    file_name: str = ""
    naming: str = "their order"

    learned_as: ClassVar[str] = "numeric"

    def take(self, rows: Indexes) -> Self:
        return replace(self, distances=self.distances[np.ix_(rows, rows)])

    def learned_from(self, rows: Indexes) -> Targets:
        """Scaled anew for each fold, so that no hidden row's dissimilarities reach the fit."""
        return Responses(scaled_points(self.take(rows).distances))

    def row_scores(self, known: Indexes, train: Floats, hidden: Indexes, test: Floats) -> Floats:
        return rank_correlations(cdist(test, train), self.distances[np.ix_(hidden, known)])

    def strata(self) -> Indexes:
        return np.zeros(len(self.distances), dtype=np.intp)

    def summary(self) -> str:
        return "a dissimilarity for every pair"

    def notes(self, hidden: list[Indexes], n_features: int) -> list[str]:
        rows = np.random.default_rng(0).permutation(len(self.distances))[:MAX_DESCRIBED_ROWS]
        sample = f", going by {len(rows):,} sampled rows" if len(rows) < len(self.distances) else ""
        share = non_euclidean_share(self.take(rows).distances)
        return [
            "A hidden row scores the rank correlation between its distances to the training rows "
            "and its given dissimilarities to them.",
            f"The metrics learn from a picture of the matrix in at most {MAX_DIMENSIONS} "
            f"dimensions. The share of the matrix that no Euclidean picture can hold is "
            f"{share:.0%}{sample}.",
        ]


@dataclass(frozen=True, eq=False)
class PairList(PairTarget):
    n_rows: int
    pairs: Indexes  # (pairs, 2)
    distances: Floats  # for judgements, 0 where the rows are alike and 1 where they are not
    judged: bool
    file_name: str = ""
    naming: str = "their order"

    @property
    def measure(self) -> Measure:
        return Measure.AUROC if self.judged else Measure.RANK_CORRELATION

    @property
    def can_teach(self) -> bool:
        return len(np.unique(self.distances)) > 1

    def fitted_on(self, X: Floats) -> tuple[Floats, np.ndarray]:
        """`PairMetric`'s pairs and y: all of them, or as many as memory allows."""
        used = np.random.default_rng(0).permutation(len(self.pairs))
        used = np.sort(used[: MAX_FITTED_CELLS // X.shape[1]])
        return X[self.pairs[used]], (self.distances == 0 if self.judged else self.distances)[used]

    def take(self, rows: Indexes) -> Self:
        places = np.full(self.n_rows, -1)
        places[rows] = np.arange(len(rows))
        pairs = places[self.pairs]
        inside = (pairs >= 0).all(axis=1)
        return replace(
            self, n_rows=len(rows), pairs=pairs[inside], distances=self.distances[inside]
        )

    def row_scores(self, known: Indexes, train: Floats, hidden: Indexes, test: Floats) -> Floats:
        among = self.take(hidden)
        if not among.can_teach:
            return np.full(len(hidden), self.chance)
        found = np.linalg.norm(test[among.pairs[:, 0]] - test[among.pairs[:, 1]], axis=1)
        scores = pair_scores(found, among.distances, self.judged)
        return spread_over_rows(scores, among.pairs, len(hidden))

    def sample(self, size: int, rng: np.random.Generator) -> Indexes:
        """Rows that are in some pair, shuffled. Rows that pairs chain together come together."""
        rows, chains = rng.permutation(np.unique(self.pairs)), self._chains()
        by_chain = np.argsort(rng.permutation(chains.max() + 1)[chains[rows]], kind="stable")
        return rng.permutation(rows[by_chain[:size]])

    def joining(self, units: Indexes, rows: Indexes, n_folds: int) -> Indexes:
        """Where chains of pairs are short, each shares a fold, so that every pair is scored."""
        joined = linked([units, self.take(rows)._chains()], len(rows))
        return joined if np.bincount(joined).max() <= len(rows) / (2 * n_folds) else units

    def _chains(self) -> Indexes:
        links = np.ones(len(self.pairs)), tuple(self.pairs.T)
        return connected_components(sparse.coo_array(links, (self.n_rows,) * 2), directed=False)[1]

    def strata(self) -> Indexes:
        return np.zeros(self.n_rows, dtype=np.intp)

    def summary(self) -> str:
        return counted(len(self.pairs), "judged pair" if self.judged else "given distance")

    def notes(self, hidden: list[Indexes], n_features: int) -> list[str]:
        n_hidden = sum(len(self.take(rows).pairs) for rows in hidden)
        notes = [
            f"The scores rest on the {n_hidden:,} hidden pairs among your {len(self.pairs):,}."
        ]
        if n_hidden < FEW_HIDDEN_PAIRS:
            notes[0] += " That is few, so they are rough. Give more pairs, or use fewer folds."
        if len(self.pairs) > (most := MAX_FITTED_CELLS // n_features):
            notes.append(f"The pair metric is fitted on at most {most:,} sampled pairs.")
        return notes
