"""From what a user hands over to a `Inquiry`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from metricviz.checks.kin import settled_dataset
from metricviz.checks.long_tails import with_logs
from metricviz.compare.inquiry import Inquiry
from metricviz.errors import InputError
from metricviz.estimators.base import check_choice
from metricviz.estimators.by_column import Shares
from metricviz.labels import label_text
from metricviz.reading.frames import as_frame
from metricviz.reading.names import column_names
from metricviz.reading.reader import read_table
from metricviz.study.distances import MetricSettings
from metricviz.study.folds import RANGES, Scoring
from metricviz.study.study import Study
from metricviz.table.dataset import Dataset
from metricviz.table.given_pairs import looks_like_pairs, with_pairs
from metricviz.table.roles import Role, changes_for
from metricviz.table.source import Source, find_column, frame_source
from metricviz.table.target import TASKS
from metricviz.wording import quoted


def progress_bar(delay: float, disable: bool | None) -> tqdm:
    """From 0 to 1. With `disable=None` it shows on a terminal only."""
    layout = "{desc}: {percentage:3.0f}% {bar} {elapsed}"
    return tqdm(total=1, bar_format=layout, delay=delay, miniters=0, leave=False, disable=disable)


def check_numbers(spelling: str, **numbers: Any) -> None:
    for name, value in numbers.items():
        low, high = RANGES[name]
        if (
            isinstance(value, bool)
            or not isinstance(value, Integral)
            or not low <= int(value) <= high
        ):
            raise InputError(
                f"{spelling.format(name)}{value!r} is out of range. "
                f"Use a whole number from {low:,} to {high:,}."
            )


def file_source(path: str | PathLike[str], **options: Any) -> Source:
    source, labels = (
        Source.from_file(Path(path).name, read_table(path, **options)),
        options.get("labels"),
    )
    labels_file = Path(labels).name if isinstance(labels, str | PathLike) else None
    return replace(source, path=Path(path), labels_file=labels_file)


def amended(source: Source, pairs: Any, missing: Iterable[tuple[Hashable, Any]]) -> Source:
    if codes := tuple((find_column(source, label), code) for label, code in missing):
        if not all(isinstance(code, Real | None) for _, code in codes):
            raise InputError("A code for a gap is a number, such as -99, or None if there is none.")
        source = replace(source, missing=codes)
    if pairs is None:
        return source
    return with_pairs(source, pairs, Path(pairs).name if isinstance(pairs, str | PathLike) else "")


def open_inquiry(
    source: Source,
    given: Iterable[tuple[Hashable, Role]],
    task: str | None,
    scoring: Scoring,
    k: int,
    rivals: bool = False,
    models: bool = False,
    insist: Iterable[tuple[Hashable, float]] = (),
) -> Inquiry:
    """`given` are the roles that the user named. No target is proposed."""
    check_choice("task", task or "auto", TASKS)
    roles: dict[str, Role] = {}
    for label, role in given:
        name = find_column(source, label)
        if roles.setdefault(name, role) != role:
            raise InputError(f"{quoted(name)} is given as both {roles[name]} and {role}. Keep one.")
    if scoring.row_order and Role.TIME in roles.values():
        raise InputError("Both a column and the order of the rows are given as time. Keep one.")
    if Role.TARGET not in roles.values() and (models or task not in (None, "auto")):
        wish = "Comparing models" if models else "A task"
        raise InputError(f"{wish} needs a target. Name the column to predict.")
    if source.pairs is not None and Role.TARGET in roles.values():
        raise InputError("Both a target and pairs are given, and pairs stand in for one. Keep one.")
    source = replace(source, targets=())
    changes = changes_for(source, roles)
    dataset = with_logs(
        settled_dataset(source, changes, task or "auto"), changes, scoring.standardise
    )
    if dataset.target.kind == "numeric" and looks_like_pairs(np.asarray(dataset.targets.values)):
        raise InputError(
            "The target is square and symmetric, with 0 on its diagonal, so it seems to hold the "
            "rows' distances from each other. Give it as pairs (pairs=, or --pairs) instead."
        )
    settings = MetricSettings(seed=scoring.seed, insist=_shares(dataset, insist))
    return Inquiry(Study.of(dataset, scoring), settings, k, rivals, models)


def _shares(dataset: Dataset, insist: Iterable[tuple[Hashable, float]]) -> Shares:
    source, shares = dataset.source, dict[str, float]()
    for key, share in insist:
        if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= float(share) < 1:
            raise InputError(f"{share!r} is no share to insist on. Give one from 0 to under 1.")
        is_label = source.given and key in source.given.columns.values()
        labels = key if isinstance(key, tuple) and not is_label else (key,)
        for name in (find_column(source, label) for label in labels):
            if name not in dataset.features:
                raise InputError(
                    f"{quoted(name)} is no feature, so it cannot be insisted on. Give it the role "
                    "of a number or a category, and see that it varies."
                )
            shares[name] = shares.get(name, 0) + float(share) / len(labels)
    if sum(shares.values()) >= 1:
        raise InputError(
            f"The shares that you insist on add up to {sum(shares.values()):g}, which leaves "
            "nothing for the other columns. Keep their sum under 1."
        )
    return tuple((name, share) for name, share in shares.items() if share)


def source_and_targets(
    table: Any, target: Any, reading: Mapping[str, Any]
) -> tuple[Source, Sequence[Hashable]]:
    options = [*signature(read_table).parameters][1:]
    if not isinstance(reading, Mapping) or {*reading} - {*options}:
        raise InputError(f"reading={reading!r} cannot work. Its keys are {', '.join(options)}.")
    from_file = isinstance(table, str | PathLike)
    source = file_source(table, **reading) if from_file else None
    frame = source.frame if source else as_frame(table)
    values = _target_values(target, frame)
    labels: Sequence[Hashable]
    if values is not None and (same := _columns_equal_to(values, frame)):
        labels, values = same, None  # diagnose(frame, frame["y"]) must not keep y as a feature
    elif values is not None:
        labels = column_names([*frame.columns, *values.columns])[frame.shape[1] :]
        values = values.set_axis(labels, axis=1).set_axis(frame.index)
        if source:
            added = frame_source(values).frame
            return replace(source, frame=pd.concat([frame, added], axis=1)), labels
        frame = pd.concat([frame, values], axis=1)
    elif pd.api.types.is_list_like(target) and not _is_label(target, frame):
        labels = list(target)
    else:
        labels = [] if target is None else [target]
    if source is None:
        source = frame_source(frame, **reading)
    if source.given and values is not None:
        source = replace(source, given=replace(source.given, separate_target=True))
    return source, labels


def _columns_equal_to(values: pd.DataFrame, frame: pd.DataFrame) -> list[Hashable]:
    """For each column of the values, one of the frame that holds the same; or else none at all."""

    def texts(column: pd.Series, n_rows: int | None = None) -> list[str]:
        return [label_text(cell) for cell in column.iloc[:n_rows].tolist()]

    labels = []
    for _, wanted in values.items():
        alike = [(n, c) for n, c in frame.items() if texts(c, 20) == texts(wanted, 20)]
        alike.sort(key=lambda item: item[0] != wanted.name)
        labels += [name for name, column in alike if texts(column) == texts(wanted)][:1]
    return labels if len(set(labels)) == values.shape[1] else []


def _is_label(target: Any, frame: pd.DataFrame) -> bool:
    return isinstance(target, tuple) and target in list(frame.columns)


def _target_values(target: Any, frame: pd.DataFrame) -> pd.DataFrame | None:
    """The target's own table, where it is given as values and not as columns' names."""
    if not pd.api.types.is_list_like(target) or _is_label(target, frame):
        return None
    if isinstance(target, list | tuple | pd.Index) and len(target) != len(frame):
        if len(target) < frame.shape[1]:
            return None
        target = np.asarray(target)
    if len(target) != len(frame):
        raise InputError(
            f"The target has {len(target):,} values, but the table has {len(frame):,} rows. "
            "Give one value for each row, or the name of a column."
        )
    if isinstance(target, pd.Series | pd.DataFrame):
        values = pd.DataFrame(
            target.rename(target.name or "target") if target.ndim == 1 else target
        )
        same_rows = frame.index.is_unique and frame.index.isin(values.index).all()
        return values.loc[frame.index] if same_rows else values
    values = pd.DataFrame(target)
    several = [f"target {number}" for number in range(1, values.shape[1] + 1)]
    return values.set_axis(several if len(several) > 1 else ["target"], axis=1)
