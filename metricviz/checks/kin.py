"""What is done about rows that give each other's target away, and what the user is told."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from metricviz.checks.kin_trial import find_kin
from metricviz.errors import InputError
from metricviz.finding import Finding, Severity
from metricviz.study.folds import Folds, Scoring, make_folds
from metricviz.table.dataset import Dataset, build_dataset
from metricviz.table.kinship import Kin, moments, prefixes
from metricviz.table.roles import Changes, Role, changes_for
from metricviz.table.source import Source
from metricviz.wording import listed, quoted, rounded

SAME_ORDER = 0.95  # a rank correlation
LARGEST_BLOCK = 1 / 3  # of the rows. Groups that cross, as doctors and patients do, chain up more.
# With one of these roles, the user says that a column marks no kin.
ORDINARY = (Role.NUMBER, Role.CATEGORY, Role.TEXT, Role.TAGS)


def settled_dataset(source: Source, changes: Changes = (), task: str = "auto") -> Dataset:
    """With the time and the group that the trial finds, unless the user has named that column."""
    dataset = build_dataset(source, changes, task)
    if not dataset.has_target:
        return dataset
    told = {source.profiles[position].name: role for position, role in changes}
    ordinary = {name for name, role in told.items() if role in ORDINARY}
    found = []
    for kin in find_kin(dataset, ordinary):
        is_time, timed = kin.role == Role.TIME, dataset.with_role(Role.TIME)
        if not (told.keys() & {*kin.columns} or (is_time and timed)):
            for given, subjects in _ways_to_part(dataset, kin):
                added = changes_for(source, given, earlier=changes)
                try:
                    settled = build_dataset(source, added, task, subjects)
                    # Folds of time cannot hold out a group that lasts through them.
                    both = Role.GROUP in told.values() if is_time else timed
                    kin = replace(kin, clashes=bool(both) and not _parts_groups(settled))
                except InputError:  # too few blocks, or no feature left
                    continue
                if not kin.clashes and (is_time or not _is_chained(settled)):
                    dataset, changes = settled, added
                    break
        found.append(kin)
    return replace(dataset, kin=tuple(found))


def _ways_to_part(dataset: Dataset, kin: Kin) -> Iterator[tuple[dict[str, Role], dict[str, Role]]]:
    """Roles to give, and subjects. An ID that was proposed as the group may have to give way."""
    if kin.role == Role.TIME:
        yield dict.fromkeys(kin.columns, Role.TIME), {}
        return
    subject = {kin.columns[0]: kin.kind}
    yield {}, subject
    if others := [name for name in dataset.subjects if name not in subject]:
        yield dict.fromkeys(others, Role.CATEGORY), subject


def _parts_groups(dataset: Dataset) -> bool:
    return make_folds(dataset, Scoring()).units_apart


def _is_chained(dataset: Dataset) -> bool:
    return bool(np.bincount(dataset.repeats.units).max() > LARGEST_BLOCK * len(dataset))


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
