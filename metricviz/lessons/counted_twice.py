"""Correlated features."""

import numpy as np

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.points import point_groups
from metricviz.analysis.view import View
from metricviz.evaluation.distances import DISTANCES
from metricviz.figures.chart import Chart, axis, ellipse, figure, line
from metricviz.figures.palette import colour_of
from metricviz.figures.points import group_traces
from metricviz.lessons.lesson import Lesson, Outcome, accuracy, without
from metricviz.tables.generated import MAX_ECHOES
from metricviz.wording import counted

SIZE_REACH = 0.45  # of each drawn neighbourhood, in standard deviations


def run(copies: int, draw: int) -> Outcome:
    unused = (f"size, unit {n}" for n in range(copies + 1, MAX_ECHOES + 1))
    view = without(View(data="echoes", draw=draw, right="mahalanobis"), unused)
    study = built_in_study(view)
    points = study.X[study.folds.rows, :2]
    traces = group_traces(points, point_groups(study), np.arange(len(points)))
    # One standard deviation more of shade, and of size, which moves all its copies at once.
    steps = np.array([[0.0] * (copies + 1), [1.0] + [0.0] * copies, [0.0] + [1.0] * copies])
    facts = {}
    for name, dash in [("euclidean", "solid"), ("mahalanobis", "dash")]:
        distance = DISTANCES[name]
        mapped = fitted_map(study, distance.recipe(view.metric_settings)).apply(steps)
        shade, size = np.linalg.norm(mapped[1:] - mapped[0], axis=1)
        facts[f"{name} weight"] = (size / shade) ** 2
        facts[f"{name} accuracy"] = accuracy(view, name)
        outline = ellipse(SIZE_REACH * size / shade, SIZE_REACH)
        traces.append(line(*outline, colour_of(distance), 4, dash, name=distance.label))
    chart = Chart(
        "Points equally far from the centre",
        figure(
            traces,
            height=400,
            xaxis=axis("shade (standardised)", range=[-2, 2], constrain="domain"),
            yaxis=axis("size (standardised)", range=[-2, 2], scaleanchor="x", constrain="domain"),
        ),
        "A ring that is stretched sideways reaches across the class bands for its neighbours.",
    )
    text = (
        f"Shade decides the class; size does not. The table records size in "
        f"{counted(copies, 'column')} (think of centimetres, then inches), and Euclidean "
        f"distance adds up every column. So size weighs **{facts['euclidean weight']:.1f}×** as "
        f"much as shade, and accuracy is **{facts['euclidean accuracy']:.0%}**.\n\n"
        "Mahalanobis distance divides by the covariance, which sees that the copies are one "
        f"thing. Size weighs **{facts['mahalanobis weight']:.1f}×**, and accuracy is "
        f"**{facts['mahalanobis accuracy']:.0%}** however many copies there are."
    )
    return Outcome(chart, text, view, facts)


LESSON = Lesson(
    topic="Correlation",
    claim="Correlated features get counted twice",
    formula=r"\|x-x'\|^2=\Delta_{\text{shade}}^2+c\,\Delta_{\text{size}}^2",
    control="Columns that record size, c",
    choices={str(copies): copies for copies in range(1, MAX_ECHOES + 1)},
    first_choice=3,
    run=run,
    page="neighbours",
)
