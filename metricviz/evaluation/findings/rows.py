"""Findings about rows and classes."""

from collections.abc import Iterator

import numpy as np

from metricviz.evaluation.folds import Folds
from metricviz.tables.finding import Finding, Severity
from metricviz.wording import counted, listed, quoted


def row_findings(folds: Folds) -> Iterator[Finding]:
    dataset = folds.dataset
    if dataset.has_classes:
        yield from _class_findings(folds)
    repeats = dataset.repeats
    if repeats.n_copies or (repeats.n_alike and not repeats.by_chance):
        done = (
            "The features have so few combinations that rows repeat by chance, so they are "
            "treated as separate rows. Add features that tell them apart."
            if repeats.by_chance
            else "Copies stay in one fold, so no row is scored by its own twin. Remove them if "
            "they were entered twice."
        )
        yield Finding(
            "duplicate_rows",
            (),
            f"{counted(repeats.n_alike, 'row repeats', 'rows repeat')} an earlier row in every "
            f"feature, {repeats.n_copies:,} of them in the target too. {done}",
            Severity.WARNING if repeats.n_alike > 0.05 * len(dataset.rows) else Severity.NOTE,
        )


def _class_findings(folds: Folds) -> Iterator[Finding]:
    dataset = folds.dataset
    names, target = dataset.class_names, dataset.target_names
    scored = np.bincount(folds.targets.groups(), minlength=len(names))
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
    shares = np.bincount(dataset.targets.groups()) / len(dataset.rows)
    second, largest = np.sort(shares)[-2:]
    if largest >= 0.75 or (largest >= 0.5 and largest >= 4 * second):
        yield Finding(
            "imbalance",
            target,
            f"In {quoted(target[0])}, {np.floor(1000 * largest) / 10:g}% of rows are "
            f"{quoted(names[shares.argmax()])}, "
            "so always guessing it scores well. Balanced accuracy, which counts every class "
            "equally, is shown beside accuracy: read the two together.",
            Severity.WARNING,
        )
