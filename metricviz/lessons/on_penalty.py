"""The lessons on Mahalanobis distance and its penalty λ."""

from dataclasses import replace

import numpy as np

from metricviz.charts.chart import ALERT, NEUTRAL, Spec, colour_of, ellipse
from metricviz.charts.groups import group_dots
from metricviz.charts.picture import (
    ACCENT,
    BLUE,
    INK,
    boxes,
    dots,
    line,
    picture,
    scale,
    segments,
)
from metricviz.core.arrays import Floats
from metricviz.examples.generated import MAX_ECHOES, SIGNAL_DIRECTIONS, bumps, true_wave
from metricviz.explore.shrinkage import whole_spectrum
from metricviz.lessons.lesson import Lesson, Outcome, accuracy, with_role
from metricviz.study.distances import DISTANCES
from metricviz.study.fitting import fitted_map
from metricviz.study.scores import held_out, shared_neighbours
from metricviz.table.roles import Role
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from metricviz.wording import rounded

PENALIZED = DISTANCES["penalized_mahalanobis"]
SIZE_REACH = 0.45  # of each drawn neighbourhood, in standard deviations
SIGNAL, NOISE = slice(SIGNAL_DIRECTIONS), slice(SIGNAL_DIRECTIONS, None)
EIGENVALUE = "d_{j} is the eigenvalue of X^{T}X, which is n − 1 times the variance that way."


def count_twice(copies: int, draw: int) -> Outcome:
    unused = (f"size, unit {n}" for n in range(copies + 1, MAX_ECHOES + 1))
    view = with_role(View(data="echoes", draw=draw, right="mahalanobis"), unused, Role.ASIDE)
    study = built_in_study(view)
    marks = group_dots(study, study.X[study.folds.rows])
    # One standard deviation more of shade, and of size, which moves all its copies at once.
    steps = np.array([[0.0] * (copies + 1), [1.0] + [0.0] * copies, [0.0] + [1.0] * copies])
    facts = {}
    for name in ("euclidean", "mahalanobis"):
        distance = DISTANCES[name]
        apply = fitted_map(study, distance.recipe(view.metric_settings)).apply
        shade, size = np.linalg.norm(apply(steps)[1:] - apply(steps)[0], axis=1)
        facts[f"{name} weight"] = (size / shade) ** 2
        facts[f"{name} accuracy"] = accuracy(view, name)
        ring = line(*ellipse(SIZE_REACH * size / shade, SIZE_REACH), colour_of(distance), 4)
        marks.append(ring | {"name": distance.label, "dash": name != "euclidean", "glides": True})
    shown = picture(
        "Points equally far from the centre",
        scale("shade (standardised)", -1.9, 1.9),
        scale("size (standardised)", -1.9, 1.9),
        marks,
        equal=True,
    )
    recorded = (
        "While the table records size once, Euclidean distance is fair to both:"
        if copies == 1
        else f"The table records size in {copies} columns (think of centimetres, then inches), and "
        "Euclidean distance adds up every column. So"
    )
    text = (
        f"Shade decides the class; size does not. {recorded} size weighs "
        f"**{facts['euclidean weight']:.1f}×** as much as shade, and accuracy is "
        f"**{facts['euclidean accuracy']:.0%}**.\n\n"
        "Mahalanobis distance divides by the covariance"
        f"{', which sees that copies are one thing' if copies > 1 else ''}. Size weighs "
        f"**{facts['mahalanobis weight']:.1f}×**, and accuracy is "
        f"**{facts['mahalanobis accuracy']:.0%}**."
    )
    caption = (
        "A ring that is stretched sideways reaches across the class bands for its neighbours. "
        f"Accuracy is that of {view.k}-NN on {len(study.X)} hidden rows, so a point or two is luck."
    )
    return Outcome([shown], caption, text, view, facts)


COUNTED_TWICE = Lesson(
    topic="Correlation",
    claim="Correlated features get counted twice",
    formula="distance^{2} = v_{shade}^{2} + c v_{size}^{2}",
    symbols="This is Euclidean distance. v is the difference of two rows, and c counts the "
    "columns that record size.",
    control="Columns that record size, c",
    choices={str(copies): copies for copies in range(1, MAX_ECHOES + 1)},
    first_choice=3,
    run=count_twice,
    page="neighbours",
)


