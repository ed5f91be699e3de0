"""A metric as a regression on pairs."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from metricviz.analysis.metrics.closed_form import PairChoice, projected, raw_fit
from metricviz.core.arrays import Floats
from metricviz.figures.chart import ALERT, Spec
from metricviz.figures.picture import (
    BLUE,
    boxes,
    labels,
    picture,
    scale,
)
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.tables.examples import SYNTHETIC
from metricviz.tables.synthetic import make_synthetic
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from metricviz.wording import joined, rounded

MAX_SPELLED = 3  # features; past it a phone has no room for the numbers


def run(size: int, draw: int) -> Outcome:
    view = View(data=SYNTHETIC, draw=draw, features=size, responses=size, standardise=False)
    study, choice = built_in_study(view), PairChoice(view.pairs, view.seed)
    problem, A = raw_fit(study, choice).fit.problem, projected(study, choice, "clip").components
    true_A = make_synthetic(view.rows, size, random_state=draw).A_bar.T
    B, true_B = A.T @ A, true_A.T @ true_A
    rotation = orthogonal_procrustes(A.T, true_A.T)[0].T
    facts = {
        "B error": _error(B, true_B),
        "A error": _error(A, true_A),
        "A error after rotation": _error(rotation @ A, true_A),
    }
    pictures = [
        *_on_one_scale({"Fitted B": B, "True B": true_B}, "feature"),
        *_on_one_scale({"Fitted A": A, "True A": true_A}, "output"),
    ]
    caption = (
        "Blue is positive and red is negative. The two matrices on top are the same; the two "
        "below differ by a turn or a mirror."
    )
    opening = f"With {size} features, B has {problem.n_unknowns} unknowns."
    if size == 2:
        weights = [_spelled(B[0, 0]), _spelled(B[0, 1]), _spelled(B[1, 1])]
        opening = (
            "With two features, a squared distance is a weighted sum of three numbers that each "
            f"pair supplies. The weights come out as {joined(weights)}."
        )
    text = (
        f"A hidden matrix Ā made the responses: Y = XĀ. {opening} They are found by ordinary "
        f"least squares over the {problem.n_pairs:,} pairs of rows, and match the true "
        f"B = ĀĀ^{{T}} to a relative error of **{rounded(facts['B error'], 1)}**.\n\n"
        f"The map A is another matter: it is **{facts['A error']:.0%}** off. Turning or mirroring "
        "a cloud changes no distance, so pairs cannot tell. Undo that, and the error is "
        f"**{rounded(facts['A error after rotation'], 1)}**."
    )
    return Outcome(pictures, caption, text, view, facts)


def _spelled(value: float) -> str:
    return rounded(round(value, 2) + 0.0)


def _error(found: Floats, true: Floats) -> float:
    return float(np.linalg.norm(found - true) / np.linalg.norm(true))


def _on_one_scale(matrices: dict[str, Floats], rows_are: str) -> list[Spec]:
    limit, pictures = max(np.abs(matrix).max() for matrix in matrices.values()), []
    for title, matrix in matrices.items():
        marks = []
        for chosen, colour in [(matrix >= 0, BLUE), (matrix < 0, ALERT)]:
            (y, x), sizes = np.nonzero(chosen), np.abs(matrix[chosen]) / limit
            # Never at full strength, so that the page's own ink reads on every cell.
            marks.append(boxes(x, x + 1, y, y + 1, colour, opacities=(0.7 * sizes).round(3)))
        if len(matrix) <= MAX_SPELLED:
            y, x = np.indices(matrix.shape).reshape(2, -1) + 0.5
            marks.append(labels(x, y, list(map(_spelled, matrix.flat))))
        across = scale("feature", 0, matrix.shape[1], bare=True)
        pictures.append(picture(title, across, scale(rows_are, len(matrix), 0, bare=True), marks))
    return pictures


LESSON = Lesson(
    topic="Regression",
    claim="A metric is a linear regression on pairs",
    formula="v^{T}Bv = B_{11} v_{1}^{2} + B_{12} 2v_{1}v_{2} + B_{22} v_{2}^{2}",
    control="Features",
    choices={str(size): size for size in range(2, 11)},
    first_choice=0,
    run=run,
    page="closed-form",
    layout="square",
)
