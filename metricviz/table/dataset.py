"""A table with roles: its features, its target, and the rows that stay together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.targets import Targets
from metricviz.errors import InputError
from metricviz.reading.cells import as_labels
from metricviz.reading.column import ColumnReading
from metricviz.reading.limits import MAX_CELLS, MAX_FEATURES, MAX_MAGNITUDE, MIN_ROWS
from metricviz.reading.numerals import NumberReading
from metricviz.reading.profiles import vector_codes
from metricviz.table.kinship import Kin, group_codes
from metricviz.table.repeats import Repeats, find_repeats
from metricviz.table.roles import FEATURE_ROLES, Changes, Role, assign_roles, usual_role
from metricviz.table.source import Source
from metricviz.table.target import Target, make_target, proposed_task
from metricviz.table.widths import cut_widths, full_width
from metricviz.wording import listed, quoted, rounded

_READ_AS = dict.fromkeys(FEATURE_ROLES, "text")
_READ_AS |= {Role.NUMBER: "number", Role.DATE: "date", Role.VECTOR: "vector"}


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
    readings: dict[str, ColumnReading]  # of the features, the targets and the time
    kin: tuple[Kin, ...] = ()  # rows that give each other away, as `checks.kin_trial` finds them
    long_tails: tuple[str, ...] = ()  # the columns that `checks.long_tails` gave the role `log`
    log_trial: tuple[float, float] | None = None  # the target's unexplained share before and after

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

    @property
    def logs(self) -> list[str]:
        """Those of the numbers that are on a logarithmic scale."""
        return [name for name in self.with_role(Role.LOG) if name in self.features]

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
        return _holding(self.roles, role)

    def number_values(self, rows: Indexes | slice = slice(None)) -> Floats:
        """The numeric features in their own units, with NaN for an empty or infinite cell."""
        return _finite(self.frame.iloc[rows], self.numbers)

    def finite(self, names: Sequence[str]) -> Floats:
        return _finite(self.frame, names)

    def reading_of(self, name: str) -> ColumnReading:
        """How a new row's cell in this column is read."""
        reading = self.readings.get(name) or self.source.reading_as(name)
        if isinstance(reading, NumberReading) and self.frame[name].dtype.kind == "f":
            return reading.spanning(self.frame[name].to_numpy())
        return reading

    @cached_property
    def coded(self) -> dict[str, dict[str, int]]:
        """For each column: the codes that became gaps unasked, and how many cells hold each."""
        coded = {}
        for name, reading in self.readings.items():
            given = [code for column, code in self.source.missing if column == name]
            if own := tuple(code for code in reading.gaps if code not in given):
                values = self.source.read(name, replace(reading, gaps=())).values
                counts = values[replace(reading, gaps=own).are_gaps(values)].value_counts()
                coded[name] = {
                    rounded(code, 12) if reading.kind == "number" else str(code.date()): count
                    for code, count in counts.items()
                }
        return coded


def build_dataset(
    source: Source,
    changes: Changes = (),
    task: str = "auto",
    subjects: Mapping[str, Role] | None = None,
) -> Dataset:
    """`subjects` are guessed groups, each with the kind of feature that it stays."""
    roles = dict(zip(source.profile_of, assign_roles(source, changes), strict=True))
    roles |= dict.fromkeys(subjects or (), Role.GROUP)
    _check_row_count(len(source.frame), "The table has", source)
    names = _holding(roles, Role.TARGET)
    task = proposed_task(source, names) if task == "auto" else task
    kinds = _feature_kinds(source, roles, changes, subjects or {})
    readings = _readings(source, roles, kinds, task)
    frame = _read(source, readings)

    rows = np.flatnonzero(frame[names].replace([np.inf, -np.inf], np.nan).notna().all(axis=1))
    _check_row_count(len(rows), f"Rows with a value in {listed(names)} number", source)
    if len(rows) < len(frame):
        frame = frame.iloc[rows].reset_index(drop=True)
    if task == "classes" and len(names) == 1:
        frame[names[0]] = _class_labels(source, frame[names[0]], rows)
    target = _target(source, frame[names], task, rows)

    widths, plain = _widths(frame, kinds)
    if not (features := {name: kinds[name] for name in widths}):
        raise _no_feature(source, roles)
    _check_size(len(frame), widths)
    groups = _holding(roles, Role.GROUP)
    codes = [group_codes(frame[name]) for name in groups]
    repeats = find_repeats(_comparable(frame, features), frame[names], codes)
    if repeats.units.max() < 2:
        raise InputError(
            f"The groups in {listed(groups)} join the rows into fewer than 3 blocks, "
            "too few to cross-validate. Set that column aside, or group by one with more values."
        )
    return Dataset(source, roles, rows, frame, features, widths, plain, target, repeats, readings)


def _holding(roles: dict[str, Role], role: Role) -> list[str]:
    return [name for name, held in roles.items() if held == role]


