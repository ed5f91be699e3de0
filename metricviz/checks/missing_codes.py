"""Numbers such as −99, or an impossible 0, that stand where a value is missing."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.finding import Finding, Severity
from metricviz.table.dataset import Dataset
from metricviz.table.target import NumericTarget
from metricviz.wording import counted, joined, quoted, rounded

_NINES = [10.0**digits - less for digits in range(2, 10) for less in (0.01, 0.1, 1, 2, 3)]
_LARGE = np.array([9, 77, 88, 777, 888, 8888, *_NINES]).round(2)
CODES = np.array([0, -1, -100, -200, -1000, -32768, *_LARGE, *-_LARGE])
MIN_CELLS = 3
# How many other values a column needs. Doses such as 0, 50, 60 and 70 have a true zero.
MIN_OTHERS, MIN_OTHERS_FOR_ZERO = 2, 10
SAMPLED_ROWS = 20_000


def missing_code_findings(dataset: Dataset) -> Iterator[Finding]:
    targets = dataset.target.names if isinstance(dataset.target, NumericTarget) else ()
    names = [*targets, *dataset.numbers]
    sample = dataset.frame.iloc[:: len(dataset) // SAMPLED_ROWS + 1][names].to_numpy(dtype=float)
    ends = np.array([np.fmin.reduce(sample), np.fmax.reduce(sample)])
    holders = defaultdict(list)
    for place in np.flatnonzero(np.isin(ends, CODES).any(axis=0)):
        for code in _codes_in(sample[:, place]):
            holders[code].append(names[place])
    if given := dataset.source.missing:
        places = [f"{rounded(code, 12)} in {quoted(name)}" for name, code in given]
        message = f"As you asked, these count as empty cells: {joined(places)}."
        yield Finding("given_missing", tuple(name for name, _ in given), message)
    for code, columns in holders.items():
        counts = dataset.frame[columns].eq(code).sum()
        if counts.sum() < MIN_CELLS:
            continue
        places = [f"{counted(count, 'cell')} of {quoted(name)}" for name, count in counts.items()]
        yield Finding(
            "missing_code",
            tuple(columns),
            f"The value {rounded(code, 12)} fills {joined(places)}, and lies apart from all other "
            "values there. It now counts as a measurement. If it stands for an unknown value, "
            f"treat it as missing (--missing COLUMN={code:.12g}).",
            Severity.SERIOUS if code and columns[0] in targets else Severity.WARNING,
            missing=(code,) * len(columns),
        )


def _codes_in(column: Floats) -> Iterator[float]:
    """A usual code counts where a gap parts it from the other values, wider than their own tail."""
    coded = np.isin(column, CODES)
    others = column[~coded & np.isfinite(column)]
    distinct = np.unique(others)
    if len(distinct) < MIN_OTHERS:
        return
    low, first, third, high = np.quantile(others, [0.025, 0.25, 0.75, 0.975])
    least = max(2.5 * np.median(np.diff(distinct)), 0.4 * (third - first))
    for code, count in zip(*np.unique(column[coded], return_counts=True), strict=True):
        below, above = distinct[0] - code, code - distinct[-1]
        apart = below > max(least, low - distinct[0]) or above > max(least, distinct[-1] - high)
        # Where most cells are 0, as for the area of a pool, it means that there is none.
        may_be_gap = len(distinct) >= MIN_OTHERS_FOR_ZERO and MIN_CELLS <= count < len(column) / 2
        if apart and (code or may_be_gap):
            yield float(code)
