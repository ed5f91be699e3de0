"""CSV files in which users' text stays text."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from metricviz.core.arrays import Indexes
from metricviz.labels import label_text
from metricviz.reading.cells import LARGEST_EXACT, as_labels, is_vector
from metricviz.reading.names import column_names
from metricviz.table.dataset import Dataset
from metricviz.table.roles import Role
from metricviz.table.source import Source

_FORMULA = re.compile(r"[=@\t\r]|[+-](?!\d+(\.\d+)?([eE][+-]?\d+)?\Z)", re.ASCII)


def as_text_cell(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell. A number needs none."""
    return f"'{text}" if _FORMULA.match(text) else text


def source_csv(source: Source) -> bytes:
    return frame_csv(source.frame)


def rows_with_cells_csv(
    source: Source, rows: Indexes, first: list[str], told: pd.DataFrame, last: Sequence[str] = ()
) -> bytes:
    """`row`, from 1, and what is `told` of these rows, between some of their own columns.

    Where a heading is taken twice, the user's is numbered, so that programs can rely on ours.
    """
    frame = source.frame
    kept = [n for n in dict.fromkeys([*first, *last]) if n in frame and not is_vector(frame[n])]
    cells = (_as_in_the_file(source, name).iloc[rows] for name in kept)
    parts = [pd.Series(rows + 1, name="row"), told, *cells]
    table = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    table.columns = pd.Index(column_names(table.columns))
    start = 1 + told.shape[1]
    end = start + len(set(first) & set(kept))
    return frame_csv(table.iloc[:, np.r_[0, start:end, 1:start, end : table.shape[1]]])


def _as_in_the_file(source: Source, name: str) -> pd.Series:
    """An ID is written 31, not 31.0, and a quarter 1960Q1, so that a join finds them."""
    column = source.frame[name]
    if name in source.written and column.dtype.kind == "M":
        return as_labels(source.written[name]).where(column.notna()).rename(name)
    whole = column.dtype.kind == "f" and (column.dropna() % 1 == 0).all()
    return column.astype("Int64") if whole and column.abs().max() < LARGEST_EXACT else column


def frame_csv(frame: pd.DataFrame) -> bytes:
    def spelt(cell: object) -> str:
        return (
            str(cell.tolist()) if isinstance(cell, np.ndarray) else as_text_cell(label_text(cell))
        )

    columns = [
        column if column.dtype.kind in "fiubM" else column.map(spelt, na_action="ignore")
        for _, column in frame.items()
    ]
    header = [as_text_cell(name) for name in column_names(frame.columns)]
    # A cell is quoted if it holds a character of the line ending, so that must have both.
    text = pd.concat(columns, axis=1).to_csv(index=False, header=header, lineterminator="\r\n")
    return text.encode("utf-8-sig")  # the byte order mark makes Excel read the file as UTF-8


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
