"""What all charts share. The colours read on light and on dark; the page colours the text."""

import html
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from metricviz.charts.appearance import Curve
from metricviz.core.arrays import Floats
from metricviz.study.distances import Distance
from metricviz.wording import abridged

Spec = dict[str, Any]

NEUTRAL = "#8A8F98"
FAINT = "rgba(138,143,152,0.35)"
ACCENT = "#7C6FE0"
ALERT = "#E0455E"
DIVERGING = [[0, "#B2573A"], [0.5, "#F4F2EE"], [1, "#2B62A8"]]
FONT_SIZE = 14
MAX_LABEL_LENGTH = 24

# Plotly reads tags, hover templates and TeX in any text, and Streamlit swaps some colour codes.
_ENTITIES = str.maketrans({character: f"&#{ord(character)};" for character in "&<>%$#"})

# The colours are Okabe and Ito's, with three of Paul Tol's.
_STYLES = {
    "euclidean": ("#8A8F98", "circle"),
    "cosine": ("#CC6677", "hexagon"),
    "mahalanobis": ("#E69F00", "square"),
    "penalized_mahalanobis": ("#0072B2", "diamond"),
    "closed_form": ("#D55E00", "triangle-up"),
    "closed_form_optimal": ("#CC79A7", "triangle-down"),
    "penalized_within": ("#56B4E9", "cross"),
    "local": ("#009E73", "star"),
    "pairs": ("#882255", "bowtie"),
    "lda": ("#999933", "pentagon"),
    "nca": ("#AA4499", "x"),
}

MAX_NUMBERED = 6  # features, for a heat map to print its cells


@dataclass(frozen=True, eq=False)
class Chart:
    """`title` and `caption` are plain text. The caption says how to read the figure."""

    title: str
    figure: go.Figure
    caption: str


def plotly_text(text: str, length: int = MAX_LABEL_LENGTH) -> str:
    """A user's text, safe for any Plotly label."""
    return abridged(text, length).translate(_ENTITIES)


def categories(names: Iterable[str]) -> list[str]:
    """Literal labels for a category axis, kept distinct when shortening makes two alike."""
    seen: Counter[str] = Counter()
    labels = []
    for label in map(plotly_text, names):
        labels.append(label + "\u200b" * seen[label])
        seen[label] += 1
    return labels


def axis(title: str, **options: Any) -> Spec:
    return {
        "title": {"text": title, "font": {"size": FONT_SIZE}, "standoff": 12},
        "tickfont": {"size": FONT_SIZE - 1},
        "automargin": True,
        "zeroline": False,
        **options,
    }


def margin(left: int = 76, bottom: int = 56, top: int = 12, right: int = 12) -> Spec:
    """Room enough for usual labels: Plotly draws everything again whenever it must add some."""
    return {"l": left, "r": right, "t": top, "b": bottom, "pad": 2}


def label_width(labels: Iterable[str], font_size: int) -> int:
    """A guess at the longest label's pixels."""
    return int(0.52 * font_size * max(len(html.unescape(label)) for label in labels))


def figure(traces: Sequence[Spec], height: int = 360, **layout: Any) -> go.Figure:
    has_legend = any(trace.get("showlegend", "name" in trace) for trace in traces)
    base = {
        "template": {"layout": {}},
        "height": height,
        "margin": margin(top=44 if has_legend else 12),
        "font": {"size": FONT_SIZE},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "font": {"size": FONT_SIZE - 1},
        },
        "hovermode": "closest",
        "dragmode": False,  # so that a finger on a chart scrolls the page
    }
    return go.Figure(list(traces), base | layout)


def line(x: Any, y: Any, colour: str, width: float = 2, dash: str = "solid", **more: Any) -> Spec:
    style = {"color": colour, "width": width, "dash": dash}
    defaults = {"mode": "lines", "showlegend": "name" in more}
    if "hovertemplate" not in more:
        defaults["hoverinfo"] = "skip"
    return {"type": "scatter", "x": x, "y": y, "line": style, **defaults, **more}


def dots(x: Any, y: Any, marker: Spec, **more: Any) -> Spec:
    defaults = {"mode": "markers", "showlegend": "name" in more}
    return {"type": "scatter", "x": x, "y": y, "marker": marker, **defaults, **more}


def marker_of(distance: Distance, size: int = 10) -> Spec:
    return {"color": colour_of(distance), "symbol": symbol_of(distance), "size": size}


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def ellipse(semi_x: float, semi_y: float) -> tuple[np.ndarray, np.ndarray]:
    angles = np.linspace(0, 2 * np.pi, 61)
    return semi_x * np.cos(angles), semi_y * np.sin(angles)


def colour_of(distance: Distance) -> str:
    return _STYLES[distance.name][0]


def symbol_of(distance: Distance) -> str:
    return _STYLES[distance.name][1]


def named_curve(
    curve: Curve, values: Floats, called: str, colour: str, width: float, **more: object
) -> Spec:
    hover = f"{plotly_text(called, 48)}<br>%{{x}}: %{{y:.4g}}<extra></extra>"
    return line(curve.positions, values, colour, width, hovertemplate=hover) | more


def curves_figure(curve: Curve, traces: list[Spec], height_is: str = "value") -> go.Figure:
    ends = f"{plotly_text(curve.names[0], 14)} to {plotly_text(curve.names[-1], 14)}"
    axes = {"xaxis": axis(f"columns {ends}", showgrid=False), "yaxis": axis(height_is)}
    return figure(traces, 230, margin=margin(56, 48, 28), **axes)


def _root_scale() -> list[list[float | str]]:
    """Colour follows the signed square root, so that a few huge cells do not bleach the rest."""
    shades = np.linspace(-1, 1, 21)
    colours = sample_colorscale([colour for _, colour in DIVERGING], (shades + 1) / 2)
    return [list(stop) for stop in zip((shades * np.abs(shades) + 1) / 2, colours, strict=True)]


def feature_matrix(
    values: Floats, names: Sequence[str], limit: float, lift_small: bool = False
) -> go.Figure:
    labels = categories(names)
    cells = {
        "type": "heatmap",
        **{"x": labels, "y": labels, "z": values, "zmin": -(limit or 1), "zmax": limit or 1},
        "colorscale": _root_scale() if lift_small else DIVERGING,
        "texttemplate": "%{z:.3~r}" if len(values) <= MAX_NUMBERED else "",
        "hovertemplate": "%{y} × %{x}: %{z:.3g}<extra></extra>",
        "colorbar": {"thickness": 10, "outlinewidth": 0, "exponentformat": "e"},
    }
    size = 11 if len(names) > 12 else 13
    width, upright = label_width(labels, size), len(names) > 12 or max(map(len, labels)) > 4
    ticks = Spec(type="category", showgrid=False, tickfont={"size": size})
    bottom = width + 44 if upright else 56
    return figure(
        [cells],
        height=bottom + int(np.clip(150 + 11 * len(names), 280, 480)),
        margin=margin(left=width + 12, bottom=bottom, right=70),
        xaxis=axis("feature", tickangle=-90 if upright else 0, **ticks),
        yaxis=axis("", autorange="reversed", **ticks),
    )
