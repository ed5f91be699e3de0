"""Pictures of one λ."""

from typing import Any

import numpy as np

from metricviz.analysis.shrinkage import Shrinkage
from metricviz.core.arrays import Floats
from metricviz.evaluation.sweep import Sweep
from metricviz.figures.chart import (
    ACCENT,
    NEUTRAL,
    Chart,
    Spec,
    axis,
    dots,
    figure,
    line,
    log_axis,
    marker_of,
    note,
    translucent,
)
from metricviz.figures.palette import colour_of
from metricviz.wording import rounded


def penalty_axis(result: Shrinkage, title: str = "λ (log scale)", **options: Any) -> Spec:
    return log_axis(title, result.penalties[0] / 1.5, result.penalties[-1] * 1.5, 4, **options)


def weight_curves(result: Shrinkage) -> Spec:
    """All curves as one trace, broken by gaps: it draws far faster than a trace for each."""
    n_curves = len(result.curves)
    x = np.tile(np.append(result.penalties, np.nan), n_curves)
    y = np.column_stack([result.weights.T, np.full(n_curves, np.nan)]).ravel()
    return line(x, y, translucent(colour_of(result.distance), 0.6), 1.3)


def score_curve(result: Shrinkage, scores: Floats, **options: Any) -> Spec:
    hover = "λ = %{x:.2g}: %{y:.3f}<extra></extra>"
    return line(
        result.penalties, scores, colour_of(result.distance), 2.5, hovertemplate=hover, **options
    )


def score_range(scores: Floats) -> list[float]:
    """With room above for the labels of the ends."""
    span = max(float(np.ptp(scores)), 0.02)
    return [scores.min() - 0.12 * span, scores.max() + 0.35 * span]


def score_axis(title: str, span: list[float], **options: Any) -> Spec:
    """No tick lies past 1, the best score there is."""
    width = span[1] - span[0]
    steps = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(width / 5))
    step = steps[steps >= width / 5][0]
    ticks = np.arange(np.ceil(span[0] / step), min(span[1], 1) / step + 1e-9) * step
    return axis(title, range=span, tickvals=ticks.round(6).tolist(), **options)


def end_notes(result: Shrinkage, suffix: str = "") -> list[Spec]:
    place = {"xref": f"x{suffix} domain", "yref": f"y{suffix} domain", "yanchor": "top"}
    low, high = result.end_labels
    return [
        note(low, 0, 1, xanchor="left", **place),
        note(high, 1, 1, xanchor="right", **place),
    ]


def curves_note(result: Shrinkage) -> str:
    shown, rank = len(result.curves), len(result.kept.eigenvalues)
    return f" Shown: {shown} evenly spaced components of {rank:,}." if shown < rank else ""


def _on_axis(result: Shrinkage, penalty: float) -> float:
    return float(np.clip(penalty, result.penalties[0], result.penalties[-1]))


def _penalty_mark(result: Shrinkage, penalty: float, y: list[float]) -> Spec:
    x = [_on_axis(result, penalty)] * 2
    return line(x, y, ACCENT, dash="dash", name=f"λ = {rounded(penalty)}")


def weights_chart(result: Shrinkage, penalty: float) -> Chart:
    now = dots(
        np.full(len(result.curves), _on_axis(result, penalty)),
        result.kept.weights(penalty)[result.curves],
        marker_of(result.distance, 7),
        customdata=result.curves + 1,
        hovertemplate="component %{customdata}: weight %{y:.3f}<extra></extra>",
    )
    return Chart(
        "Shrinkage weights",
        figure(
            [weight_curves(result), _penalty_mark(result, penalty, [0, 1]), now],
            xaxis=penalty_axis(result),
            yaxis=axis("weight √(d/(d+λ))", range=[-0.03, 1.03]),
        ),
        "Each curve is one component: it counts fully until λ nears its eigenvalue, then fades."
        + curves_note(result),
    )


def spectrum_chart(result: Shrinkage, penalty: float) -> Chart:
    values, n_kept = result.whole.eigenvalues, len(result.kept.eigenvalues)
    numbers, positive = np.arange(1, len(values) + 1), values[values > 0]
    hover = "component %{x}: %{y:.3g}<extra></extra>"
    kept = marker_of(result.distance, 8)
    traces = [dots(numbers[:n_kept], values[:n_kept], kept, name="Kept", hovertemplate=hover)]
    if n_kept < len(values):
        dropped = {"color": NEUTRAL, "symbol": "circle-open", "size": 7}
        traces.append(
            dots(numbers[n_kept:], values[n_kept:], dropped, name="Dropped", hovertemplate=hover)
        )
    level = _on_axis(result, penalty)
    ends = [0.5, len(values) + 0.5]
    traces.append(line(ends, [level] * 2, ACCENT, dash="dash", name=f"λ = {rounded(penalty)}"))
    caption = "Components above the dashed line are evened out; those below it stay faint."
    if len(positive) < len(values):
        caption += f" Not shown: {len(values) - len(positive)} with an eigenvalue of zero."
    low, high = min(positive.min(), level) / 2, max(positive.max(), level) * 2
    return Chart(
        "Spectrum of the scatter",
        figure(
            traces,
            xaxis=axis("component, largest first", tickformat="d", dtick=-(-len(values) // 8)),
            yaxis=log_axis("eigenvalue d (log scale)", low, high),
        ),
        caption,
    )


def sweep_chart(result: Shrinkage, sweep: Sweep, k: int, penalty: float, score_name: str) -> Chart:
    by_fold = sweep.fold_scores[:, k - 1]
    faint = translucent(colour_of(result.distance), 0.3)
    span = score_range(by_fold)
    traces = [line(result.penalties, scores, faint, 1) for scores in by_fold[1:]]
    traces += [
        line(result.penalties, by_fold[0], faint, 1, name="Single folds"),
        score_curve(result, sweep.scores[k - 1], name="All folds"),
        _penalty_mark(result, penalty, [span[0], float(by_fold.max())]),
    ]
    return Chart(
        f"{k}-NN {score_name} against λ",
        figure(
            traces,
            xaxis=penalty_axis(result),
            yaxis=score_axis(f"held-out {score_name}", span),
            annotations=end_notes(result),
        ),
        "Read the shape and not the peak: the best of many λ is partly luck, so Compare scores a λ "
        "chosen inside each fold.",
    )
