"""The closed form in four pictures, which mark the same pair, and its matrix."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from metricviz.charts.chart import ALERT, NEUTRAL, Chart, Spec, feature_matrix
from metricviz.charts.groups import group_dots, point_groups
from metricviz.charts.picture import (
    BLUE,
    INK,
    boxes,
    dots,
    labels,
    line,
    pair_marks,
    picture,
    scale,
    spanning,
)
from metricviz.core.arrays import Floats
from metricviz.core.spectrum import total_spectrum
from metricviz.estimators.parts import Indicators
from metricviz.explore.closed_form import MAX_ROWS, FollowedPairs, map_and_truth
from metricviz.study.distances import MetricSettings
from metricviz.study.naming import own_names
from metricviz.study.study import Study, once_per_table
from metricviz.table.pairs import PairList, PairMatrix
from metricviz.table.target import ClassTarget, Target
from metricviz.wording import abridged, rounded

MAX_MATRIX_FEATURES = 64
NAME_LENGTH = 20
EXACT = 1e-9  # a loss or an error under this is rounding
DECADES = 4  # of eigenvalues, on each side of zero

_TAKE = (
    "v = x_{i} − x_{j},   t = ‖y_{i} − y_{j}‖^{2}",
    "x is a row's features and y its target. For rows i and j, v is their difference, and t is "
    "the squared distance that they should have.",
)
_FIT = (
    "min_{B} Σ (v^{T}Bv − t)^{2}",
    "B has a weight for every two features, and least squares finds them. The loss is this sum "
    "over Σt^{2}: 0 is perfect, and 1 is nothing learned.",
)
_REPAIR = {
    "clip": (
        "B = QΔQ^{T},   Δ_{+} = max(Δ, 0)",
        "Q holds B's directions and Δ its eigenvalues. Clipping lengthens distances, so the loss "
        "may exceed 1, but kNN needs only their order.",
    ),
    "optimal": (
        "QΔ_{+}Q^{T} = the best B with Δ ≥ 0",
        "Q holds B's directions and Δ its eigenvalues. The optimal repair fits the pairs again, "
        "and allows no negative one.",
    ),
}
_USE = (
    "A = √Δ_{+} Q^{T},   distance = ‖Av‖",
    "The matrix A moves each row x to Ax. Ordinary distance there is the learned one. The score "
    "is on rows hidden from the fit.",
)
_TAKE_FROM_MATRIX = (
    _TAKE[0],
    "x is a row's features, and y its place in a map of your matrix. The map smooths "
    "your values, so t is only roughly their square.",
)
_ON_GIVEN_PAIRS = [
    (
        "v = x_{i} − x_{j}",
        "x is a row's features, and v the difference of rows i and j. t is the square of your "
        "distance, or else 0 for alike and 1 for unlike.",
    ),
    (
        "t ≈ v^{T}Bv + c",
        "B has a weight for every two features, and c is a constant. The loss is the squared "
        "error over Σt^{2}, so 0 is perfect.",
    ),
    _REPAIR["clip"],
    _USE,
]


def formulas(target: Target, projection: str) -> list[tuple[str, str]]:
    """One for each picture, with a sentence that names its symbols."""
    if isinstance(target, PairList):
        return _ON_GIVEN_PAIRS
    return [_TAKE if target.names else _TAKE_FROM_MATRIX, _FIT, _REPAIR[projection], _USE]


def spelled_loss(loss: float) -> str:
    return "0" if loss < EXACT else rounded(loss, 2)


def spelled_recovery(error: float) -> str:
    if error < EXACT:
        return "exact"
    return "under 1% off" if error < 0.01 else f"{error:,.0%} off"


def rows_picture(found: FollowedPairs, title: str, note: str) -> Spec:
    study = found.study
    names = [
        [
            name if len(name := own_names(study)[row]) <= NAME_LENGTH else f"Row {row + 1}"
            for row in study.dataset.rows[side]
        ]
        for side in found.pairs.T
    ]
    by_column = pd.DataFrame(found.differences.T**2).groupby(np.array(study.feature_owners)).sum()
    columns = [abridged(column, NAME_LENGTH) for column in by_column.idxmax()]
    cloud, ends = _cloud(found, lambda X: X, title, note)
    words = "{0} and {1} differ most in “{2}”. {4}, so t = {3}."
    return cloud | pair_marks(
        ends, words, *names, columns, found.wanted, _reasons(found), label="v"
    )


def _reasons(found: FollowedPairs) -> list[str]:
    """Words that lead up to each wanted distance."""
    target, gaps = found.study.dataset.target, np.sqrt(found.wanted)
    if isinstance(target, PairMatrix):
        given = target.distances[*found.pairs.T]
        return [
            f"You gave them {rounded(value)}, and the map {rounded(gap)}"
            for value, gap in zip(given, gaps, strict=True)
        ]
    if isinstance(target, PairList):
        if target.judged:
            return [f"You judged them {'unlike' if gap else 'alike'}" for gap in gaps]
        return [f"You gave them {rounded(gap)}" for gap in gaps]
    if isinstance(target, ClassTarget):
        return ["Their classes differ" if gap else "They are of one class" for gap in gaps]
    if len(target.names) > 1:
        return [f"Their targets are {rounded(gap)} apart" for gap in gaps]
    return [
        f"Their targets are {' and '.join(map(target.spell, both))}"
        for both in found.study.dataset.targets.values[found.pairs]
    ]


def mapped_picture(found: FollowedPairs, title: str, note: str = "") -> Spec:
    A = found.repaired.components
    cloud, ends = _cloud(found, lambda X: X @ A.T, title, note)
    final = np.sum((found.differences @ A.T) ** 2, axis=1)
    words = "Now they are ‖Av‖² = {0} apart, where t = {1}."
    return cloud | pair_marks(ends, words, final, found.wanted, label="Av")


def _cloud(
    found: FollowedPairs, move: Callable[[Floats], Floats], title: str, note: str
) -> tuple[Spec, Floats]:
    """The moved rows in their two widest directions, and the pairs' ends there."""
    study, drawn = found.study, found.study.folds.rows[:MAX_ROWS]
    moved = move(study.X[np.r_[drawn, found.pairs.ravel()]])
    spectrum = total_spectrum(moved[: len(drawn)])
    shares = np.pad(spectrum.eigenvalues / spectrum.eigenvalues.sum(), (0, 2))
    flat = np.pad(spectrum.top(2).coordinates(moved), ((0, 0), (0, 2)))[:, :2]
    # The groups rise to the right and upwards, so that like fits are not each other's mirror.
    signs = np.where(point_groups(study)[1][: len(drawn)] @ flat[: len(drawn)] < 0, -1, 1)
    flat *= signs / (flat[:, 0].std() or 1.0)
    x, y = (spanning(f"direction {i + 1}: {shares[i]:.0%}", flat[:, i], bare=True) for i in (0, 1))
    marks = group_dots(study, flat[: len(drawn)], 6, glides=True)
    return picture(title, x, y, marks, note=note), flat[len(drawn) :].reshape(-1, 2, 2)


