"""Nearest-neighbour models that choose k and their weights by leave-one-out, from one search."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from metricviz.core.arrays import Floats
from metricviz.core.neighbours import Found, search
from metricviz.core.targets import Classes, Responses, Targets
from metricviz.estimators.base import new_rows
from metricviz.estimators.predictors import Classifier, Regressor
from metricviz.estimators.saving import Versioned
from metricviz.estimators.targets import kin_codes

MAX_JUDGED_ROWS = 2_000
NEIGHBOUR_COUNTS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50)
WEIGHTINGS = ("uniform", "distance")


class _TunedNeighbours(Versioned):
    """The choice with the least squared error on rows that are left out, each with its group.

    Attributes
    ----------
    n_neighbors_ : the chosen k.
    weights_ : "uniform" or "distance", as in scikit-learn.
    n_judged_ : how many rows judged the choice: all, or a seeded sample of `MAX_JUDGED_ROWS`.
        Their neighbours come from all the rows.
    """

    def _tune(self, rows: Floats, targets: Targets, groups: ArrayLike | None) -> None:
        self._rows, self._targets = rows.copy(), targets
        targets = targets.among(kin_codes(groups, len(rows)))
        judged = np.random.default_rng(0).permutation(len(rows))[:MAX_JUDGED_ROWS]
        counts = [k for k in NEIGHBOUR_COUNTS if k <= targets.n_strangers]
        errors = {(1, "uniform"): np.inf}
        if counts:
            found = search(rows, rows[judged], counts[-1], judged, targets.barred(judged))
        for k in counts:
            for weighting in WEIGHTINGS[: 1 if k == 1 else None]:
                misses = targets.squared_errors(self._vote(found, k, weighting), judged)
                errors[k, weighting] = float(misses.mean())
        self.n_neighbors_, self.weights_ = min(errors, key=errors.__getitem__)
        self.n_judged_ = len(judged)

    def _vote(self, found: Found, k: int, weighting: str) -> Floats:
        neighbours, distances = found.rows[:, :k], found.distances[:, :k]
        weights = np.ones(neighbours.shape)
        if weighting == "distance":
            # As in scikit-learn, a query's exact twins take the whole vote.
            twins = distances == 0
            weights = np.divide(1, distances, out=1.0 * twins, where=~twins.any(axis=1)[:, None])
        return self._targets.vote(neighbours, weights / weights.sum(axis=1, keepdims=True))

    def _votes(self, X: ArrayLike) -> Floats:
        queries, k = new_rows(self, X), self.n_neighbors_
        return self._vote(search(self._rows, queries, k), k, self.weights_)


class TunedNeighboursClassifier(Classifier, _TunedNeighbours):
    """With `class_weight="balanced"`, `predict` divides each class's votes by its size."""

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        rows, codes = self._training_rows(X, y)
        self._tune(rows, Classes(codes, len(self.classes_)), groups)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's share of the votes."""
        return self._votes(X)

    def _upgrade(self, version: int) -> None:
        """Up to format 2 each training row held its class's weight."""
        if version < 3:
            self._weights = np.ones(len(self.classes_))
            self._weights[self._targets.values.astype(int)] = self.__dict__.pop("_row_weights")


class TunedNeighboursRegressor(Regressor, _TunedNeighbours):
    """Several responses share one k, and each counts in units of its own spread."""

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        rows, responses = self._training_rows(X, y)
        self._tune(rows, Responses(responses), groups)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._shaped_like_y(self._votes(X))
