"""The two ends of λ, and top-k."""

from dataclasses import replace

import numpy as np

from metricviz.charts.chart import NEUTRAL, colour_of
from metricviz.charts.picture import ACCENT, BLUE, dots, line, picture, scale
from metricviz.explore.shrinkage import shape_of, shrinkage
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.study.distances import DISTANCES
from metricviz.study.scores import held_out, shared_neighbours
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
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
    facts["dimension"] = dimension

    weights, spreads = spectrum.weights(penalty), np.sqrt(spectrum.eigenvalues)
    numbers, moving = np.arange(1, len(weights) + 1), {"glides": True}
    edge = [0.5, top + 0.5, top + 0.5, numbers[-1] + 0.5]
    euclidean = spreads / spreads[0] * weights[0]
    marks = [
        line(numbers, 1, colour_of(DISTANCES["mahalanobis"]), name="Mahalanobis"),
        line(numbers, euclidean, NEUTRAL, name="Euclidean, scaled to match", **moving),
        line(numbers, weights, BLUE, 4, name="Penalized", **moving),
        dots(numbers, weights, BLUE, 10, **moving),
    ]
    if dimension >= 1:
        marks.append(line(edge, [1, 1, 0, 0], ACCENT, dash=True, name=f"Top {top}", **moving))
    shown = picture(
        "The spread that each component is given",
        scale("component, largest first", 0.5, numbers[-1] + 0.5, whole=True),
        scale("weight w", -0.04, 1.06),
        marks,
        note=f"effective dimension {rounded(dimension, 2)} of {len(weights)}",
    )
    caption = (
        "The thick curve sinks from the flat line until it has Euclid's shape. Only its shape "
        "decides the neighbours: scaling all weights alike changes none."
    )
    text = (
        "Mahalanobis gives every component the same spread. Euclidean leaves each as it came. "
        f"At λ = {rounded(penalty)}, **{facts['mahalanobis']:.0%}** of the nearest neighbours are "
        f"Mahalanobis's and **{facts['euclidean']:.0%}** are Euclid's.\n\n"
        f"The squared weights count the components that are evened out. "
        f"They add up to an effective dimension of **{rounded(dimension, 2)}**"
    )
    if dimension < 1:
        text += (
            ": not even one component is evened out. Top-k has no such end; it can only drop them."
        )
    else:
        text += (
            f". Top-k spends about as much with a hard edge: full weight for the top {top}, and "
            f"none for any other. It shares **{facts['top k']:.0%}** of the neighbours."
        )
    return Outcome([shown], caption, text, view, facts)


LESSON = Lesson(
    topic="λ and top-k",
    claim="λ runs from Mahalanobis to Euclidean, and top-k is its hard-edged cousin",
    formula="w_{j} = √( d_{j} / (d_{j} + λ) )",
    symbols="w_{j} is the weight of principal component j. The eigenvalue d_{j} is the data's "
    "spread along it, and the penalty λ is added to each.",
    control="λ",
    choices={rounded(10.0**power): 10.0**power for power in range(-2, 7)},
    first_choice=4,
    run=run,
    page="shrinkage",
)
