"""Tidy a column of labels."""

from dataclasses import dataclass

import pandas as pd
import pyarrow.compute as pc

from metricviz.tables.reading.grid import Cells
from metricviz.tables.reading.spelling import MISSING_MARKERS

# "None" beside "Mild" and "Severe", or "-" beside "+", is an ordinary label.
_SUSPECT_MARKERS = MISSING_MARKERS - {"none", "nil", "missing", "nat", "-", "--", "−"}


@dataclass(frozen=True)
class Labels:
    """`merged` maps each spelling that was replaced to the one that replaced it."""

    values: pd.Series
    merged: dict[str, str]
    markers: list[str]


def read_labels(cells: Cells) -> Labels:
    text = cells.stripped()
    values = pd.Series(text, dtype="str")
    spellings = pd.Series(pc.unique(text).drop_null(), dtype="str")
    lowered = spellings.str.lower()
    merged = {}
    if lowered.duplicated().any():
        counts = values[values.isin(spellings[lowered.duplicated(keep=False)])].value_counts()
        commonest: dict[str, str] = {}
        for spelling in counts.index:
            if (kept := commonest.setdefault(spelling.lower(), spelling)) != spelling:
                merged[spelling] = kept
        values = values.map(merged).fillna(values).astype("str") if merged else values
    markers = [label for label in spellings[lowered.isin(_SUSPECT_MARKERS)] if label not in merged]
    return Labels(values, merged, markers)