def regression_picture(found: FollowedPairs, title: str, with_euclidean: bool = False) -> Spec:
    """On square-root scales, or the few far pairs would squeeze all others into a corner."""
    levels, fitted = np.unique(found.wanted), found.fitted
    top = np.sqrt(levels[-1]) or 1.0
    low, high = -0.6 * top, 1.45 * top
    x = np.sqrt(found.wanted)
    ticks = [0.0, *(float(f"{(share * top) ** 2:.1g}") for share in (0.42, 0.85))]
    across = scale("wanted, t", -0.05 * top, 1.06 * top)
    perfect = [0, top], [0, top]
    if len(levels) <= 2:  # as for classes: the dots are spread sideways, to be seen
        x = x + np.random.default_rng(0).uniform(-0.3, 0.3, len(x)) * top
        ticks, across = levels.tolist(), scale("wanted, t", -0.4 * top, 1.4 * top)
        perfect = np.array([-0.35, 0.35, np.nan, 0.65, 1.35]) * top, [0, 0, 0, top, top]

    def height(values: Floats) -> Floats:
        return np.clip(np.sign(values) * np.sqrt(np.abs(values)), 0.96 * low, 0.98 * high)

    y, negative = height(fitted), fitted < -EXACT * top**2
    (left, right), is_all = across["range"], found.in_fit.all()
    kinds = [
        ("Not in the fit", ~found.in_fit, {"size": 4, "opacity": 0.3}),
        (
            "Pair" if is_all else "In the fit",
            found.in_fit,
            {"size": 5.5 if is_all else 9, "opacity": 0.75 if is_all else 1},
        ),
    ]
    marks = [
        boxes(left, right, low, 0, ALERT, opacity=0.09),
        labels(right, 0, ["below zero"], colour=ALERT, anchor="end", dx=-4, dy=12),
        line(*perfect, INK, 1.5, dash=True, opacity=0.7),
    ]
    if with_euclidean:
        plain = np.sum(found.differences**2, axis=1)
        plain *= plain @ found.wanted / (plain @ plain)
        marks.append(dots(x, height(plain), NEUTRAL, 5, name="Euclidean, rescaled", opacity=0.5))
    for name, chosen, style in kinds:
        for colour, side in [(BLUE, ~negative), (ALERT, negative)]:
            mark = dots(np.where(chosen & side, x, np.nan), y, colour, **style)
            is_named = colour == BLUE and chosen.any()
            marks.append(mark | {"glides": True} | ({"name": name} if is_named else {}))
    marks[2]["name"] = "Perfect"
    loss, term = spelled_loss(found.loss), "vᵀBv" if found.constant is None else "vᵀBv + c"
    spelled = [(np.sqrt(tick), rounded(tick)) for tick in ticks]
    below = [(-at, f"−{words}") for at, words in spelled if 0 < at < -low]
    return picture(
        title,
        across | {"ticks": spelled},
        scale(f"fitted, {term}", low, high, ticks=below + spelled),
        marks,
        note=f"loss {loss}; {negative.sum()} of {len(x)} below zero",
    ) | pair_marks(
        np.column_stack([x, y])[:, None],
        "The fit gives them " + term + " = {0}, where t = {1}{2}.",
        np.where(np.abs(fitted) < EXACT * top**2, 0, fitted),
        found.wanted,
        ["" if is_in else ", but it never saw this pair" for is_in in found.in_fit],
    )


