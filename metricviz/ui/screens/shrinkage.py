"""What does λ do?"""

import numpy as np
import pandas as pd
import streamlit as st

from metricviz.core.penalty import TUNING_ANCHORS
from metricviz.explore import shrinkage
from metricviz.explore.shrinkage import Exploration, Shrinkage
from metricviz.explore.shrinkage_stage import shrinkage_stage
from metricviz.study.distances import DISTANCES
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.stage import note_on_insisting, show_stage
from metricviz.wording import counted, rounded

WHAT_PENALTY_IS = (
    "Mahalanobis distance divides each direction by its spread d, so faint noise counts as much "
    "as anything. **λ is added to every d first**, so directions fainter than λ stay faint."
)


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


def shape_form(result: Shrinkage) -> None:
    """What changes the pictures, on one line above them."""
    rank = len(result.whole.eigenvalues)
    scatters = {"total": "Spread of all rows", "within": "Spread within classes"}
    compact = {"label_visibility": "collapsed", "width": "stretch"}
    controls.setting(
        st.selectbox,
        "Scatter",
        "scatter",
        options=list(scatters),
        format_func=scatters.__getitem__,
        disabled=not state.study().dataset.has_target,
        **compact,
    )
    controls.mirrored(
        st.selectbox,
        "components",
        len(result.kept.eigenvalues),
        lambda count: state.change(components=None if count >= rank else count),
        label="Top components kept",
        options=range(rank, 0, -1),
        format_func=lambda n: f"{'All' if n == rank else 'Top'} {counted(n, 'component')}",
        **compact,
    )
    if not state.view().standardise:
        centre_toggle()


def other_settings() -> int:
    neighbours, route = st.columns(2, gap="large")
    with route:
        controls.choice(
            "Route",
            "solver",
            {"auto": "Auto", "svd": "SVD", "gram": "Gram"},
            help="Decompose X itself, or XᵀX. Gram is faster on tall tables, but loses the very "
            "faintest directions.",
        )
    with neighbours:
        return controls.neighbours_slider()


def penalty_note(result: Shrinkage) -> str:
    study, chosen = state.study(), state.view().penalty
    how = "With no target to tune it on, it is the largest eigenvalue."
    if study.dataset.target.learned_as:
        sample = " on a sample of rows" if len(study.X) > TUNING_ANCHORS else ""
        how = (
            f"It is chosen by leave-one-out kNN{sample}. Compare repeats that choice inside each "
            "training fold, so its score can differ from this λ's."
        )
    suggested = f"suggested λ is {rounded(result.suggested)}"
    if chosen is None:
        return f"The {suggested}, and is in use. {how}"
    return f"Your λ = {rounded(chosen, 6)} is in use on every page. The {suggested}. {how}"


def weights_table(result: Shrinkage) -> None:
    values, chosen = result.kept.eigenvalues, state.view().penalty
    penalty = result.suggested if chosen is None else chosen
    columns = {
        "Component": np.arange(1, len(values) + 1),
        "Eigenvalue d": values,
        f"Weight at λ = {rounded(penalty, 6)}": result.kept.weights(penalty),
    }
    _, eigenvalue, weight = columns
    formats = {
        eigenvalue: st.column_config.NumberColumn(format="%.4g"),
        weight: st.column_config.ProgressColumn(format="%.4g", min_value=0, max_value=1),
    }
    st.dataframe(pd.DataFrame(columns), hide_index=True, column_config=formats)


def curves_table(found: Exploration) -> None:
    curves = {
        found.measure or f"Shared with {DISTANCES[name].label}": values
        for name, values in found.curves.items()
    }
    number = st.column_config.NumberColumn(format="%.3f" if found.measure else "percent")
    st.dataframe(
        pd.DataFrame({"λ": [rounded(penalty, 6) for penalty in found.penalties], **curves}),
        hide_index=True,
        column_config=dict.fromkeys(curves, number),
    )


def page() -> None:
    display.heading("What does λ do? Drag it and see.")
    study, view = state.study(), state.view()
    live = st.container(gap="xsmall")
    # Under the pictures, so that they keep their place in the page while a release is scored.
    waiting = st.container()
    with waiting, st.spinner("Decomposing the table…"):
        result = shrinkage.shrinkage(study, shrinkage.shape_of(view.metric_settings))
    with live:
        words, form = st.columns([3, 2] if view.standardise else 2, vertical_alignment="center")
        words.caption(WHAT_PENALTY_IS)
        with form.container(horizontal=True, vertical_alignment="center"):
            shape_form(result)
    k = other_settings()
    with waiting, display.progress_bar("Scoring every λ…") as progress:
        found = shrinkage.explore(study, view.metric_settings, k, progress=progress)
    with live:
        show_stage(shrinkage_stage(found), "shrinkage", penalty=view.penalty, row=view.row)
        st.caption(penalty_note(result))
        note_on_insisting()
    scores = "Every score" if found.measure else "Shared neighbours"
    panel, container = controls.panels({"weights": "Every weight", "score": scores})
    with container:
        if panel == "weights":
            weights_table(result)
        else:
            curves_table(found)


page()
