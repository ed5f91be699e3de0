"""What the pictures of spectra and other curves share."""

from plotly.graph_objects import Figure

from metricviz.charts.appearance import Curve
from metricviz.charts.chart import Spec, axis, figure, line, margin, plotly_text
from metricviz.core.arrays import Floats


def named_curve(
    curve: Curve, values: Floats, called: str, colour: str, width: float, **more: object
) -> Spec:
    hover = f"{plotly_text(called, 48)}<br>%{{x}}: %{{y:.4g}}<extra></extra>"
    return line(curve.positions, values, colour, width, hovertemplate=hover) | more


def curves_figure(curve: Curve, traces: list[Spec], height_is: str = "value") -> Figure:
    ends = f"{plotly_text(curve.names[0], 14)} to {plotly_text(curve.names[-1], 14)}"
    axes = {"xaxis": axis(f"columns {ends}", showgrid=False), "yaxis": axis(height_is)}
    return figure(traces, 230, margin=margin(56, 48, 28), **axes)
