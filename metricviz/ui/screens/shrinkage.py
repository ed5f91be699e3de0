"""What does λ do?"""

import pandas as pd
import streamlit as st

from metricviz.core.spectrum import Spectrum
from metricviz.explore.shrinkage import whole_spectrum
from metricviz.explore.shrinkage_stage import shrinkage_stage
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.stage import note_on_insisting, show_stage
from metricviz.wording import rounded

SCATTERS = {"total": "All rows", "within": "Rows of one class"}


def shape_form(rank: int) -> None:
    view, has_target = state.view(), state.study().dataset.has_target
    scatter, top, neighbours = st.columns(3, gap="medium")
    with scatter:
        options = {"options": list(SCATTERS), "format_func": SCATTERS.get}
        controls.setting(
            st.selectbox, "Measure the spread of", "scatter", disabled=not has_target, **options
        )
    with top:
        controls.mirrored(
            st.selectbox,
            "components",
            min(view.components or rank, rank),
            lambda count: state.change(components=None if count >= rank else count),
            label="Directions to keep",
            options=range(rank, 0, -1),
            format_func=lambda count: f"{'All' if count == rank else 'The top'} {count:,}",
        )
    with neighbours:
        controls.neighbours_slider()
    is_moot = view.standardise or view.scatter == "within"
    label = "Centre: always on when standardised, or within classes" if is_moot else "Centre"
    controls.setting(st.toggle, label, "center", view.center or is_moot, disabled=is_moot)


def penalty_note(spectrum: Spectrum) -> str:
    if (chosen := state.view().penalty) is not None:
        return (
            f"Every page uses your λ = {rounded(chosen, 6)}, whose effective dimension is "
            f"{rounded(spectrum.effective_dimension(chosen))}."
        )
    if not state.study().dataset.target.learned_as:
        return "With no target to tune it on, the suggested λ is the largest eigenvalue."
    return (
        "The suggested λ is chosen by leave-one-out kNN, on a sample if the table is large. "
        "Compare repeats that choice inside each training fold, so its score can differ."
    )


def every_weight(spectrum: Spectrum, penalty: float) -> None:
    heading = f"Weight at λ = {rounded(penalty, 6)}"
    table = pd.DataFrame({"Eigenvalue d": spectrum.eigenvalues, heading: spectrum.weights(penalty)})
    formats = dict.fromkeys(table, st.column_config.NumberColumn(format="%.4g"))
    table.insert(0, "Direction", table.index + 1)
    st.expander("Every weight").dataframe(table, hide_index=True, column_config=formats)


def page() -> None:
    display.heading("What does λ do? Drag it and see.")
    study, view = state.study(), state.view()
    live = st.container(gap="xsmall")
    # Under the pictures, so that they keep their place in the page while a release is scored.
    waiting = st.container()
    with waiting, st.spinner("Decomposing the table…"):
        whole = whole_spectrum(study, view.metric_settings)
    shape_form(len(whole.eigenvalues))
    with waiting, display.progress_bar("Scoring every λ…") as progress:
        stage = shrinkage_stage(study, view.metric_settings, view.k, progress)
    kept = whole.top(view.components)
    with live:
        show_stage(stage, "shrinkage", penalty=view.penalty, row=view.row)
        st.caption(penalty_note(kept))
        note_on_insisting()
    every_weight(kept, stage["dial"]["suggested"] if view.penalty is None else view.penalty)


page()
