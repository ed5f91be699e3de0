"""What is done about rows that give each other's target away."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from metricviz.checks.kin_trial import find_kin
from metricviz.errors import InputError
from metricviz.study.folds import Scoring, make_folds
from metricviz.table.dataset import Dataset, build_dataset
from metricviz.table.kinship import Kin
from metricviz.table.roles import Changes, Role, changes_for
from metricviz.table.source import Source

LARGEST_BLOCK = 1 / 3  # of the rows. Groups that cross, as doctors and patients do, chain up more.
# With one of these roles, the user says that a column marks no kin.
ORDINARY = (Role.NUMBER, Role.LOG, Role.CATEGORY, Role.TEXT, Role.TAGS)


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
