"""A metric learned by least squares on each row's nearest neighbours."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_random_state

from metricviz.core.local import fit_local
from metricviz.core.threads import blas_threads_for
from metricviz.estimators.base import LinearMetric


class LocalMetric(LinearMetric):
    """Weigh the features, whiten within classes, then push mismatched neighbours away."""

    def __init__(self, target: str = "auto", random_state: Any = 0) -> None:
        self.target = target
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, targets = self._validate_supervised(X, y, self.target)
        seed = self.random_state
        if not isinstance(seed, np.random.Generator):
            seed = check_random_state(seed).randint(2**31)
        rng = np.random.default_rng(seed)
        used = np.sort(rng.permutation(len(rows))[:5_000])
        with blas_threads_for(len(used), rows.shape[1]):
            fit = fit_local(rows[used], targets.take(used), 30, rng)
        self.mean_ = rows.mean(axis=0)
        self.components_ = fit.components
        self.penalty_ = fit.penalty
        self.n_samples_used_ = len(used)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        return tags
