"""Classes that are rare, or that dominate."""

from collections.abc import Iterator

import numpy as np

from metricviz.finding import Finding, Severity
from metricviz.study.folds import Folds
from metricviz.table.target import ClassTarget, Measure
from metricviz.wording import listed, quoted


def class_findings(folds: Folds) -> Iterator[Finding]:
    classes = folds.dataset.target
    if not isinstance(classes, ClassTarget):
        return
    names, target = classes.class_names, classes.names
    scored = np.bincount(folds.scored_targets.groups(), minlength=len(names))
    rare = [name for name, size in zip(names, scored, strict=True) if 0 < size < len(folds)]
    unscored = [name for name, size in zip(names, scored, strict=True) if not size]
    if unscored:
        yield Finding(
            "rare_class",
            target,
            f"In {quoted(target[0])}, the scored sample has no row of {listed(unscored)}, so no "
            "score, not even balanced accuracy, says anything about it. Score more rows.",
            Severity.SERIOUS,
        )
    if rare:
        yield Finding(
            "rare_class",
            target,
            f"In {quoted(target[0])}, fewer scored rows than the {len(folds)} folds have the class "
            f"{listed(rare)}. They are kept, but so few neighbours can seldom win a vote, and a "
            "lone row never can: this lowers every score. Merge such classes or add rows.",
            Severity.WARNING,
        )
    if classes.measure == Measure.BALANCED_ACCURACY:
        yield Finding(
            "imbalance",
            target,
            f"In {quoted(target[0])}, {np.floor(1000 * classes.shares.max()) / 10:g}% of rows are "
            f"{quoted(names[classes.shares.argmax()])}, so always guessing it scores well. The "
            "distances are therefore judged by balanced accuracy, which counts each class alike.",
            Severity.WARNING,
        )
