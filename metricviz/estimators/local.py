"""A metric learned by least squares on each row's nearest neighbours."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from metricviz.core.local import fit_local
from metricviz.core.threads import blas_threads_for
from metricviz.errors import InputError
from metricviz.estimators.base import SupervisedMetric, generator_of, is_count

MAX_SAMPLES = 5_000


class LocalMetric(SupervisedMetric):
    """Weigh the features, whiten within classes, then push mismatched neighbours away.

    The first and last steps are ridge regressions on near pairs. The whitening is the
    within-class penalized Mahalanobis map, with λ chosen by leave-one-out neighbours. The result
    does not depend on the columns' units.

    Parameters
    ----------
    n_neighbors : int
        How many of a row's nearest rows it is paired with.
    max_samples : int or None
        Fit on a random sample of this many rows where there are more. None uses all.
    target : "auto", "classes" or "numeric"
        With "auto", floats and 2-D y are numeric.
    random_state : int, RandomState, Generator or None
        Seeds that sample, and the at most 1,000 rows whose neighbours each solve looks at.

    Attributes
    ----------
    components_ : the map, one row for each direction that X spans.
    mean_ : the column means, which `transform` subtracts.
    penalty_ : the chosen λ, as a multiple of the mean within-class eigenvalue.
    n_samples_used_ : the number of rows fitted.
    """

    def __init__(
        self,
        n_neighbors: int = 30,
        max_samples: int | None = MAX_SAMPLES,
        target: str = "auto",
        random_state: Any = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.max_samples = max_samples
        self.target = target
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        _check_several("n_neighbors", self.n_neighbors)
        if self.max_samples is not None:
            _check_several("max_samples", self.max_samples)
        rows, targets = self._validate_supervised(X, y, self.target)
        rng = generator_of(self.random_state)
        used = np.sort(rng.permutation(len(rows))[: self.max_samples])
        with blas_threads_for(len(used), rows.shape[1]):
            fit = fit_local(rows[used], targets.take(used), self.n_neighbors, rng)
        self.mean_ = rows.mean(axis=0)
        self.components_ = fit.components
        self.penalty_ = fit.penalty
        self.n_samples_used_ = len(used)
        return self


def _check_several(name: str, value: Any) -> None:
    if not is_count(value) or value < 2:
        raise InputError(f"{name}={value!r} cannot work. Give a whole number from 2 up.")
