"""The lessons on rows that mislead: repeated subjects, and odd rows that hide each other."""

from dataclasses import replace

import numpy as np
from scipy.stats import chi2

from metricviz.charts.chart import ALERT, NEUTRAL, Spec, ellipse
from metricviz.charts.picture import ACCENT, BLUE, INK, boxes, dots, line, picture, scale
from metricviz.core.arrays import Floats, Mask, row_dots
from metricviz.core.unusual import FALSE_ALARM_RATE, Detector, sample_and_folds
from metricviz.lessons.lesson import Lesson, Outcome, accuracy, with_role
from metricviz.study.scores import held_out
from metricviz.table.roles import Role
from metricviz.views.built_in import built_in_source, built_in_study
from metricviz.views.view import View
from metricviz.wording import counted

NEIGHBOURS = (1, 3, 5, 7, 9, 11, 15)

N_CAFES = 64  # the table's first rows; the kiosks follow
N_KIOSKS = (1, 2, 4, 8, 14, 20)
RADII = np.geomspace(1, 16, 300)  # in standard deviations: where the robust ring is sought


def shuffle_folds(k: int, draw: int) -> Outcome:
    view = View(data="visits", draw=draw, k=k)
    shuffled, grouped = (with_role(view, ["code"], role) for role in (Role.ASIDE, Role.GROUP))
    study = built_in_study(shuffled)
    patients = study.dataset.source.frame["code"].to_numpy()[study.folds.rows]
    own = patients[held_out(study, None).neighbours[:, : NEIGHBOURS[-1]]] == patients[:, None]
    seen, new = (
        [accuracy(replace(way, k=count), "euclidean") for count in NEIGHBOURS]
        for way in (shuffled, grouped)
    )
    at = NEIGHBOURS.index(k)
    facts = {"own votes": own[:, :k].mean(), "shuffled": seen[at], "grouped": new[at]}
    facts["guess"] = accuracy(shuffled, None)

    ranks, shares = np.arange(1, k + 1), own[:, :k].mean(axis=0)
    voters = picture(
        "Who votes, with shuffled folds",
        scale("neighbour", 0.4, NEIGHBOURS[-1] + 0.6, whole=True),
        scale("", 0, 1, percent=True),
        [
            boxes(ranks - 0.45, ranks + 0.45, 0, shares, ALERT, name="The same patient"),
            boxes(ranks - 0.45, ranks + 0.45, shares, 1, NEUTRAL, name="Another", opacity=0.4),
        ],
    )
    scores = picture(
        "Accuracy",
        scale("k", 0, NEIGHBOURS[-1] + 1, whole=True),
        scale("", 0.35, 1, percent=True),
        [
            line(NEIGHBOURS, seen, ALERT, 3, name="Shuffled"),
            line(NEIGHBOURS, new, BLUE, 3, name="By patient"),
            line([0, NEIGHBOURS[-1] + 1], facts["guess"], NEUTRAL, dash=True, name="Guessing"),
            line(k, [new[at], seen[at]], ACCENT, glides=True),
            dots(k, [new[at], seen[at]], ACCENT, 11, glides=True),
        ],
    )
    n_patients = len(set(patients))
    text = (
        f"{n_patients} patients came {len(patients) // n_patients} times each. Shuffled folds put "
        "a patient's visits on both sides, so a held-out visit finds the patient's other visits: "
        f"they cast **{facts['own votes']:.0%}** of the votes, and accuracy is "
        f"**{facts['shuffled']:.0%}**.\n\n"
        "A new patient has no other visits. Folds that hold out whole patients (grouped "
        f"cross-validation) give **{facts['grouped']:.0%}**, where guessing gives "
        f"{facts['guess']:.0%}.\n\n"
        "So give a subject's code the role **group**. Rows that are close in time flatter in the "
        "same way, and the role **time** keeps them apart."
    )
    caption = (
        "Each bar shows how often a hidden visit's first, second, third … neighbour is the same "
        "patient. The distance is Euclidean, and the patient's code is not a feature."
    )
    return Outcome([voters, scores], caption, text, shuffled, facts)


SHUFFLED_FOLDS = Lesson(
    topic="Folds",
    claim="Shuffled folds flatter neighbours",
    formula="patient(i) = patient(j)  ⇒  fold(i) = fold(j)",
    symbols="i and j are rows. A fold is a part of the table that is hidden, and then predicted "
    "from the rest.",
    control="Neighbours, k",
    choices={str(k): k for k in NEIGHBOURS},
    first_choice=2,
    run=shuffle_folds,
    page="compare",
)


def hide_kiosks(n_kiosks: int, draw: int) -> Outcome:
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


ODD_ROWS = Lesson(
    topic="Odd rows",
    claim="Odd rows hide each other, unless the ordinary rows set the measure",
    formula="distance^{2} = v^{T} S^{−1} v",
    symbols="v is the difference between two points, and S is the covariance of the rows that set "
    "the measure.",
    control="Kiosks",
    choices={str(count): count for count in N_KIOSKS},
    first_choice=0,
    run=hide_kiosks,
    page="unusual",
)
