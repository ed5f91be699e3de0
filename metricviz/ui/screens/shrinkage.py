"""What does λ do?"""

import streamlit as st

from metricviz.analysis import shrinkage
from metricviz.analysis.comparison import describe_method
from metricviz.analysis.shrinkage import Shrinkage
from metricviz.core.penalty import TUNING_ANCHORS
from metricviz.evaluation.distances import EUCLIDEAN
from metricviz.evaluation.sweep import Sweep
from metricviz.figures.live import live_chart
from metricviz.figures.shrinkage import spectrum_chart, sweep_chart, weights_chart
from metricviz.ui import controls, display, state
from metricviz.ui.metric_panels import side_by_side, what_it_found
from metricviz.wording import rounded


def options_form(result: Shrinkage) -> int:
    view, rank = state.view(), len(result.whole.eigenvalues)
    scatter, centre, route, top, neighbours = st.columns(
        [4, 3, 4, 4, 4], vertical_alignment="center"
    )
    with scatter:
        controls.choice(
            "Scatter",
            "scatter",
            {"total": "Total", "within": "Within-class"},
            help="Within-class measures each row from its class mean. A numeric target is cut into "
            "slices of like values.",
        )
    with centre:
        within = view.scatter == "within"
        controls.setting(
            st.toggle,
            "Centre",
            "center",
            view.center or within,
            disabled=within,
            help="Subtract the column means first. Standardised columns are centred already, so "
            "switch standardising off on the Data page to see a difference.",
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
    with neighbours:
        return controls.neighbours_slider()


def penalty_form(result: Shrinkage) -> float:
    chosen = state.view().penalty
    penalty = result.suggested if chosen is None else chosen
    # One stop for each label: the slider tells its stops apart by their text.
    stops = {
        rounded(value): float(value) for value in (*result.penalties, result.suggested, penalty)
    }
    slider, button, dimension = st.columns([5, 3, 2], vertical_alignment="center", gap="large")
    with slider:
        controls.mirrored(
            st.select_slider,
            "penalty",
            penalty,
            lambda value: state.change(penalty=value),
            label="λ used by the other pages",
            options=sorted(stops.values()),
            format_func=rounded,
        )
    button.button(
        f"Use the suggested λ = {rounded(result.suggested)}",
        on_click=lambda: state.change(penalty=None),
        type="secondary" if chosen is None else "primary",
        icon=":material/check:" if chosen is None else None,
    )
    effective = rounded(result.kept.effective_dimension(penalty))
    dimension.metric(
        "Effective dimension",
        f"{effective} of {len(result.kept.eigenvalues)}",
        help="The sum of the squared weights: about how many components are evened out. Near "
        "zero none is, and the distance is Euclidean.",
    )
    if chosen is None:
        sample = " on a sample of rows" if len(state.study().X) > TUNING_ANCHORS else ""
        st.caption(
            f"In use: the suggested λ, chosen by leave-one-out kNN{sample}. Compare repeats that "
            "choice inside each training fold, so its score stays honest."
        )
    else:
        st.caption(
            f"In use: your λ = {rounded(penalty)}, for {result.distance.label} on every page."
        )
    return penalty


@st.fragment
def chosen_penalty(result: Shrinkage, sweep: Sweep, k: int) -> None:
    """A fragment, so that setting λ leaves the live panels alone."""
    penalty = penalty_form(result)
    study = state.study()
    panel, container = controls.panels(
        {
            "weights": "Weights and spectrum",
            "score": "kNN score",
            "found": "What it found",
            "flat": "Before and after",
        }
    )
    with container:
        if panel == "weights":
            for column, draw in zip(st.columns(2), (weights_chart, spectrum_chart), strict=True):
                with column:
                    display.chart(draw, result, penalty)
        elif panel == "score":
            display.chart(
                sweep_chart, result, sweep, k, penalty, study.dataset.target.measure.label
            )
        elif panel == "found":
            what_it_found(result.distance)
        else:
            side_by_side(EUCLIDEAN, result.distance)


def page() -> None:
    display.heading("What does λ do? Drag it and see.")
    study, shape = state.study(), shrinkage.shape_of(state.view().metric_settings)
    live, below = st.container(gap="xsmall"), st.container()
    with live, st.spinner("Decomposing the table…"):
        result = shrinkage.shrinkage(study, shape)
    with st.container(border=True):
        st.subheader("How the metric is built", anchor=False)
        k = options_form(result)
    with live:
        with display.progress_bar("Scoring every λ…") as progress:
            sweep = shrinkage.sweep(study, shape, progress=progress)
        cloud = shrinkage.cloud(study, shape)
        chosen, score_name = state.view().penalty, study.dataset.target.measure.label
        display.chart(live_chart, result, sweep, cloud, k, score_name, chosen, titled=False)
        st.caption(f"The curve is {describe_method(study, k)}")
    with below:
        st.subheader("Choose λ", anchor=False)
        chosen_penalty(result, sweep, k)


page()
