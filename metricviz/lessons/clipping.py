"""Negative eigenvalues and clipping."""

from dataclasses import replace

from metricviz.analysis.built_in import built_in_source, built_in_study
from metricviz.analysis.closed_form import PairChoice, projected, raw_fit
from metricviz.analysis.view import View
from metricviz.evaluation.distances import BY_PROJECTION
from metricviz.figures.chart import FAINT, Chart, axis, figure
from metricviz.figures.closed_form import spectrum_traces
from metricviz.figures.palette import colour_of
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.tables.generated import NOISE_LEVELS, noisy_response
from metricviz.tables.roles import Role, changes_for
from metricviz.wording import counted, rounded


def run(noise: float, draw: int) -> Outcome:
    view = View(data="uneven-units", draw=draw, standardise=False)
    target = {noisy_response(noise): Role.TARGET}
    view = replace(view, roles=changes_for(built_in_source(view), target, targets_given=True))
    raw_units, standardised = built_in_study(view), built_in_study(replace(view, standardise=True))
    choice = PairChoice(view.pairs, view.seed)
    raw = raw_fit(standardised, choice)
    losses = {
        "before clipping": raw.relative_loss,
        "optimal": projected(raw_units, choice, "optimal").relative_loss,
        "clipped, standardised": projected(standardised, choice, "clip").relative_loss,
        "clipped, raw units": projected(raw_units, choice, "clip").relative_loss,
    }
    losses = {name: round(loss, 9) for name, loss in losses.items()}

    traces, spectrum_axis = spectrum_traces(raw, projected(standardised, choice, "clip"))
    clip, optimal = colour_of(BY_PROJECTION["clip"]), colour_of(BY_PROJECTION["optimal"])
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": list(losses.values()),
        "y": list(losses),
        "text": [rounded(loss) for loss in losses.values()],
        "textposition": "outside",
        "marker": {"color": [FAINT, optimal, clip, clip]},
        "showlegend": False,
        "hoverinfo": "skip",
        "xaxis": "x2",
        "yaxis": "y2",
    }
    reach = [0, 1.25 * max(*losses.values(), 0.1)]
    chart = Chart(
        "The spectrum of B, and the loss",
        figure(
            [*traces, bars],
            height=430,
            barmode="overlay",
            xaxis=axis("eigenvalue number (standardised)", dtick=1),
            yaxis=spectrum_axis | {"domain": [0.48, 1]},
            xaxis2=axis("loss (1 = nothing learned)", anchor="y2", range=reach),
            yaxis2=axis("", domain=[0, 0.3], anchor="x2", autorange="reversed"),
        ),
        "Bars under zero are what clipping removes; the lower bars show what that costs.",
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
    return Outcome(chart, text, view, losses | {"negative": raw.fit.n_negative})


LESSON = Lesson(
    topic="Clipping",
    claim="Noise makes negative eigenvalues; clipping repairs them, at a price "
    "that depends on units",
    formula=r"B=Q\Delta Q^\top\;\to\;Q\max(\Delta,0)\,Q^\top",
    control="Noise in the response, against its own spread",
    choices={f"{level:g}": level for level in NOISE_LEVELS},
    first_choice=2,
    run=run,
    page="closed-form",
)
