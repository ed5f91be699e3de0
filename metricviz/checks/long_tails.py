"""Columns in which a few large values would decide every distance: they get the role `log`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.core.neighbours import nearest
from metricviz.core.tails import MAX_ROWS, long_tailed
from metricviz.core.targets import Classes
from metricviz.finding import Finding, Severity
from metricviz.study.folds import Folds, Scoring, make_folds, plain_encoder
from metricviz.study.scores import mean_vote
from metricviz.table.dataset import Dataset
from metricviz.table.roles import Changes, Role
from metricviz.wording import listed

TRIAL = Scoring(sample=1_500)
VOTERS = 10
MIN_GAIN = 0.01  # of the error of guessing
MIN_EVIDENCE = 1.5  # standard errors


def with_logs(dataset: Dataset, changes: Changes, standardise: bool) -> Dataset:
    """All such columns get it or none, and never one whose role the user has named."""
    if not standardise or dataset.source.pairs is not None:
        return dataset
    told = {dataset.source.profiles[position].name for position, _ in changes}
    values = dataset.number_values(np.random.default_rng(0).permutation(len(dataset))[:MAX_ROWS])
    skewed = compress(dataset.numbers, long_tailed(values))
    names = tuple(
        name for name in skewed if name not in told and dataset.roles[name] == Role.NUMBER
    )
    if not names:
        return dataset
    bent = replace(dataset, roles=dataset.roles | dict.fromkeys(names, Role.LOG))
    if not dataset.has_target:
        return replace(bent, long_tails=names)
    folds = make_folds(dataset, TRIAL)
    before, after = _errors(dataset, folds), _errors(bent, folds)
    doubt = MIN_EVIDENCE * np.std(before - after) / np.sqrt(len(before))
    # Where neighbours say nothing on either scale, a gain is only noise.
    if before.mean() - after.mean() <= max(MIN_GAIN, doubt) or after.mean() >= 1:
        return dataset
    return replace(bent, long_tails=names, log_trial=(before.mean(), after.mean()))


def _errors(dataset: Dataset, folds: Folds) -> Floats:
    """Each hidden row's squared miss by Euclidean neighbours, over the mean miss of guessing."""
    X, Y = plain_encoder(dataset, TRIAL).fit_transform(folds.table), folds.targets.values
    if isinstance(folds.targets, Classes):
        Y = np.eye(folds.targets.n_classes)[Y.astype(np.intp)]
    else:
        Y = Y / np.where(Y.std(axis=0) > 0, Y.std(axis=0), 1)
    misses, guesses = [], []
    for train, test in map(folds.parts, range(len(folds))):
        voters = train[nearest(X[train], X[test], min(VOTERS, len(train)))]
        misses.append(np.sum((mean_vote(Y, voters) - Y[test]) ** 2, axis=1))
        guesses.append(np.sum((Y[train].mean(axis=0) - Y[test]) ** 2, axis=1))
    return np.concatenate(misses) / (np.concatenate(guesses).mean() + 1e-12)


def long_tail_findings(dataset: Dataset) -> Iterator[Finding]:
    if not (names := dataset.long_tails):
        return
    it = "it" if len(names) == 1 else "them"
    message = (
        f"A few large values of {listed(names)} would decide every distance, so a "
        f"logarithmic scale is used for {it}."
    )
    if errors := dataset.log_trial:
        message += (
            f" In a quick trial, neighbours then leave {errors[1]:.0%} of the target "
            f"unexplained, in place of {errors[0]:.0%}."
        )
    undo = f" To undo this, give {it} the role of a plain number."
    yield Finding("long_tail", names, message + undo, Severity.WARNING)
