"""Negative eigenvalues and clipping."""

from dataclasses import replace

import numpy as np

from metricviz.analysis.metrics.closed_form import PairChoice, projected, raw_fit
from metricviz.core.arrays import Floats
from metricviz.evaluation.distances import BY_PROJECTION
from metricviz.figures.chart import ALERT, NEUTRAL, Spec
from metricviz.figures.palette import colour_of
from metricviz.figures.picture import (
    INK,
    boxes,
    labels,
    line,
    picture,
    scale,
)
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.tables.generated import NOISE_LEVELS, noisy_response
from metricviz.tables.roles import Role, changes_for
from metricviz.views.built_in import built_in_source, built_in_study
from metricviz.views.view import View
from metricviz.wording import counted, rounded

FINEST = 1e-3  # the axis of eigenvalues is logarithmic on both sides of zero, down to about this


def run(noise: float, draw: int) -> Outcome:
    view = View(data="uneven-units", draw=draw)
    target = {noisy_response(noise): Role.TARGET}
    view = replace(view, roles=changes_for(built_in_source(view), target, targets_given=True))
    raw_units, standardised = built_in_study(replace(view, standardise=False)), built_in_study(view)
    choice = PairChoice(view.pairs, view.seed)
    raw = raw_fit(standardised, choice)
    losses = {
        "before clipping": raw.relative_loss,
        "optimal": projected(raw_units, choice, "optimal").relative_loss,
        "clipped, standardised": projected(standardised, choice, "clip").relative_loss,
        "clipped, raw units": projected(raw_units, choice, "clip").relative_loss,
    }
    losses = {name: round(loss, 9) for name, loss in losses.items()}

    pictures = [_spectrum(raw.eigenvalues), _losses(losses)]
    caption = (
        "Bars under zero are what clipping removes, here on standardised features. "
        "The losses show what that costs."
    )
    text = (
        f"Least squares does not know that B should be a metric. At noise {noise:g} it gives "
        f"**{counted(raw.fit.n_negative, 'negative eigenvalue')}**, and a loss of "
        f"{rounded(losses['before clipping'])}.\n\n"
        "Clipping moves B to the nearest valid matrix, but what is nearest depends on the units. "
        f"The loss becomes **{rounded(losses['clipped, standardised'])}** on standardised features "
        f"and **{rounded(losses['clipped, raw units'])}** in raw units. The optimal projection "
        f"looks at the pairs instead, and gives {rounded(losses['optimal'])} in any units."
    )
    if not raw.fit.n_negative:
        text = (
            "Least squares does not know that B should be a metric. But with no noise it finds the "
            "true B, which is one: there are **no negative eigenvalues**, and the loss is 0.\n\n"
            "So clipping has nothing to repair, and costs **nothing** in any units. Add noise."
        )
    facts = losses | {"negative": raw.fit.n_negative, "largest": raw.eigenvalues.max()}
    return Outcome(pictures, caption, text, view, facts)


def _spectrum(values: Floats) -> Spec:
    def height(eigenvalues: Floats) -> Floats:
        return np.arcsinh(eigenvalues / FINEST)

    numbers, ticks = np.arange(1, len(values) + 1), np.array([-1, -0.01, 0, 0.01, 1])
    bars = [
        boxes(numbers - 0.38, numbers + 0.38, 0, height(part), colour, name=name, glides=True)
        for name, part, colour in [
            ("Kept", np.maximum(values, 0), NEUTRAL),
            ("Clipped", np.minimum(values, 0), ALERT),
        ]
    ]
    low, high = height(np.array([-5, 10]))
    spelled = list(zip(height(ticks), map(rounded, ticks), strict=True))
    return picture(
        "The eigenvalues of B",
        scale("largest first", 0.4, len(values) + 0.6, whole=True),
        scale("signed log scale", low, high, ticks=spelled),
        [*bars, line([0.4, len(values) + 0.6], 0, INK, 1)],
    )


def _losses(losses: dict[str, float]) -> Spec:
    clip, optimal = colour_of(BY_PROJECTION["clip"]), colour_of(BY_PROJECTION["optimal"])
    values, places = list(losses.values()), np.arange(len(losses))
    bars = [
        boxes(0, value, place - 0.36, place + 0.36, colour, glides=True)
        for place, value, colour in zip(places, values, [NEUTRAL, optimal, clip, clip], strict=True)
    ]
    numbers = labels(values, places, list(map(rounded, values)), anchor="start", dx=6, glides=True)
    return picture(
        "The loss",
        scale("1 is nothing learned", 0, max(1, 1.5 * max(values))),
        scale("", len(losses) - 0.4, -0.6, ticks=list(enumerate(losses))),
        [*bars, numbers],
    )


LESSON = Lesson(
    topic="Clipping",
    claim="Noise makes negative eigenvalues; clipping repairs them, at a price "
    "that depends on units",
    formula="B = QΔQ^{T}  →  Q max(Δ, 0) Q^{T}",
    control="Noise in the response, against its own spread",
    choices={f"{level:g}": level for level in NOISE_LEVELS},
    first_choice=2,
    run=run,
    page="closed-form",
)
