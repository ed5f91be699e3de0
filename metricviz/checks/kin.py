"""Rows that give each other's target away, and whether the folds keep them apart."""

from collections.abc import Iterator

import pandas as pd

from metricviz.finding import Finding, Severity
from metricviz.study.folds import Folds
from metricviz.table.kinship import Kin, moments, prefixes
from metricviz.table.roles import Role
from metricviz.wording import listed, quoted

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
    if dataset.roles[name] != Role.GROUP:
        doubt = "for new subjects. To score those, make that column the group"
        if name in dataset.features:
            doubt += "; if new rows will bring the same values, confirm it as an ordinary column"
        return _unmended("ungrouped", kin, _opening(folds, kin, f"share {shared}"), doubt)
    if folds.units_apart:
        done = "So it is used as the group, and all scores are for new subjects."
        severity = Severity.WARNING
    else:
        done = "The subjects span the folds of time, so the scores are too good for new subjects."
        severity = Severity.SERIOUS if kin.pressing else Severity.WARNING
    message = f"{_opening(folds, kin, f'share {shared}')} {done}"
    return Finding("ungrouped", kin.columns, message, severity)


def _time(folds: Folds, kin: Kin) -> Finding:
    opening = _opening(folds, kin, f"are close in {listed(kin.columns)}")
    order = pd.Series(moments(folds.dataset, kin.columns)).iloc[folds.rows].reset_index(drop=True)
    if folds.times is not None and abs(order.corr(pd.Series(folds.times))) >= SAME_ORDER:
        done = "So the folds are stretches of time, and all scores are for another period."
        return Finding("time_order", kin.columns, f"{opening} {done}", Severity.WARNING)
    doubt = "for another period. To score one, make that the time"
    return _unmended("time_order", kin, opening, doubt)


def _unmended(code: str, kin: Kin, opening: str, doubt: str) -> Finding:
    are, severity = ("are", Severity.SERIOUS) if kin.pressing else ("may be", Severity.WARNING)
    message = f"{opening} The folds do not keep them apart, so the scores {are} too good {doubt}."
    return Finding(code, kin.columns, message, severity, kin.role)


def _opening(folds: Folds, kin: Kin, relation: str) -> str:
    seen, new = (f"{score.mean:z.2f}".replace("-", "−") for score in (kin.seen, kin.new))
    return (
        f"Rows that {relation} give each other's target away: in a quick trial, the neighbours' "
        f"{folds.dataset.target.measure.label} is {seen} when such rows may vote, and {new} when "
        "they may not."
    )
