"""A row among all others, and beside its neighbours as curves."""

from metricviz.charts.appearance import Curve, curves
from metricviz.charts.chart import ACCENT, ALERT, Chart, Spec, curves_figure, named_curve
from metricviz.charts.funnel import funnel_stage
from metricviz.neighbours.inspection import Neighbourhood
from metricviz.study.naming import own_names


def funnel(found: Neighbourhood, height: int, title: str = "") -> Spec:
    row, distances = int(found.rows[0]), found.all_distances()
    stage = funnel_stage(found.study, row, distances, found.neighbours, found.barred(), title)
    return stage | {"height": height}


def curves_chart(found: Neighbourhood, curve: Curve) -> Chart:
    study, names = found.study, own_names(found.study).take(found.rows)
    own, *others = curves(study, curve, study.dataset.source.frame.iloc[found.rows])
    traces = [
        named_curve(curve, values, name, ACCENT, 1.3)
        for values, name in zip(others, names[1:], strict=True)
    ]
    traces.append(named_curve(curve, own, names[0], ALERT, 2.5))
    caption = "The thick curve is this row, and the others are its neighbours, in the file's units."
    return Chart(f"{names[0]} and its neighbours", curves_figure(curve, traces), caption)
