"""Who are a row's neighbours under each distance?"""

import streamlit as st

from metricviz.analysis.comparison import contenders
from metricviz.analysis.geometry import regions
from metricviz.analysis.view import View
from metricviz.evaluation.distances import DISTANCES, Distance
from metricviz.figures.geometry import regions_chart
from metricviz.ui import controls, display, state
from metricviz.ui.inspector import inspector
from metricviz.ui.metric_panels import side_by_side


def decision_regions(left: Distance, right: Distance, k: int) -> None:
    study, settings = state.study(), state.view().metric_settings
    if study.X.shape[1] != 2:
        st.info("Regions need exactly two numeric features. Choose them on the Data page, or:")
        st.button("Open a two-feature example", on_click=lambda: state.change(data="two-features"))
        return
    for side, (column, distance) in enumerate(zip(st.columns(2), (left, right), strict=True)):
        with column:
            found = regions(study, distance.recipe(settings), k)
            display.chart(regions_chart, found, distance, key=f"regions {side}")


def page() -> None:
    display.heading("Who are a row's neighbours?")
    offered = contenders(state.study(), state.view().rivals)
    first, second, third = st.columns(3)
    with first:
        left = controls.distance_choice("First distance", "left", offered, DISTANCES[View.left])
    with second:
        right = controls.distance_choice("Second distance", "right", offered, DISTANCES[View.right])
    with third:
        k = controls.neighbours_slider()
    panel, container = controls.panels(
        {"inspector": "Inspect a row", "flat": "Before and after", "regions": "Decision regions"}
    )
    with container:
        if panel == "inspector":
            inspector(left, right, k)
        elif panel == "flat":
            side_by_side(left, right)
        else:
            decision_regions(left, right, k)


page()
