"""Settling the roles: rows that are kin must not vote for each other."""

from dataclasses import replace

from metricviz.errors import InputError
from metricviz.tables.dataset import Dataset, build_dataset
from metricviz.tables.kinship import Kin, find_subjects, find_time
from metricviz.tables.roles import Changes, Role, changes_for
from metricviz.tables.source import Source


def settled_dataset(source: Source, changes: Changes = (), task: str = "auto") -> Dataset:
    """With the group and the time that the data shows, unless the user has named that column."""
    dataset = build_dataset(source, changes, task)
    if not dataset.has_target:
        return dataset
    told = {source.profiles[position].name for position, _ in changes}
    kin = []
    if not dataset.with_role(Role.GROUP):
        untold = [p for p in source.profiles if p.name not in {*told, *dataset.target.names}]
        units = dataset.repeats.units
        if name := find_subjects(dataset.frame, untold, dataset.numbers, dataset.targets, units):
            kin.append(Kin((name,), Role.GROUP))
            changes = changes_for(source, {name: Role.GROUP}, earlier=changes)
            try:
                dataset = build_dataset(source, changes, task)
            except InputError:  # it is the only feature
                return replace(dataset, kin=tuple(kin))
    dates = [p.name for p in source.profiles if p.kind == "date"]
    dates = [name for name in dates if dataset.roles[name] != Role.GROUP]
    if name := find_time(dataset.frame[dates], dataset.targets, dataset.repeats.units):
        kin.append(Kin((name,), Role.TIME))
        if name not in told and not dataset.with_role(Role.TIME):
            changes = changes_for(source, {name: Role.TIME}, earlier=changes)
            dataset = build_dataset(source, changes, task)
    return replace(dataset, kin=tuple(kin))
