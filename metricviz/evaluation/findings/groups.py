"""Columns that look like the subject of repeated measurements, but are no group."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metricviz.evaluation.folds import Folds
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.roles import Role
from metricviz.wording import listed

MIN_SUBJECTS = 10
MIN_ROWS_EACH = 3
MAX_DISAGREEMENT = 0.15  # between rows with one label, as a share of that between any two rows


def group_findings(folds: Folds) -> Iterator[Finding]:
    dataset = folds.dataset
    if Role.GROUP in dataset.roles:
        return
    rows, targets = dataset.rows[folds.rows], folds.targets
    # The scored rows come shuffled, so neighbours in that order are random pairs.
    order = np.arange(len(rows))
    usual = targets.squared_distances(np.column_stack([order[:-1], order[1:]])).mean()
    suspects = []
    for profile, role in zip(dataset.source.profiles, dataset.roles, strict=True):
        repeats = MIN_SUBJECTS <= profile.n_distinct <= len(dataset.rows) / MIN_ROWS_EACH
        if profile.kind != "text" or role == Role.TARGET or not repeats:
            continue
        codes = pd.factorize(dataset.source.frame[profile.name].iloc[rows])[0]
        order = np.argsort(codes, kind="stable")
        pairs = np.column_stack([order[:-1], order[1:]])
        pairs = pairs[(np.diff(codes[order]) == 0) & (codes[order[1:]] >= 0)]
        enough = len(pairs) >= max(len(rows) / 4, 2 * MIN_SUBJECTS)
        if enough and targets.squared_distances(pairs).mean() < MAX_DISAGREEMENT * usual:
            suspects.append(profile.name)
    if suspects:
        yield Finding(
            "ungrouped",
            tuple(suspects),
            f"Rows with one label in {listed(suspects)} nearly always share their target, and are "
            "split across folds. If you will predict for new labels, the scores are too good: "
            "give that column the role of a group.",
            Severity.SERIOUS,
        )
