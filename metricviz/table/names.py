"""What rows are called."""

import numpy as np
import pandas as pd

from metricviz.reading.cells import as_labels, is_text, plain_column
from metricviz.table.dataset import Dataset
from metricviz.table.roles import Role
from metricviz.table.source import Source

MAX_NAME_LENGTH = 60  # on average; longer text is a remark, not a name


def id_columns(dataset: Dataset) -> list[str]:
    """The columns to join results on: names, IDs, the group and the time."""
    unique = [
        profile
        for profile in dataset.source.profiles
        if profile.obstacle in ("identifier", "repeated_identifier")
        and dataset.roles[profile.name] in (Role.ASIDE, Role.GROUP)
    ]
    unique.sort(key=lambda profile: (profile.obstacle != "identifier", profile.kind != "text"))
    names, groups, times = map(dataset.with_role, (Role.NAME, Role.GROUP, Role.TIME))
    return list(dict.fromkeys([*names, *(profile.name for profile in unique), *groups, *times]))


def name_column(dataset: Dataset) -> str | None:
    """What results call a row by: its name, else an ID or a short text of its own, words first."""
    frame = dataset.source.frame
    ids = [name for name in id_columns(dataset) if _own_share(dataset, name) >= 0.9]
    short = [n for n in _own_texts(dataset) if frame[n].str.len().mean() <= MAX_NAME_LENGTH]
    unique = [*ids, *(name for name in short if _own_share(dataset, name) >= 0.9)]
    unique.sort(key=lambda name: not is_text(frame[name]))
    return next(iter([*dataset.with_role(Role.NAME), *unique, *short]), None)


def shown_column(dataset: Dataset) -> str | None:
    """What a page shows a row by. To a reader, a text of any length says more than an ID."""
    return next(iter([*dataset.with_role(Role.NAME), *_own_texts(dataset)]), name_column(dataset))


def _own_texts(dataset: Dataset) -> list[str]:
    texts = [p.name for p in dataset.source.profiles if p.form == "text"]
    return [n for n in texts if _own_share(dataset, n) > 0.5 and dataset.roles[n] != Role.TARGET]


def _own_share(dataset: Dataset, name: str) -> float:
    profile = dataset.source.profiles[list(dataset.roles).index(name)]
    return profile.n_distinct / len(dataset.source.frame)


def row_names(source: Source, column: str | None) -> pd.Index:
    """For every row: a DataFrame's own index, else its name or ID, else its number."""
    numbers = source.given.index if source.given else pd.RangeIndex(1, len(source.frame) + 1)
    named_by_index = source.given is not None and numbers.dtype.kind not in "iu"
    if named_by_index or column not in source.frame:
        return numbers.to_flat_index()
    cells = plain_column(source.frame[column])
    if cells.dtype.kind == "f" and (cells % 1 == 0).all() and cells.abs().max() < 2**53:
        return pd.Index(cells.astype(np.int64))
    if cells.dtype.kind == "M":
        cells = cells.astype("str")
    return pd.Index(as_labels(cells).fillna("row " + pd.Series(numbers).astype("str")))
