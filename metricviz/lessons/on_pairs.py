"""The lessons on a distance that is learned from pairs of rows."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import pdist

from metricviz.charts.groups import group_dots
from metricviz.charts.picture import INK, dots, picture, scale
from metricviz.core.pairs import count_pairs
from metricviz.examples.catalogue import SYNTHETIC
from metricviz.examples.generated import MAX_IRRELEVANT, NOISE_LEVELS, noisy_response
from metricviz.explore import closed_form_pictures as drawn
from metricviz.explore.closed_form import ALL_PAIRS, follow_pairs, projected, recovery_error
from metricviz.lessons.lesson import Lesson, Outcome, accuracy, with_role
from metricviz.study.distances import DISTANCES
from metricviz.study.fitting import fitted_map
from metricviz.study.scores import held_out
from metricviz.table.roles import Role, changes_for
from metricviz.views.built_in import built_in_source, built_in_study
from metricviz.views.view import View
from metricviz.wording import counted, joined, rounded

FITS = {"all": "closed_form_optimal", "near": "local"}


def regress_on_pairs(size: int, draw: int) -> Outcome:
    view = View(data=SYNTHETIC, draw=draw, features=size, responses=size, standardise=False)
    study = built_in_study(view)
    found = follow_pairs(study, ALL_PAIRS, "clip")
    A, error = found.repaired.components, recovery_error(study, ALL_PAIRS, "clip") or 0.0
    pictures = [
        drawn.rows_picture(found, "Each pair of rows …", f"{count_pairs(view.rows):,} pairs"),
        drawn.regression_picture(found, "… is one dot of a regression", with_euclidean=True),
    ]
    caption = (
        f"Point at a dot to find its two rows. {len(found.wanted)} of the pairs are drawn, on "
        "square-root scales. A dot on the dashed line has just the distance that it should."
    )
    weights = (
        f"With {size} features, each pair gives **{count_pairs(size + 1)} numbers** like these"
    )
    if size == 2:
        spelled = joined([rounded(weight) for weight in (A.T @ A)[np.triu_indices(2)]])
        weights = f"Each pair gives the three numbers below. Their weights are **{spelled}**"
    text = (
        "We want two rows to be as far apart as their targets are. Euclidean distance misses, as "
        f"the grey dots show.\n\n{weights}, and ordinary least squares finds the weights, as in "
        "any regression.\n\n"
        "A hidden matrix made these targets, so the true weights are known. Their recovery is "
        f"**{drawn.spelled_recovery(error)}**."
    )
    return Outcome(pictures, caption, text, view, {"error": error})


REGRESSION = Lesson(
    topic="Regression",
    claim="A metric is a linear regression on pairs",
    formula="t ≈ v^{T}Bv = B_{11} v_{1}^{2} + B_{12} 2v_{1}v_{2} + B_{22} v_{2}^{2}",
    symbols="v is the difference of two rows, t the squared distance between their targets, and "
    "B the matrix of weights.",
    control="Features",
    choices={str(size): size for size in range(2, 11)},
    first_choice=0,
    run=regress_on_pairs,
    page="closed-form",
)


def clip(noise: float, draw: int) -> Outcome:
    view = View(data="uneven-units", draw=draw)
    target = {noisy_response(noise): Role.TARGET}
    view = replace(view, roles=changes_for(built_in_source(view), target, targets_given=True))
    study = built_in_study(view)
    found = follow_pairs(study, ALL_PAIRS, "clip")
    facts = {
        "negative": found.n_negative,
        "before clipping": found.loss,
        "optimal": projected(study, ALL_PAIRS, "optimal").loss,
        "clipped": found.repaired.loss,
    }
    pictures = [
        drawn.regression_picture(found, "The fitted distance of each pair"),
        drawn.eigenvalue_picture(found, "The eigenvalues of B"),
    ]
    if not noise:
        lead = "Point at a dot to read its distance."
    elif found.n_negative and found.fitted.min() >= 0:
        lead = "So much noise lifts every pair's distance, and none of these falls below zero."
    else:
        lead = "Point at a dot to see which eigenvalue pulls it down."
    caption = (
        f"{lead} {len(found.wanted)} of the pairs are drawn, on square-root scales; the "
        "eigenvalues' scale is logarithmic. The loss is the fit's squared error: 0 is perfect, "
        "and 1 is nothing learned."
    )
    text = (
        "The last lesson fitted a matrix B. Each of its eigenvalues says how much a difference in "
        "one direction adds to the squared distance.\n\n"
    )
    if n_negative := found.n_negative:
        text += (
            f"Chasing the noise gives B **{counted(n_negative, 'negative eigenvalue')}**. "
            "Rows that differ that way get nearer, and their squared distance can be below "
            "zero.\n\nClipping sets those eigenvalues to zero. The loss rises from "
            f"**{rounded(facts['before clipping'])}** to **{rounded(facts['clipped'])}**, where "
            f"the best valid B has {rounded(facts['optimal'])}."
        )
    else:
        text += (
            "With no noise the fit finds the true B. It has **no negative eigenvalue**, and its "
            f"loss is **{drawn.spelled_loss(facts['before clipping'])}**. Add noise."
        )
    return Outcome(pictures, caption, text, view, facts)


CLIPPING = Lesson(
    topic="Clipping",
    claim="Noise makes negative eigenvalues; clipping repairs them, at a price",
    formula="B = QΔQ^{T}  →  Q max(Δ, 0) Q^{T}",
    symbols="Q holds B's directions, and Δ its eigenvalues. For two rows with the difference v, "
    "v^{T}Bv is the fitted squared distance and t the wanted one.",
    control="Noise, over the target's own spread",
    choices={f"{level:g}": level for level in NOISE_LEVELS},
    first_choice=2,
    run=clip,
    page="closed-form",
)


def fit_near_pairs(n_irrelevant: int, draw: int) -> Outcome:
    unused = (f"irrelevant {n}" for n in range(n_irrelevant + 1, MAX_IRRELEVANT + 1))
    view = with_role(View(data="chequerboard", draw=draw), unused, Role.ASIDE)
    study = built_in_study(view)
    points = study.X[study.folds.rows]
    wanted = 2 * pdist(study.dataset.targets.values[:, None], "hamming")
    facts, pictures = {"guess": accuracy(view, None)}, []
    for pairs, name in FITS.items():
        recipe = DISTANCES[name].recipe(view.metric_settings)
        fitted = pdist(fitted_map(study, recipe).apply(study.X), "sqeuclidean")
        # The loss is taken at the distance's best overall scale, which changes no neighbour.
        facts[f"{pairs} loss"] = 1 - (fitted @ wanted) ** 2 / (fitted @ fitted * (wanted @ wanted))
        facts[f"{pairs} accuracy"] = score = accuracy(view, name)
        wrong = points[held_out(study, recipe).row_scores[view.k - 1] == 0]
        rings = dots(wrong[:, 0], wrong[:, 1], INK, 11, hollow=True, width=1.2, name="Wrong")
        pictures.append(
            picture(
                f"Fitted to {pairs} pairs",
                scale("position 1", -2.1, 2.1, bare=True),
                scale("position 2", -2.1, 2.1, bare=True),
                [*group_dots(study, points, 6), rings],
                note=f"{score:.0%} right; guessing gets {facts['guess']:.0%}",
            )
        )
    caption = "A ring is a hidden row that its neighbours get wrong. The noise is not drawn."
    text = (
        f"Two features make a chequerboard, and **{n_irrelevant} more** are noise. Most pairs are "
        "far apart, and a far row is as likely a classmate as not. So a fit to all pairs cannot "
        f"tell which features matter, and gets **{facts['all accuracy']:.0%}** right.\n\n"
        "The local metric fits only near pairs, which are all that kNN looks at. Its loss over all "
        f"pairs is worse ({facts['near loss']:.2f} against {facts['all loss']:.2f}), but it gets "
        f"**{facts['near accuracy']:.0%}** right."
    )
    return Outcome(pictures, caption, text, view, facts)


NEAR_PAIRS = Lesson(
    topic="Near pairs",
    claim="Fitting near pairs finds better neighbours than fitting all pairs",
    formula="min_{B} Σ_{near pairs} (v^{T}Bv − t)^{2}",
    symbols="v is the difference of two rows, t the squared distance that they should have, and B "
    "the matrix of weights. The loss is this sum over all pairs, where 1 is nothing learned.",
    control="Irrelevant features",
    choices={str(count): count for count in range(2, MAX_IRRELEVANT + 1, 2)},
    first_choice=1,
    run=fit_near_pairs,
    page="compare",
    first_step=1,  # step 0 would be no irrelevant feature, where there is nothing to mislead
)
