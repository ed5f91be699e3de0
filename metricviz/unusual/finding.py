"""Whether the rows that stand apart change the scores: the folds are scored again without them."""

from collections.abc import Iterator

import numpy as np

from metricviz.core.arrays import Indexes, Mask
from metricviz.core.neighbours import nearest
from metricviz.core.spectrum import total_spectrum
from metricviz.finding import Finding, Severity
from metricviz.study.distances import DISTANCES, EUCLIDEAN, Distance, MetricSettings
from metricviz.study.scores import score, usable_k
from metricviz.study.study import Study
from metricviz.table.target import Measure
from metricviz.unusual.oddness import summarised_oddness
from metricviz.unusual.words import headline
from metricviz.wording import joined

MIN_CHANGE = 0.05
K = 5


def odd_row_findings(study: Study) -> Iterator[Finding]:
    dataset, folds = study.dataset, study.folds
    if not dataset.has_target:
        return
    oddness = summarised_oddness(study)
    odd = oddness.flagged()
    ordinary = ~np.isin(dataset.rows[folds.rows], oddness.rows[odd])
    if not ordinary.all() and (effect := _effect(study, ordinary)):
        columns = dict.fromkeys(n for row in np.flatnonzero(odd) for n in oddness.culprits[row][:1])
        yield Finding(
            "odd_rows",
            tuple(columns),
            f"{headline(study)} Without {'them' if odd.sum() > 1 else 'it'}, {effect}. Look at "
            "what stands apart, and correct or delete whatever does not belong in the table.",
            Severity.WARNING,
        )


def _effect(study: Study, ordinary: Mask) -> str:
    """The changes that are larger than a score's own uncertainty."""
    folds, k, changes, gains = study.folds, usable_k(study, K), [], []
    left = folds.targets.values[ordinary]
    if min(ordinary[train].sum() for train in folds.training) < k or (left == left[0]).all():
        return "too little is left to score, so every score rests on these rows"
    # Odd rows can squeeze a column, and they can bend the covariance. One distance shows each.
    witnesses = [EUCLIDEAN, DISTANCES["mahalanobis"]]
    for distance in witnesses[: 1 if study.dataset.n_features >= len(left) else 2]:
        before = score(study, distance, MetricSettings(), k).interval
        after = _score_without(study, ordinary, distance, k)
        gains.append(after - before.mean)
        if abs(gains[-1]) > max(MIN_CHANGE, (before.high - before.low) / 2):
            figures = f"from {before.mean:z.2f} to {after:z.2f}".replace("-", "−")
            changes.append(f"{figures} under {distance.label} distance")
    advice = ", so the advice may change too" if np.ptp(gains) > MIN_CHANGE else ""
    return f"{study.dataset.target.measure.label} goes {joined(changes)}{advice}" if changes else ""


def _score_without(study: Study, ordinary: Mask, distance: Distance, k: int) -> float:
    """Of the ordinary hidden rows, by the ordinary training rows and in their spreads."""
    from sklearn.metrics import accuracy_score, r2_score, recall_score  # slow to load

    hidden: list[Indexes] = []
    neighbours: list[Indexes] = []
    for fold in map(study.fold, range(len(study.folds))):
        train, test = fold.X_train[ordinary[fold.train]], fold.X_test[ordinary[fold.test]]
        if distance is not EUCLIDEAN and len((spectrum := total_spectrum(train)).eigenvalues):
            train, test = (rows @ spectrum.components(0).T for rows in (train, test))
        elif study.scoring.standardise:
            spreads = train.std(axis=0)
            spreads[(spreads == 0) | (np.arange(len(spreads)) >= len(study.dataset.numbers))] = 1
            train, test = train / spreads, test / spreads
        if len(test):
            hidden.append(fold.test[ordinary[fold.test]])
            neighbours.append(fold.train[ordinary[fold.train]][nearest(train, test, k)])
    targets, measure = study.folds.targets, study.dataset.target.measure
    truth, said = targets.values[np.concatenate(hidden)], targets.predict(np.vstack(neighbours))[-1]
    if measure == Measure.BALANCED_ACCURACY:
        return float(recall_score(truth, said, labels=np.unique(truth), average="macro"))
    return float((r2_score if measure == Measure.R2 else accuracy_score)(truth, said))
