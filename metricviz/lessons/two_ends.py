"""The two ends of λ, and top-k."""

from dataclasses import replace

import numpy as np

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.scores import held_out
from metricviz.analysis.shrinkage import shape_of, shrinkage
from metricviz.analysis.view import View
from metricviz.evaluation.distances import DISTANCES
from metricviz.evaluation.scores import shared_neighbours
from metricviz.figures.chart import ACCENT, Chart, Spec, axis, figure, line, marker_of
from metricviz.figures.palette import colour_of
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.wording import rounded


def run(penalty: float, draw: int) -> Outcome:
    view = View(data="fading", draw=draw, standardise=False, penalty=penalty)
    study, settings = built_in_study(view), view.metric_settings
    spectrum = shrinkage(study, shape_of(settings)).kept
    dimension = spectrum.effective_dimension(penalty)
    top = max(round(dimension), 1)
    penalized = DISTANCES["penalized_mahalanobis"]
    found = held_out(study, penalized.recipe(settings)).neighbours
    others = {
        "mahalanobis": DISTANCES["mahalanobis"].recipe(settings),
        "euclidean": None,
        "top k": penalized.recipe(replace(settings, penalty=0.0, n_components=top)),
    }
    facts = {
        name: shared_neighbours(found, held_out(study, recipe).neighbours)[view.k - 1].mean()
        for name, recipe in others.items()
    }

    numbers = np.arange(1, len(spectrum.eigenvalues) + 1)
    traces = []
    for name, weights, width in [
        ("mahalanobis", spectrum.weights(0), 1.5),
        ("euclidean", np.sqrt(spectrum.eigenvalues), 1.5),
        ("penalized_mahalanobis", spectrum.weights(penalty), 4),
    ]:
        distance = DISTANCES[name]
        marker = marker_of(distance, 6 + int(width))
        style: Spec = {"name": distance.label, "mode": "lines+markers", "marker": marker}
        traces.append(line(numbers, weights / weights[0], colour_of(distance), width, **style))
    edge = [0.5, top + 0.5, top + 0.5, numbers[-1] + 0.5]
    traces.append(line(edge, [1, 1, 0, 0], ACCENT, 2, "dash", name=f"Top {top}"))
    chart = Chart(
        "The spread that each component is given",
        figure(
            traces,
            height=400,
            xaxis=axis("component, largest first", dtick=1),
            yaxis=axis("weight, relative to the first", range=[-0.04, 1.06]),
        ),
        "The thick curve slides from the flat line to the falling one; top-k cuts it off sharply.",
    )
    text = (
        "Mahalanobis gives every component the same spread. Euclidean leaves each as it came. "
        f"At λ = {rounded(penalty)}, **{facts['mahalanobis']:.0%}** of the nearest neighbours are "
        f"Mahalanobis's and **{facts['euclidean']:.0%}** are Euclid's.\n\n"
        f"The squared weights add up to an effective dimension of **{dimension:.1f}**"
    )
    if dimension < 1:
        text += (
            ": no component is evened out any more. Top-k has no such end; it can only drop them."
        )
    else:
        text += (
            f". Keeping just the top {top} at full weight makes a like choice with a hard edge, "
            f"and shares **{facts['top k']:.0%}** of the neighbours."
        )
    return Outcome(chart, text, view, facts)


LESSON = Lesson(
    topic="λ and top-k",
    claim="λ runs from Mahalanobis to Euclidean, and top-k is its hard-edged cousin",
    formula=r"w_j=\sqrt{\frac{d_j}{d_j+\lambda}}",
    control="λ",
    choices={rounded(10.0**power): 10.0**power for power in range(-2, 7)},
    first_choice=4,
    run=run,
    page="shrinkage",
)
