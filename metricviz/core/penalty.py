"""Ranges of λ, and the ways to choose one."""

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.core.neighbours import nearest_under_scalings
from metricviz.core.spectrum import Spectrum, within_spectrum
from metricviz.core.targets import Classes, Targets

END_MARGIN = 100.0  # λ this far past the spectrum is within 0.5% of the limiting distance
TUNING_CANDIDATES, COARSE_STEP = 13, 3
TUNING_NEIGHBOURS = 7
TUNING_ANCHORS = 400  # the rows that judge a λ; each candidate takes a search for their neighbours
TUNING_ROWS = 5_000
MIN_HALVED_ROWS = 20


def penalty_grid(spectrum: Spectrum, n_values: int, margin: float = END_MARGIN) -> Floats:
    """λ on a log scale, from well under the smallest eigenvalue to well over the largest."""
    positive = spectrum.eigenvalues[spectrum.eigenvalues > 0]
    if not len(positive):
        positive = np.ones(1)
    return np.geomspace(positive.min() / margin, positive.max() * margin, n_values)


def leave_one_out_penalty(
    spectrum: Spectrum, X: Floats, targets: Targets, balanced: bool = False
) -> float:
    """The λ with the best leave-one-out kNN score, averaged over k = 1, 3, 5, 7.

    A tie goes to the larger λ, the one nearer to Euclidean distance. A large table is judged
    on a fixed-seed sample of its rows, at every third λ and then at those beside the best.
    `balanced` counts every class alike.
    """
    rows = np.arange(len(X))
    if len(X) > TUNING_ANCHORS:
        rows = np.random.default_rng(0).permutation(rows)[:TUNING_ROWS]
    points, targets = spectrum.coordinates(X[rows]), targets.take(rows)
    anchors = np.arange(min(len(rows), TUNING_ANCHORS))
    candidates = penalty_grid(spectrum, TUNING_CANDIDATES, margin=10.0)[::-1]

    def scores_of(penalties: Floats) -> Floats:
        neighbours = nearest_under_scalings(
            points,
            points[anchors],
            [spectrum.scales(penalty) for penalty in penalties],
            k=min(TUNING_NEIGHBOURS, targets.n_strangers),
            own=anchors,
            barred=targets.barred(anchors),
        )
        row_scores = targets.row_scores(targets.predict(neighbours)[::2], anchors)
        if balanced and isinstance(targets, Classes):
            row_scores = row_scores * targets.take(anchors).balancing_weights()
        return row_scores.mean(axis=(0, 2)).round(12)

    if len(X) <= TUNING_ANCHORS:
        return float(candidates[scores_of(candidates).argmax()])
    scores = np.full(TUNING_CANDIDATES, -np.inf)
    scores[::COARSE_STEP] = scores_of(candidates[::COARSE_STEP])
    beside = np.abs(np.arange(TUNING_CANDIDATES) - scores.argmax()) == 1
    scores[beside] = scores_of(candidates[beside])
    return float(candidates[scores.argmax()])


def halved_penalty(n_kept: int, X: Floats, targets: Targets, balanced: bool = False) -> float:
    """The λ for the top directions within classes, which the targets have chosen.

    Their faintest fit those rows by chance, and would win a λ that is too small. So one half of the
    rows chooses the directions and the other λ, both ways round. λ grows with the rows, as d does.
    """
    groups = targets.groups()
    order = np.argsort(groups, kind="stable")
    halves = order[::2], order[1::2]
    found = [
        leave_one_out_penalty(
            within_spectrum(X[own], groups[own]).top(n_kept),
            X[other],
            targets.take(other),
            balanced,
        )
        for own, other in (halves, halves[::-1])
    ]
    return float(2 * np.sqrt(found[0]) * np.sqrt(found[1]))


def ledoit_wolf_penalty(spectrum: Spectrum, X: Floats) -> float:
    """The λ that makes XᵀX + λI a multiple of the Ledoit-Wolf covariance estimate."""
    from sklearn.covariance import ledoit_wolf_shrinkage  # only a fit with no target needs it

    shrinkage = ledoit_wolf_shrinkage(X - spectrum.mean, assume_centered=True)
    if shrinkage >= 1:  # the estimate is a multiple of the identity
        return float(spectrum.eigenvalues[0] * END_MARGIN**2)
    return float(spectrum.eigenvalues.sum() / X.shape[1] * shrinkage / (1 - shrinkage))
