"""A novelty detector on penalized Mahalanobis distances."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.threads import blas_threads_for
from metricviz.core.unusual import (
    FALSE_ALARM_RATE,
    MAX_SAMPLES,
    N_NEIGHBOURS,
    Detector,
    Examination,
    sample_and_folds,
)
from metricviz.core.unusual_fit import saved_rows
from metricviz.errors import InputError, warn
from metricviz.estimators.base import check_count, generator_of
from metricviz.estimators.saving import Versioned
from metricviz.estimators.targets import kin_codes


class UnusualRows(OutlierMixin, Versioned):
    """Flag rows that lie far from their nearest known rows, at a chosen rate of false alarms.

    The columns are standardised, a long-tailed one on its logarithmic scale, and distance² =
    vᵀ(XᵀX + λI)⁻¹v for the X of the table's ordinary core. A row with NaN is judged on its other
    cells. A new row's p-value is its rank among held-out known rows. `examine(X, own=True)` finds
    the rows that stand apart in the fitted table itself.

    Parameters
    ----------
    false_alarm_rate : float
        The share of ordinary new rows that `predict` may flag.
    penalty : float or None
        λ, for XᵀX of all the standardised rows given to `fit`. None tries several, from nearly
        Mahalanobis to nearly Euclidean, and takes the one under which a row is most unusual.
    n_neighbors : int
        The score comes from the mean distance to this many known rows.
    max_samples : int or None
        Compare with a random sample of this many known rows where there are more. None uses all.
    random_state : int, RandomState, Generator or None
        Seeds that sample and the folds.

    Attributes
    ----------
    offset_ : `decision_function` is `score_samples` less this. It is −inf, with a warning, where
        there are too few rows to reach the rate.
    n_samples_used_ : the number of known rows, n. No new row's p-value is under 1/(n+1).
    """

    def __init__(
        self,
        false_alarm_rate: float = FALSE_ALARM_RATE,
        penalty: float | None = None,
        n_neighbors: int = N_NEIGHBOURS,
        max_samples: int | None = MAX_SAMPLES,
        random_state: Any = 0,
    ) -> None:
        self.false_alarm_rate = false_alarm_rate
        self.penalty = penalty
        self.n_neighbors = n_neighbors
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None, groups: ArrayLike | None = None) -> Self:
        """Rows of one group share a fold, so that they do not vouch for each other."""
        self._check_parameters()
        rows = self._rows(X, ensure_min_samples=2)
        codes, rng = kin_codes(groups, len(rows)), generator_of(self.random_state)
        sample, self._fold_of = sample_and_folds(len(rows), codes, self.max_samples, rng)
        self._fit_on(rows[sample], self._fold_of[sample])
        if np.isinf(self.offset_):
            warn(
                f"With {self.n_samples_used_:,} known rows no p-value is under "
                f"1/{self.n_samples_used_ + 1:,}, so no row can be flagged at a false-alarm rate "
                f"of {self.false_alarm_rate:g}. Give more rows or a higher rate."
            )
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """The score of each new row. Lower is more unusual."""
        return -self.examine(X).scores

    def decision_function(self, X: ArrayLike) -> Floats:
        """Negative for the rows that `predict` flags."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> Indexes:
        """−1 for a new row whose p-value is at most the false-alarm rate, and 1 for the others."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def p_values(self, X: ArrayLike) -> Floats:
        """For each new row, the chance that an ordinary row would look at least as unusual."""
        return self.examine(X).p_values

    def examine(self, X: ArrayLike, own: bool = False) -> Examination:
        """Scores (higher is more unusual), p-values, flags and the three columns most to blame.

        With `own`, X is the very table that was fitted. Its rows cannot hide in a clump, and a
        p-value is the chance that a clean table of this size has any row as far out.
        """
        check_is_fitted(self)
        rows = self._rows(X, reset=False)
        if own and len(rows) != len(self._fold_of):
            raise InputError(
                f"X has {len(rows):,} rows, but {len(self._fold_of):,} were fitted. "
                "With own=True, give the table that was fitted, in the same order."
            )
        with blas_threads_for(self.n_samples_used_, rows.shape[1]):
            if own:
                return self._detector.own(rows, self._fold_of, self.false_alarm_rate)
            return self._detector.new(rows, self.false_alarm_rate)

    def _rows(self, X: ArrayLike, **checks: Any) -> Floats:
        return validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", **checks)

    def _fit_on(self, known: Floats, folds: Indexes) -> None:
        penalty = None if self.penalty is None else self.penalty / len(self._fold_of)
        with blas_threads_for(*known.shape):
            self._detector = Detector(known, folds, penalty, self.n_neighbors)
        self.n_samples_used_ = len(known)
        self.offset_ = -self._detector.new_line(self.false_alarm_rate)

    def _upgrade(self, version: int) -> None:
        """Before format 3 a detector had other fits. They hold its rows, so it is fitted again."""
        if version < 3 and hasattr(self, "_detector"):
            saved = vars(self._detector)
            self._fold_of, folds = saved["fold_of"], saved["fold_of"][saved["sample"]]
            self._fit_on(saved_rows(saved["_fits"], folds), folds)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_parameters(self) -> None:
        if not (isinstance(self.false_alarm_rate, Real) and 0 < self.false_alarm_rate < 1):
            raise InputError(
                f"false_alarm_rate={self.false_alarm_rate!r} cannot work. "
                "Give a share between 0 and 1, such as 0.05."
            )
        if self.penalty is not None and not (
            isinstance(self.penalty, Real) and 0 <= self.penalty < np.inf
        ):
            raise InputError(
                f"penalty={self.penalty!r} cannot work. "
                "Give a finite number from 0 up, or None for a blend of several."
            )
        check_count("n_neighbors", self.n_neighbors)
        check_count("max_samples", self.max_samples, least=2, none_for_all=True)
