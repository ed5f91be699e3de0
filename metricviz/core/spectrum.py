"""The eigenvalues d and directions V of a scatter matrix, by the quickest route that loses nothing.

One spectrum serves every λ.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metricviz.core.arrays import EPSILON, Floats, Indexes, centred, row_blocks, with_fixed_signs
from metricviz.core.interruption import checkpoint

SOLVERS = ("auto", "svd", "gram")
CLEARLY_SPANNED = 1e-6  # a singular value over this share of the largest is no rounding error
GRAM_CONDITION_LIMIT = 1e6  # up to here the Gram route keeps ten digits of every eigenvalue

Axes = tuple[Floats, Floats]  # eigenvalues, descending, and one column for each direction


@dataclass(frozen=True)
class Spectrum:
    """(XᵀX + λI)⁻¹ = V·diag(1/(d+λ))·Vᵀ on the directions that X spans."""

    eigenvalues: Floats  # d, descending
    directions: Floats  # V, one column a direction
    mean: Floats  # what is subtracted from a row first
    # Of a within-class spectrum only: the coordinates of each class's mean, times √(its share).
    class_means: Floats | None = None
    n_rows: int = 0

    def coordinates(self, X: Floats) -> Floats:
        return (X - self.mean) @ self.directions

    def scales(self, penalty: float) -> Floats:
        """1/√(d+λ), by which each coordinate is multiplied."""
        penalized = self.eigenvalues + penalty
        # At λ = 0, a direction in which no class varies gets a huge but finite scale.
        floor = 1e-8 * penalized[penalized > 0].min() if penalized.any() else 1.0
        return 1 / np.sqrt(np.maximum(penalized, floor))

    def weights(self, penalty: float) -> Floats:
        """The shrinkage weights √(d/(d+λ))."""
        return np.sqrt(self.eigenvalues) * self.scales(penalty)

    def effective_dimension(self, penalty: float) -> float:
        return float(np.sum(self.weights(penalty) ** 2))

    def components(self, penalty: float) -> Floats:
        return (self.directions * self.scales(penalty)).T

    def top(self, n_components: int | None) -> "Spectrum":
        """The most useful directions, the same for every λ.

        Of the total scatter, those with the largest eigenvalues. Within classes those are the
        noisiest, so the span of the leading discriminants is kept, with the scatter inside it.
        """
        if n_components is None or n_components >= len(self.eigenvalues):
            return self
        if self.class_means is None:
            keep = slice(n_components)
            return Spectrum(self.eigenvalues[keep], self.directions[:, keep], self.mean)
        # There is one discriminant fewer than classes. The widest directions fill any places left.
        widest = np.eye(len(self.eigenvalues), n_components)
        wanted = np.hstack([self._discriminants(self.class_means), widest])[:, :n_components]
        basis = np.linalg.qr(wanted)[0]
        roots = np.sqrt(self.eigenvalues)
        _, singular, rotation = np.linalg.svd(roots[:, None] * basis, full_matrices=False)
        singular[singular <= roots[0] * rank_cut(basis.shape)] = 0
        directions = with_fixed_signs(self.directions @ (basis @ rotation.T))
        return Spectrum(singular**2, directions, self.mean)

    def _discriminants(self, class_means: Floats) -> Floats:
        """Fisher's, best first. A ridge steadies them, and fades as rows outnumber directions."""
        scales = self.scales(
            float(np.median(self.eigenvalues)) * len(self.eigenvalues) / self.n_rows
        )
        _, singular, rotation = np.linalg.svd(class_means * scales, full_matrices=False)
        return scales[:, None] * rotation[singular > CLEARLY_SPANNED * singular[0]].T


def total_spectrum(X: Floats, center: bool = True, solver: str = "auto") -> Spectrum:
    """The spectrum of XᵀX, cut to numerical rank."""
    rows, mean = centred(X) if center else (X, np.zeros(X.shape[1]))
    eigenvalues, directions = principal_axes(rows, mean, solver)
    return Spectrum(eigenvalues, directions, mean)


def within_spectrum(X: Floats, groups: Indexes, solver: str = "auto") -> Spectrum:
    """The spectrum of the scatter around group means, on every direction that X spans."""
    rows, mean = centred(X)
    sizes = np.bincount(groups)
    means = group_sums(rows, groups) / np.maximum(sizes, 1)[:, None]
    residuals, between = rows - means[groups], means * np.sqrt(sizes)[:, None]
    found = _within_by_gram(residuals, between, mean) if solver == "auto" else None
    eigenvalues, directions = found or _within_by_svd(rows, residuals, mean, solver)
    directions = with_fixed_signs(directions)
    return Spectrum(eigenvalues, directions, mean, between @ directions / np.sqrt(len(X)), len(X))


def group_sums(X: Floats, groups: Indexes) -> Floats:
    n_rows = len(groups)
    return sparse.csc_array((np.ones(n_rows), groups, np.arange(n_rows + 1))) @ X


