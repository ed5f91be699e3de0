"""Pictures of the closed-form fit."""

import numpy as np

from metricviz.analysis.metrics.closed_form import (
    MetricMatrix,
    PairFit,
    Projected,
    RawFit,
    Recovery,
)
from metricviz.core.arrays import Floats
from metricviz.figures.chart import (
    ACCENT,
    ALERT,
    FAINT,
    NEUTRAL,
    Chart,
    Spec,
    axis,
    dots,
    figure,
    line,
    marker_of,
)
from metricviz.figures.matrices import feature_matrix
from metricviz.wording import rounded

MAX_TICKS_A_SIDE = 4


def spectrum_chart(raw: RawFit, *projections: Projected) -> Chart:
    traces, yaxis = spectrum_traces(raw, *projections)
    rank = len(raw.eigenvalues)
    xaxis = axis("eigenvalue number, largest first", tickformat="d", dtick=-(-rank // 8))
    return Chart(
        "Eigenvalues of B, before and after clipping",
        figure(traces, height=350, xaxis=xaxis, yaxis=yaxis),
        "A bar below zero would make some squared distances negative, so clipping lifts it to "
        "zero; the axis is logarithmic both ways, so tiny values show too.",
    )


def spectrum_traces(raw: RawFit, *projections: Projected) -> tuple[list[Spec], Spec]:
    """The traces, and the signed logarithmic axis that they are drawn on."""
    values = raw.eigenvalues
    sizes = np.abs(values[values != 0]) if values.any() else np.ones(1)
    floor = int(np.floor(np.log10(sizes.min()))) - 1

    def height(eigenvalues: Floats) -> Floats:
        return np.sign(eigenvalues) * np.log10(1 + np.abs(eigenvalues) / 10.0**floor)

    numbers = np.arange(1, len(values) + 1)
    hover = "number %{x}: %{customdata:.3g}<extra></extra>"
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": numbers[chosen],
            "y": height(values[chosen]),
            "width": 0.75,
            "customdata": values[chosen],
            "marker": {"color": colour},
            "hovertemplate": hover,
        }
        for name, chosen, colour in [
            ("Before", values >= 0, FAINT),
            ("Before, negative", values < 0, ALERT),
        ]
        if chosen.any()
    ]
    for result in projections:
        traces.append(
            dots(
                numbers,
                height(result.eigenvalues),
                marker_of(result.distance, 9 if len(values) < 70 else 5),
                name=result.distance.label,
                customdata=result.eigenvalues,
                hovertemplate=hover,
            )
        )
    traces.append(line([0.4, len(values) + 0.6], [0, 0], NEUTRAL, 1))
    top = int(np.ceil(np.log10(sizes.max())))
    step = -(-(top - floor) // MAX_TICKS_A_SIDE)
    powers = 10.0 ** np.arange(floor + step, top + step, step)
    ticks = np.concatenate([-powers, [0], powers])
    labels = [rounded(tick) for tick in ticks]
    return traces, axis("eigenvalue", tickvals=height(ticks).tolist(), ticktext=labels)


def matrix_chart(matrix: MetricMatrix, projected: bool) -> Chart:
    limit = max(np.abs(matrix.raw).max(), np.abs(matrix.projected).max())
    caption = (
        "The same cells once B is a valid metric, on the same colour scale."
        if projected
        else "A diagonal cell weighs one feature's difference; the others weigh two differing "
        "together."
    )
    if len(matrix.names) < matrix.n_features:
        caption += f" Shown: the {len(matrix.names)} heaviest of {matrix.n_features:,} features."
    return Chart(
        "B as a metric" if projected else "B as fitted",
        feature_matrix(
            matrix.projected if projected else matrix.raw, matrix.names, limit, lift_small=True
        ),
        caption,
    )


def recovery_chart(recovery: Recovery, true: bool) -> Chart:
    values = recovery.true if true else recovery.fitted
    drawn = feature_matrix(values, recovery.names, float(np.abs(recovery.true).max()))
    if true:
        return Chart("The true metric ĀĀᵀ", drawn, "This matrix made the responses.")
    caption = "In the features' own units: a perfect fit looks the same as the true metric."
    return Chart("The fitted metric B", drawn, caption)


def pair_chart(fit: PairFit) -> Chart:
    wanted = fit.wanted
    xaxis = axis("target: squared distance between the responses")
    if fit.two_valued:
        # Only two target values exist, so the points are spread sideways to be seen.
        wanted = wanted + np.random.default_rng(0).uniform(-0.3, 0.3, len(wanted))
        labels = ["0: same class", "2: different classes"]
        xaxis = axis("target squared distance (spread sideways)", tickvals=[0, 2], ticktext=labels)
    hover = "fitted %{y:.3g}<extra></extra>"
    before = {"color": NEUTRAL, "symbol": "circle-open", "size": 5, "opacity": 0.6}
    after = marker_of(fit.distance, 6) | {"opacity": 0.6}
    perfect: tuple[list[float], ...] = ([0, fit.wanted.max()],) * 2
    if fit.two_valued:
        perfect = [-0.4, 0.4, np.nan, 1.6, 2.4], [0, 0, np.nan, 2, 2]
    traces = [
        dots(wanted, fit.raw, before, name="Before", hovertemplate=hover),
        dots(wanted, fit.projected, after, name=fit.distance.label, hovertemplate=hover),
        line(perfect[0], perfect[1], ACCENT, 3, "dash", name="Perfect fit"),
    ]
    caption = (
        "Each point is a pair of rows: the nearer to the dashed line, the better it is fitted."
    )
    if len(wanted) < fit.n_pairs:
        caption += f" Shown: a sample of {len(wanted):,} of the {fit.n_pairs:,} pairs."
    drawn = figure(traces, height=400, xaxis=xaxis, yaxis=axis("fitted squared distance"))
    return Chart("Fitted against target distances", drawn, caption)
