"""A table with roles, as arrays: features, targets and the rows that stay together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.targets import Classes, Responses, Targets
from metricviz.errors import InputError
from metricviz.tables.limits import MAX_CELLS, MAX_FEATURES, MAX_MAGNITUDE, MIN_ROWS
from metricviz.tables.profiles import Profile
from metricviz.tables.repeats import Repeats, find_repeats
from metricviz.tables.roles import FEATURE_ROLES, Changes, Role, assign_roles, proposed_task
from metricviz.tables.source import Source
from metricviz.wording import listed, quoted

EMPTY_LEVEL = "(empty)"


@dataclass(frozen=True)
class Category:
    """A one-hot encoded column. Two levels need one indicator only, that of the second."""

    name: str
    levels: tuple[str, ...]

    @property
    def indicated(self) -> tuple[str, ...]:
        return self.levels[1:] if len(self.levels) == 2 else self.levels


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    roles: tuple[Role, ...]
    rows: Indexes  # the source's rows that have a target
    X: Floats  # numbers first, NaN where missing, then the categories' indicators
    numbers: tuple[str, ...]
    categories: tuple[Category, ...]
    targets: Targets
    target_names: tuple[str, ...]
    class_names: tuple[str, ...]  # empty for numeric targets
    repeats: Repeats

    @property
    def has_classes(self) -> bool:
        return isinstance(self.targets, Classes)

    @cached_property
    def has_gaps(self) -> np.ndarray:
        """For each column of X, whether a value is missing."""
        return np.isnan(self.X.max(axis=0))

    @property
    def score_name(self) -> str:
        return "accuracy" if self.has_classes else "R²"

    @property
    def feature_names(self) -> list[str]:
        """One for each column of X."""
        levels = [f"{c.name} = {level}" for c in self.categories for level in c.indicated]
        return [*self.numbers, *levels]

    @property
    def feature_columns(self) -> list[str]:
        """The source's columns that are features, in its order."""
        used = {*self.numbers, *(category.name for category in self.categories)}
        return [name for name in self.source.frame.columns if name in used]

    @cached_property
    def turned_constant(self) -> set[str]:
        """Columns meant as features that have one value in the rows with a target."""
        columns = zip(self.source.frame.columns, self.roles, strict=True)
        return {name for name, role in columns if role in FEATURE_ROLES} - {*self.feature_columns}


def build_dataset(source: Source, changes: Changes = (), task: str = "auto") -> Dataset:
    roles = assign_roles(source, changes)
    profiles: dict[Role, list[Profile]] = {role: [] for role in Role}
    for profile, role in zip(source.profiles, roles, strict=True):
        _check_role(profile, role, source.frame)
        profiles[role].append(profile)
    names = {role: [profile.name for profile in profiles[role]] for role in Role}

    _check_row_count(len(source.frame), "The table has")
    rows, targets, class_names = _encode_targets(source.frame, profiles[Role.TARGET], task)
    frame = source.frame if len(rows) == len(source.frame) else source.frame.iloc[rows]
    X, numbers, categories = _encode_features(frame, names[Role.NUMBER], names[Role.CATEGORY])
    if not X.shape[1]:
        aside = f" ({listed(names[Role.ASIDE])})" if names[Role.ASIDE] else ""
        raise InputError(
            "No usable feature is left: every column besides the target is constant, an "
            f"identifier, a date or set aside{aside}. Give a column that varies the role of a "
            "number or a category."
        )
    groups = [pd.factorize(frame[name])[0] for name in names[Role.GROUP]]
    features = frame[[*numbers, *(category.name for category in categories)]]
    repeats = find_repeats(X, features, targets.values, groups)
    if repeats.units.max() < 2:
        raise InputError(
            f"The groups in {listed(names[Role.GROUP])} join the rows into fewer than 3 blocks, "
            "too few to cross-validate. Set that column aside, or group by one with more values."
        )
    return Dataset(
        source=source,
        roles=tuple(roles),
        rows=rows,
        X=X,
        numbers=numbers,
        categories=categories,
        targets=targets,
        target_names=tuple(names[Role.TARGET]),
        class_names=class_names,
        repeats=repeats,
    )


def _check_role(profile: Profile, role: Role, frame: pd.DataFrame) -> None:
    if profile.kind == "date" and role not in (Role.ASIDE, Role.GROUP):
        raise InputError(
            f"{quoted(profile.name)} holds dates, which can only be a group or set aside. "
            "To use them, add a column of numbers, such as days since the first."
        )
    if profile.kind == "text" and role == Role.NUMBER:
        cells = frame[profile.name].dropna()
        example = cells.iloc[pd.to_numeric(cells, errors="coerce").isna().argmax()]
        raise InputError(
            f"{quoted(profile.name)} holds text such as {quoted(example)}, so it cannot be a "
            "number. Correct or empty those cells, make it a category, or check the decimal mark."
        )


