"""The kernel: the mean of two views of the rows, one evened out and one sharpened.

In a view, with rows u and v in units of the median distance, it is exp(−‖u − v‖/2) + u·v.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from metricviz.core.arrays import Floats, centred, row_blocks, row_dots
from metricviz.core.spectrum import total_spectrum

WIDTH = 2.0  # median distances
SKETCH_PENALTY = 0.1  # of the first fit, which is made only for its slopes
EVENING_FLOOR = 0.01  # of the mean variance, so that a direction of rounding noise stays small
MAX_MEDIAN_ROWS = 200
MAX_COMBINATIONS = 10
TWIN_DISTANCE = 1e-4  # median distances
MAX_REACH = 1_000.0  # median distances; a row farther out would drown the others in rounding
MIN_BLOCK_ROWS = 128


@dataclass(frozen=True)
class Kernel:
    middle: Floats  # the columns' medians
    reach: float
    mean: Floats  # of the training rows, once they are pulled in
    views: tuple[Floats, ...]  # each maps centred rows, and has one row for each column of X

    def __call__(self, A: Floats, B: Floats) -> Floats:
        lefts, rights = self._mapped(A), self._mapped(B)
        values = np.hstack(lefts) @ np.hstack(rights).T
        for left, right in zip(lefts, rights, strict=True):
            for block in row_blocks(len(A), len(B), MIN_BLOCK_ROWS):
                values[block] += decay(distances(left[block], right))
        values /= len(self.views)
        return values

    def _mapped(self, X: Floats) -> list[Floats]:
        rows = _pulled_in(X - self.middle, self.reach) - self.mean
        return [rows @ view for view in self.views]


def learn_kernel(X: Floats, T: Floats) -> tuple[Kernel, Floats]:
    """The kernel for centred responses T, and the rows whitened, which the checks of skill use."""
    middle = np.median(X, axis=0)
    reach = MAX_REACH * median_distance(X - middle)
    rows, mean = centred(_pulled_in(X - middle, reach))
    if not rows.any():
        return Kernel(middle, reach, mean, (np.zeros((X.shape[1], 1)),)), rows[:, :0]
    spectrum = total_spectrum(rows + (middle + mean))  # in place, so that it knows their rounding
    variances, axes = spectrum.eigenvalues, spectrum.directions
    points = rows @ axes
    evened = axes * (variances / variances.mean() + EVENING_FLOOR) ** -0.25
    strengths, directions = np.linalg.eigh(slope_products(points / median_distance(points), T))
    sharpened = axes @ directions * np.maximum(strengths, 0) ** 0.25
    views = tuple(view / median_distance(rows @ view) for view in (evened, sharpened))
    return Kernel(middle, reach, mean, views), points / np.sqrt(variances)


def _pulled_in(rows: Floats, reach: float) -> Floats:
    return rows * (reach / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), reach))


def slope_products(points: Floats, T: Floats) -> Floats:
    """Σ ∇f ∇fᵀ over the rows and the responses, up to a factor, for a first kernel fit f.

    A response's slope at row i is Σⱼ αⱼ(Kᵢⱼ/dᵢⱼ)(xⱼ − xᵢ)/WIDTH, where d is the distance.
    """
    apart = distances(points, points)
    K = decay(apart.copy())
    alphas = cho_solve(ridge_factor(K, SKETCH_PENALTY), T, check_finite=False)
    # The kernel has a kink, and so no slope, at a row itself and at its twins.
    apart[apart < TWIN_DISTANCE] = np.inf
    K /= apart
    products = np.zeros((points.shape[1], points.shape[1]))
    for alpha in leading_combinations(alphas).T:
        slopes = K @ (alpha[:, None] * points) - (K @ alpha)[:, None] * points
        products += slopes.T @ slopes
    return products


def leading_combinations(T: Floats) -> Floats:
    """A few orthogonal mixtures of T's columns that hold the most of it. Two classes give one."""
    left, sizes, _ = np.linalg.svd(T, full_matrices=False)
    return (left * sizes)[:, sizes > 1e-8 * sizes[0]][:, :MAX_COMBINATIONS]


def ridge_factor(K: Floats, penalty: float) -> tuple[Floats, bool]:
    """The lower Cholesky factor of K + penalty·I, as `cho_solve` takes it."""
    ridged = K.copy()
    ridged[np.diag_indices_from(ridged)] += penalty
    return cho_factor(ridged.T, lower=True, overwrite_a=True, check_finite=False)


def distances(A: Floats, B: Floats) -> Floats:
    # Rounding down the norms puts twins at exactly zero, where a root would magnify the error.
    a_norms, b_norms = row_dots(A, A) * (1 - 1e-14), row_dots(B, B) * (1 - 1e-14)
    left = np.column_stack([-2 * A, a_norms, np.ones(len(A))])
    squares = left @ np.column_stack([B, np.ones(len(B)), b_norms]).T
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def decay(apart: Floats) -> Floats:
    """exp(−distance/WIDTH), in place."""
    apart *= -1 / WIDTH
    return np.exp(apart, out=apart)


def median_distance(points: Floats) -> float:
    """Between evenly spaced rows that differ, or among all rows if those are all alike."""
    for sample in points[:: -(-len(points) // MAX_MEDIAN_ROWS)], points:
        apart = distances(sample, sample)
        if apart.any():
            return float(np.median(apart[apart > 0]))
    return 1.0
