"""Whether the rows that stand apart change the scores: the table is scored again without them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from metricviz.core.interval import Interval
from metricviz.errors import InputError
from metricviz.finding import Finding, Severity
from metricviz.study.distances import DISTANCES, EUCLIDEAN, Distance, MetricSettings
from metricviz.study.scores import score, usable_k
from metricviz.study.study import Study
from metricviz.table.dataset import build_dataset
from metricviz.table.roles import changes_for
from metricviz.table.target import Measure
from metricviz.unusual.oddness import headline, scored_oddness
from metricviz.wording import joined

# Odd rows can squeeze a column, and they can bend the covariance. One quick distance shows each.
WITNESSES = (EUCLIDEAN, DISTANCES["mahalanobis"])
MIN_CHANGE = 0.05
K = 5


def odd_row_findings(study: Study) -> Iterator[Finding]:
    dataset = study.dataset
    if not dataset.has_target or not (odd := (oddness := scored_oddness(study)).flagged()).any():
        return
    kept = np.sort(dataset.rows[study.folds.rows])[~odd]
    frame = dataset.source.frame.iloc[kept].reset_index(drop=True)
    source = replace(dataset.source, frame=frame, given=None)
    try:
        subjects = {name: dataset.features[name] for name in dataset.subjects}
        told = changes_for(source, {n: r for n, r in dataset.roles.items() if n not in subjects})
        ordinary = build_dataset(source, told, dataset.target.kind, subjects)
        effect = _effect(study, Study.of(ordinary, study.scoring))
    except InputError:
        effect = "too little is left to score, so every score rests on these rows"
    if effect:
        columns = dict.fromkeys(n for row in np.flatnonzero(odd) for n in oddness.culprits[row][:1])
        yield Finding(
            "odd_rows",
            tuple(columns),
            f"{headline(study)} Without {'them' if odd.sum() > 1 else 'it'}, {effect}. Look at "
            "what stands apart, and correct or delete whatever does not belong in the table.",
            Severity.WARNING,
        )


def _effect(study: Study, cleaned: Study) -> str:
    """The changes that are too large to come from dealing the folds anew."""
    measure = study.dataset.target.measure
    scores = {d.label: [_scored(each, d, measure) for each in (study, cleaned)] for d in WITNESSES}
    changes = [
        f"from {before.mean:z.2f} to {after.mean:z.2f} under {label} distance".replace("-", "−")
        for label, (before, after) in scores.items()
        if abs(after.mean - before.mean) > max(MIN_CHANGE, (after.high - after.low) / 2)
    ]
    gaps = [first.mean - second.mean for first, second in zip(*scores.values(), strict=True)]
    advice = ", so the advice may change too" * (abs(gaps[0] - gaps[1]) > MIN_CHANGE)
    return f"{measure.label} goes {joined(changes)}{advice}" if changes else ""


def _scored(study: Study, distance: Distance, measure: Measure) -> Interval:
    found = score(study, distance, MetricSettings(), usable_k(study, K))
    return (
        found.balanced if found.balanced and measure == Measure.BALANCED_ACCURACY else found.plain
    )
