"""Near pairs against all pairs."""

import numpy as np
from scipy.spatial.distance import pdist

from metricviz.charts.groups import point_groups
from metricviz.charts.picture import INK, dots, group_dots, picture, scale
from metricviz.core.arrays import Floats
from metricviz.examples.generated import MAX_IRRELEVANT
from metricviz.lessons.lesson import Lesson, Outcome, accuracy_on_new_rows, new_rows, with_role
from metricviz.study.distances import DISTANCES, Recipe
from metricviz.study.fitting import fitted_map
from metricviz.study.scores import held_out
from metricviz.study.study import Study
from metricviz.table.roles import Role
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View

SHOWN = {"closed_form_optimal": "Fitted to all pairs", "local": "Fitted to near pairs"}


def run(n_irrelevant: int, draw: int) -> Outcome:
    unused = (f"irrelevant {n}" for n in range(n_irrelevant + 1, MAX_IRRELEVANT + 1))
    view = with_role(View(data="chequerboard", draw=draw), unused, Role.ASIDE)
    study = built_in_study(view)
    points, groups = study.X[study.folds.rows], point_groups(study)
    pairs = np.column_stack(np.triu_indices(len(study.X), 1))
    wanted = study.dataset.targets.squared_distances(pairs)
    new = new_rows(view.data, draw)
    facts, pictures = {"guess": new["class"].value_counts(normalize=True).max()}, []
    for name, title in SHOWN.items():
        recipe = DISTANCES[name].recipe(view.metric_settings)
        facts[f"{name} loss"] = _all_pairs_loss(study, recipe, wanted)
        facts[f"{name} accuracy"] = score = accuracy_on_new_rows(view, name)
        wrong = points[held_out(study, recipe).row_scores[view.k - 1] == 0]
        rings = dots(wrong[:, 0], wrong[:, 1], INK, 11, hollow=True, width=1.2, name="Wrong")
        pictures.append(
            picture(
                title,
                scale("position 1", -2.1, 2.1, bare=True),
                scale("position 2", -2.1, 2.1, bare=True),
                [*group_dots(points, groups, 6), rings],
                note=f"{score:.0%} right; guessing gets {facts['guess']:.0%}",
            )
        )
    caption = (
        "A ring is a row that its neighbours get wrong. The irrelevant features are not drawn. "
        f"Accuracy is that of {view.k}-NN on {len(new):,} new rows, made in the same way."
    )
    text = (
        f"The classes form a chequerboard in two features, and **{n_irrelevant} irrelevant "
        "features** are pure noise. A far row is as likely a classmate as not, and most pairs are "
        "far pairs. So the closed form cannot tell which features matter, and gives the irrelevant "
        f"ones a say. It fits all pairs best, with a loss of "
        f"**{facts['closed_form_optimal loss']:.2f}**, but its accuracy is "
        f"**{facts['closed_form_optimal accuracy']:.0%}**.\n\n"
        "kNN only ever looks at near pairs. The local metric solves its least squares on those, "
        "where the irrelevant features plainly do not help. Its loss over all pairs is worse, "
        f"**{facts['local loss']:.2f}**, and its accuracy is **{facts['local accuracy']:.0%}**."
    )
    return Outcome(pictures, caption, text, view, facts)


def _all_pairs_loss(study: Study, recipe: Recipe | None, wanted: Floats) -> float:
    """At the distance's best overall scale, which changes no neighbour."""
    fitted = pdist(fitted_map(study, recipe).apply(study.X), "sqeuclidean")
    return float(1 - (fitted @ wanted) ** 2 / ((fitted @ fitted) * (wanted @ wanted)))


LESSON = Lesson(
    topic="Near pairs",
    claim="Fitting all distances is not finding good neighbours: why near pairs win",
    formula="min_{B} Σ_{near pairs} (v^{T}Bv − t)^{2}",
    symbols="v is the difference of two rows, t the squared distance that they should have, and B "
    "the matrix of weights. The loss is this sum over all pairs: 1 is nothing learned.",
    control="Irrelevant features",
    choices={str(count): count for count in range(2, MAX_IRRELEVANT + 1, 2)},
    first_choice=1,
    run=run,
    page="compare",
    first_step=1,  # step 0 would be no irrelevant feature, where there is nothing to mislead
)
