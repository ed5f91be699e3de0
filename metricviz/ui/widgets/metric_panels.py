"""Panels about one fitted distance, which several pages offer."""

import streamlit as st

from metricviz.analysis.metrics.geometry import flat_view
from metricviz.analysis.metrics.why import explain
from metricviz.evaluation.distances import Distance
from metricviz.export.words import combination_tables
from metricviz.figures.explanation import stretch_chart
from metricviz.figures.geometry import flat_chart
from metricviz.ui.session import state
from metricviz.ui.widgets import display


def what_it_found(distance: Distance) -> None:
    if not distance.linear:
        st.info(f"{distance.label} learns nothing from the table, and stretches no feature.")
        return
    with st.spinner("Fitting on all rows…"):
        explanation = explain(state.study(), distance.recipe(state.view().metric_settings))
    features, combinations = st.columns(2, gap="large")
    with features:
        display.chart(stretch_chart, explanation, distance)
    with combinations:
        for table in combination_tables(explanation):
            display.table(table)
        if explanation.most_stretched:
            st.caption(
                "Features are counted in standard deviations, and only the largest terms are "
                f"shown. The metric is fitted on {distance.fitted_on(len(state.study().X))} here."
            )


def side_by_side(left: Distance, right: Distance) -> None:
    """The rows in two dimensions under each of two distances."""
    for side, (column, distance) in enumerate(zip(st.columns(2), (left, right), strict=True)):
        with column:
            with st.spinner("Fitting on all rows…"):
                view = flat_view(state.study(), distance.recipe(state.view().metric_settings))
            display.chart(flat_chart, view, distance, key=f"flat {side}")