def _feature_kinds(
    source: Source, roles: dict[str, Role], changes: Changes, subjects: Mapping[str, Role]
) -> dict[str, Role]:
    """The columns that are features if they vary, each with the kind that it serves as."""
    told = {source.profiles[position].name for position, _ in changes}
    has_target, n_times = Role.TARGET in roles.values(), len(_holding(roles, Role.TIME))
    kinds: dict[str, Role] = {}
    for name, role in roles.items():
        profile = source.profile_of[name]
        if profile.kind == "vector" and role not in (Role.VECTOR, Role.CATEGORY, Role.ASIDE):
            raise InputError(
                f"{quoted(name)} holds vectors, which cannot have the role {quoted(role)}. "
                "Use one of “vector”, “category” and “aside”."
            )
        # Nobody knows whether a guessed group's codes will come again, so it stays a feature too.
        # A group that the user names stays out, and so does one whose codes hardly repeat.
        is_guessed = role == Role.GROUP and has_target and name not in told
        if is_guessed and profile.n_distinct <= len(source.frame) / 2:
            role = subjects.get(name, Role.CATEGORY)
        elif role == Role.TIME and (profile.kind != "text" or n_times > 1):
            role = usual_role(source, profile)
        if role in FEATURE_ROLES:
            kinds[name] = Role.NUMBER if role == Role.LOG else role
    return kinds


def _readings(
    source: Source, roles: dict[str, Role], kinds: dict[str, Role], task: str
) -> dict[str, ColumnReading]:
    """Only now is it known whether 20240131 is a date, and whether 340-349 is a number."""
    read_as = {name: _READ_AS[kind] for name, kind in kinds.items()}
    times = _holding(roles, Role.TIME)
    for name in times:  # one of several may be a part, such as "Jan"
        own = source.profile_of[name].kind
        read_as.setdefault(name, "number" if own == "text" and len(times) == 1 else own)
    for name in _holding(roles, Role.TARGET):
        is_number = task == "numeric" or source.frame[name].dtype.kind == "f"
        read_as[name] = "number" if is_number else "text"
    given = {p.name: p.kind for p in source.profiles if p.name in dict(source.missing)}
    readings = {name: source.reading_as(name, kind) for name, kind in (given | read_as).items()}
    subjects = [name for name in kinds if roles[name] == Role.GROUP]
    return readings | {name: replace(readings[name], optional=True) for name in subjects}


def _read(source: Source, readings: dict[str, ColumnReading]) -> pd.DataFrame:
    frame = source.frame.copy(deep=False)
    for name, reading in readings.items():
        if reading.gaps or reading.kind != source.profile_of[name].kind or reading.kind == "date":
            values, own = source.read(name, reading).values, frame[name]
            stays = reading.kind == "text" and own.dtype.kind == "f" and name not in source.written
            frame[name] = own.where(values.notna()) if stays else values  # codes keep their order
    return frame


def _class_labels(source: Source, values: pd.Series, rows: Indexes) -> pd.Series:
    """Classes such as 5+ or 2nd were read as numbers, but are called what the file calls them."""
    if values.dtype.kind != "f" or values.name not in source.written:
        return values
    labels = as_labels(source.written[str(values.name)].iloc[rows]).set_axis(values.index)
    are_plain = pd.to_numeric(labels, errors="coerce").notna().all()
    return values if are_plain else labels.groupby(values).transform("first")


def _target(source: Source, columns: pd.DataFrame, task: str, rows: Indexes) -> Target:
    names = list(columns)
    if source.pairs is not None and not names:
        return source.pairs.take(rows)
    if task == "numeric":
        _varying(columns, names)
    as_given = source.given.originals.get(names[0]) if source.given and names else None
    return make_target(columns, task, None if as_given is None else as_given.iloc[rows])


def _widths(frame: pd.DataFrame, kinds: dict[str, Role]) -> tuple[dict[str, int], tuple[str, ...]]:
    """The most features that each column becomes, if it varies; and the plain ones among them."""
    full = dict.fromkeys(_varying(frame, _holding(kinds, Role.NUMBER)), 1)
    full |= {n: full_width(frame[n], kind) for n, kind in kinds.items() if kind != Role.NUMBER}
    full = {name: full[name] for name in kinds if full.get(name)}
    counts = {name: full[name] for name in full if kinds[name] in (Role.CATEGORY, Role.TEXT)}
    cut = cut_widths(counts, [name for name in counts if kinds[name] == Role.TEXT], len(frame))
    plain = (n for n in full if kinds[n] in (Role.NUMBER, Role.CATEGORY) and n not in cut)
    return full | cut, tuple(plain)


def check_magnitudes(values: Floats, names: Iterable[str]) -> None:
    huge = np.fmax.reduce(np.abs(values), initial=0) > MAX_MAGNITUDE
    if huge.any():
        raise InputError(
            f"Values in {listed(np.array([*names])[huge])} pass {MAX_MAGNITUDE:g}, where squared "
            "distances overflow. Use larger units, or empty the cells that stand for gaps."
        )


def _comparable(frame: pd.DataFrame, features: dict[str, Role]) -> pd.DataFrame:
    codes = {n: vector_codes(frame[n]) for n, kind in features.items() if kind == Role.VECTOR}
    columns = frame[list(features)]
    return pd.DataFrame(dict(columns.items()) | codes) if codes else columns


def _finite(frame: pd.DataFrame, names: Sequence[str]) -> Floats:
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
