"""Negative eigenvalues and clipping."""

from dataclasses import replace

from metricviz.examples.generated import NOISE_LEVELS, noisy_response
from metricviz.explore.closed_form import PairChoice, projected
from metricviz.explore.closed_form_pictures import (
    eigenvalue_picture,
    regression_picture,
    spelled_loss,
)
from metricviz.explore.sequence import follow_pairs
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.table.roles import Role, changes_for
from metricviz.views.built_in import built_in_source, built_in_study
from metricviz.views.view import View
from metricviz.wording import counted, rounded


def run(noise: float, draw: int) -> Outcome:
    view = View(data="uneven-units", draw=draw)
    target = {noisy_response(noise): Role.TARGET}
    view = replace(view, roles=changes_for(built_in_source(view), target, targets_given=True))
    study, choice = built_in_study(view), PairChoice(None, 0)
    found = follow_pairs(study, choice, "clip")
    facts = {
        "negative": found.fit.n_negative,
        "before clipping": found.fit.loss,
        "optimal": projected(study, choice, "optimal").relative_loss,
        "clipped": found.fit.repaired.relative_loss,
    }
    pictures = [
        regression_picture(found, "The fitted distance of each pair"),
        eigenvalue_picture(found, "The eigenvalues of B"),
    ]
    if not noise:
        lead = "Point at a dot to read its distance."
    elif found.fit.n_negative and found.fitted.min() >= 0:
        lead = "So much noise lifts every pair's distance, and none of these falls below zero."
    else:
        lead = "Point at a dot to see which eigenvalue pulls it down."
    caption = (
        f"{lead} {len(found.fit.wanted)} of the pairs are drawn, on square-root scales; the "
        "eigenvalues' scale is logarithmic. The loss is the fit's squared error: 0 is perfect, "
        "and 1 is nothing learned."
    )
    text = (
        "The last lesson fitted a matrix B. Each of its eigenvalues says how much a difference in "
        "one direction adds to the squared distance.\n\n"
    )
    if n_negative := found.fit.n_negative:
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
            f"loss is **{spelled_loss(facts['before clipping'])}**. Add noise."
        )
    return Outcome(pictures, caption, text, view, facts)


LESSON = Lesson(
    topic="Clipping",
    claim="Noise makes negative eigenvalues; clipping repairs them, at a price",
    formula="B = QΔQ^{T}  →  Q max(Δ, 0) Q^{T}",
    symbols="Q holds B's directions, and Δ its eigenvalues. For two rows with the difference v, "
    "v^{T}Bv is the fitted squared distance and t the wanted one.",
    control="Noise, over the target's own spread",
    choices={f"{level:g}": level for level in NOISE_LEVELS},
    first_choice=2,
    run=run,
    page="closed-form",
)
