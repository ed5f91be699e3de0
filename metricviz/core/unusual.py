"""Unusual rows: scores from fits that left a row out, and p-values from ranks among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.unusual_fit import KnownRows, Placed
from metricviz.errors import InputError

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


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    penalties: Floats  # λ, for XᵀX of all the standardised rows
    scores: Floats  # (λ, rows); at each λ the median is 0 and the 90th percentile 1
    n_samples_used: int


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
        self.sample = np.sort(rng.permutation(len(X))[:max_samples])
        self.fold_of = _assign_folds(
            np.arange(len(X)) if groups is None else groups, self.sample, rng
        )
        folds = self.fold_of[self.sample]
        sizes = np.bincount(folds)
        self._k = min(n_neighbours, len(folds) - int(sizes.max()))
        self._fits = [KnownRows(X[self.sample[folds != fold]]) for fold in range(len(sizes))]
        remoteness = np.empty((len(self.penalties) + self._blended, len(X)))
        for rows, _, placed in self._left_out(X, self.sample):
            remoteness[:, rows] = placed.remoteness
        remoteness = remoteness[:, self.sample]
        self._median, high = np.quantile(remoteness, [0.5, 0.9], axis=1, keepdims=True)
        self._spread = np.maximum(high - self._median, MIN_SPREAD)
        self._sample_scores = self._on_one_scale(remoteness)
        self.calibration = np.sort(self._sample_scores.max(axis=0))

    def scores(self, X: Floats) -> Floats:
        """For new rows: the largest of their scores by each distance."""
        scores = np.zeros(len(X))
        for rows, _, placed in self._as_new(X):
            scores[rows] += self._on_one_scale(placed.remoteness).max(axis=0)
        return (scores / len(self._fits_for_new())).round(DECIMALS)

    def p_values(self, scores: Floats) -> Floats:
        """(1 + the held-out rows that score at least as high) / (n + 1)."""
        n_known = len(self.calibration)
        return (1 + n_known - np.searchsorted(self.calibration, scores)) / (n_known + 1)

    def threshold(self, rate: float) -> float:
        """The score above which a p-value is at most `rate`. Infinite if none can be."""
        n_known = len(self.calibration)
        n_reachable = np.count_nonzero(np.arange(1, n_known + 1) / (n_known + 1) <= rate)
        return float(self.calibration[-n_reachable]) if n_reachable else np.inf

    def examine_new(self, X: Floats) -> Examination:
        result, fits = _blank_examination(X), self._fits_for_new()
        for rows in self._blocks(np.arange(len(X)), X):
            judged = [self._judge(fit, self._place(fit, X[rows])) for fit in fits]
            scores, shares = (np.mean(parts, axis=0) for parts in zip(*judged, strict=True))
            _record(result, rows, scores.round(DECIMALS), shares)
        result.p_values[:] = self.p_values(result.scores)
        return result

    def examine_own(self, X: Floats) -> Examination:
        """X is the table that was fitted. Each row meets the fit that left out its group."""
        result = _blank_examination(X)
        for rows, fit, placed in self._left_out(X, np.arange(len(X))):
            _record(result, rows, *self._judge(fit, placed))
        result.scores[self.sample] = self._sample_scores.max(axis=0)
        result.p_values[:] = self.p_values(result.scores)
        # A sampled row is one of the held-out rows, and must not be counted twice.
        n_known = len(self.sample)
        lower = np.searchsorted(self.calibration, result.scores[self.sample])
        result.p_values[self.sample] = (n_known - lower) / n_known
        return result

    def own_scores_by_penalty(self, X: Floats) -> Floats:
        scores = np.empty((len(self._sample_scores), len(X)))
        scores[:, self.sample] = self._sample_scores
        for rows, _, placed in self._left_out(X, np.delete(np.arange(len(X)), self.sample)):
            scores[:, rows] = self._on_one_scale(placed.remoteness)
        return scores

    def _place(self, fit: KnownRows, X: Floats) -> Placed:
        placed = fit.place(X, self.penalties, self._k)
        return fit.with_city_block(placed) if self._blended else placed

    def _on_one_scale(self, remoteness: Floats) -> Floats:
        return ((remoteness - self._median) / self._spread).round(DECIMALS)

    def _judge(self, fit: KnownRows, placed: Placed) -> tuple[Floats, Floats]:
        """The scores, and the columns' shares at the λ that gave each score."""
        scores = self._on_one_scale(placed.remoteness)
        chosen = np.minimum(scores.argmax(axis=0), len(self.penalties) - 1)  # city block: the last
        return scores.max(axis=0), fit.column_shares(placed, self.penalties, chosen)

    def _fits_for_new(self) -> list[KnownRows]:
        if len(self.sample) <= MAX_AVERAGED_ROWS:
            return self._fits
        return [self._fits[np.bincount(self.fold_of[self.sample]).argmin()]]

    def _as_new(self, X: Floats) -> Iterator[tuple[Indexes, KnownRows, Placed]]:
        for rows in self._blocks(np.arange(len(X)), X):
            for fit in self._fits_for_new():
                yield rows, fit, self._place(fit, X[rows])

    def _left_out(self, X: Floats, wanted: Indexes) -> Iterator[tuple[Indexes, KnownRows, Placed]]:
        for fold, fit in enumerate(self._fits):
            for rows in self._blocks(wanted[self.fold_of[wanted] == fold], X):
                yield rows, fit, self._place(fit, X[rows])

    def _blocks(self, rows: Indexes, X: Floats) -> Iterator[Indexes]:
        width = max(X.shape[1], len(self.penalties) * self._k)
        for block in row_blocks(len(rows), width, MIN_BLOCK_ROWS):
            yield rows[block]


