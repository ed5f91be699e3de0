"""Repeated subjects, and folds that keep them apart."""

from dataclasses import replace

import numpy as np

from metricviz.charts.chart import ALERT, NEUTRAL
from metricviz.charts.picture import ACCENT, BLUE, boxes, dots, line, picture, scale
from metricviz.lessons.lesson import Lesson, Outcome, accuracy, with_role
from metricviz.study.scores import held_out
from metricviz.table.roles import Role
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View

NEIGHBOURS = (1, 3, 5, 7, 9, 11, 15)


def run(k: int, draw: int) -> Outcome:
    view = View(data="visits", draw=draw, k=k)
    shuffled, grouped = (with_role(view, ["code"], role) for role in (Role.ASIDE, Role.GROUP))
    study = built_in_study(shuffled)
    patients = study.dataset.source.frame["code"].to_numpy()[study.folds.rows]
    own = patients[held_out(study, None).neighbours[:, : NEIGHBOURS[-1]]] == patients[:, None]
    seen, new = (
        [accuracy(replace(way, k=count), "euclidean") for count in NEIGHBOURS]
        for way in (shuffled, grouped)
    )
    at = NEIGHBOURS.index(k)
    facts = {"own votes": own[:, :k].mean(), "shuffled": seen[at], "grouped": new[at]}
    facts["guess"] = accuracy(shuffled, None)

    ranks, shares = np.arange(1, k + 1), own[:, :k].mean(axis=0)
    voters = picture(
        "Who votes, with shuffled folds",
        scale("neighbour", 0.4, NEIGHBOURS[-1] + 0.6, whole=True),
        scale("", 0, 1, percent=True),
        [
            boxes(ranks - 0.45, ranks + 0.45, 0, shares, ALERT, name="The same patient"),
            boxes(ranks - 0.45, ranks + 0.45, shares, 1, NEUTRAL, name="Another", opacity=0.4),
        ],
    )
    scores = picture(
        "Accuracy",
        scale("k", 0, NEIGHBOURS[-1] + 1, whole=True),
        scale("", 0.35, 1, percent=True),
        [
            line(NEIGHBOURS, seen, ALERT, 3, name="Shuffled"),
            line(NEIGHBOURS, new, BLUE, 3, name="By patient"),
            line([0, NEIGHBOURS[-1] + 1], facts["guess"], NEUTRAL, dash=True, name="Guessing"),
            line(k, [new[at], seen[at]], ACCENT, glides=True),
            dots(k, [new[at], seen[at]], ACCENT, 11, glides=True),
        ],
    )
    n_patients = len(set(patients))
    text = (
        f"{n_patients} patients came {len(patients) // n_patients} times each. Shuffled folds put "
        "a patient's visits on both sides, so a held-out visit finds the patient's other visits: "
        f"they cast **{facts['own votes']:.0%}** of the votes, and accuracy is "
        f"**{facts['shuffled']:.0%}**.\n\n"
        "A new patient has no other visits. Folds that hold out whole patients (grouped "
        f"cross-validation) give **{facts['grouped']:.0%}**, where guessing gives "
        f"{facts['guess']:.0%}.\n\n"
        "So give a subject's code the role **group**. Rows that are close in time flatter in the "
        "same way, and the role **time** keeps them apart."
    )
    caption = (
        "Each bar shows how often a hidden visit's first, second, third … neighbour is the same "
        "patient. The distance is Euclidean, and the patient's code is not a feature."
    )
    return Outcome([voters, scores], caption, text, shuffled, facts)


LESSON = Lesson(
    topic="Folds",
    claim="Shuffled folds flatter neighbours",
    formula="patient(i) = patient(j)  ⇒  fold(i) = fold(j)",
    symbols="i and j are rows. A fold is a part of the table that is hidden, and then predicted "
    "from the rest.",
    control="Neighbours, k",
    choices={str(k): k for k in NEIGHBOURS},
    first_choice=2,
    run=run,
    page="compare",
)
