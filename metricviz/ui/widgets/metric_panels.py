"""Panels about one fitted distance, which several pages offer."""

import streamlit as st

from metricviz.analysis.metrics.geometry import flat_view
from metricviz.evaluation.distances import Distance
from metricviz.figures.geometry import flat_chart
from metricviz.ui.session import state
from metricviz.ui.widgets import display


def side_by_side(left: Distance, right: Distance) -> None:
    """The rows in two dimensions under each of two distances."""
    for side, (column, distance) in enumerate(zip(st.columns(2), (left, right), strict=True)):
        with column:
            with st.spinner("Fitting on all rows…"):
                view = flat_view(state.study(), distance.recipe(state.view().metric_settings))
            display.chart(flat_chart, view, distance, key=f"flat {side}")
