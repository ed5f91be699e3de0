"""Near pairs against all pairs."""

import numpy as np
from scipy.spatial.distance import pdist

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.points import point_groups
from metricviz.analysis.scores import held_out
from metricviz.analysis.study import Study
from metricviz.analysis.view import View
from metricviz.core.arrays import Floats
from metricviz.evaluation.distances import DISTANCES, Recipe
from metricviz.figures.chart import ALERT, Chart, Spec, axis, dots, figure, note
from metricviz.figures.points import group_traces
from metricviz.lessons.lesson import Lesson, Outcome, accuracy, without
from metricviz.tables.generated import MAX_IRRELEVANT

SHOWN = {"closed_form_optimal": "All pairs", "local": "Near pairs"}


def run(n_irrelevant: int, draw: int) -> Outcome:
    unused = (f"irrelevant {n}" for n in range(n_irrelevant + 1, MAX_IRRELEVANT + 1))
    view = without(View(data="chequerboard", draw=draw), unused)
    study = built_in_study(view)
    points, groups = study.X[study.folds.rows], point_groups(study)
    pairs = np.column_stack(np.triu_indices(len(study.X), 1))
    wanted = study.dataset.targets.squared_distances(pairs)
    facts, traces, notes, axes = {}, [], [], Spec()
    for side, (name, title) in enumerate(SHOWN.items()):
        recipe = DISTANCES[name].recipe(view.metric_settings)
        facts[f"{name} loss"] = loss = _all_pairs_loss(study, recipe, wanted)
        facts[f"{name} accuracy"] = score = accuracy(view, name)
        wrong = points[held_out(study, recipe).row_scores[view.k - 1] == 0]
        x, y = ("x2", "y2") if side else ("x", "y")
        panel = Spec(xaxis=x, yaxis=y, showlegend=not side)
        ring = {"color": ALERT, "symbol": "circle-open", "size": 12, "line": {"width": 1.5}}
        traces += group_traces(points, groups, np.arange(len(points)), size=5, **panel)
        traces.append(dots(wrong[:, 0], wrong[:, 1], ring, name="Wrong", hoverinfo="skip", **panel))
        label = f"<b>{title}</b><br>loss {loss:.2f}, {score:.1%} right"
        notes.append(note(label, 0.5, 1, xref=f"{x} domain", yref=f"{y} domain", yanchor="bottom"))
        bare = Spec(showticklabels=False, showgrid=False, range=[-2.1, 2.1])
        domain = [0.53 * side, 0.53 * side + 0.47]
        axes[f"xaxis{x[1:]}"] = axis("position 1", domain=domain, anchor=y, **bare)
        axes[f"yaxis{y[1:]}"] = axis(
            "" if side else "position 2", domain=[0, 0.86], anchor=x, **bare
        )
    chart = Chart(
        "Held-out mistakes under two fits",
        figure(traces, height=400, annotations=notes, **axes),
        "A ring is a row that its neighbours get wrong; the irrelevant features are not drawn.",
    )
    text = (
        "The classes form a chequerboard in two features, so a far row is as likely a classmate as "
        "not. Most pairs are far pairs, and they steer the closed form. It fits them best, with a "
        f"loss of **{facts['closed_form_optimal loss']:.2f}**, and its accuracy is "
        f"**{facts['closed_form_optimal accuracy']:.1%}**.\n\n"
        "kNN only ever looks at near pairs. The local metric solves its least squares on those. "
        f"Its loss over all pairs is **{facts['local loss']:.2f}**, and its accuracy "
        f"**{facts['local accuracy']:.1%}**."
    )
    return Outcome(chart, text, view, facts)


def _all_pairs_loss(study: Study, recipe: Recipe | None, wanted: Floats) -> float:
    """At the distance's best overall scale, which changes no neighbour."""
    fitted = pdist(fitted_map(study, recipe).apply(study.X), "sqeuclidean")
    return float(1 - (fitted @ wanted) ** 2 / ((fitted @ fitted) * (wanted @ wanted)))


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