def eigenvalue_picture(found: FollowedPairs, title: str) -> Spec:
    values, largest = found.raw.eigenvalues, np.abs(found.raw.eigenvalues).max() or 1.0
    power = 10.0 ** np.floor(np.log10(largest))

    def height(eigenvalues: Floats) -> Floats:
        return np.arcsinh(eigenvalues / power * 10**DECADES)

    numbers, reach = np.arange(1, len(values) + 1), float(height(np.array(30 * power)))
    bars = [
        boxes(numbers - 0.5, numbers + 0.5, 0, height(part), colour, glides=True) | style
        for part, colour, style in [
            (np.maximum(values, 0), BLUE, {"name": "As fitted", "opacity": 0.55}),
            (np.minimum(values, 0), ALERT, {"name": "Negative", "opacity": 0.75}),
        ]
    ]
    steps = np.column_stack([numbers - 0.5, numbers + 0.5]).ravel()
    after = line(
        steps, height(found.repaired.eigenvalues).repeat(2), INK, name="After", glides=True
    )
    ticks = power * np.array([-1, -0.01, 0, 0.01, 1])
    terms, n_negative = found.terms, found.n_negative
    # A pair is marked on the eigenvalue that takes most from it or, if none does, that adds most.
    own = terms.argmin(axis=1) if n_negative else terms.argmax(axis=1)
    words = "All of their {0} comes from positive eigenvalues, and most from the ringed one."
    if n_negative:
        words = (
            "Positive eigenvalues give them {0}. Negative ones, led by the ringed one, take {1}."
        )
    loss = f"; loss after: {spelled_loss(found.repaired.loss)}"
    return picture(
        title,
        scale("largest first", 0.3, 1.04 * len(values) + 0.7, whole=True),
        scale("eigenvalue", -reach, reach, ticks=[(height(tick), rounded(tick)) for tick in ticks]),
        [*bars, after],
        note=f"{n_negative:,} of {len(values):,} negative{loss}",
    ) | pair_marks(
        np.column_stack([numbers[own], height(values[own])])[:, None],
        words,
        np.maximum(terms, 0).sum(axis=1),
        np.maximum(-terms, 0).sum(axis=1),
    )


@once_per_table
def matrix_charts(study: Study, choice: MetricSettings, projection: str) -> list[Chart]:
    """B on its heaviest features, of those that the user knows by name, and then any true B."""
    (A, true), encoder = map_and_truth(study, choice, projection), study.encoder
    levelled = [name for name, part in encoder.parts_.items() if isinstance(part, Indicators)]
    named = np.flatnonzero(np.isin(encoder.owners_, [*study.dataset.numbers, *levelled]))
    if not len(named):
        return []
    heaviest = np.argsort(-np.sum(A[:, named] ** 2, axis=0), kind="stable")[:MAX_MATRIX_FEATURES]
    shown = np.sort(named[heaviest])
    B, names = A[:, shown].T @ A[:, shown], np.take(study.feature_names, shown).tolist()
    caption = "A diagonal cell weighs one feature's difference; the others weigh two together."
    if len(shown) < A.shape[1]:
        caption += (
            f" Shown: the heaviest {len(shown)} numbers and categories, of {A.shape[1]:,} features."
        )
    units = "standardised" if true is None and study.scoring.standardise else "the columns' own"
    limit = np.abs(B if true is None else true).max()
    charts = [
        Chart(
            f"The learned B, in {units} units",
            feature_matrix(B, names, limit, true is None),
            caption,
        )
    ]
    if true is not None:
        drawn = feature_matrix(true[np.ix_(shown, shown)], names, limit)
        charts.append(Chart("The true B, ĀĀᵀ", drawn, "This matrix made the targets."))
    return charts
