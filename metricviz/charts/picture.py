"""Pictures as plain data, which the browser's script draws.

A picture has a title, two axes and marks. An axis has a `range`, and may have a `label`, its own
`ticks` as pairs of value and text, and the flags `log`, `percent`, `whole` and `bare` (no ticks).
A mark with a `name` is in the legend. One that `glides` moves there from its last place.
Pictures with `pairs` are linked: the pair that is pointed at in one is marked in all.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from metricviz.charts.chart import Spec
from metricviz.core.arrays import Floats

INK = "currentColor"
ACCENT = "var(--accent)"
BLUE = "#2E88C8"  # the penalized distance's, lightened so that thin lines show on dark


def picture(title: str, x: Spec, y: Spec, marks: Sequence[Spec], **options: Any) -> Spec:
    """The options are `note`, a line under the title, and `equal`, for one unit on both axes."""
    return {"title": title, "x": x, "y": y, "marks": marks, **options}


def scale(label: str, low: float, high: float, **options: Any) -> Spec:
    return {"label": label, "range": [low, high], **options}


def spanning(label: str, values: Floats, **options: Any) -> Spec:
    margin = 0.05 * (np.ptp(values) or 1)
    return scale(label, values.min() - margin, values.max() + margin, **options)


def line(x: Any, y: Any, colour: str, width: float = 2, **style: Any) -> Spec:
    """NaN makes a gap."""
    return _mark("line", {"x": x, "y": y}, colour=colour, width=width, **style)


def segments(starts: Floats, ends: Floats, colour: str, width: float, **style: Any) -> Spec:
    path = np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)
    return line(path[:, 0], path[:, 1], colour, width, **style)


def dots(x: Any, y: Any, colour: str, size: float = 7, **style: Any) -> Spec:
    return _mark("dots", {"x": x, "y": y}, colour=colour, size=size, **style)


def boxes(x: Any, x2: Any, y: Any, y2: Any, colour: str, **style: Any) -> Spec:
    return _mark("boxes", {"x": x, "x2": x2, "y": y, "y2": y2}, colour=colour, **style)


def labels(x: Any, y: Any, texts: Sequence[str], **style: Any) -> Spec:
    return _mark("labels", {"x": x, "y": y}, texts=texts, **style)


def pair_marks(ends: Floats, words: str, *values: Any, label: str = "") -> Spec:
    """`ends` has the shape (pairs, one or two points, 2). In `words`, {0} is the first value."""
    columns = map(_short, ends.reshape(len(ends), -1).T)
    places = dict(zip(("x", "y", "x2", "y2"), columns, strict=False))
    said = [_short(column) if isinstance(column, np.ndarray) else column for column in values]
    unbroken = words.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
    return {"pairs": {**places, "words": unbroken, "values": said, "label": label}}


def _mark(kind: str, places: dict[str, Any], **style: Any) -> Spec:
    columns = np.broadcast_arrays(*(np.atleast_1d(values) for values in places.values()))
    return {"kind": kind, **dict(zip(places, map(_short, columns), strict=True)), **style}


def _short(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else float(f"{value:.5g}") for value in values.tolist()]
