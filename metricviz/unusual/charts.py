"""All rows' scores, with the line between usual and odd."""

import numpy as np

from metricviz.charts.chart import ALERT, NEUTRAL, Spec
from metricviz.charts.picture import ACCENT, dots, line, picture, scale, spanning
from metricviz.core.arrays import Floats
from metricviz.study.naming import own_names
from metricviz.study.study import Study
from metricviz.unusual.oddness import judges, own_oddness

MAX_DRAWN = 600  # of the oddest rows, and as many of the others
TICKS = np.array([0, 5, 20, *(10**power for power in range(2, 10))])


def scores_stage(study: Study, rate: float, chosen: int) -> Spec:
    """A click on a row reports its number as `row`."""
    oddness = own_oddness(study)
    oddest, others = np.split(oddness.ranking, [MAX_DRAWN])
    step = len(others) // MAX_DRAWN + 1
    rows = np.unique([*oddest, *np.sort(others)[::step], chosen])
    x, y, odd = rows + 1, _height(oddness.scores[rows]), oddness.flagged(rate)[rows]
    line_at = judges(study).features.own_line(len(oddness.rows), rate)
    across, top = spanning("row", x, whole=True), max(y.max(), _height(line_at)) + 0.25
    ticks = [(_height(tick), f"{tick:,}") for tick in TICKS if y.min() < _height(tick) < top]
    marks = [
        line(across["range"], _height(line_at), ALERT, 1.5, dash=True),
        dots(x[~odd], y[~odd], NEUTRAL, 6, opacity=0.6),
        dots(x[odd], y[odd], ALERT, 8, symbol="diamond"),
        dots(chosen + 1, y[rows == chosen], ACCENT, 18, hollow=True),
    ]
    up = scale("score", y.min() - 0.1, float(top), ticks=ticks)
    return {
        "stage": "rows",
        "table": study.dataset.source.name,
        "picture": picture(f"Scores from {line_at:.1f} up are odd", across, up, marks),
        "rows": {"names": own_names(study).take(rows), "numbers": x},
        "places": {"x": x, "y": y},
        "height": 190 if odd.any() else 300,
        "caption": "Ordinary rows are sampled." if step > 1 else "",
    }


def _height(scores: Floats | float) -> Floats:
    """High scores are squeezed, so that one wild row leaves the line in view."""
    return np.arcsinh(np.asarray(scores) / 4)
