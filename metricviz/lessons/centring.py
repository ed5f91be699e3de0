"""Centring."""

from dataclasses import replace

import numpy as np

from metricviz.charts.chart import ALERT, NEUTRAL
from metricviz.charts.groups import point_groups
from metricviz.charts.picture import group_dots, picture, scale, segments
from metricviz.lessons.lesson import Lesson, Outcome, accuracy
from metricviz.study.distances import DISTANCES
from metricviz.study.scores import held_out
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View

DISTANCE = DISTANCES["penalized_mahalanobis"]


def run(centre: bool, draw: int) -> Outcome:
    view = View(data="far-from-zero", draw=draw, standardise=False, penalty=1.0, center=centre, k=1)
    study = built_in_study(view)
    views = {flag: replace(view, center=flag) for flag in (True, False)}
    nearest = {
        flag: held_out(study, DISTANCE.recipe(other.metric_settings)).neighbours[:, 0]
        for flag, other in views.items()
    }
    facts = {
        "changed": float(np.mean(nearest[True] != nearest[False])),
        "centred accuracy": accuracy(views[True], DISTANCE.name),
        "uncentred accuracy": accuracy(views[False], DISTANCE.name),
    }

    points, groups = study.X[study.folds.rows], point_groups(study)
    ends, wrong = points[nearest[centre]], groups.codes != groups.codes[nearest[centre]]
    (left, bottom), (right, top) = points.min(axis=0) - 0.2, points.max(axis=0) + 0.2
    shown = picture(
        "Each row, joined to its nearest held-out neighbour",
        scale("brightness", left, right),
        scale("tint", bottom, top),
        [
            segments(points, ends, NEUTRAL, 1, glides=True),
            segments(points[wrong], ends[wrong], ALERT, 4, name="To the other class"),
            *group_dots(points, groups),
        ],
        note=f"{wrong.sum()} of {len(points)} are wrong",
    )
    caption = "A thick link crosses into a band of the other class, and is a wrong prediction."
    text = (
        f"Brightness is about {points[:, 0].mean():.0f} in every row, and says nothing of the "
        "class. Centring subtracts each column's mean before the spread is measured.\n\n"
    )
    if centre:
        text += (
            "Centred, brightness gets as much say as tint, and accuracy is "
            f"**{facts['centred accuracy']:.0%}**."
        )
    else:
        text += (
            "Without it, that large mean counts as spread, so the metric all but ignores "
            f"brightness. The nearest neighbour changes for **{facts['changed']:.0%}** of the "
            f"rows, and accuracy goes from {facts['centred accuracy']:.0%} to "
            f"**{facts['uncentred accuracy']:.0%}**. Had the class depended on brightness, it "
            "would go the other way."
        )
    return Outcome([shown], caption, text, view, facts)


LESSON = Lesson(
    topic="Centring",
    claim="Centring changes the neighbours, and can hurt",
    formula="X^{T}X = X_{c}^{T}X_{c} + n m m^{T}",
    symbols="X holds the n rows, m is their mean, and X_{c} is X less that mean. The distance "
    "divides by X^{T}X, so a direction in which it is large counts for little.",
    control="Columns",
    choices={"Centred": True, "Not centred": False},
    first_choice=0,
    run=run,
    page="shrinkage",
)
