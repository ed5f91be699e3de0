"""What a metric is learned for: classes or numeric responses, behind one interface."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from metricviz.core.arrays import Floats, Indexes, centred, row_dots
from metricviz.core.neighbours import Barred, kin_barred
from metricviz.core.spectrum import group_sums

MIN_SLICE_ROWS = 8
SLICES_PER_RESPONSE = 8
MIN_STRANGERS = 2
FEW_CODES = 10  # more than this are class codes only if they count up from 0 or 1
MIN_BELL_VALUES = 7  # fewer frequencies rise and fall smoothly by chance
MAX_BELL_ROUGHNESS = 0.4  # the mean squared step, over that between any two values


class TargetMoments(NamedTuple):
    """All that the all-pairs fit needs of the centred responses Y."""

    squared_norms: Floats  # ‖yᵢ‖²
    cross: Floats  # ZᵀY
    zero_loss: float  # Σ‖yᵢ−yⱼ‖⁴ over i<j: the loss of the zero metric


@dataclass(frozen=True)
class _PerRow:
    values: NDArray[Any]
    # Rows with one code are kin. Whatever is tuned by leaving a row out leaves its kin out too.
    kin: Indexes | None = field(default=None, kw_only=True)

    def take(self, rows: Indexes) -> Self:
        taken = replace(self, values=self.values[rows])
        return taken if self.kin is None else taken.among(self.kin[rows])

    def among(self, kin: Indexes | None) -> Self:
        """Kin count only where some row has any, and every row has strangers."""
        largest = 0 if kin is None else np.bincount(kin).max(initial=0)
        return replace(self, kin=kin if 1 < largest <= len(self.values) - MIN_STRANGERS else None)

    @property
    def n_strangers(self) -> int:
        """The fewest rows that may answer for any one row."""
        return len(self.values) - (1 if self.kin is None else int(np.bincount(self.kin).max()))

    def barred(self, asking: Indexes) -> Barred | None:
        return None if self.kin is None else kin_barred(self.kin[asking], self.kin)


@dataclass(frozen=True)
class Classes(_PerRow):
    """Labels as codes from 0. They act as one-hot responses, which are never formed."""

    values: Indexes
    n_classes: int

    def groups(self) -> Indexes:
        return self.values

    def is_imbalanced(self) -> bool:
        """Whether one class dominates, so that plain accuracy would reward ignoring the others."""
        second, largest = np.sort(np.bincount(self.values, minlength=2))[-2:] / len(self.values)
        return bool(largest >= 0.75 or (largest >= 0.5 and largest >= 4 * second))

    def balancing_weights(self) -> Floats:
        """One for each row. They average 1, and every class has the same total."""
        sizes = np.bincount(self.values)
        return len(self.values) / np.count_nonzero(sizes) / sizes[self.values]

    def squared_distances(self, pairs: Indexes) -> Floats:
        return 2.0 * (self.values[pairs[:, 0]] != self.values[pairs[:, 1]])

    def moments(self, centred_rows: Floats) -> TargetMoments:
        shares = np.bincount(self.values) / len(self.values)
        purity = float(shares @ shares)
        return TargetMoments(
            squared_norms=1 - 2 * shares[self.values] + purity,
            cross=group_sums(centred_rows, self.values).T,
            zero_loss=2 * len(self.values) ** 2 * (1 - purity),
        )

    def vote(self, neighbours: Indexes, weights: Floats) -> Floats:
        """Each class's share, for each row of neighbours. A row's weights sum to 1."""
        shares = np.zeros((len(neighbours), self.n_classes))
        np.add.at(shares, (np.arange(len(shares))[:, None], self.values[neighbours]), weights)
        return shares

    def squared_errors(self, votes: Floats, rows: Indexes) -> Floats:
        """The Brier score, which is far steadier than a count of mistakes."""
        return row_dots(votes, votes) - 2 * votes[np.arange(len(rows)), self.values[rows]] + 1

    def predict(self, neighbours: Indexes) -> NDArray[Any]:
        """The winner of an equal vote, for every k: neighbours (..., rows, K) give (K, ..., rows).

        A tied vote goes to the lowest code, as in scikit-learn.
        """
        n_neighbours, last = neighbours.shape[-1], self.n_classes - 1
        compact = np.min_scalar_type((n_neighbours + 1) * self.n_classes)
        labels = np.moveaxis(self.values.astype(compact)[neighbours], -1, 0).copy()
        votes_so_far = np.zeros_like(labels)
        for shift in range(1, n_neighbours):
            votes_so_far[shift:] += labels[shift:] == labels[:-shift]
        standing = votes_so_far * self.n_classes + (last - labels)
        for rank in range(1, n_neighbours):
            np.maximum(standing[rank], standing[rank - 1], out=standing[rank])
        return last - standing % self.n_classes

    def baseline(self) -> NDArray[Any]:
        """The prediction that takes no skill: the commonest class."""
        return np.asarray(np.bincount(self.values).argmax())

    def row_scores(self, predicted: NDArray[Any], rows: Indexes) -> NDArray[Any]:
        """Each row's share of the accuracy: their mean over rows is the score."""
        return predicted == self.values[rows]


