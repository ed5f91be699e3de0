"""Noise under an inverted covariance."""

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.shrinkage import shape_of, shrinkage
from metricviz.analysis.view import View
from metricviz.figures.chart import ALERT, Chart, Spec, axis, figure
from metricviz.figures.palette import colour_of
from metricviz.lessons.lesson import Lesson, Outcome, accuracy
from metricviz.tables.generated import SIGNAL_DIRECTIONS
from metricviz.wording import rounded


def run(penalty: float, draw: int) -> Outcome:
    view = View(data="faint-noise", draw=draw, penalty=penalty)
    result = shrinkage(built_in_study(view), shape_of(view.metric_settings))
    eigenvalues = result.kept.eigenvalues
    shares = result.kept.weights(penalty) ** 2 / result.kept.effective_dimension(penalty)
    signal, noise = slice(SIGNAL_DIRECTIONS), slice(SIGNAL_DIRECTIONS, None)
    facts = {
        "noise in the data": eigenvalues[noise].sum() / eigenvalues.sum(),
        "noise in the distance": shares[noise].sum(),
        "accuracy": accuracy(view, "penalized_mahalanobis"),
    }
    wholes = {"The data's variance": eigenvalues / eigenvalues.sum(), "The distance": shares}
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "showlegend": values is shares,
            "y": [whole] * len(values[part]),
            "x": values[part],
            "base": (values.cumsum() - values)[part],
            "marker": {**marker, "line": {"color": "white", "width": 1}},
            "hoverinfo": "skip",
        }
        for whole, values in wholes.items()
        for name, part, marker in [
            ("Signal", signal, Spec(color=colour_of(result.distance))),
            ("Noise", noise, Spec(color=ALERT, pattern={"shape": "/", "fillmode": "overlay"})),
        ]
    ]
    chart = Chart(
        "What the data and the distance are made of",
        figure(
            bars,
            barmode="overlay",
            xaxis=axis("share", tickformat=".0%", range=[0, 1]),
            yaxis=axis("", autorange="reversed"),
        ),
        f"Each slice is one principal direction: only the first {SIGNAL_DIRECTIONS} know the "
        "class.",
    )
    text = (
        f"{len(shares)} sensors mix {SIGNAL_DIRECTIONS} signals. Their noise is faint: "
        f"**{facts['noise in the data']:.0%}** of the variance. But inverting the covariance "
        "divides each direction by its own spread, so the faintest gets as much say as the "
        "strongest.\n\n"
        f"At λ = {rounded(penalty)}, noise makes up **{facts['noise in the distance']:.0%}** of "
        f"the distance, and accuracy is **{facts['accuracy']:.0%}**. A direction whose eigenvalue "
        "d is well under λ is divided by λ instead, and stays faint."
    )
    return Outcome(chart, text, view, facts)


LESSON = Lesson(
    topic="Noise",
    claim="Inverting the covariance blows up noise; λ stops it",
    formula=r"\text{distance}^2=\sum_j\frac{\Delta_j^2}{d_j+\lambda}",
    control="λ",
    choices={rounded(value): float(value) for value in (0, 3, 10, 30, 100, 300, 1000, 3000)},
    first_choice=0,
    run=run,
    page="shrinkage",
)
