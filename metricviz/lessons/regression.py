"""A metric as a regression on pairs."""

import numpy as np
import plotly.graph_objects as go
from scipy.linalg import orthogonal_procrustes

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.closed_form import PairChoice, projected, raw_fit
from metricviz.analysis.view import View
from metricviz.core.arrays import Floats
from metricviz.figures.chart import Chart, Spec, axis, figure, note
from metricviz.figures.matrices import signed_cells
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.tables.examples import SYNTHETIC
from metricviz.tables.synthetic import make_synthetic
from metricviz.wording import rounded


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
    panels = [("Fitted B", B), ("True ĀĀᵀ", true_B), ("Fitted A", A), ("True Āᵀ", true_A)]
    chart = Chart(
        "The fit beside the truth",
        _four_matrices(panels),
        "The two matrices on top are the same; the two below differ by a turn or a mirror.",
    )
    opening = f"With {size} features, B has {problem.n_unknowns} unknowns."
    if size == 2:
        opening = (
            "With two features, a squared distance is a weighted sum of three numbers that each "
            f"pair supplies. The weights come out as {rounded(B[0, 0])}, {rounded(B[0, 1])} and "
            f"{rounded(B[1, 1])}."
        )
    text = (
        f"A hidden matrix Ā made the responses: Y = XĀ. {opening} They are found by ordinary "
        f"least squares over the {problem.n_pairs:,} pairs of "
        f"rows, and match ĀĀᵀ to a relative error of **{rounded(facts['B error'], 1)}**.\n\n"
        f"The map A is another matter: it is **{facts['A error']:.0%}** off. Turning or mirroring "
        "a cloud changes no distance, so pairs cannot tell. Undo that, and the error is "
        f"**{rounded(facts['A error after rotation'], 1)}**."
    )
    return Outcome(chart, text, view, facts)


def _error(found: Floats, true: Floats) -> float:
    return float(np.linalg.norm(found - true) / np.linalg.norm(true))


def _four_matrices(panels: list[tuple[str, Floats]]) -> go.Figure:
    traces, notes, axes = [], [], Spec()
    for place, (title, values) in enumerate(panels):
        row, column = divmod(place, 2)
        limit = max(np.abs(matrix).max() for _, matrix in panels[2 * row : 2 * row + 2])
        x, y = (f"{name}{place + 1 if place else ''}" for name in "xy")
        numbers = np.arange(1, len(values) + 1)
        traces.append(
            signed_cells(values, limit, x=numbers, y=numbers, xaxis=x, yaxis=y, showscale=False)
        )
        bare = {"showticklabels": False, "showgrid": False}
        axes[f"xaxis{x[1:]}"] = axis(
            "feature" if row else "", domain=[0.54 * column, 0.54 * column + 0.46], anchor=y, **bare
        )
        axes[f"yaxis{y[1:]}"] = axis(
            "" if column else ("feature", "output")[row],
            domain=[0.53 - 0.53 * row, 0.93 - 0.53 * row],
            anchor=x,
            autorange="reversed",
            **bare,
        )
        notes.append(note(title, 0.5, 1, xref=f"{x} domain", yref=f"{y} domain", yanchor="bottom"))
    return figure(traces, height=400, annotations=notes, **axes)


LESSON = Lesson(
    topic="Regression",
    claim="A metric is a linear regression on pairs",
    formula=r"v^\top Bv=B_{11}v_1^2+B_{12}\,2v_1v_2+B_{22}v_2^2",
    control="Features",
    choices={str(size): size for size in range(2, 11)},
    first_choice=0,
    run=run,
    page="closed-form",
)
