"""The kinds of model side by side."""

import numpy as np

from metricviz.charts.chart import (
    NEUTRAL,
    Chart,
    axis,
    colour_of,
    symbol_of,
)
from metricviz.charts.intervals import dots_with_intervals, padded
from metricviz.predict.comparison import ModelComparison
from metricviz.predict.models import MODELS


def models_chart(models: ModelComparison) -> Chart:
    names = sorted(models.scores, key=lambda name: -models.scores[name].mean)
    intervals = [models.scores[name] for name in names]
    span = padded(np.array([(interval.low, interval.high) for interval in intervals]))
    drawn = dots_with_intervals(
        [MODELS[name].label for name in names],
        intervals,
        [colour_of(models.distance) if MODELS[name].ours else NEUTRAL for name in names],
        [symbol_of(models.distance) if MODELS[name].ours else "square-open" for name in names],
        axis(f"held-out {models.measure.label}", showgrid=True, range=span),
    )
    caption = " ".join(["On the same folds, with 95% intervals.", *models.caveats])
    return Chart("Four kinds of model", drawn, caption)
