"""Four linked panels that one slider moves in the browser, with no trip to Python."""

import numpy as np

from metricviz.analysis.shrinkage import Cloud, Shrinkage
from metricviz.evaluation.sweep import Sweep
from metricviz.figures.chart import (
    ACCENT,
    FAINT,
    FONT_SIZE,
    Chart,
    Spec,
    axis,
    dots,
    ellipse,
    figure,
    line,
    margin,
    marker_of,
    note,
    translucent,
)
from metricviz.figures.palette import colour_of
from metricviz.figures.points import group_members, group_traces, sample_note
from metricviz.figures.shrinkage import (
    curves_note,
    end_notes,
    penalty_axis,
    score_axis,
    score_curve,
    score_range,
    weight_curves,
)
from metricviz.wording import rounded

PLAY_MILLISECONDS = 130
FRAMED_SHARE = 0.97  # of the points: a few outliers must not shrink the cloud to a speck
# Only scatter traces move without a full redraw, so everything that moves is one.
_INSTANT = {
    "mode": "immediate",
    "frame": {"duration": 0, "redraw": False},
    "transition": {"duration": 0},
}
_SCORES, _CLOUD, _ELLIPSE = (Spec(xaxis=f"x{n}", yaxis=f"y{n}") for n in (2, 3, 4))


def live_chart(
    result: Shrinkage, sweep: Sweep, cloud: Cloud, k: int, score_name: str, chosen: float | None
) -> Chart:
    """It opens on the λ that the user has chosen, or else halfway, with room to drag both ways."""
    scores, span = sweep.scores[k - 1], score_range(sweep.scores[k - 1])
    rows = np.arange(len(cloud.points))
    members = group_members(cloud.groups, rows)

    def positions(step: int) -> list[Spec]:
        penalty, points = result.penalties[step], cloud.points * cloud.stretches[step]
        pairs = [
            ([penalty] * 2, [0, 1]),
            ([penalty] * len(result.curves), result.weights[step]),
            ([penalty] * 2, [span[0], scores[step]]),
            ([penalty], [scores[step]]),
            ellipse(*cloud.semi_axes[step]),
            *(points[group].T for group in members),
        ]
        return [{"x": _compact(x), "y": _compact(y)} for x, y in pairs]

    colour = colour_of(result.distance)
    suggested = _nearest_step(result, result.suggested)
    still = [
        dots(
            [result.penalties[suggested]],
            [scores[suggested]],
            {"color": colour, "symbol": "diamond-open", "size": 11},
            mode="markers+text",
            text=["suggested"],
            textposition="bottom center",
            hoverinfo="skip",
            **_SCORES,
        ),
        weight_curves(result),
        score_curve(result, scores, **_SCORES),
        dots(
            cloud.points[:, 0],
            cloud.points[:, 1],
            {"color": FAINT, "size": 4},
            hoverinfo="skip",
            **_ELLIPSE,
        ),
    ]
    moving = [
        line([], [], ACCENT, dash="dash"),
        dots([], [], marker_of(result.distance, 6), hoverinfo="skip"),
        line([], [], ACCENT, dash="dash", **_SCORES),
        dots([], [], {"color": ACCENT, "size": 12}, hoverinfo="skip", **_SCORES),
        line([], [], colour, 3, fill="toself", fillcolor=translucent(colour, 0.15), **_ELLIPSE),
        *group_traces(cloud.points, cloud.groups, rows, size=5, **_CLOUD),
    ]
    start = len(result.penalties) // 2 if chosen is None else _nearest_step(result, chosen)
    numbers = list(range(len(still), len(still) + len(moving)))
    drawn = figure(
        still + [trace | place for trace, place in zip(moving, positions(start), strict=True)],
        height=520,
        frames=[
            {"name": str(step), "data": positions(step), "traces": numbers}
            for step in range(len(result.penalties))
        ],
        margin=margin(left=64, bottom=80, top=104, right=8),
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": -0.13, "yanchor": "top"},
        annotations=[
            *end_notes(result, "2"),
            *(
                note(f"<b>{title}</b>", 0, 1, xanchor="left", yanchor="bottom", **_domain(number))
                for number, title in [
                    ("", "Shrinkage weights"),
                    ("2", f"{k}-NN {score_name}"),
                    ("3", "Rows after the metric"),
                    ("4", "Its unit ellipse"),
                ]
            ),
        ],
        **_axes(result, cloud, span, score_name),
        **_controls(result, start),
    )
    return Chart(
        "Live λ",
        drawn,
        "As λ grows, the faint components fade, the whitened cloud flattens back to the raw one, "
        "and the ellipse of equally distant points becomes Euclid's circle. This slider only "
        "previews: choose λ below."
        + curves_note(result)
        + sample_note(len(rows), cloud.groups)
        + " Outliers may lie outside the frame.",
    )