def penalty_path(
    X: Floats,
    groups: Indexes | None = None,
    penalties: Floats | None = None,
    n_neighbours: int = N_NEIGHBOURS,
    max_samples: int | None = MAX_SAMPLES,
    seed: int = 0,
) -> PenaltyPath:
    """Every row's held-out score at each λ, as `UnusualRows(penalty=λ)` would give it."""
    penalties = default_penalties(len(X)) if penalties is None else np.asarray(penalties, float)
    # The estimator draws its generator's seed in this way, so both make the same folds.
    rng = np.random.default_rng(np.random.RandomState(seed).randint(2**31))
    detector = Detector(X, groups, penalties / len(X), n_neighbours, max_samples, rng)
    return PenaltyPath(penalties, detector.own_scores_by_penalty(X), len(detector.sample))


def default_penalties(n_rows: int) -> Floats:
    """Three values a decade across the blend's range, with two digits each."""
    return np.array([float(f"{n_rows * x:.2g}") for x in np.geomspace(min(BLEND), max(BLEND), 25)])


def _assign_folds(groups: Indexes, sample: Indexes, rng: np.random.Generator) -> Indexes:
    """Deal the groups out in turn, those with the most sampled rows first, to even the folds."""
    labels, codes = np.unique(groups, return_inverse=True)
    sizes = np.bincount(codes[sample], minlength=len(labels))
    n_folds = min(N_FOLDS, int(np.count_nonzero(sizes)))
    if n_folds < 2:
        raise InputError(
            "All the known rows are in one group, so none can be judged by the others. "
            "Give at least two groups, or none."
        )
    shuffled = rng.permutation(len(labels))
    fold_of_group = np.empty(len(labels), dtype=np.intp)
    fold_of_group[shuffled[np.argsort(-sizes[shuffled], kind="stable")]] = (
        np.arange(len(labels)) % n_folds
    )
    return fold_of_group[codes]


def _blank_examination(X: Floats) -> Examination:
    shape = len(X), min(N_BLAMED, X.shape[1])
    return Examination(
        np.empty(len(X)), np.empty(len(X)), np.empty(shape, dtype=np.intp), np.empty(shape)
    )


def _record(result: Examination, rows: Indexes, scores: Floats, shares: Floats) -> None:
    result.scores[rows] = scores
    within = np.arange(len(rows))
    for place in range(result.blamed_columns.shape[1]):
        columns = shares.argmax(axis=1)
        result.blamed_columns[rows, place] = columns
        result.blamed_shares[rows, place] = shares[within, columns]
        shares[within, columns] = -1
