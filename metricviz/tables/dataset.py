"""A table with roles: its features, its target, and the rows that stay together."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.targets import Targets
from metricviz.errors import InputError
from metricviz.tables.frames import as_labels
from metricviz.tables.kinship import Kin
from metricviz.tables.limits import MAX_CELLS, MAX_FEATURES, MAX_MAGNITUDE, MIN_ROWS
from metricviz.tables.profiles import Profile
from metricviz.tables.reading import as_numbers
from metricviz.tables.repeats import Repeats, find_repeats
from metricviz.tables.roles import FEATURE_ROLES, Changes, Role, assign_roles
from metricviz.tables.source import Source
from metricviz.tables.target import Target, make_target, proposed_task
from metricviz.wording import listed, quoted


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    roles: dict[str, Role]  # of every column, in the source's order
    rows: Indexes  # the source's rows that have a target
    frame: pd.DataFrame  # those rows, with floats in every column that serves as a number
    numbers: tuple[str, ...]
    categories: tuple[str, ...]
    n_levels: tuple[int, ...]  # of each category, where empty is one
    target: Target
    repeats: Repeats
    kin: tuple[Kin, ...] = ()  # rows that give each other away, as `evaluation.kin` finds them

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_target(self) -> bool:
        return bool(self.target.names)

    @property
    def targets(self) -> Targets:
        return self.target.encoded

    @property
    def n_features(self) -> int:
        """After encoding."""
        return _encoded_width(len(self.numbers), self.n_levels)

    @property
    def n_free_features(self) -> int:
        """Less one indicator for each category, which the others imply."""
        return len(self.numbers) + sum(count - 1 for count in self.n_levels)

    @property
    def ordered_by(self) -> str | None:
        return next((kin.columns[0] for kin in self.kin if kin.role == Role.TIME), None)

    @property
    def suspected_subjects(self) -> str | None:
        return next((kin.columns[0] for kin in self.kin if kin.role == Role.GROUP), None)

    def with_role(self, role: Role) -> list[str]:
        return [name for name, held in self.roles.items() if held == role]

    @cached_property
    def feature_columns(self) -> list[str]:
        """The source's columns that are features, in its order."""
        used = {*self.numbers, *self.categories}
        return [name for name in self.roles if name in used]

    @cached_property
    def turned_constant(self) -> set[str]:
        """Columns meant as features that have one value in the rows with a target."""
        meant = {name for name, role in self.roles.items() if role in FEATURE_ROLES}
        return meant - {*self.feature_columns}

    @cached_property
    def number_gaps(self) -> np.ndarray:
        """(rows, numbers): whether the cell is empty or infinite."""
        return ~np.isfinite(self.frame[list(self.numbers)].to_numpy(dtype=np.float64))

    def number_values(self, rows: Indexes | slice = slice(None)) -> Floats:
        """The numeric features in their own units, with NaN for an empty or infinite cell."""
        return _finite(self.frame.iloc[rows], self.numbers)


def build_dataset(source: Source, changes: Changes = (), task: str = "auto") -> Dataset:
    profiles = {profile.name: profile for profile in source.profiles}
    roles = dict(zip(profiles, assign_roles(source, changes), strict=True))
    _check_roles(profiles, roles)
    _check_row_count(len(source.frame), "The table has")

    def holding(role: Role) -> list[str]:
        return [name for name, held in roles.items() if held == role]

    names = holding(Role.TARGET)
    task = proposed_task([profiles[name] for name in names]) if task == "auto" else task
    numeric = [*holding(Role.NUMBER), *holding(Role.TIME), *(names if task == "numeric" else ())]
    frame = _with_numbers(source, [name for name in numeric if profiles[name].kind == "text"])
    rows = np.flatnonzero(frame[names].replace([np.inf, -np.inf], np.nan).notna().all(axis=1))
    _check_row_count(len(rows), f"Rows with a value in {listed(names)} number")
    if len(rows) < len(frame):
        frame = frame.iloc[rows].reset_index(drop=True)
    if task == "numeric":
        _varying(frame, names)
    as_given = source.given.originals.get(names[0]) if source.given and names else None
    target = make_target(frame[names], task, None if as_given is None else as_given.iloc[rows])

    numbers = _varying(frame, holding(Role.NUMBER))
    levels = {name: as_labels(frame[name]).nunique(dropna=False) for name in holding(Role.CATEGORY)}
    levels = {name: count for name, count in levels.items() if count > 1}
    n_features = _encoded_width(len(numbers), levels.values())
    _check_size(len(frame), n_features, levels, holding(Role.ASIDE))

    def group_codes() -> list[Indexes]:
        return [pd.factorize(frame[name])[0] for name in holding(Role.GROUP)]

    features = frame[[*numbers, *levels]]
    repeats = find_repeats(features, frame[names], group_codes())
    if repeats.units.max() < 2:
        raise InputError(
            f"The groups in {listed(holding(Role.GROUP))} join the rows into fewer than 3 blocks, "
            "too few to cross-validate. Set that column aside, or group by one with more values."
        )
    return Dataset(
        source=source,
        roles=roles,
        rows=rows,
        frame=frame,
        numbers=numbers,
        categories=tuple(levels),
        n_levels=tuple(levels.values()),
        target=target,
        repeats=repeats,
    )


