"""A predictor for a table whose subjects or period may come again, or may not."""

from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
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
    """Folds that hide whole subjects or periods say how far to trust the model for new ones only.

    A row of a known subject or period gets the model's full trust, since its kin speak for it.
    """

    _known: KnownSubjects | KnownPeriod | None = None

    def doubting_strangers(self, known: KnownSubjects | KnownPeriod, trust: float) -> Self:
        self._known, self._for_strangers = known, copy(self[-1])
        self._for_strangers.trust_ *= trust
        return self

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        self._known = self._for_strangers = None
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
        points = encoded if self[1] == "passthrough" else self[1].transform(encoded)
        answers, are_known = (
            getattr(self._for_strangers, method)(points),
            self._known.among(np.asarray(encoded)),
        )
        if are_known.any():
            answers[are_known] = getattr(self[-1], method)(points[are_known])
        return answers
