"""Rows that repeat, exactly or nearly."""

from collections.abc import Iterator

from metricviz.finding import Finding, Severity
from metricviz.study.folds import Folds
from metricviz.wording import counted


def duplicate_findings(folds: Folds) -> Iterator[Finding]:
    dataset, repeats = folds.dataset, folds.dataset.repeats
    if folds.n_twins:
        yield Finding(
            "near_duplicates",
            (),
            f"{folds.n_twins:,} of the {len(folds.rows):,} scored rows have a twin: a row that is "
            "far closer than any other, like one case measured twice. Twins stay in one fold, so "
            "no row is scored by its own. Average them if they are repeats.",
            Severity.WARNING,
        )
    if repeats.n_copies or (repeats.n_alike and not repeats.by_chance):
        done = (
            "The features have so few combinations that rows repeat by chance, so they are "
            "treated as separate rows. Add features that tell them apart."
            if repeats.by_chance
            else "Copies stay in one fold, so no row is scored by its own twin. Remove them if "
            "they were entered twice."
        )
        in_target = (
            f", {repeats.n_copies:,} of them in the target too" if dataset.has_target else ""
        )
        yield Finding(
            "duplicate_rows",
            (),
            f"{counted(repeats.n_alike, 'row repeats', 'rows repeat')} an earlier row in every "
            f"feature{in_target}. {done}",
            Severity.WARNING if repeats.n_alike > 0.05 * len(dataset) else Severity.NOTE,
        )
