"""What rows are called."""

import numpy as np
import pandas as pd

from metricviz.tables.dataset import Dataset
from metricviz.tables.frames import as_labels, plain_column
from metricviz.tables.roles import Role
from metricviz.tables.source import Source

MAX_NAME_LENGTH = 60  # on average; longer text is a remark, not a name


def id_columns(dataset: Dataset) -> list[str]:
    """The columns to join results on: IDs, the group and the time. The rows' name is first."""
    frame = dataset.source.frame
    unique = [
        profile
        for profile in dataset.source.profiles
        if profile.obstacle in ("identifier", "repeated_identifier")
        and dataset.roles[profile.name] in (Role.ASIDE, Role.GROUP)
        and (profile.kind != "text" or frame[profile.name].str.len().mean() <= MAX_NAME_LENGTH)
    ]
    unique.sort(key=lambda profile: (profile.obstacle != "identifier", profile.kind != "text"))
    others = [*dataset.with_role(Role.GROUP), *dataset.with_role(Role.TIME)]
    return list(dict.fromkeys([*(profile.name for profile in unique), *others]))


def name_column(dataset: Dataset) -> str | None:
    """The column that tells nearly every row from the others, if there is one."""
    distinct = {profile.name: profile.n_distinct for profile in dataset.source.profiles}
    enough = 0.9 * len(dataset.source.frame)
    return next((name for name in id_columns(dataset) if distinct[name] >= enough), None)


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
