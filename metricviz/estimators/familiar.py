"""A predictor for a table whose subjects or period may come again, or may not."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import search
from metricviz.estimators.saving import Versioned


@dataclass(frozen=True, eq=False)
class KnownSubjects:
    features: Indexes  # the encoder's outputs that hold the subject's code
    codes: Floats  # the distinct values that they had in the training rows

    def among(self, encoded: Floats) -> np.ndarray:
        return search(self.codes, encoded[:, self.features], 1).distances[:, 0] < 1e-9


@dataclass(frozen=True)
class KnownPeriod:
    feature: int  # the encoder's output that rises with the time
    latest: float

    def among(self, encoded: Floats) -> np.ndarray:
        return encoded[:, self.feature] < self.latest


class FamiliarPipeline(Versioned, Pipeline):
    """Its steps are tuned for new subjects or the next period, as the folds scored them.

    That tuning learns to ignore what a subject or a date says, so a row of a known subject or
    period is answered by the same steps, fitted once more without groups.
    """

    _known: KnownSubjects | KnownPeriod | None = None

    def knowing(self, known: KnownSubjects | KnownPeriod, X: Any, y: Any) -> Self:
        self._known = known
        self._for_known = clone(Pipeline(self.steps[1:])).fit(self[0].transform(X), y)
        return self

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        self._known = self._for_known = None
        return super().fit(X, y, **params)

    def predict(self, X: Any) -> np.ndarray:
        return self._answer("predict", X)

    @available_if(lambda self: hasattr(self[-1], "predict_proba"))
    def predict_proba(self, X: Any) -> Floats:
        return self._answer("predict_proba", X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        # The model's own measure, of this pipeline's predictions.
        return type(self[-1]).score(self, X, y, sample_weight)

    def _answer(self, method: str, X: Any) -> np.ndarray:
        if self._known is None:
            return getattr(super(), method)(X)
        encoded = self[0].transform(X)
        answers = getattr(Pipeline(self.steps[1:]), method)(encoded)
        if (are_known := self._known.among(np.asarray(encoded))).any():
            answers[are_known] = getattr(self._for_known, method)(encoded[are_known])
        return answers