def _check_row_count(n_rows: int, subject: str) -> None:
    if n_rows < MIN_ROWS:
        raise InputError(
            f"Too few rows. {subject} {n_rows}, and cross-validation needs at least {MIN_ROWS}. "
            "Add more rows."
        )


def _encode_targets(
    frame: pd.DataFrame, profiles: list[Profile], task: str
) -> tuple[Indexes, Targets, tuple[str, ...]]:
    if not profiles:
        raise InputError("No column is the target. Choose the column that you want to predict.")
    names = [profile.name for profile in profiles]
    task = proposed_task(profiles) if task == "auto" else task
    if task == "classes" and len(names) > 1:
        raise InputError(
            f"Several targets must all be numbers, but {listed(names)} would be read as classes. "
            "Choose one column of classes, or numeric targets only."
        )
    texts = [profile.name for profile in profiles if profile.kind == "text"]
    if task == "numeric" and texts:
        raise InputError(
            f"The target {listed(texts)} holds text, so it cannot be numeric. Treat it as classes."
        )
    columns = frame[names].replace([np.inf, -np.inf], np.nan)
    rows = np.flatnonzero(columns.notna().all(axis=1))
    _check_row_count(len(rows), f"Rows with a value in {listed(names)} number")
    columns = columns.iloc[rows]
    for name in names:
        if columns[name].min() == columns[name].max():
            raise InputError(
                f"The target {quoted(name)} has only one value, so there is nothing to predict. "
                "Choose a target that varies."
            )
    if task == "numeric":
        values = np.ascontiguousarray(columns.to_numpy(dtype=np.float64))
        _check_magnitude(np.abs(values).max(axis=0), names)
        return rows, Responses(values), ()
    codes, labels = pd.factorize(columns[names[0]], sort=True)
    if len(labels) > 0.75 * len(rows):
        raise InputError(
            f"The target {quoted(names[0])} has {len(labels):,} classes in {len(rows):,} rows, so "
            "most rows have no classmate. Choose another target, or treat numbers as numeric."
        )
    return rows, Classes(codes, len(labels)), tuple(label_text(label) for label in labels)


def label_text(label: object) -> str:
    """A label as users wrote it: class 3, not 3.0."""
    return repr(float(label)).removesuffix(".0") if isinstance(label, float) else str(label)


def _encode_features(
    frame: pd.DataFrame, number_names: list[str], category_names: list[str]
) -> tuple[Floats, tuple[str, ...], tuple[Category, ...]]:
    values = frame[number_names].to_numpy(dtype=np.float64, copy=True)
    values[np.isinf(values)] = np.nan
    lowest, highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    _check_magnitude(np.maximum(-lowest, highest), number_names)
    varies = highest > lowest
    numbers = tuple(name for name, keep in zip(number_names, varies, strict=True) if keep)

    encoded = []
    for name in category_names:
        codes, levels = pd.factorize(frame[name].astype("str").fillna(EMPTY_LEVEL), sort=True)
        if len(levels) > 1:
            encoded.append((Category(name, tuple(levels)), codes))
    width = len(numbers) + sum(len(category.indicated) for category, _ in encoded)
    _check_size(len(frame), width, [category for category, _ in encoded])

    blocks = [values if varies.all() else values[:, varies]]
    for category, codes in encoded:
        blocks.append(codes[:, None] == np.arange(len(category.levels))[-len(category.indicated) :])
    X = np.hstack(blocks) if encoded else blocks[0]
    return X, numbers, tuple(category for category, _ in encoded)


def _check_magnitude(largest: Floats, names: list[str]) -> None:
    huge = [name for name, size in zip(names, largest, strict=True) if size > MAX_MAGNITUDE]
    if huge:
        raise InputError(
            f"Values in {listed(huge)} pass {MAX_MAGNITUDE:g}, where squared distances overflow. "
            "Use larger units, or empty the cells that stand for missing values."
        )


def _check_size(n_rows: int, n_features: int, categories: list[Category]) -> None:
    remedy = "Set some columns aside"
    if categories:
        widest = max(categories, key=lambda category: len(category.levels))
        remedy += f", such as {quoted(widest.name)} with its {len(widest.levels):,} categories"
    if n_features > MAX_FEATURES:
        raise InputError(
            f"The table has {n_features:,} features after encoding; the limit is "
            f"{MAX_FEATURES:,}. {remedy}."
        )
    if n_rows * n_features > MAX_CELLS:
        raise InputError(
            f"The table has {n_rows * n_features:,} cells after encoding; the limit is "
            f"{MAX_CELLS:,}. {remedy}."
        )
