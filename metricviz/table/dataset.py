"""A table with roles: its features, its target, and the rows that stay together."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.targets import Targets
from metricviz.errors import InputError
from metricviz.labels import label_text
from metricviz.reading.cells import as_labels, as_vectors, vector_column
from metricviz.reading.columns import as_numbers
from metricviz.reading.dates import as_dates
from metricviz.reading.limits import MAX_CELLS, MAX_FEATURES, MAX_MAGNITUDE, MIN_ROWS
from metricviz.reading.names import column_names
from metricviz.reading.profiles import Profile, vector_codes
from metricviz.table.kinship import Kin, group_codes
from metricviz.table.repeats import Repeats, find_repeats
from metricviz.table.roles import FEATURE_ROLES, Changes, Role, assign_roles, usual_role
from metricviz.table.source import Source
from metricviz.table.target import Target, make_target, proposed_task
from metricviz.table.widths import cut_widths, full_width
from metricviz.wording import listed, quoted

# What a column of dates or of vectors can be. Any other column can try any role.
_POSSIBLE = {
    "date": (Role.DATE, Role.TIME, Role.CATEGORY, Role.GROUP, Role.NAME, Role.ASIDE),
    "vector": (Role.VECTOR, Role.CATEGORY, Role.ASIDE),
}


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    roles: dict[str, Role]  # of every column, in the source's order
    rows: Indexes  # the source's rows that have a target
    frame: pd.DataFrame  # those rows, with floats, dates or vectors where a column serves as such
    features: dict[str, Role]  # the columns that are features and their kinds, in that order too
    widths: dict[str, int]  # the most features that each of them becomes
    plain_columns: tuple[str, ...]  # numbers, and categories with an indicator for each label
    target: Target
    repeats: Repeats
    kin: tuple[Kin, ...] = ()  # rows that give each other away, as `checks.kin_trial` finds them

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_target(self) -> bool:
        return bool(self.target.names)

    @property
    def is_scored(self) -> bool:
        """Whether there is a target, or pairs that stand in for one."""
        return self.has_target or self.source.pairs is not None

    @property
    def targets(self) -> Targets:
        return self.target.encoded

    @property
    def target_cells(self) -> pd.DataFrame | None:
        return self.frame[list(self.target.names)] if self.has_target else None

    @property
    def feature_columns(self) -> list[str]:
        return list(self.features)

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        return self.of_kind(Role.NUMBER)

    @cached_property
    def categories(self) -> tuple[str, ...]:
        return self.of_kind(Role.CATEGORY)

    @property
    def vectors(self) -> tuple[str, ...]:
        return self.of_kind(Role.VECTOR)

    @property
    def subjects(self) -> list[str]:
        """The groups that were guessed, and are features too. Naming one as the group ends that."""
        return [name for name in self.with_role(Role.GROUP) if name in self.features]

    def of_kind(self, *kinds: Role) -> tuple[str, ...]:
        """Features only. The time is among the dates or the numbers."""
        return tuple(name for name, kind in self.features.items() if kind in kinds)

    @property
    def n_features(self) -> int:
        """After encoding, at most, but for the few large categories that a fit may spare."""
        return sum(self.widths.values())

    @property
    def n_free_features(self) -> int:
        """Less one indicator for each category, which the others imply."""
        return self.n_features - sum(self.widths[name] > 1 for name in self.plain_columns)

    @property
    def has_blocks(self) -> bool:
        """Whether some column is more than a number or a few labels."""
        return len(self.plain_columns) < len(self.features)

    @cached_property
    def comparable(self) -> pd.DataFrame:
        """The features with a code for each vector, so that pandas can tell which are equal."""
        return _comparable(self.frame, self.features)

    def with_role(self, role: Role) -> list[str]:
        return [name for name, held in self.roles.items() if held == role]

    def number_values(self, rows: Indexes | slice = slice(None)) -> Floats:
        """The numeric features in their own units, with NaN for an empty or infinite cell."""
        return _finite(self.frame.iloc[rows], self.numbers)


def build_dataset(
    source: Source,
    changes: Changes = (),
    task: str = "auto",
    subjects: Mapping[str, Role] | None = None,
) -> Dataset:
    """`subjects` are guessed groups, each with the kind of feature that it stays."""
    profiles = {profile.name: profile for profile in source.profiles}
    roles = dict(zip(profiles, assign_roles(source, changes), strict=True))
    roles |= dict.fromkeys(subjects or (), Role.GROUP)
    _check_roles(profiles, roles, source.epoch_columns)
    _check_row_count(len(source.frame), "The table has", source)

    def holding(role: Role) -> list[str]:
        return [name for name, held in roles.items() if held == role]

    names = holding(Role.TARGET)
    task = proposed_task([profiles[name] for name in names]) if task == "auto" else task
    kinds = {name: role for name, role in roles.items() if role in FEATURE_ROLES}
    # Nobody knows whether a guessed group's codes will come again, so it stays a feature too.
    # A group that the user names stays out, and so does one whose codes hardly repeat.
    told = {source.profiles[position].name for position, _ in changes}
    for name in holding(Role.GROUP):
        if names and name not in told and profiles[name].n_distinct <= len(source.frame) / 2:
            kinds[name] = (subjects or {}).get(name, Role.CATEGORY)
    needed = kinds | dict.fromkeys(names if task == "numeric" else (), Role.NUMBER)
    for name in holding(Role.TIME):
        needed[name] = usual = usual_role(source, profiles[name])
        if profiles[name].kind == "text" and len(holding(Role.TIME)) == 1:  # else a part, as "Jan"
            needed[name] = Role.NUMBER
        elif usual in FEATURE_ROLES:
            kinds[name] = usual
    frame = source.frame.copy(deep=False)
    for name, profile in profiles.items():
        if profile.kind in _POSSIBLE and roles[name] == Role.CATEGORY:
            frame[name] = as_labels(frame[name])
    for name, kind in needed.items():
        if kind in (Role.NUMBER, Role.DATE, Role.VECTOR) and profiles[name].kind != kind:
            frame[name] = converted(source, name, kind)
    frame = without_codes(frame, source.missing)
    rows = np.flatnonzero(frame[names].replace([np.inf, -np.inf], np.nan).notna().all(axis=1))
    _check_row_count(len(rows), f"Rows with a value in {listed(names)} number", source)
    if len(rows) < len(frame):
        frame = frame.iloc[rows].reset_index(drop=True)
    if task == "numeric":
        _varying(frame, names)
    as_given = source.given.originals.get(names[0]) if source.given and names else None
    target = make_target(frame[names], task, None if as_given is None else as_given.iloc[rows])
    if source.pairs is not None and not names:
        target = source.pairs.take(rows)

    widths = dict.fromkeys(_varying(frame, [n for n in kinds if kinds[n] == Role.NUMBER]), 1)
    widths |= {n: full_width(frame[n], kind) for n, kind in kinds.items() if kind != Role.NUMBER}
    features = {name: kinds[name] for name in roles if widths.get(name)}
    counts = {n: widths[n] for n, kind in features.items() if kind in (Role.CATEGORY, Role.TEXT)}
    cut = cut_widths(counts, [name for name in counts if kinds[name] == Role.TEXT], len(frame))
    widths = {name: cut.get(name, widths[name]) for name in features}
    plain = tuple(n for n in features if kinds[n] in (Role.NUMBER, Role.CATEGORY) and n not in cut)
    if not features:
        raise _no_feature(source, roles)
    _check_size(len(frame), widths)

    groups = [group_codes(frame[name]) for name in holding(Role.GROUP)]
    repeats = find_repeats(_comparable(frame, features), frame[names], groups)
    if repeats.units.max() < 2:
        raise InputError(
            f"The groups in {listed(holding(Role.GROUP))} join the rows into fewer than 3 blocks, "
            "too few to cross-validate. Set that column aside, or group by one with more values."
        )
    return Dataset(source, roles, rows, frame, features, widths, plain, target, repeats)


def without_codes(frame: pd.DataFrame, missing: Sequence[tuple[Hashable, float]]) -> pd.DataFrame:
    """With a gap wherever a column holds its code for one."""
    for label, code in missing:
        if (name := column_names([label])[0]) in frame:
            frame = frame.copy(deep=False)
            frame[name] = frame[name].mask(frame[name].isin([code, label_text(code)]))
    return frame


def check_magnitudes(values: Floats, names: Iterable[str]) -> None:
    huge = np.fmax.reduce(np.abs(values), initial=0) > MAX_MAGNITUDE
    if huge.any():
        raise InputError(
            f"Values in {listed(np.array([*names])[huge])} pass {MAX_MAGNITUDE:g}, where squared "
            "distances overflow. Use larger units, or empty the cells that stand for gaps."
        )


def _comparable(frame: pd.DataFrame, features: dict[str, Role]) -> pd.DataFrame:
    codes = {n: vector_codes(frame[n]) for n, kind in features.items() if kind == Role.VECTOR}
    return frame[list(features)].assign(**codes)


def _check_roles(profiles: dict[str, Profile], roles: dict[str, Role], numbered: list[str]) -> None:
    for name, role in roles.items():
        kind = profiles[name].kind
        if role not in _POSSIBLE.get(kind, Role) and name not in numbered:
            raise InputError(
                f"{quoted(name)} holds {kind}s, which cannot have the role {quoted(role)}. "
                f"Use one of {listed(_POSSIBLE[kind])}."
            )


def converted(source: Source, name: str, kind: Role) -> pd.Series:
    """As numbers, dates or vectors. A cell that is no number or no date becomes a gap."""
    cells = source.frame[name]
    if kind == Role.VECTOR:
        return vector_column(as_vectors(cells))
    if name in source.epoch_columns:
        cells = source.written_dates[name].to_pandas().rename(name)
    column = as_dates(cells) if kind == Role.DATE else as_numbers(cells, source.decimal)
    if column.isna().all() and cells.notna().any():
        remedy = "write them as 2024-01-31" if kind == Role.DATE else "check the decimal mark"
        raise InputError(
            f"{quoted(name)} holds cells such as {quoted(label_text(cells.dropna().iloc[0]))}, "
            f"and not one {kind}, so it cannot serve as one. Give it another role, or {remedy}."
        )
    return column


def _finite(frame: pd.DataFrame, names: tuple[str, ...] | list[str]) -> Floats:
    values = frame[list(names)].to_numpy(dtype=np.float64, copy=True)
    values[np.isinf(values)] = np.nan
    return values


def _varying(frame: pd.DataFrame, names: list[str]) -> tuple[str, ...]:
    values = _finite(frame, names)
    lowest, highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    check_magnitudes(np.array([lowest, highest]), names)
    return tuple(names[i] for i in np.flatnonzero(highest > lowest))


def _check_row_count(n_rows: int, subject: str, source: Source) -> None:
    if n_rows < MIN_ROWS:
        raise InputError(
            f"Too few rows. {subject} {n_rows}, and cross-validation needs at least {MIN_ROWS}. "
            f"Add more rows.{source.sheet_hint}"
        )


def _no_feature(source: Source, roles: dict[str, Role]) -> InputError:
    reasons: dict[str, list[str]] = {}
    for profile in source.profiles:
        role = roles[profile.name]
        if profile.obstacle == "constant" or role in FEATURE_ROLES:
            reason = "Only one value"
        elif role == Role.ASIDE:
            reason = "IDs" if profile.obstacle else "Set aside"
        else:
            reason = f"The {role}"
        reasons.setdefault(reason, []).append(profile.name)
    why = " ".join(f"{reason}: {listed(names)}." for reason, names in reasons.items())
    return InputError(
        f"No usable feature is left. {why} Give a column that varies the role of a number, a "
        f"category or a text.{source.sheet_hint}"
    )


def _check_size(n_rows: int, widths: dict[str, int]) -> None:
    n_features, widest = sum(widths.values()), max(widths, key=widths.__getitem__)
    remedy = "Set some columns aside"
    if widths[widest] > 1:
        remedy += f", such as {quoted(widest)}, which becomes {widths[widest]:,} features"
    for count, noun, limit in [
        (n_features, "features", MAX_FEATURES),
        (n_rows * n_features, "cells", MAX_CELLS),
    ]:
        if count > limit:
            raise InputError(
                f"The table has {count:,} {noun} after encoding; the limit is {limit:,}. {remedy}."
            )
