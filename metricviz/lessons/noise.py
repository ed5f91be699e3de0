"""Noise under an inverted covariance."""

from metricviz.charts.chart import ALERT, Spec
from metricviz.charts.picture import BLUE, boxes, picture, scale
from metricviz.core.arrays import Floats
from metricviz.examples.generated import SIGNAL_DIRECTIONS
from metricviz.explore.shrinkage import shape_of, shrinkage
from metricviz.lessons.lesson import Lesson, Outcome, accuracy
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from metricviz.wording import rounded

SIGNAL, NOISE = slice(SIGNAL_DIRECTIONS), slice(SIGNAL_DIRECTIONS, None)


def run(penalty: float, draw: int) -> Outcome:
    view = View(data="faint-noise", draw=draw, penalty=penalty)
    result = shrinkage(built_in_study(view), shape_of(view.metric_settings))
    eigenvalues = result.kept.eigenvalues
    shares = result.kept.weights(penalty) ** 2 / result.kept.effective_dimension(penalty)
    facts = {
        "noise in the data": eigenvalues[NOISE].sum() / eigenvalues.sum(),
        "noise in the distance": shares[NOISE].sum(),
        "accuracy": accuracy(view, "penalized_mahalanobis"),
    }
    pictures = [
        _slices("What the data's variance is made of", eigenvalues / eigenvalues.sum()),
        _slices("What the distance is made of", shares),
    ]
    caption = (
        f"Each slice is one principal direction: only the first {SIGNAL_DIRECTIONS} know the class."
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
    return Outcome(pictures, caption, text, view, facts)


def _slices(title: str, shares: Floats) -> Spec:
    starts, ends = shares.cumsum() - shares, shares.cumsum()
    marks = [
        boxes(starts[part], ends[part], 0, 1, colour, name=name, glides=True)
        for name, part, colour in [("Signal", SIGNAL, BLUE), ("Noise", NOISE, ALERT)]
    ]
    axes = scale("share", 0, 1, percent=True), scale("", -0.05, 1.05, bare=True)
    return picture(title, *axes, marks, note=f"{shares[NOISE].sum():.0%} noise")


LESSON = Lesson(
    topic="Noise",
    claim="Inverting the covariance blows up noise; λ stops it",
    formula="distance^{2} = Σ_{j} v_{j}^{2} / (d_{j} + λ)",
    symbols="v_{j} is the difference of two rows along principal direction j. The eigenvalue d_{j} "
    "is the data's spread that way, and the penalty λ is added to each.",
    control="λ",
    choices={rounded(value): float(value) for value in (0, 3, 10, 30, 100, 300, 1000, 3000)},
    first_choice=0,
    run=run,
    page="shrinkage",
    layout="above",
)