def _within_by_gram(residuals: Floats, between: Floats, mean: Floats) -> Axes | None:
    """One decomposition: the residuals' axes, then whatever else the group means span.

    None where a direction is neither clearly spanned nor clearly empty.
    """
    found = checked_gram_axes(residuals)
    if found is None or not len(found[0]):
        return None
    eigenvalues, directions = found
    largest = np.sqrt(eigenvalues[0] + np.vdot(between, between))
    for _ in range(2):  # the second pass removes what rounding left of the first
        between = between - between @ directions @ directions.T
    _, singular, others = np.linalg.svd(between, full_matrices=False)
    spanned = singular > largest * rank_cut(residuals.shape)
    sizes = np.append(np.sqrt(eigenvalues), singular[spanned])
    directions = np.hstack([directions, others[spanned].T])
    doubt = np.maximum(CLEARLY_SPANNED * largest, stored_rounding(len(residuals), mean, directions))
    if np.any(sizes <= doubt):
        return None
    return np.pad(eigenvalues, (0, int(spanned.sum()))), directions


def _within_by_svd(rows: Floats, residuals: Floats, mean: Floats, solver: str) -> Axes:
    total, span = principal_axes(rows, mean, solver)
    if not len(total):
        return total, span
    _, singular, rotation = np.linalg.svd(triangle(residuals @ span), full_matrices=False)
    singular[singular <= np.sqrt(total[0]) * rank_cut(rows.shape)] = 0
    return singular**2, span @ rotation.T


def principal_axes(rows: Floats, removed_mean: Floats, solver: str) -> Axes:
    """Eigenvalues (descending) and directions of rowsᵀ·rows, within numerical rank."""
    if solver == "gram":
        eigenvalues, directions = _descending(rows.T @ rows)
        noise = eigenvalues[0] * 4 * max(rows.shape[1], np.sqrt(len(rows))) * EPSILON
        eigenvalues, directions = _above(noise, eigenvalues, directions)
    else:
        eigenvalues, directions = (solver == "auto" and checked_gram_axes(rows)) or _svd_axes(rows)
    keep = np.sqrt(eigenvalues) > stored_rounding(len(rows), removed_mean, directions)
    return eigenvalues[keep], with_fixed_signs(directions if keep.all() else directions[:, keep])


def stored_rounding(n_rows: int, removed_mean: Floats, directions: Floats) -> Floats:
    """Values stored far from zero carry rounding noise that centring does not remove."""
    return EPSILON * np.sqrt(n_rows) * (np.abs(removed_mean) @ np.abs(directions))


def rank_cut(shape: tuple[int, ...]) -> float:
    """A singular value this far under the largest is rounding noise."""
    return max(shape) * EPSILON


def checked_gram_axes(rows: Floats) -> Axes | None:
    """By the smaller of the two Gram matrices, or None where that would lose accuracy.

    Squaring blurs the small singular values, so the rows themselves must confirm that whatever
    is dropped is empty. Redundant columns, such as a full one-hot set, pass that check.
    """
    wide = len(rows) < rows.shape[1]
    tall = rows.T if wide else rows
    every, vectors = _descending(tall.T @ tall)
    eigenvalues, directions = _above(every[0] / GRAM_CONDITION_LIMIT, every, vectors)
    dropped = tall @ vectors[:, len(eigenvalues) :]
    if np.linalg.norm(dropped, axis=0).max(initial=0) > np.sqrt(every[0]) * rank_cut(rows.shape):
        return None
    return eigenvalues, tall @ (directions / np.sqrt(eigenvalues)) if wide else directions


def triangle(rows: Floats) -> Floats:
    """A matrix with the same scatter and at most p rows, by QR over blocks of rows."""
    n_rows, n_columns = rows.shape
    if n_rows <= n_columns:
        return rows
    so_far = rows[:0]
    for block in row_blocks(n_rows, n_columns, min_rows=8 * n_columns):
        so_far = np.asarray(np.linalg.qr(np.vstack([so_far, rows[block]]), mode="r"))
    return so_far


def _svd_axes(rows: Floats) -> Axes:
    checkpoint()
    # LAPACK is several times quicker on the tall orientation.
    directions, singular, _ = np.linalg.svd(triangle(rows).T, full_matrices=False)
    singular, directions = _above(singular[0] * rank_cut(rows.shape), singular, directions)
    return singular**2, directions


def _descending(gram: Floats) -> Axes:
    checkpoint()
    eigenvalues, directions = np.linalg.eigh(gram)
    checkpoint()
    return eigenvalues[::-1], np.ascontiguousarray(directions[:, ::-1])


def _above(limit: float, values: Floats, directions: Floats) -> Axes:
    n_kept = np.count_nonzero(values > limit)
    return values[:n_kept], directions[:, :n_kept]
