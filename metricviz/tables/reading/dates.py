"""Recognise columns of dates and times. They are only set aside, so no option governs them."""

import warnings

import numpy as np
import pandas as pd

from metricviz.tables.reading.grid import Cells
from metricviz.tables.reading.spelling import is_date, is_missing

SAMPLED_CELLS = 50
MIN_DATE_SHARE = 0.8
# Parsing cells one by one takes about a second for this many.
MAX_IRREGULAR_DATES = 10_000


def read_dates(cells: Cells) -> pd.Series | None:
    sample = [cell for cell in cells.sample(SAMPLED_CELLS) if not is_missing(cell)]
    if not sample or sum(map(is_date, sample)) < MIN_DATE_SHARE * len(sample):
        return None
    if all(cell.startswith("1:") and len(cell) == 4 for cell in sample):  # dilutions: 1:10, 1:20
        return None
    codes, spellings = pd.factorize(pd.Series(cells.stripped(), dtype="str"))
    with warnings.catch_warnings(action="ignore"):  # pandas warns of each guess that it makes
        dates = _parse(pd.Series(spellings))
    return pd.Series(dates.array.take(codes, allow_fill=True))


def read_compact_dates(values: np.ndarray) -> pd.Series | None:
    """Dates such as 20240131, which pass for numbers."""
    if not 19_000_101 <= np.fmin.reduce(values) <= np.fmax.reduce(values) <= 21_001_231:
        return None
    is_filled = ~np.isnan(values)
    if (values[is_filled] % 1).any():
        return None
    digits = pd.Series(values).astype("Int64").astype("str")
    dates = pd.to_datetime(digits, format="%Y%m%d", errors="coerce")
    return dates if dates.count() == is_filled.sum() else None


def _parse(spellings: pd.Series) -> pd.Series:
    # A bare time is put on a fixed day: pandas would choose today.
    spellings = spellings.str.replace(r"^(\d{1,2}:)", r"1970-01-01 \1", regex=True)
    dates = _to_datetime(spellings, format="ISO8601")
    if 2 * dates.count() < len(dates):
        is_dotted = "." in spellings[0][:3]
        orders = [_to_datetime(spellings, dayfirst=first) for first in (is_dotted, not is_dotted)]
        dates = max(orders, key=pd.Series.count)
    irregular = spellings[dates.isna()][:MAX_IRREGULAR_DATES]
    return dates.fillna(
        _to_datetime(irregular[irregular.map(is_date).astype(bool)], format="mixed")
    )


def _to_datetime(spellings: pd.Series, **options: object) -> pd.Series:
    dates = pd.to_datetime(spellings, errors="coerce", utc=True, **options)
    return dates.dt.tz_localize(None).dt.as_unit("us")
