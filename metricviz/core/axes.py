"""The principal axes of a set of rows, by the quickest route that loses nothing."""

import numpy as np

from metricviz.core.arrays import EPSILON, Floats, row_blocks, with_fixed_signs
from metricviz.core.interruption import checkpoint

GRAM_CONDITION_LIMIT = 1e6  # up to here the Gram route keeps ten digits of every eigenvalue

Axes = tuple[Floats, Floats]  # eigenvalues, descending, and one column for each direction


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
