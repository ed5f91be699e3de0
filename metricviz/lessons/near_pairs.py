"""Near pairs against all pairs."""

import numpy as np

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.explanation import fitted_map
from metricviz.analysis.view import View
from metricviz.core.arrays import row_dots
from metricviz.evaluation.distances import DISTANCES
from metricviz.figures.chart import Chart, axis, dots, figure, marker_of
from metricviz.lessons.lesson import Lesson, Outcome, accuracy, without
from metricviz.tables.generated import MAX_IRRELEVANT

SHOWN = {"euclidean": "top center", "closed_form_optimal": "bottom center", "local": "top center"}


def run(n_irrelevant: int, draw: int) -> Outcome:
    unused = (f"irrelevant {n}" for n in range(n_irrelevant + 1, MAX_IRRELEVANT + 1))
    view = without(View(data="chequerboard", draw=draw), unused)
    study = built_in_study(view)
    pairs = np.column_stack(np.triu_indices(len(study.X), 1))
    wanted = study.dataset.targets.squared_distances(pairs)
    facts, traces = {}, []
    for name, position in SHOWN.items():
        distance = DISTANCES[name]
        mapped = fitted_map(study, distance.recipe(view.metric_settings)).apply(study.X)
        differences = mapped[pairs[:, 0]] - mapped[pairs[:, 1]]
        fitted = row_dots(differences, differences)
        # At each distance's best overall scale, which changes no neighbour.
        loss = float(1 - (fitted @ wanted) ** 2 / ((fitted @ fitted) * (wanted @ wanted)))
        facts[f"{name} loss"], facts[f"{name} accuracy"] = loss, accuracy(view, name)
        traces.append(
            dots(
                [loss],
                [facts[f"{name} accuracy"]],
                marker_of(distance, 20),
                mode="markers+text",
                text=[distance.label],
                textposition=position,
                cliponaxis=False,
                hovertemplate="loss %{x:.3f}, accuracy %{y:.0%}<extra></extra>",
            )
        )
    chart = Chart(
        "Fit against neighbours",
        figure(
            traces,
            height=400,
            xaxis=axis("loss over all pairs (lower fits better)", range=[0.5, 0.85]),
            yaxis=axis("held-out kNN accuracy", range=[0.35, 1.08], tickformat=".0%"),
        ),
        "The best fit is furthest left, the best neighbours are highest: they need not coincide.",
    )
    text = (
        "The classes form a chequerboard in two features, so a far row is as likely a classmate as "
        "not. Most pairs are far pairs, and they steer the closed form. It fits them best, with a "
        f"loss of **{facts['closed_form_optimal loss']:.3f}**, and its accuracy is "
        f"**{facts['closed_form_optimal accuracy']:.0%}**.\n\n"
        "kNN only ever looks at near pairs. The local metric solves its least squares on those. "
        f"Its loss over all pairs is **{facts['local loss']:.3f}**, and its accuracy "
        f"**{facts['local accuracy']:.0%}**."
    )
    return Outcome(chart, text, view, facts)


LESSON = Lesson(
    topic="Near pairs",
    claim="Fitting all distances is not finding good neighbours: why near pairs win",
    formula=r"\min_B\sum_{(i,j)\ \text{near}}\left(v_{ij}^\top Bv_{ij}-t_{ij}\right)^2",
    control="Irrelevant features",
    choices={str(count): count for count in range(0, MAX_IRRELEVANT + 1, 2)},
    first_choice=2,
    run=run,
    page="compare",
)
