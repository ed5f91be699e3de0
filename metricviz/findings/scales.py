"""Columns in very different units."""

from collections.abc import Iterator

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.tables.dataset import Dataset
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.target import NumericTarget
from metricviz.wording import quoted, rounded

SCALE_RATIO = 100


def scale_findings(dataset: Dataset, standardise: bool) -> Iterator[Finding]:
    spreads = np.nanstd(dataset.number_values(), axis=0)
    if standardise:
        advice = "Standardising, which is on, evens this out."
    else:
        advice = "Standardising is off, so the widest columns decide the distance. Switch it on."
    yield from _scale(dataset.numbers, spreads, advice, warn=not standardise)
    if isinstance(dataset.target, NumericTarget):
        advice = (
            "Targets are used in their own units, so the widest one steers the learned metrics. "
            "Rescale them in the file if they matter equally."
        )
        yield from _scale(dataset.target.names, dataset.targets.values.std(axis=0), advice, True)


def _scale(names: tuple[str, ...], spreads: Floats, advice: str, warn: bool) -> Iterator[Finding]:
    if len(names) < 2 or spreads.max() < SCALE_RATIO * spreads.min() or not spreads.min():
        return
    widest, narrowest = names[spreads.argmax()], names[spreads.argmin()]
    yield Finding(
        "scale",
        (widest, narrowest),
        f"The spread of {quoted(widest)} is {rounded(spreads.max() / spreads.min(), 2)} times "
        f"that of {quoted(narrowest)}. {advice}",
        Severity.WARNING if warn else Severity.NOTE,
    )
