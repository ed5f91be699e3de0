"""The score against λ, fold by fold."""

import numpy as np

from metricviz.analysis.metrics.shrinkage import Shrinkage
from metricviz.evaluation.sweep import Sweep
from metricviz.figures.chart import ACCENT, Chart, axis, figure, line, log_axis, translucent
from metricviz.figures.palette import colour_of
from metricviz.wording import rounded


def folds_chart(result: Shrinkage, sweep: Sweep, k: int, penalty: float, score_name: str) -> Chart:
    shown = np.flatnonzero(sweep.penalties > 0)
    penalties, by_fold = sweep.penalties[shown], sweep.fold_scores[:, k - 1, shown]
    colour, hover = colour_of(result.distance), "λ = %{x:.3g}: %{y:.3f}<extra></extra>"
    faint = translucent(colour, 0.4)
    traces = [
        *(line(penalties, scores, faint, 1) for scores in by_fold[1:]),
        line(penalties, by_fold[0], faint, 1, name="Single folds"),
        line(
            penalties, sweep.scores[k - 1, shown], colour, 3, name="All folds", hovertemplate=hover
        ),
    ]
    if penalties[0] <= penalty <= penalties[-1]:
        span = [by_fold.min(), by_fold.max()]
        traces.append(
            line([penalty] * 2, span, ACCENT, dash="dash", name=f"λ = {rounded(penalty)}")
        )
    return Chart(
        f"{k}-NN {score_name} against λ, in each fold",
        figure(
            traces,
            xaxis=log_axis("λ (log scale)", penalties[0] / 1.5, penalties[-1] * 1.5),
            yaxis=axis(f"held-out {score_name}"),
        ),
        "Read the shape and not the peak: the best of many λ is partly luck, so Compare scores a λ "
        "chosen inside each fold.",
    )