@dataclass(frozen=True)
class Responses(_PerRow):
    """Numeric targets, one column each."""

    values: Floats
    n_scored: int | None = None  # R² is of the first so many rows, where the rest only vote

    def groups(self) -> Indexes:
        """Stand-ins for classes: rows with like responses, by repeated median splits."""
        n_rows, n_responses = self.values.shape
        most = min(n_rows // MIN_SLICE_ROWS, SLICES_PER_RESPONSE * n_responses)
        slices = [np.arange(n_rows)]
        for _ in range(max(most.bit_length() - 1, 1)):
            slices = [half for rows in slices for half in self._halves(rows) if len(half)]
        groups = np.empty(n_rows, dtype=np.intp)
        for number, rows in enumerate(slices):
            groups[rows] = number
        return groups

    def _halves(self, rows: Indexes) -> tuple[Indexes, Indexes]:
        column = self.values[rows, self.values[rows].var(axis=0).argmax()]
        middle = np.median(column)
        lower = column < middle if middle == column.max() else column <= middle
        return rows[lower], rows[~lower]

    def squared_distances(self, pairs: Indexes) -> Floats:
        differences = self.values[pairs[:, 0]] - self.values[pairs[:, 1]]
        return row_dots(differences, differences)

    def moments(self, centred_rows: Floats) -> TargetMoments:
        Y, _ = centred(self.values)
        norms = row_dots(Y, Y)
        zero_loss = len(Y) * (norms @ norms) + norms.sum() ** 2 + 2 * np.sum((Y.T @ Y) ** 2)
        return TargetMoments(norms, centred_rows.T @ Y, float(zero_loss))

    def vote(self, neighbours: Indexes, weights: Floats) -> Floats:
        """The mean response, for each row of neighbours. A row's weights sum to 1."""
        return np.einsum("qk,qkr->qr", weights, self.values[neighbours])

    def squared_errors(self, votes: Floats, rows: Indexes) -> Floats:
        return 1 - self.row_scores(votes, rows)

    def predict(self, neighbours: Indexes) -> NDArray[Any]:
        """An equal vote, for every k: neighbours (..., rows, K) give (K, ..., rows, responses)."""
        sums = np.cumsum(self.values[np.moveaxis(neighbours, -1, 0)], axis=0)
        return sums / np.arange(1, len(sums) + 1).reshape(-1, *[1] * (sums.ndim - 1))

    def baseline(self) -> NDArray[Any]:
        """The prediction that takes no skill: the mean."""
        return self.values.mean(axis=0)

    def row_scores(self, predicted: NDArray[Any], rows: Indexes) -> NDArray[Any]:
        """Each row's share of R², averaged over responses.

        The variance is that of all scored rows, so a small or uniform fold cannot blow it up.
        """
        scored = self.values[: self.n_scored]
        variances = centred(scored if (scored != scored[0]).any() else self.values)[0].var(axis=0)
        inverse = np.divide(1, variances, out=np.zeros_like(variances), where=variances > 0)
        errors = (predicted - self.values[rows]) ** 2
        return 1 - errors @ inverse / max(np.count_nonzero(inverse), 1)


Targets = Classes | Responses


def are_class_codes(values: NDArray[Any]) -> bool:
    """Whether these whole numbers name classes. Otherwise they measure, as marks and prices do.

    Codes repeat, and are few or count up from 0 or 1. How often one occurs has nothing to do with
    its order, where a measurement's frequencies rise to a peak and thin out.
    """
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= 2:
        return True
    span = int(distinct[-1]) - int(distinct[0]) + 1
    is_dense = span <= 1.25 * len(distinct)  # a fold may lack a few
    if len(distinct) > FEW_CODES and not (is_dense and distinct[0] in (0, 1)):
        return False
    if len(distinct) > max(len(values) / 2, MIN_BELL_VALUES - 1):
        return False
    if len(distinct) < MIN_BELL_VALUES or span > 2 * len(distinct):
        return True
    heights = np.sqrt(np.bincount((distinct - distinct[0]).astype(np.intp), counts))
    # The root of a count varies by 1/2 by chance, so an even spread has a variance of 1/4.
    is_smooth = np.mean(np.diff(heights) ** 2) < MAX_BELL_ROUGHNESS * 2 * heights.var()
    return not (is_smooth and heights.var() > 1)
