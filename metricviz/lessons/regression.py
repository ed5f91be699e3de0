"""A metric as a regression on pairs."""

import numpy as np

from metricviz.examples.catalogue import SYNTHETIC
from metricviz.examples.synthetic import make_synthetic
from metricviz.explore.closed_form import PairChoice, raw_fit, recovery_error
from metricviz.explore.closed_form_pictures import (
    regression_picture,
    rows_picture,
    spelled_recovery,
)
from metricviz.explore.sequence import follow_pairs
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from metricviz.wording import joined, rounded


def run(size: int, draw: int) -> Outcome:
    view = View(data=SYNTHETIC, draw=draw, features=size, responses=size, standardise=False)
    study, choice = built_in_study(view), PairChoice(None, 0)
    found, error = follow_pairs(study, choice, "clip"), recovery_error(study, choice, "clip") or 0.0
    problem, A = raw_fit(study, choice).fit.problem, found.fit.repaired.components
    true_A = make_synthetic(view.rows, size, random_state=draw).A_bar.T
    turned = float(np.linalg.norm(A - true_A) / np.linalg.norm(true_A))
    facts = {"B error": error, "A error": turned}
    pictures = [
        rows_picture(found, "Each pair of rows…", f"{problem.n_pairs:,} pairs"),
        regression_picture(found, "…is one dot of a regression", with_euclidean=True),
    ]
    caption = (
        f"Point at a dot to find its two rows. {len(found.fit.wanted)} of the pairs are drawn, on "
        "square-root scales. A dot on the dashed line has just the distance that it should."
    )
    weights = f"With {size} features, each pair gives **{problem.n_unknowns} numbers** like these"
    if size == 2:
        spelled = joined([rounded(weight) for weight in (A.T @ A)[np.triu_indices(2)]])
        weights = f"Each pair gives the three numbers below. Their weights are **{spelled}**"
    text = (
        "We want two rows to be as far apart as their targets are. Euclidean distance misses, as "
        f"the grey dots show.\n\n{weights}, and ordinary least squares finds the weights, as in "
        "any regression.\n\n"
        "A hidden matrix made these targets, so the true weights are known. Their recovery is "
        f"**{spelled_recovery(error)}**. The hidden matrix itself stays **{facts['A error']:.0%}** "
        "off, as turning all the rows changes no distance."
    )
    return Outcome(pictures, caption, text, view, facts)


LESSON = Lesson(
    topic="Regression",
    claim="A metric is a linear regression on pairs",
    formula="t ≈ v^{T}Bv = B_{11} v_{1}^{2} + B_{12} 2v_{1}v_{2} + B_{22} v_{2}^{2}",
    symbols="v is the difference of two rows, t the squared distance between their targets, and "
    "B the matrix of weights.",
    control="Features",
    choices={str(size): size for size in range(2, 11)},
    first_choice=0,
    run=run,
    page="closed-form",
)
