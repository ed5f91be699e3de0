"""The eigenvalues d and directions V of a scatter matrix. One spectrum serves every λ."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metricviz.core.arrays import EPSILON, Floats, Indexes, centred, row_blocks, with_fixed_signs

SOLVERS = ("auto", "svd", "gram")
GRAM_CONDITION_LIMIT = 1e6  # up to here the Gram route keeps ten digits of every eigenvalue


@dataclass(frozen=True)
class Spectrum:
    """(XᵀX + λI)⁻¹ = V·diag(1/(d+λ))·Vᵀ on the directions that X spans."""

    eigenvalues: Floats  # d, descending
    directions: Floats  # V, one column a direction
    mean: Floats  # what is subtracted from a row first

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
        keep = slice(n_components)
        return Spectrum(self.eigenvalues[keep], self.directions[:, keep], self.mean)


def total_spectrum(X: Floats, center: bool = True, solver: str = "auto") -> Spectrum:
    """The spectrum of XᵀX, cut to numerical rank."""
    rows, mean = centred(X) if center else (X, np.zeros(X.shape[1]))
    eigenvalues, directions = principal_axes(rows, mean, solver)
    return Spectrum(eigenvalues, directions, mean)


def within_spectrum(X: Floats, groups: Indexes, solver: str = "auto") -> Spectrum:
    """The spectrum of the scatter around group means, on every direction that X spans."""
    total = total_spectrum(X, solver=solver)
    coordinates = total.coordinates(X)
    rank = coordinates.shape[1]
    if rank == 0:
        return total
    means = group_sums(coordinates, groups) / np.maximum(np.bincount(groups), 1)[:, None]
    residuals = coordinates - means[groups]
    _, singular, rotation = np.linalg.svd(_triangle(residuals), full_matrices=False)
    singular[singular <= np.sqrt(total.eigenvalues[0]) * max(X.shape) * EPSILON] = 0
    return Spectrum(singular**2, with_fixed_signs(total.directions @ rotation.T), total.mean)


def group_sums(X: Floats, groups: Indexes) -> Floats:
    n_rows = len(groups)
    return sparse.csc_array((np.ones(n_rows), groups, np.arange(n_rows + 1))) @ X


def principal_axes(rows: Floats, removed_mean: Floats, solver: str) -> tuple[Floats, Floats]:
    """Eigenvalues (descending) and directions of rowsᵀ·rows, within numerical rank."""
    n_rows, n_columns = rows.shape
    found = None
    if solver == "gram" or (solver == "auto" and n_rows >= 2 * n_columns):
        found = _gram_axes(rows, insist=solver == "gram")
    eigenvalues, directions = found or _svd_axes(rows)
    # Values stored far from zero carry rounding noise that centring does not remove.
    rounding = EPSILON * np.sqrt(n_rows) * (np.abs(removed_mean) @ np.abs(directions))
    keep = np.sqrt(eigenvalues) > rounding
    return eigenvalues[keep], with_fixed_signs(directions[:, keep])


def _gram_axes(rows: Floats, insist: bool) -> tuple[Floats, Floats] | None:
    gram = rows.T @ rows
    eigenvalues, directions = np.linalg.eigh(gram)
    eigenvalues, directions = eigenvalues[::-1], directions[:, ::-1]
    if insist:
        keep = eigenvalues > eigenvalues[0] * 4 * max(len(gram), np.sqrt(len(rows))) * EPSILON
    else:
        keep = eigenvalues > eigenvalues[0] / GRAM_CONDITION_LIMIT
        if keep.sum() < np.count_nonzero(gram.diagonal()):
            return None
    return eigenvalues[keep], directions[:, keep]


def _svd_axes(rows: Floats) -> tuple[Floats, Floats]:
    # LAPACK is several times quicker on the tall orientation.
    directions, singular, _ = np.linalg.svd(_triangle(rows).T, full_matrices=False)
    keep = singular > singular[0] * max(rows.shape) * EPSILON
    return singular[keep] ** 2, directions[:, keep]


def _triangle(rows: Floats) -> Floats:
    """A matrix with the same scatter and at most p rows, by QR over blocks of rows."""
    n_rows, n_columns = rows.shape
    if n_rows <= n_columns:
        return rows
    triangle = rows[:0]
    for block in row_blocks(n_rows, n_columns, min_rows=8 * n_columns):
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, rows[block]]), mode="r"))
    return triangle
