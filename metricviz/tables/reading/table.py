"""What the reader hands back."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.tables.finding import Finding
from metricviz.tables.reading.options import Format, Reading


@dataclass(frozen=True)
class Table:
    """Each column of `frame` is float64, `str` or datetime64, under a unique name.

    `lines` has each row's line in the file, or its row in the sheet, counted from 1.
    """

    frame: pd.DataFrame
    reading: Reading
    findings: tuple[Finding, ...]
    lines: np.ndarray | None = None


@dataclass(frozen=True)
class Peek:
    """The start of a file, uninterpreted."""

    lines: tuple[str, ...]
    sheets: tuple[str, ...]
    format: Format
