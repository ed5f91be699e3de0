"""Odd rows hide each other from a plain covariance, and not from a robust one."""

import numpy as np
from scipy.stats import chi2

from metricviz.charts.chart import ALERT, NEUTRAL, Spec, ellipse
from metricviz.charts.picture import ACCENT, INK, dots, line, picture, scale
from metricviz.core.arrays import Floats, Mask, row_dots
from metricviz.core.unusual import FALSE_ALARM_RATE, Detector, sample_and_folds
from metricviz.lessons.lesson import Lesson, Outcome
from metricviz.views.built_in import built_in_source
from metricviz.views.view import View
from metricviz.wording import counted

N_CAFES = 64  # the table's first rows; the kiosks follow
N_KIOSKS = (1, 2, 4, 8, 14, 20)
RADII = np.geomspace(1, 16, 300)  # in standard deviations: where the robust ring is sought


def run(n_kiosks: int, draw: int) -> Outcome:
    view = View(data="kiosks", draw=draw)
    table = built_in_source(view).frame
    X = table.to_numpy(dtype=np.float64)[: N_CAFES + n_kiosks]
    rings = {"plain": plain_ring(X), "robust": robust_ring(X)}
    found = {name: int(outside[N_CAFES:].sum()) for name, (_, outside) in rings.items()}
    axes = scale("staff hours a week", -100, 600), scale("rent a month", -3_000, 13_000)
    titles = {"plain": "The plain ring, from all rows", "robust": "The robust ring, from the core"}
    pictures = [
        picture(titles[name], *axes, _marks(X, *ring))
        | {"note": f"{found[name]} of {counted(n_kiosks, 'kiosk')} found"}
        for name, ring in rings.items()
    ]
    text = (
        f"Among {N_CAFES} cafés we hide {counted(n_kiosks, 'station kiosk')}, with few staff and a "
        f"high rent. The plain ring finds **{found['plain']}**, and the robust ring "
        f"**{found['robust']}**.\n\n"
    )
    if found["plain"] == n_kiosks:
        text += "Both rings work so far. What will each do as more kiosks arrive?"
    else:
        text += (
            "The kiosks count in the plain ring's centre and covariance, so they pull it over "
            "themselves. This is called **masking**. The robust ring sets aside the most "
            "remote rows, and measures by the rest. The Unusual rows page does the same."
        )
    caption = "Each ring is the line between usual and odd. The rows outside it are the outliers."
    facts = found | {
        f"{name} cafés": outside[:N_CAFES].sum() for name, (_, outside) in rings.items()
    }
    return Outcome(pictures, caption, text, view, facts)


def plain_ring(X: Floats) -> tuple[Floats, Mask]:
    """The Mahalanobis distance that a clean table of this size seldom passes, and who passes it."""
    root, centre = np.linalg.cholesky(np.cov(X.T)), X.mean(axis=0)
    radius = np.sqrt(chi2.isf(FALSE_ALARM_RATE / len(X), 2))
    white = np.linalg.solve(root, (X - centre).T).T
    return centre + (root @ ellipse(radius, radius)).T, row_dots(white, white) > radius**2


def robust_ring(X: Floats) -> tuple[Floats, Mask]:
    """Where the page's own score first reaches its line, along each ray from the core's centre."""
    folds = sample_and_folds(len(X), None, None, np.random.default_rng(0))[1]
    detector, rate = Detector(X, folds), FALSE_ALARM_RATE
    ordinary = X[detector.core]
    rays = (np.linalg.cholesky(np.cov(ordinary.T)) @ ellipse(1, 1)).T
    points = ordinary.mean(axis=0) + rays[:, None] * RADII[:, None]
    scores = detector.own(points.reshape(-1, 2), np.zeros(points.size // 2, np.intp), rate).scores
    beyond = scores.reshape(len(rays), -1) > detector.own_line(len(X), rate)
    return points[np.arange(len(rays)), beyond.argmax(axis=1)], detector.own(X, folds, rate).flagged


def _marks(X: Floats, ring: Floats, outside: Mask) -> list[Spec]:
    kiosk = np.arange(len(X)) >= N_CAFES
    return [
        line(ring[:, 0], ring[:, 1], ACCENT, 2.5, fill=0.1, glides=True),
        dots(X[~kiosk, 0], X[~kiosk, 1], NEUTRAL, 6, name="café"),
        dots(X[kiosk, 0], X[kiosk, 1], INK, 6, name="kiosk"),
        dots(X[outside, 0], X[outside, 1], ALERT, 10, name="flagged"),
    ]


LESSON = Lesson(
    topic="Odd rows",
    claim="Odd rows hide each other, unless the ordinary rows set the measure",
    formula="distance^{2} = v^{T} S^{−1} v",
    symbols="v is the difference between two points, and S is the covariance of the rows that set "
    "the measure.",
    control="Kiosks",
    choices={str(count): count for count in N_KIOSKS},
    first_choice=0,
    run=run,
    page="unusual",
)
