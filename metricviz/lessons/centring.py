"""Centring."""

from dataclasses import replace

import numpy as np

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.points import point_groups
from metricviz.analysis.scores import held_out
from metricviz.analysis.view import View
from metricviz.evaluation.distances import DISTANCES
from metricviz.figures.chart import ALERT, NEUTRAL, Chart, axis, figure, line
from metricviz.figures.geometry import links
from metricviz.figures.points import group_traces
from metricviz.lessons.lesson import Lesson, Outcome, accuracy

DISTANCE = DISTANCES["penalized_mahalanobis"]


def run(centre: bool, draw: int) -> Outcome:
    view = View(data="far-from-zero", draw=draw, standardise=False, penalty=1.0, center=centre, k=1)
    view = replace(view, right=DISTANCE.name)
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
    traces = [
        line(*links(points[~wrong], ends[~wrong]), NEUTRAL, 1, name="Same class"),
        line(*links(points[wrong], ends[wrong]), ALERT, 4, name=f"Other class ({wrong.sum()})"),
        *group_traces(points, groups, np.arange(len(points))),
    ]
    chart = Chart(
        "Each row, joined to its nearest held-out neighbour",
        figure(traces, height=400, xaxis=axis("brightness"), yaxis=axis("tint")),
        "A thick link crosses into a band of the other class, and is a wrong prediction.",
    )
    text = (
        f"Brightness is about {points[:, 0].mean():.0f} in every row, and says nothing of the "
        "class. Without centring, that large mean counts as spread, so the metric all but ignores "
        "brightness. With centring, brightness gets as much say as tint.\n\n"
        f"The nearest neighbour changes for **{facts['changed']:.0%}** of the rows. Accuracy is "
        f"**{facts['centred accuracy']:.0%}** centred and **{facts['uncentred accuracy']:.0%}** "
        "uncentred. Had the class depended on brightness, it would go the other way."
    )
    return Outcome(chart, text, view, facts)


LESSON = Lesson(
    topic="Centring",
    claim="Centring changes the neighbours, and can hurt",
    formula=r"X^\top X=X_c^\top X_c+n\,\bar x\bar x^\top",
    control="Columns",
    choices={"Centred": True, "Not centred": False},
    first_choice=0,
    run=run,
    page="neighbours",
)
