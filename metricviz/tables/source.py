"""A table with its origin, before any column has a role."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from metricviz.core.arrays import Floats
from metricviz.tables.finding import Finding
from metricviz.tables.profiles import Profile, profile_columns
from metricviz.tables.reading import Reading, Table


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    file_name: str
    frame: pd.DataFrame
    description: str = ""
    reading: Reading | None = None  # None where the table came from no file
    findings: tuple[Finding, ...] = ()
    targets: tuple[str, ...] = ()  # empty where they are to be proposed
    aside: tuple[str, ...] = ()  # usable columns that start as no feature
    true_metric: Floats | None = None  # over the columns that are not targets
    image_shape: tuple[int, int] | None = None  # of the leading columns

    @classmethod
    def from_file(cls, file_name: str, table: Table) -> "Source":
        return cls(
            file_name, file_name, table.frame, reading=table.reading, findings=table.findings
        )

    @cached_property
    def profiles(self) -> tuple[Profile, ...]:
        return profile_columns(self.frame)
