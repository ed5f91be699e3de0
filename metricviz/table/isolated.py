"""Values that lie apart from the rest of their column: codes for a gap, and slips."""

from typing import Any, NamedTuple

import numpy as np

from metricviz.core.arrays import Floats, Indexes

_NINES = [10.0**digits - less for digits in range(2, 10) for less in (0.01, 0.1, 1, 2, 3)]
_LARGE = np.array([9, 77, 88, 777, 888, 8888, *_NINES]).round(2)
CODES = frozenset({0, -1, -100, -200, -1000, -32768, *_LARGE.tolist(), *(-_LARGE).tolist()})
MIN_CELLS = 3
# How many other values a column needs. Doses such as 0, 50, 60 and 70 have a true zero.
MIN_OTHERS, MIN_OTHERS_FOR_ZERO = 2, 10
ISOLATED = 3  # times the range of all other values, so that a long tail raises no alarm
FAR = 20  # times the range of the middle 80%
SAMPLED_ROWS = 10_000

# A column, and a code that means a gap in it. None says that no code does, however plain.
Missing = tuple[tuple[str, float | None], ...]


class Code(NamedTuple):
    value: float
    n_cells: int
    is_plain: bool  # it can hardly be a measurement, so it counts as a gap unless the user objects


def codes_in(column: Floats) -> list[Code]:
    """A usual code counts where a gap parts it from the other values, wider than their own tail."""
    coded = np.isin(column.round(2), [*CODES]) & ((column == 0) | (np.abs(column) >= 1))
    if len(np.unique(column[~coded])) < MIN_OTHERS + np.isnan(column).any():
        coded &= column != 0  # one of a flag's two values
    others = column[~coded & np.isfinite(column)]
    if not coded.any() or len(distinct := np.unique(others)) < MIN_OTHERS:
        return []
    low, first, third, high = np.quantile(others, [0.025, 0.25, 0.75, 0.975])
    least = max(2.5 * np.median(np.diff(distinct)), 0.4 * (third - first))
    codes = []
    for code, count in zip(*np.unique(column[coded], return_counts=True), strict=True):
        below, above = distinct[0] - code, code - distinct[-1]
        apart = below > max(least, low - distinct[0]) or above > max(least, distinct[-1] - high)
        # Where most cells are 0 or 999, as for the area of a pool, it means that there is none.
        is_few = count < len(column) / 2
        may_be_gap = code or (
            len(distinct) >= MIN_OTHERS_FOR_ZERO and count >= MIN_CELLS and is_few
        )
        is_impossible = code <= -9 and distinct[0] >= 0
        is_far = (
            abs(code) >= 77 and _is_isolated(code, distinct) and (code < 0 or count >= MIN_CELLS)
        )
        if apart and may_be_gap:
            codes.append(Code(float(code), int(count), bool(is_few and (is_impossible or is_far))))
    return codes


def plain_codes(codes: list[Code]) -> tuple[float, ...]:
    return tuple(code.value for code in codes if code.is_plain)


def with_given(plain: tuple[Any, ...], name: str, missing: Missing) -> tuple[Any, ...]:
    """A column's codes for a gap: those that the user gave, and the plain ones unless told not."""
    given = [code for column, code in missing if column == name]
    return (*(() if None in given else plain), *(code for code in given if code is not None))


def far_cells(values: Floats) -> dict[int, Indexes]:
    """For each column that has them: the rows of a few cells that lie far from all others."""
    sample = np.sort(values[:: len(values) // SAMPLED_ROWS + 1], axis=0)  # which puts NaN last
    tenths = np.outer([1, 5, 9], np.isfinite(sample).sum(axis=0)) // 10
    low, middle, high = np.take_along_axis(sample, tenths, axis=0)
    is_far = (np.abs(values - middle) > FAR * (high - low)) & (high > low)
    suspects = (
        (i, values[:, i], is_far[:, i]) for i in np.flatnonzero(is_far.any(axis=0)).tolist()
    )
    return {i: np.flatnonzero(far) for i, own, far in suspects if _is_isolated(own[far], own[~far])}


def _is_isolated(suspects: Floats, others: Floats) -> bool:
    low, high = np.nanmin(others), np.nanmax(others)
    return bool(np.min(np.maximum(low - suspects, suspects - high)) > ISOLATED * (high - low))
