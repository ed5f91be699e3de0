"""A target of class codes with a few other numbers in it, as when cells have slipped sideways."""

from collections.abc import Iterator

import numpy as np

from metricviz.finding import Finding, Severity
from metricviz.table.dataset import Dataset
from metricviz.table.target import NumericTarget
from metricviz.wording import joined, numbered, quoted, rounded

MAX_STRAY_SHARE = 0.1
MAX_CODES = 10


def slip_findings(dataset: Dataset) -> Iterator[Finding]:
    target = dataset.target
    if not isinstance(target, NumericTarget) or len(target.names) > 1:
        return
    values = target.responses.values[:, 0]
    stray = np.flatnonzero(values != np.rint(values))
    if not 0 < len(stray) <= MAX_STRAY_SHARE * len(values):
        return
    codes = np.unique(np.delete(values, stray))
    # Half stars among whole ones are a scale; slipped measurements are seldom round.
    on_a_scale = np.all(values[stray] * 2 == np.rint(values[stray] * 2))
    if not 2 <= len(codes) <= MAX_CODES or on_a_scale:
        return
    rows, lines = dataset.rows[stray], dataset.source.lines
    where = (
        numbered("row", (rows + 1).tolist())
        if lines is None
        else numbered("line", lines[rows].tolist())
    )
    yield Finding(
        "slipped_cells",
        target.names,
        f"The target {quoted(target.names[0])} holds the codes {joined([*map(rounded, codes)])}, "
        f"but other numbers in {where}, such as {rounded(values[stray[0]])}. It is therefore "
        "scored as a number. If the codes are classes, cells have slipped there: mend those rows.",
        Severity.SERIOUS,
    )
