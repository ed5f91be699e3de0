"""What the reader hands back."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from metricviz.tables.finding import Finding

Format = Literal["text", "workbook", "parquet"]

WHITESPACE = "whitespace"


@dataclass(frozen=True)
class Reading:
    """How a file was read. Passing these values back as options gives the same table."""

    format: Format
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    """Each column of `frame` is float64, `str` or datetime64, under a unique name."""

    frame: pd.DataFrame
    reading: Reading
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Peek:
    """The start of a file, uninterpreted."""

    lines: tuple[str, ...]
    sheets: tuple[str, ...]
    format: Format