def _nearest_step(result: Shrinkage, penalty: float) -> int:
    return int(np.abs(np.log(result.penalties) - np.log(max(penalty, 1e-300))).argmin())


def _compact(values: object) -> list[float]:
    return [float(f"{value:.3g}") for value in np.asarray(values).tolist()]


def _domain(number: str) -> Spec:
    return {"xref": f"x{number} domain", "yref": f"y{number} domain"}


def _axes(result: Shrinkage, cloud: Cloud, span: list[float], score_name: str) -> Spec:
    """Every range is fixed, and serves all frames."""
    left, right, top, bottom = [0, 0.51], [0.62, 1], [0.56, 1], [0, 0.44]
    extent = np.quantile(np.abs(cloud.points), FRAMED_SHARE, axis=0)
    reach = (extent * cloud.stretches).max(axis=0).clip(1) * 1.1
    raw_reach = np.maximum(extent, cloud.semi_axes.max(axis=0)) * 1.1
    first, second = (f"component {number + 1}" for number in cloud.directions)
    if first == second:
        second = "(only one)"
    bare = {"showticklabels": False, "showgrid": False, "zeroline": True, "zerolinecolor": FAINT}
    axes = {
        "xaxis": penalty_axis(result, "", domain=left, anchor="y", showticklabels=False),
        "yaxis": axis("weight", domain=top, anchor="x", range=[-0.04, 1.04]),
        "xaxis2": penalty_axis(result, domain=left, anchor="y2"),
        "yaxis2": score_axis(score_name, span, domain=bottom, anchor="x2"),
    }
    for number, domain, title, (x, y) in [(3, top, "", reach), (4, bottom, first, raw_reach)]:
        axes[f"xaxis{number}"] = axis(
            title, domain=right, anchor=f"y{number}", range=[-x, x], **bare
        )
        axes[f"yaxis{number}"] = axis(
            second,
            domain=domain,
            anchor=f"x{number}",
            range=[-y, y],
            scaleanchor=f"x{number}",
            **bare,
        )
    return {name: spec | {"fixedrange": True} for name, spec in axes.items()}


def _controls(result: Shrinkage, start: int) -> Spec:
    steps = [
        {"label": rounded(penalty), "method": "animate", "args": [[str(step)], _INSTANT]}
        for step, penalty in enumerate(result.penalties)
    ]
    slider = {
        "steps": steps,
        "active": start,
        "x": 0,
        "y": 1,
        "yanchor": "bottom",
        "pad": {"b": 22, "l": 0},
        "currentvalue": {
            "prefix": "Preview λ = ",
            "xanchor": "right",
            "font": {"size": FONT_SIZE + 2, "color": ACCENT},
        },
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "ticklen": 0,
        "minorticklen": 0,
        "bgcolor": ACCENT,
        "activebgcolor": ACCENT,
        "borderwidth": 0,
        "transition": {"duration": 0},
    }
    playing = _INSTANT | {
        "fromcurrent": True,
        "frame": {"duration": PLAY_MILLISECONDS, "redraw": False},
    }
    buttons = {
        "type": "buttons",
        "direction": "left",
        "showactive": False,
        "x": 0,
        "xanchor": "left",
        "y": 1,
        "yanchor": "bottom",
        "pad": {"b": 66},
        "bgcolor": "rgba(0,0,0,0)",
        "bordercolor": ACCENT,
        "font": {"color": ACCENT},
        "buttons": [
            {"label": "▶ Play", "method": "animate", "args": [None, playing]},
            {"label": "Pause", "method": "animate", "args": [[None], _INSTANT]},
        ],
    }
    return {"sliders": [slider], "updatemenus": [buttons]}
