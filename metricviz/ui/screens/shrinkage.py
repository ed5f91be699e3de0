"""What does λ do?"""

import numpy as np
import pandas as pd
import streamlit as st

from metricviz.analysis.metrics import shrinkage
from metricviz.analysis.metrics.shrinkage import Exploration, Shrinkage
from metricviz.core.penalty import TUNING_ANCHORS
from metricviz.evaluation.distances import DISTANCES, EUCLIDEAN
from metricviz.figures.dial import shrinkage_stage
from metricviz.figures.shrinkage import folds_chart
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.metric_panels import side_by_side, what_it_found
from metricviz.ui.widgets.stage import show_stage
from metricviz.wording import rounded

TOGGLE_PIXELS = 36


def centre_toggle() -> None:
    view = state.view()
    within = view.scatter == "within"
    controls.setting(
        st.toggle,
        "Centre",
        "center",
        view.center or within,
        disabled=within,
        help="Subtract the column means first. Standardised columns are centred already, so this "
        "matters only with standardising switched off on the Data page.",
    )


def options_form(result: Shrinkage) -> int:
    view, rank = state.view(), len(result.whole.eigenvalues)
    scatter, route, top, neighbours, centre = st.columns(
        [4, 4, 4, 4, 3], vertical_alignment="center"
    )
    with scatter:
        controls.choice(
            "Scatter",
            "scatter",
            {"total": "Total", "within": "Within-class"},
            disabled=not state.study().dataset.has_target,
            help="Within-class measures each row from its class mean, so it needs a target. A "
            "numeric target is cut into slices of like values.",
        )
    with route:
        controls.choice(
            "Route",
            "solver",
            {"auto": "Auto", "svd": "SVD", "gram": "Gram"},
            help="Decompose X itself, or XᵀX. Gram is faster on tall tables, but loses the very "
            "faintest directions.",
        )
    with top:
        if rank > 1:
            controls.mirrored(
                st.slider,
                "components",
                len(result.kept.eigenvalues),
                lambda count: state.change(components=None if count >= rank else count),
                label="Top components kept",
                min_value=1,
                max_value=rank,
            )
    with centre:
        if view.standardise:
            centre_toggle()
    with neighbours:
        return controls.neighbours_slider()


def penalty_note(result: Shrinkage) -> str:
    study, chosen = state.study(), state.view().penalty
    how = "It comes from the Ledoit-Wolf estimate of the covariance."
    if study.dataset.has_target:
        sample = " on a sample of rows" if len(study.X) > TUNING_ANCHORS else ""
        how = (
            f"It is chosen by leave-one-out kNN{sample}. Compare repeats that choice inside each "
            "training fold, so its score can differ from this curve's."
        )
    suggested = f"suggested λ is {rounded(result.suggested)}"
    if chosen is None:
        return f"The {suggested}, and is in use. {how}"
    return f"Your λ = {rounded(chosen)} is in use on every page. The {suggested}. {how}"


def weights_table(result: Shrinkage, penalty: float) -> None:
    values = result.kept.eigenvalues
    columns = {
        "Component": np.arange(1, len(values) + 1),
        "Eigenvalue d": values,
        f"Weight at λ = {rounded(penalty)}": result.kept.weights(penalty),
    }
    _, eigenvalue, weight = columns
    formats = {
        eigenvalue: st.column_config.NumberColumn(format="%.4g"),
        weight: st.column_config.ProgressColumn(format="%.4g", min_value=0, max_value=1),
    }
    st.dataframe(pd.DataFrame(columns), hide_index=True, column_config=formats)


def overlap_table(found: Exploration) -> None:
    shares = {f"Shared with {DISTANCES[name].label}": row for name, row in found.curves.items()}
    st.dataframe(
        pd.DataFrame({"λ": map(rounded, found.penalties), **shares}),
        hide_index=True,
        column_config=dict.fromkeys(shares, st.column_config.NumberColumn(format="percent")),
    )


def details(found: Exploration) -> None:
    study, settings, result = state.study(), state.view().metric_settings, found.shrinkage
    penalty = shrinkage.penalty_in_use(study, settings)
    panel, container = controls.panels(
        {
            "weights": "Every weight",
            "score": "Score in each fold" if found.measure else "Shared neighbours",
            "found": "What it found",
            "flat": "Before and after",
        }
    )
    with container:
        if panel == "weights":
            weights_table(result, penalty)
        elif panel == "score" and found.measure:
            stops = tuple(result.penalties.tolist())
            sweep = shrinkage.sweep(study, shrinkage.shape_of(settings), stops)
            display.chart(folds_chart, result, sweep, found.k, penalty, found.measure)
        elif panel == "score":
            overlap_table(found)
        elif panel == "found":
            what_it_found(result.distance)
        else:
            side_by_side(EUCLIDEAN, result.distance)


def page() -> None:
    if state.view().scatter == "within" and not state.study().dataset.has_target:
        state.change(scatter="total")  # a link asked for it, or the target has been cleared since
    display.heading("What does λ do? Drag it and see.")
    study, view = state.study(), state.view()
    live = st.container(gap="xsmall")
    # Under the pictures, so that they keep their place in the page while a release is scored.
    waiting = st.container()
    with waiting, st.spinner("Decomposing the table…"):
        result = shrinkage.shrinkage(study, shrinkage.shape_of(view.metric_settings))
    with st.container(border=True):
        st.subheader("How the metric is built", anchor=False)
        k = options_form(result)
    with waiting, display.progress_bar("Scoring every λ…") as progress:
        found = shrinkage.explore(study, view.metric_settings, k, progress=progress)
    with live:
        stage = shrinkage_stage(found)
        if not view.standardise:  # only then does it change the pictures, so it joins them
            centre_toggle()
            stage["taken"] = TOGGLE_PIXELS
        show_stage(stage, "shrinkage", penalty=view.penalty, row=view.row)
        st.caption(penalty_note(result))
    details(found)


page()