def blow_up_noise(penalty: float, draw: int) -> Outcome:
    view = View(data="faint-noise", draw=draw, penalty=penalty)
    spectrum = whole_spectrum(built_in_study(view), view.metric_settings)
    eigenvalues, dimension = spectrum.eigenvalues, spectrum.effective_dimension(penalty)
    shares = spectrum.weights(penalty) ** 2 / dimension
    facts = {
        "noise in the data": eigenvalues[NOISE].sum() / eigenvalues.sum(),
        "noise in the distance": shares[NOISE].sum(),
        "accuracy": accuracy(view, "penalized_mahalanobis"),
    }
    pictures = [
        _slices("What the data's variance is made of", eigenvalues / eigenvalues.sum()),
        _slices("What the distance is made of", shares),
    ]
    caption = f"Each slice is a principal direction. The first {SIGNAL_DIRECTIONS} know the class."
    text = (
        f"{len(shares)} sensors mix {SIGNAL_DIRECTIONS} signals. Their noise is faint: "
        f"**{facts['noise in the data']:.0%}** of the variance. But inverting the covariance "
        "divides each direction by its own spread, so the faintest gets as much say as the "
        "strongest.\n\n"
        f"At λ = {rounded(penalty)}, noise makes up **{facts['noise in the distance']:.0%}** of "
        f"the distance, and accuracy is **{facts['accuracy']:.0%}**. A direction whose eigenvalue "
        "d is well under λ is divided by λ instead, and stays faint. The effective dimension, "
        f"which counts the directions that have a full say, is **{rounded(dimension)}**."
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


NOISE_BLOWN_UP = Lesson(
    topic="Noise",
    claim="Inverting the covariance blows up noise; λ stops it",
    formula="distance^{2} = Σ_{j} v_{j}^{2} / (d_{j} + λ)",
    symbols="v_{j} is the difference of two rows along principal direction j, and " + EIGENVALUE,
    control="λ",
    choices={rounded(value): float(value) for value in (0, 3, 10, 30, 100, 300, 1000, 3000)},
    first_choice=0,
    run=blow_up_noise,
    page="shrinkage",
    layout="above",
)


def run_between_ends(penalty: float, draw: int) -> Outcome:
    view = View(data="fading", draw=draw, standardise=False, penalty=penalty)
    study, settings = built_in_study(view), view.metric_settings
    spectrum = whole_spectrum(study, settings)
    dimension = spectrum.effective_dimension(penalty)
    top = max(round(dimension), 1)
    found = held_out(study, PENALIZED.recipe(settings)).neighbours
    others = {
        "mahalanobis": DISTANCES["mahalanobis"].recipe(settings),
        "euclidean": None,
        "top k": PENALIZED.recipe(replace(settings, penalty=0.0, n_components=top)),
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
        "The spread that each direction is given",
        scale("direction, largest first", 0.5, numbers[-1] + 0.5, whole=True),
        scale("weight w", -0.04, 1.06),
        marks,
        note=f"effective dimension {rounded(dimension, 2)} of {len(weights)}",
    )
    caption = (
        "The thick curve sinks from the flat line until it has Euclid's shape. Only its shape "
        "decides the neighbours: scaling all weights alike changes none."
    )
    text = (
        "Mahalanobis gives every direction the same spread. Euclidean leaves each as it came. "
        f"At λ = {rounded(penalty)}, **{facts['mahalanobis']:.0%}** of the nearest neighbours are "
        f"Mahalanobis's and **{facts['euclidean']:.0%}** are Euclid's.\n\n"
        f"The squared weights count the directions that are whitened. "
        f"They add up to an effective dimension of **{rounded(dimension, 2)}**"
    )
    if dimension < 1:
        text += (
            ": not even one direction is whitened. Top-k has no such end; it can only drop them."
        )
    else:
        text += (
            f". Top-k spends about as much with a hard edge: full weight for the top {top}, and "
            f"none for any other. It shares **{facts['top k']:.0%}** of the neighbours."
        )
    return Outcome([shown], caption, text, view, facts)


TWO_ENDS = Lesson(
    topic="λ and top-k",
    claim="λ runs from Mahalanobis to Euclidean, and top-k is its hard-edged cousin",
    formula="w_{j} = √( d_{j} / (d_{j} + λ) )",
    symbols="w_{j} is the weight of principal direction j, and " + EIGENVALUE,
    control="λ",
    choices={rounded(10.0**power): 10.0**power for power in range(-2, 7)},
    first_choice=4,
    run=run_between_ends,
    page="shrinkage",
)


def centre_or_not(centre: bool, draw: int) -> Outcome:
    view = View(data="far-from-zero", draw=draw, standardise=False, penalty=1.0, center=centre, k=1)
    study = built_in_study(view)
    views = {flag: replace(view, center=flag) for flag in (True, False)}
    nearest = {
        flag: held_out(study, PENALIZED.recipe(other.metric_settings)).neighbours[:, 0]
        for flag, other in views.items()
    }
    facts = {
        "changed": float(np.mean(nearest[True] != nearest[False])),
        "centred accuracy": accuracy(views[True], PENALIZED.name),
        "uncentred accuracy": accuracy(views[False], PENALIZED.name),
    }

    points, classes = study.X[study.folds.rows], study.folds.targets.values
    ends, wrong = points[nearest[centre]], classes != classes[nearest[centre]]
    (left, bottom), (right, top) = points.min(axis=0) - 0.2, points.max(axis=0) + 0.2
    shown = picture(
        "Each row, joined to its nearest held-out neighbour",
        scale("brightness", left, right),
        scale("tint", bottom, top),
        [
            segments(points, ends, NEUTRAL, 1, glides=True),
            segments(points[wrong], ends[wrong], ALERT, 4, name="To the other class"),
            *group_dots(study, points),
        ],
        note=f"{wrong.sum()} of {len(points)} are wrong",
    )
    caption = "A thick link crosses into a band of the other class, and is a wrong prediction."
    text = (
        f"Brightness is about {points[:, 0].mean():.0f} in every row, and says nothing of the "
        "class. Centring subtracts each column's mean before the spread is measured.\n\n"
    )
    if centre:
        text += (
            "Centred, brightness gets as much say as tint, and accuracy is "
            f"**{facts['centred accuracy']:.0%}**."
        )
    else:
        text += (
            "Without it, that large mean counts as spread, so the metric all but ignores "
            f"brightness. The nearest neighbour changes for **{facts['changed']:.0%}** of the "
            f"rows, and accuracy goes from {facts['centred accuracy']:.0%} to "
            f"**{facts['uncentred accuracy']:.0%}**. Had the class depended on brightness, it "
            "would go the other way."
        )
    return Outcome([shown], caption, text, view, facts)


CENTRING = Lesson(
    topic="Centring",
    claim="Centring changes the neighbours, and can hurt",
    formula="X^{T}X = X_{c}^{T}X_{c} + n m m^{T}",
    symbols="X holds the n rows, m is their mean, and X_{c} is X less that mean. The distance "
    "divides by X^{T}X, so a direction in which it is large counts for little.",
    control="Columns",
    choices={"Centred": True, "Not centred": False},
    first_choice=0,
    run=centre_or_not,
    page="shrinkage",
)


def fit_ridge(penalty: float, draw: int) -> Outcome:
    view = View(data="wave", draw=draw, standardise=False, penalty=penalty)
    study, along = built_in_study(view), np.linspace(0, 1, 120)
    frame, spectrum = study.dataset.source.frame, whole_spectrum(study, view.metric_settings)
    y = frame["height"].to_numpy()
    move = fitted_map(study, PENALIZED.recipe(view.metric_settings)).apply
    fit = y.mean() + move(bumps(along)) @ move(study.X).T @ y
    kept, dimension = spectrum.weights(penalty) ** 2, spectrum.effective_dimension(penalty)
    facts = {"dimension": dimension, "miss": float(np.abs(fit - true_wave(along)).mean())}
    numbers = np.arange(1, len(kept) + 1)
    curves = [
        line(along, true_wave(along), NEUTRAL, dash=True, name="True wave"),
        line(along, fit, BLUE, 3.5, name="Ridge", glides=True),
        dots(frame["position"], y, INK, 6, opacity=0.7),
    ]
    pictures = [
        picture(
            "Ridge regression's fit", scale("position", 0, 1), scale("height", -2.2, 2.2), curves
        ),
        picture(
            "The distance's squared weights, which are ridge's shrinkage factors",
            scale("direction, widest first", 0.4, len(kept) + 0.6, whole=True),
            scale("d / (d + λ)", 0, 1.05),
            [boxes(numbers - 0.45, numbers + 0.45, 0, kept, BLUE, glides=True)],
        ),
    ]
    text = (
        f"{len(y)} noisy heights are regressed on {len(kept)} features, bumps along the line. "
        "Least squares trusts every direction, even the faintest, and chases the noise. Ridge "
        "regression keeps only the share d / (d + λ) of each.\n\n"
        "Those shares are the squared weights of our distance, at the same λ. They add up to "
        f"**{rounded(dimension)}**: ridge's degrees of freedom, and our effective dimension. At "
        f"λ = {rounded(penalty)}, the fit misses the wave by **{facts['miss']:.2f}** on average."
    )
    caption = (
        "No regression was run: the curve is computed from the rows as this distance moves them."
    )
    return Outcome(pictures, caption, text, view, facts)


RIDGE = Lesson(
    topic="Ridge",
    claim="The λ of this distance is the λ of ridge regression",
    formula="ŷ = X (X^{T}X + λI)^{−1} X^{T}y = Z Z^{T}y",
    symbols="X holds the centred rows, y their heights, and ŷ ridge's fit about the mean. Z holds "
    "the rows as the penalized distance moves them, and d is an eigenvalue of X^{T}X.",
    control="λ",
    choices={rounded(10.0**power): 10.0**power for power in range(-7, 3)},
    first_choice=0,
    run=fit_ridge,
    page="shrinkage",
    layout="above",
)
