"""How well distances agree with given ones, as scores for rows, which is what intervals need."""

import numpy as np
from scipy.stats import rankdata

from metricviz.core.arrays import Floats, Indexes


def rank_correlations(found: Floats, wanted: Floats) -> Floats:
    """Spearman's, between each row of one matrix and that of the other. 0 where all values tie."""
    return np.mean(_standard_ranks(found) * _standard_ranks(wanted), axis=-1)


def pair_scores(found: Floats, wanted: Floats, binary: bool) -> Floats:
    """One for each pair. Their mean is the AUROC, or else the rank correlation, and their spread
    gives its standard error."""
    if not binary:
        a, b = _standard_ranks(found), _standard_ranks(wanted)
        return a * b - np.mean(a * b) * ((a**2 + b**2) - np.mean(a**2 + b**2)) / 2
    ranks, far = rankdata(found), wanted > 0
    if far.all() or not far.any():
        return np.full(len(far), 0.5)
    # DeLong's placements: the share of the other kind of pair that a pair is rightly ordered with.
    of_far = (ranks[far] - rankdata(found[far])) / np.sum(~far)
    of_near = 1 - (ranks[~far] - rankdata(found[~far])) / np.sum(far)
    scores = np.full(len(far), auroc := of_far.mean())
    scores[far] += (of_far - auroc) / far.mean()
    scores[~far] += (of_near - auroc) / (~far).mean()
    return scores


def spread_over_rows(scores: Floats, pairs: Indexes, n_rows: int) -> Floats:
    """Row scores with the same mean. A pair's deviation goes to both of its rows, scaled so that
    the variance is kept where no two pairs share a row."""
    deviations = np.repeat(scores - scores.mean(), 2) / np.sqrt(2)
    return scores.mean() + np.bincount(pairs.ravel(), deviations, n_rows) * n_rows / len(scores)


def _standard_ranks(values: Floats) -> Floats:
    ranks = rankdata(values, axis=-1) - (values.shape[-1] + 1) / 2
    return ranks / np.maximum(ranks.std(axis=-1, keepdims=True), 1e-300)
