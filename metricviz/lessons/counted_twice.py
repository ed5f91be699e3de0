"""Correlated features."""

import numpy as np

from metricviz.charts.chart import colour_of, ellipse
from metricviz.charts.groups import point_groups
from metricviz.charts.picture import group_dots, line, picture, scale
from metricviz.examples.generated import MAX_ECHOES
from metricviz.lessons.lesson import Lesson, Outcome, accuracy_on_new_rows, new_rows, with_role
from metricviz.study.distances import DISTANCES
from metricviz.study.fitting import fitted_map
from metricviz.table.roles import Role
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View

SIZE_REACH = 0.45  # of each drawn neighbourhood, in standard deviations


def run(copies: int, draw: int) -> Outcome:
    unused = (f"size, unit {n}" for n in range(copies + 1, MAX_ECHOES + 1))
    view = with_role(View(data="echoes", draw=draw, right="mahalanobis"), unused, Role.ASIDE)
    study, new = built_in_study(view), new_rows(view.data, draw)
    marks = group_dots(study.X[study.folds.rows], point_groups(study))
    # One standard deviation more of shade, and of size, which moves all its copies at once.
    steps = np.array([[0.0] * (copies + 1), [1.0] + [0.0] * copies, [0.0] + [1.0] * copies])
    facts = {}
    for name in ("euclidean", "mahalanobis"):
        distance = DISTANCES[name]
        apply = fitted_map(study, distance.recipe(view.metric_settings)).apply
        shade, size = np.linalg.norm(apply(steps)[1:] - apply(steps)[0], axis=1)
        facts[f"{name} weight"] = (size / shade) ** 2
        facts[f"{name} accuracy"] = accuracy_on_new_rows(view, name)
        ring = line(*ellipse(SIZE_REACH * size / shade, SIZE_REACH), colour_of(distance), 4)
        marks.append(ring | {"name": distance.label, "dash": name != "euclidean", "glides": True})
    shown = picture(
        "Points equally far from the centre",
        scale("shade (standardised)", -1.9, 1.9),
        scale("size (standardised)", -1.9, 1.9),
        marks,
        equal=True,
    )
    recorded = (
        "While the table records size once, Euclidean distance is fair to both:"
        if copies == 1
        else f"The table records size in {copies} columns (think of centimetres, then inches), and "
        "Euclidean distance adds up every column. So"
    )
    text = (
        f"Shade decides the class; size does not. {recorded} size weighs "
        f"**{facts['euclidean weight']:.1f}×** as much as shade, and accuracy is "
        f"**{facts['euclidean accuracy']:.1%}**.\n\n"
        "Mahalanobis distance divides by the covariance"
        f"{', which sees that copies are one thing' if copies > 1 else ''}. Size weighs "
        f"**{facts['mahalanobis weight']:.1f}×**, and accuracy is "
        f"**{facts['mahalanobis accuracy']:.1%}**."
    )
    caption = (
        "A ring that is stretched sideways reaches across the class bands for its neighbours. "
        f"Accuracy is that of {view.k}-NN on {len(new):,} new rows, made in the same way as these "
        f"{len(study.X)}. The explorer scores these {len(study.X)} alone, so its figure is rougher."
    )
    return Outcome([shown], caption, text, view, facts)


LESSON = Lesson(
    topic="Correlation",
    claim="Correlated features get counted twice",
    formula="distance^{2} = v_{shade}^{2} + c v_{size}^{2}",
    symbols="This is Euclidean distance. v is the difference of two rows, and c counts the "
    "columns that record size.",
    control="Columns that record size, c",
    choices={str(copies): copies for copies in range(1, MAX_ECHOES + 1)},
    first_choice=3,
    run=run,
    page="neighbours",
)
