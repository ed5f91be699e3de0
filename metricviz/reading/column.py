"""A column's reading: decided once on the known rows, and then applied to one cell at a time.

The reader, the encoder, `same=` and a second batch all go through `read`, so what a cell becomes
never depends on the other rows of its batch. A cell may come as it was written or already typed.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from metricviz.core.arrays import Indexes
from metricviz.labels import label_text
from metricviz.reading.cells import as_labels, as_vectors, vector_column
from metricviz.reading.spelling import MISSING_MARKERS


class Read(NamedTuple):
    values: pd.Series
    strays: Indexes  # the rows whose cells hold something, but nothing that the reading knows


@dataclass(frozen=True)
class ColumnReading:
    kind: ClassVar[str]

    gaps: tuple[Any, ...] = ()  # the values that stand for a gap
    optional: bool = False  # new rows may lack the column

    def read(self, cells: pd.Series) -> Read:
        values = self.parsed(cells).set_axis(cells.index).rename(cells.name)
        lost = np.flatnonzero(values.isna().to_numpy() & cells.notna().to_numpy())
        if len(lost):
            spelt = as_labels(cells.iloc[lost]).fillna("").str.lower()
            lost = lost[~spelt.isin([*MISSING_MARKERS, *map(label_text, self.gaps)]).to_numpy()]
        return Read(values.mask(self.are_gaps(values)) if self.gaps else values, lost)

    def parsed(self, cells: pd.Series) -> pd.Series:
        """One value for each cell, with the codes for a gap still among them."""
        raise NotImplementedError

    def are_gaps(self, values: pd.Series) -> Any:
        return values.isin(self.parsed(pd.Series(self.gaps, dtype=object)))

    @cached_property
    def stored(self) -> dict[str, Any]:
        """What differs from the defaults. It is plain data, so a saved model names no class."""
        own = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in own if value != field.default}


@dataclass(frozen=True)
class VectorReading(ColumnReading):
    kind = "vector"

    def parsed(self, cells: pd.Series) -> pd.Series:
        return vector_column(as_vectors(cells))

    def are_gaps(self, values: pd.Series) -> Any:
        return values.isna()
