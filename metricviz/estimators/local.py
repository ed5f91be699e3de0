"""A metric learned by least squares on each row's nearest neighbours."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from metricviz.core.local import fit_local, most_useful
from metricviz.core.threads import blas_threads_for
from metricviz.estimators.base import SupervisedMetric, check_count, generator_of

MAX_SAMPLES = 5_000


class LocalMetric(SupervisedMetric):
    """Weigh the features, whiten within classes, then push mismatched neighbours away.

    The first and last steps are ridge regressions on near pairs. The whitening is the
    within-class penalized Mahalanobis map, with λ chosen by leave-one-out neighbours. By default
    the result does not depend on the columns' units.

    Parameters
    ----------
    n_neighbors : int
        How many of a row's nearest rows it is paired with.
    max_samples : int or None
        Fit on a random sample of this many rows where there are more. None uses all.
    target : "auto", "classes" or "numeric"
        With "auto", numbers are numeric unless they look like class codes.
    random_state : int, RandomState, Generator or None
        Seeds that sample, and the at most 1,000 rows whose neighbours each solve looks at.
    n_components : int or None
        Keep at most this many directions, first those that separate the targets best.
    standardise : bool
        False starts from the features' own scales, as the many parts of one text or vector need.

    Attributes
    ----------
    components_ : the map, one row for each direction that X spans, or `n_components` rows.
    mean_ : the column means, which `transform` subtracts.
    penalty_ : the chosen λ, as a multiple of the mean within-class eigenvalue.
    n_samples_used_ : the number of rows fitted.
    """

    # An estimator that was pickled without these arguments finds them here.
    n_components: int | None = None
    standardise = True

    def __init__(
        self,
        n_neighbors: int = 30,
        max_samples: int | None = MAX_SAMPLES,
        target: str = "auto",
        random_state: Any = 0,
        n_components: int | None = None,
        standardise: bool = True,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.max_samples = max_samples
        self.target = target
        self.random_state = random_state
        self.n_components = n_components
        self.standardise = standardise

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """A row is never paired with another of its group."""
        check_count("n_neighbors", self.n_neighbors, least=2)
        check_count("max_samples", self.max_samples, least=2, none_for_all=True)
        check_count("n_components", self.n_components, none_for_all=True)
        rows, targets = self._validate_supervised(X, y, self.target, groups)
        rng = generator_of(self.random_state)
        used = np.sort(rng.permutation(len(rows))[: self.max_samples])
        sample, targets = rows[used], targets.take(used)
        with blas_threads_for(*sample.shape):
            fit = fit_local(sample, targets, self.n_neighbors, rng, self.standardise)
            self.components_ = fit.components
            if self.n_components is not None:
                self.components_ = most_useful(fit.components, sample, targets, self.n_components)
        self.mean_ = rows.mean(axis=0)
        self.penalty_ = fit.penalty
        self.n_samples_used_ = len(used)
        return self
