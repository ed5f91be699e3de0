"""How unusual new rows are: p-values from their ranks among known rows that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.unusual_fit import KnownRows, Placed
from metricviz.errors import InputError

FALSE_ALARM_RATE = 0.05
MAX_SAMPLES = 2_000
N_NEIGHBOURS = 5
N_FOLDS = 5
N_BLAMED = 3
# Multiples of the mean eigenvalue, from nearly Mahalanobis to nearly Euclidean.
BLEND = (1e-6, 1e-3, 0.1, 100.0)
# Up to this many known rows, a new row gets the mean score of all the folds' fits. With more the
# fits agree, and one of them takes a fifth of the time.
MAX_AVERAGED_ROWS = 1_000
MIN_SPREAD = 0.01  # of the log distances: where nearly all rows tie, the scale stays finite
DECIMALS = 8  # rounding noise must not break a tie between scores
MIN_BLOCK_ROWS = 512


@dataclass(frozen=True, eq=False)
class Examination:
    """One entry or row for each row examined."""

    scores: Floats  # higher is more unusual; the known rows' median is near 0
    p_values: Floats
    blamed_columns: Indexes  # (rows, up to 3), the most to blame first
    blamed_shares: Floats  # of the squared distance; zeros for a row that equals its neighbours
    flagged: NDArray[np.bool_]  # the p-value is at most the rate


class Detector:
    """One fit for each fold of a sample of X.

    `penalties` are λ over the number of rows. None is the blend, with the city-block distance.
    """

    def __init__(
        self,
        X: Floats,
        groups: Indexes | None,
        penalties: Sequence[float] | Floats | None,
        n_neighbours: int,
        max_samples: int | None,
        rng: np.random.Generator,
    ) -> None:
        self._blended = penalties is None
        self.penalties = np.asarray(BLEND if penalties is None else penalties, dtype=np.float64)
        self.sample, self.fold_of = sample_and_folds(len(X), groups, max_samples, rng)
        folds = self.fold_of[self.sample]
        sizes = np.bincount(folds)
        self._k = min(n_neighbours, len(folds) - int(sizes.max()))
        self._fits = [KnownRows(X[self.sample[folds != fold]]) for fold in range(len(sizes))]
        remoteness = np.hstack(
            [
                self._place(fit, X[self.sample[folds == fold]]).remoteness
                for fold, fit in enumerate(self._fits)
            ]
        )
        self._median, high = np.quantile(remoteness, [0.5, 0.9], axis=1, keepdims=True)
        self._spread = np.maximum(high - self._median, MIN_SPREAD)
        self.calibration = np.sort(self._on_one_scale(remoteness).max(axis=0))

    def examine(self, X: Floats, rate: float = FALSE_ALARM_RATE) -> Examination:
        fits, parts = self._fits, []
        if len(self.sample) > MAX_AVERAGED_ROWS:
            fits = [fits[np.bincount(self.fold_of[self.sample]).argmin()]]
        width = max(X.shape[1], len(self.penalties) * self._k)
        for block in row_blocks(len(X), width, MIN_BLOCK_ROWS):
            judged = [self._judge(fit, X[block]) for fit in fits]
            scores, shares = (np.mean(each, axis=0) for each in zip(*judged, strict=True))
            parts.append((scores.round(DECIMALS), *largest_shares(shares)))
        scores, columns, shares = map(np.concatenate, zip(*parts, strict=True))
        # (1 + the held-out rows that score at least as high) / (n + 1)
        n_known = len(self.calibration)
        p_values = (1 + n_known - np.searchsorted(self.calibration, scores)) / (n_known + 1)
        return Examination(scores, p_values, columns, shares, p_values <= rate)

    def threshold(self, rate: float) -> float:
        """The score above which a p-value is at most `rate`. Infinite if none can be."""
        n_known = len(self.calibration)
        n_reachable = np.count_nonzero(np.arange(1, n_known + 1) / (n_known + 1) <= rate)
        return float(self.calibration[-n_reachable]) if n_reachable else np.inf

    def _place(self, fit: KnownRows, X: Floats) -> Placed:
        placed = fit.place(X, self.penalties, self._k)
        return fit.with_city_block(placed) if self._blended else placed

    def _on_one_scale(self, remoteness: Floats) -> Floats:
        return ((remoteness - self._median) / self._spread).round(DECIMALS)

    def _judge(self, fit: KnownRows, X: Floats) -> tuple[Floats, Floats]:
        """The largest score by any distance, and the columns' shares at the λ that gave it."""
        placed = self._place(fit, X)
        scores = self._on_one_scale(placed.remoteness)
        chosen = np.minimum(scores.argmax(axis=0), len(self.penalties) - 1)  # city block: the last
        return scores.max(axis=0), fit.column_shares(placed, self.penalties, chosen)


def sample_and_folds(
    n_rows: int, groups: Indexes | None, max_samples: int | None, rng: np.random.Generator
) -> tuple[Indexes, Indexes]:
    """The sampled rows, and every row's fold. A group stays within one fold."""
    sample = np.sort(rng.permutation(n_rows)[:max_samples])
    codes = np.arange(n_rows) if groups is None else np.unique(groups, return_inverse=True)[1]
    codes = rng.permutation(codes.max() + 1)[codes]
    n_folds = min(N_FOLDS, len(np.unique(codes[sample])))
    if n_folds < 2:
        raise InputError(
            "All the known rows are in one group, so none can be judged by the others. "
            "Give at least two groups, or none."
        )
    fold_of_group = np.arange(codes.max() + 1) % n_folds
    for fold, (_, hidden) in enumerate(GroupKFold(n_folds).split(sample, groups=codes[sample])):
        fold_of_group[codes[sample[hidden]]] = fold
    return sample, fold_of_group[codes]


def largest_shares(shares: Floats) -> tuple[Indexes, Floats]:
    """The columns most to blame in each row, and their shares."""
    columns = np.argsort(-shares, axis=1, kind="stable")[:, :N_BLAMED]
    return columns, np.take_along_axis(shares, columns, axis=1)
