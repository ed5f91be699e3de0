"""Nearest-neighbour models that choose k and their weights by leave-one-out."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from metricviz.core.arrays import Floats
from metricviz.core.targets import Classes, Responses, Targets
from metricviz.core.voting import left_out_errors, neighbours_and_distances, vote
from metricviz.estimators.predictors import Classifier, Predictor, Regressor

MAX_JUDGED_ROWS = 2_000


class _TunedNeighbours(Predictor):
    """The choice with the least squared leave-one-out error.

    Attributes
    ----------
    n_neighbors_ : the chosen k.
    weights_ : "uniform" or "distance", as in scikit-learn.
    n_judged_ : how many rows judged the choice: all, or a seeded sample of `MAX_JUDGED_ROWS`.
        Their neighbours come from all the rows.
    """

    def _tune(self, rows: Floats, targets: Targets, row_weights: Floats) -> None:
        judged = np.random.default_rng(0).permutation(len(rows))[:MAX_JUDGED_ROWS]
        errors = dict(left_out_errors(rows, targets, row_weights, judged))
        self.n_neighbors_, self.weights_ = min(
            errors, key=errors.__getitem__, default=(1, "uniform")
        )
        self.n_judged_ = len(judged)
        self._rows, self._targets, self._row_weights = rows.copy(), targets, row_weights

    def _votes(self, X: ArrayLike) -> Floats:
        queries = self._new_rows(X)
        found, distances = neighbours_and_distances(self._rows, queries, self.n_neighbors_)
        return vote(self._targets, self._row_weights, found, distances, self.weights_)


class TunedNeighboursClassifier(Classifier, _TunedNeighbours):
    """With `class_weight="balanced"`, a vote counts in inverse proportion to its class's size."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, codes, weights = self._training_rows(X, y)
        self._tune(rows, Classes(codes, len(weights)), weights[codes])
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each class's share of the votes."""
        return self._votes(X)


class TunedNeighboursRegressor(Regressor, _TunedNeighbours):
    """Several responses share one k, and each counts in units of its own spread."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, responses = self._training_rows(X, y)
        self._tune(rows, Responses(responses), np.ones(len(rows)))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._shaped_like_y(self._votes(X))
