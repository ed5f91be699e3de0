"""Which row is the oddest depends on λ."""

import numpy as np

from metricviz.analysis.rows.unusual import own_oddness
from metricviz.core.arrays import Floats
from metricviz.figures.chart import ALERT, NEUTRAL, ellipse
from metricviz.figures.picture import ACCENT, BLUE, dots, labels, line, picture, scale
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from metricviz.wording import rounded

PENALTIES = (0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)
DEAR, LARGE = "Mill West", "Harbour East"
COLOURS = {DEAR: ALERT, LARGE: BLUE}
DRAWN = ("staff hours", "rent")
ENCLOSED_SHARE = 0.9


def run(penalty: float, draw: int) -> Outcome:
    view = View(data="cafes", draw=draw, penalty=penalty, panel="direction")
    study = built_in_study(view)
    names = study.dataset.source.frame["café"].tolist()
    rows = {name: names.index(name) for name in COLOURS}
    paths = np.array([own_oddness(study, value).scores for value in PENALTIES]).T
    scores = paths[:, PENALTIES.index(penalty)]
    ranks = {name: int(np.sum(scores >= scores[row])) for name, row in rows.items()}

    points = study.X[:, [study.feature_names.index(name) for name in DRAWN]]
    (x, y), (ring_x, ring_y) = points.T, _outline(points, penalty)
    plane = picture(
        "Two of the columns",
        scale(f"{DRAWN[0]} (standardised)", -3, 5.2),
        scale(f"{DRAWN[1]} (standardised)", -3, 5.2),
        [
            line(ring_x, ring_y, ACCENT, 2.5, fill=0.1, glides=True),
            dots(x, y, NEUTRAL, 5),
            *(dots(x[row], y[row], COLOURS[name], 11) for name, row in rows.items()),
            *(
                labels(x[row], y[row], [name], colour=COLOURS[name], bold=True)
                | {"anchor": "end", "dx": -6, "dy": -12}
                for name, row in rows.items()
            ),
        ],
        equal=True,
    )
    others = np.pad(np.delete(paths, list(rows.values()), 0), [(0, 0), (0, 1)])
    span = [-1, 1.08 * paths.max()]
    along = np.tile([*PENALTIES, np.nan], len(others))
    curves = picture(
        "How odd each café is",
        scale("λ", PENALTIES[0] / 1.5, PENALTIES[-1] * 1.5, log=True),
        scale("score (a typical row: 0)", span[0], span[1]),
        [
            line(along, others.ravel(), NEUTRAL, 1, opacity=0.35),
            *(
                line(PENALTIES, paths[row], COLOURS[name], 3, name=name)
                for name, row in rows.items()
            ),
            line(penalty, span, ACCENT, glides=True),
            dots(penalty, scores[list(rows.values())], ACCENT, 10, glides=True),
        ],
    )
    text = (
        f"{LARGE} is a very large café, with everything in proportion. {DEAR} is of ordinary size, "
        "but pays more rent than its size explains.\n\n"
        "A small λ evens out all directions, so a short step off the trend counts for much. A "
        "large λ leaves only plain remoteness. "
        f"At λ = {rounded(penalty)}, counting from the oddest of the {len(names)}, {DEAR} is "
        f"**number {ranks[DEAR]}** and {LARGE} is **number {ranks[LARGE]}**.\n\n"
        "No one λ is right for both. So the Unusual rows page tries several at once, and gives "
        "each row its highest score."
    )
    caption = (
        f"The ring joins points that are equally far from the centre, and holds "
        f"{ENCLOSED_SHARE:.0%} of the cafés. The scores use all {study.X.shape[1]} columns."
    )
    facts = {f"{name} rank": rank for name, rank in ranks.items()}
    return Outcome([plane, curves], caption, text, view, facts)


def _outline(points: Floats, penalty: float) -> Floats:
    values, vectors = np.linalg.eigh(points.T @ points + penalty * np.eye(2))
    root = vectors * np.sqrt(values) @ vectors.T
    radius = np.quantile(np.linalg.norm(np.linalg.solve(root, points.T), axis=0), ENCLOSED_SHARE)
    return root @ ellipse(radius, radius)


LESSON = Lesson(
    topic="Odd rows",
    claim="Odd in which direction? λ decides which row is the oddest",
    formula="distance^{2} = Σ_{j} Δ_{j}^{2} / (d_{j} + λ)",
    control="λ",
    choices={rounded(value): value for value in PENALTIES},
    first_choice=0,
    run=run,
    page="unusual",
)