def _encoded_width(n_numbers: int, n_levels: Iterable[int]) -> int:
    return n_numbers + sum(count if count > 2 else 1 for count in n_levels)


def _check_roles(profiles: dict[str, Profile], roles: dict[str, Role]) -> None:
    for name, role in roles.items():
        if profiles[name].kind == "date" and role not in (Role.ASIDE, Role.GROUP, Role.TIME):
            raise InputError(
                f"{quoted(name)} holds dates, which can only be the time, a group or set aside. "
                "To use them, add a column of numbers, such as days since the first."
            )
    times = [name for name, role in roles.items() if role == Role.TIME]
    if len(times) > 1:
        raise InputError(f"Only one column can be the time, but {listed(times)} are. Keep one.")


def _with_numbers(source: Source, names: list[str]) -> pd.DataFrame:
    """The frame with these text columns as numbers. A cell that is no number becomes a gap."""
    columns = {name: as_numbers(source.frame[name], source.decimal) for name in names}
    for name, column in columns.items():
        if column.isna().all() and source.frame[name].notna().any():
            raise InputError(
                f"{quoted(name)} holds text such as {quoted(source.frame[name].dropna().iloc[0])}, "
                "and not one number or date, so it cannot be a number, a numeric target or the "
                "time. Give it another role, or check the decimal mark."
            )
    frame = source.frame.copy(deep=False)
    for name, column in columns.items():
        frame[name] = column
    return frame


def _finite(frame: pd.DataFrame, names: tuple[str, ...] | list[str]) -> Floats:
    values = frame[list(names)].to_numpy(dtype=np.float64, copy=True)
    values[np.isinf(values)] = np.nan
    return values


def _varying(frame: pd.DataFrame, names: list[str]) -> tuple[str, ...]:
    values = _finite(frame, names)
    lowest, highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    huge = [names[i] for i in np.flatnonzero(np.maximum(-lowest, highest) > MAX_MAGNITUDE)]
    if huge:
        raise InputError(
            f"Values in {listed(huge)} pass {MAX_MAGNITUDE:g}, where squared distances overflow. "
            "Use larger units, or empty the cells that stand for missing values."
        )
    return tuple(names[i] for i in np.flatnonzero(highest > lowest))


def _check_row_count(n_rows: int, subject: str) -> None:
    if n_rows < MIN_ROWS:
        raise InputError(
            f"Too few rows. {subject} {n_rows}, and cross-validation needs at least {MIN_ROWS}. "
            "Add more rows."
        )


def _check_size(n_rows: int, n_features: int, levels: dict[str, int], aside: list[str]) -> None:
    if not n_features:
        raise InputError(
            "No usable feature is left: every column besides the target is constant, an "
            f"identifier, a date or set aside{f' ({listed(aside)})' if aside else ''}. Give a "
            "column that varies the role of a number or a category."
        )
    remedy = "Set some columns aside"
    if levels:
        widest = max(levels, key=levels.__getitem__)
        remedy += f", such as {quoted(widest)} with its {levels[widest]:,} categories"
    for count, noun, limit in [
        (n_features, "features", MAX_FEATURES),
        (n_rows * n_features, "cells", MAX_CELLS),
    ]:
        if count > limit:
            raise InputError(
                f"The table has {count:,} {noun} after encoding; the limit is {limit:,}. {remedy}."
            )
