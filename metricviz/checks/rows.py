"""What bears on the folds: rows that are kin or that repeat, and classes with few rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metricviz.finding import Finding, Severity
from metricviz.study.folds import Folds
from metricviz.table.kinship import Kin, moments, prefixes
from metricviz.table.roles import Role
from metricviz.table.target import ClassTarget, Measure
from metricviz.wording import counted, listed, quoted, rounded

SAME_ORDER = 0.95  # a rank correlation


def kin_findings(folds: Folds) -> Iterator[Finding]:
    for kin in folds.dataset.kin:
        yield _subjects(folds, kin) if kin.role == Role.GROUP else _time(folds, kin)


def _subjects(folds: Folds, kin: Kin) -> Finding:
    dataset, name = folds.dataset, kin.columns[0]
    shared = f"a value of {quoted(name)}"
    if (found := prefixes(dataset.frame[name])) is not None:
        row = found.first_valid_index()
        part = "a prefix" if dataset.frame[name][row].startswith(found[row]) else "the ending"
        shared = f"{part} of {quoted(name)}, such as {quoted(found[row])},"
    opening = _opening(kin, f"share {shared}")
    if dataset.roles[name] != Role.GROUP or not folds.units_apart:
        return _unmended("ungrouped", kin, opening, "new values", "the group")
    done = "So each value is hidden whole (grouped cross-validation): the scores are for new ones."
    if name in dataset.features:
        done += " The column stays a feature, so predictions can use a value that comes again."
    return Finding("ungrouped", kin.columns, f"{opening} {done}", Severity.WARNING)


def _time(folds: Folds, kin: Kin) -> Finding:
    within = f" within one {listed(kin.series)}" if kin.series else ""
    opening = _opening(kin, f"are close in {listed(kin.columns)}{within}")
    order = pd.Series(moments(folds.dataset.frame, kin.columns)[folds.rows])
    if folds.times is None or abs(order.corr(pd.Series(folds.times))) < SAME_ORDER:
        return _unmended("time_order", kin, opening, "a later period", "the time")
    done = "So each row is predicted from earlier rows only: the scores are for a later period."
    return Finding("time_order", kin.columns, f"{opening} {done}", Severity.WARNING)


def _unmended(code: str, kin: Kin, opening: str, scored: str, role: str) -> Finding:
    """Where time and groups clash, the folds answer one fair question, so the user is only told."""
    message = (
        f"{opening} The folds do not keep them apart, so the scores are too good for {scored}. "
        f"To score that case, make {listed(kin.columns)} {role}."
    )
    severity = Severity.WARNING if kin.clashes else Severity.SERIOUS
    return Finding(code, kin.columns, message, severity, kin.role)


def _opening(kin: Kin, relation: str) -> str:
    seen, new = (rounded(round(100 * error, 3), 2) for error in (kin.seen, kin.new))
    return (
        f"Rows that {relation} give each other's target away: a quick trial leaves {seen}% of it "
        f"unexplained with their help, and {new}% without."
    )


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


def class_findings(folds: Folds) -> Iterator[Finding]:
    classes = folds.dataset.target
    if not isinstance(classes, ClassTarget):
        return
    names, target = classes.class_names, classes.names
    scored = np.bincount(folds.scored_targets.groups(), minlength=len(names))
    rare = [name for name, size in zip(names, scored, strict=True) if 0 < size < len(folds)]
    unscored = [name for name, size in zip(names, scored, strict=True) if not size]
    if unscored:
        is_sample = len(folds.rows) < len(folds.dataset)  # else it died out before the scored time
        yield Finding(
            "rare_class",
            target,
            f"In {quoted(target[0])}, the scored rows hold no row of {listed(unscored)}, so no "
            "score, not even balanced accuracy, says anything about it."
            + (" Score more rows." if is_sample else ""),
            Severity.SERIOUS if is_sample else Severity.WARNING,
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
