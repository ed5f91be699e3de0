"""Recognise columns of dates and times."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.tables.reading.grid import sample, stripped
from metricviz.tables.reading.spelling import Kind, kind_of

SAMPLED_CELLS = 50
MIN_DATE_SHARE = 0.8
# Parsing cells one by one takes about a second for this many.
MAX_IRREGULAR_DATES = 10_000


def read_dates(text: pa.ChunkedArray) -> pd.Series | None:
    cells = [cell for cell in sample(text, SAMPLED_CELLS) if kind_of(cell) is not Kind.MISSING]
    dated = [cell for cell in cells if kind_of(cell) is Kind.DATE]
    are_dilutions = all(cell.startswith("1:") and len(cell) == 4 for cell in dated)  # 1:10, 1:20
    if are_dilutions or len(dated) < MIN_DATE_SHARE * len(cells):
        return None
    codes, spellings = pd.factorize(pd.Series(stripped(text), dtype="str"))
    with warnings.catch_warnings(action="ignore"):  # pandas warns of each guess that it makes
        dates = _parse(pd.Series(spellings), is_dotted="." in dated[0][:3])
    if dates[spellings.isin(dated)].notna().mean() < MIN_DATE_SHARE:
        return None
    return pd.Series(dates.array.take(codes, allow_fill=True))


def read_compact_dates(values: np.ndarray) -> pd.Series | None:
    """Dates such as 20240131, which pass for numbers."""
    if not 19_000_101 <= np.fmin.reduce(values) <= np.fmax.reduce(values) <= 21_001_231:
        return None
    dates = _to_datetime(pd.Series(values).astype("str"), format="%Y%m%d.0")
    return dates if dates.count() == np.isfinite(values).sum() else None


def _parse(spellings: pd.Series, is_dotted: bool) -> pd.Series:
    """Day and month come in the order that fits more cells; at a tie, 1.2. is in February."""
    # A bare time is put on a fixed day: pandas would choose today.
    spellings = spellings.str.replace(r"^(\d{1,2}:)", r"1970-01-01 \1", regex=True)
    dates, is_day_first = _to_datetime(spellings, format="ISO8601"), False
    if 2 * dates.count() < len(dates):
        tries = [(_to_datetime(spellings, dayfirst=way), way) for way in (is_dotted, not is_dotted)]
        dates, is_day_first = max(tries, key=lambda found: found[0].count())
    rest = spellings[dates.isna()][:MAX_IRREGULAR_DATES]
    rest = rest[[kind_of(cell) is Kind.DATE for cell in rest]]
    return dates.fillna(_to_datetime(rest, format="mixed", dayfirst=is_day_first))


def _to_datetime(spellings: pd.Series, **options: object) -> pd.Series:
    dates = pd.to_datetime(spellings, errors="coerce", utc=True, **options)
    return dates.dt.tz_localize(None).dt.as_unit("us")
