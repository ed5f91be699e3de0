"""Neighbours' votes, and the choice of k and weights by leave-one-out from one search."""

from collections.abc import Iterator

import numpy as np

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.neighbours import nearest
from metricviz.core.targets import Classes, Targets

NEIGHBOUR_COUNTS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50)
WEIGHTINGS = ("uniform", "distance")


def neighbours_and_distances(
    reference: Floats, queries: Floats, k: int, own: Indexes | None = None
) -> tuple[Indexes, Floats]:
    found = nearest(reference, queries, k, own)
    distances = np.empty(found.shape)
    for block in row_blocks(len(queries), k * reference.shape[1]):
        distances[block] = np.linalg.norm(reference[found[block]] - queries[block, None], axis=2)
    return found, distances


def vote(
    targets: Targets, row_weights: Floats, found: Indexes, distances: Floats, weighting: str
) -> Floats:
    """Each query's weighted mean response, or each class's share of its votes."""
    weights = row_weights[found]
    if weighting == "distance":
        # As in scikit-learn, a query's exact twins take the whole vote.
        twins = distances == 0
        weights *= np.divide(1, distances, out=1.0 * twins, where=~twins.any(axis=1)[:, None])
    weights /= weights.sum(axis=1, keepdims=True)
    if not isinstance(targets, Classes):
        return np.einsum("qk,qkr->qr", weights, targets.values[found])
    shares = np.zeros((len(found), targets.n_classes))
    np.add.at(shares, (np.arange(len(found))[:, None], targets.values[found]), weights)
    return shares


def left_out_errors(
    X: Floats, targets: Targets, row_weights: Floats, judged: Indexes
) -> Iterator[tuple[tuple[int, str], float]]:
    """Each k and weighting, with the mean squared error of the judged rows' votes.

    For classes that is the Brier score, which is far steadier than a count of mistakes.
    """
    counts = [k for k in NEIGHBOUR_COUNTS if k < len(X)]
    if not counts:
        return
    found, distances = neighbours_and_distances(X, X[judged], counts[-1], own=judged)
    if isinstance(targets, Classes):
        truth = 1.0 * (targets.values[judged, None] == np.arange(targets.n_classes))
        units = np.ones(targets.n_classes)
    else:
        truth, spreads = targets.values[judged], targets.values.std(axis=0)
        units = np.where(spreads > 0, spreads, 1.0)
    for k in counts:
        for weighting in WEIGHTINGS[: 1 if k == 1 else None]:
            votes = vote(targets, row_weights, found[:, :k], distances[:, :k], weighting)
            errors = np.sum(((votes - truth) / units) ** 2, axis=1)
            yield (k, weighting), float(np.average(errors, weights=row_weights[judged]))
