"""Rows that give each other's target away, and whether the folds keep them apart."""

from collections.abc import Iterator

import pandas as pd

from metricviz.evaluation.folds import Folds
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.kinship import Kin, moments, prefixes
from metricviz.tables.roles import Role
from metricviz.wording import listed, quoted

SAME_ORDER = 0.95  # a rank correlation


def kin_findings(folds: Folds) -> Iterator[Finding]:
    for kin in folds.dataset.kin:
        yield _subjects(folds, kin) if kin.role == Role.GROUP else _time(folds, kin)


def _subjects(folds: Folds, kin: Kin) -> Finding:
    dataset, name = folds.dataset, kin.columns[0]
    shared = f"a value of {quoted(name)}"
    if (found := prefixes(dataset.frame[name])) is not None:
        shared = f"a prefix of {quoted(name)}, such as {quoted(found.dropna().iloc[0])},"
    opening = (
        f"Rows that share {shared} give each other's target away, as one patient's visits do. "
        f"{_both_scores(folds, kin)}"
    )
    ordinary = "If new rows will bring the same values again, make it an ordinary column."
    if dataset.roles[name] == Role.GROUP and folds.units_apart:
        done = "So it is used as the group, and all scores are for new subjects."
        return Finding("ungrouped", kin.columns, f"{opening} {done} {ordinary}", Severity.WARNING)
    undone = "They may here, so the scores are too good for new subjects"
    if dataset.roles[name] == Role.GROUP:
        message = f"{opening} {undone}: the folds are stretches of time, which the subjects span."
        return Finding("ungrouped", kin.columns, message, Severity.SERIOUS)
    message = f"{opening} {undone}: make that column the group. {ordinary}"
    return Finding("ungrouped", kin.columns, message, Severity.SERIOUS, Role.GROUP)


def _time(folds: Folds, kin: Kin) -> Finding:
    opening = (
        f"Rows that are close in {listed(kin.columns)} give each other's target away. "
        f"{_both_scores(folds, kin)}"
    )
    order = pd.Series(moments(folds.dataset, kin.columns)).iloc[folds.rows].reset_index(drop=True)
    if folds.times is not None and abs(order.corr(pd.Series(folds.times))) >= SAME_ORDER:
        done = "So the folds are stretches of time, and all scores are for another period."
        return Finding("time_order", kin.columns, f"{opening} {done}", Severity.WARNING)
    undone = "They may here, so the scores are too good for another period: make that the time."
    return Finding("time_order", kin.columns, f"{opening} {undone}", Severity.SERIOUS, Role.TIME)


def _both_scores(folds: Folds, kin: Kin) -> str:
    seen, new = (f"{score.mean:z.2f}".replace("-", "−") for score in (kin.seen, kin.new))
    return (
        f"In a quick trial, the {folds.dataset.target.measure.label} of five neighbours is {seen} "
        f"when such rows may vote, and {new} when they may not."
    )
