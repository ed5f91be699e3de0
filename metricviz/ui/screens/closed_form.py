"""What metric fits my responses, and what did clipping cost?"""

import streamlit as st

from metricviz.analysis.metrics import closed_form
from metricviz.analysis.metrics.closed_form import PairChoice, Projected, RawFit
from metricviz.core.pairs import count_pairs
from metricviz.estimators.closed_form import NOT_CONVERGED
from metricviz.evaluation.distances import BY_PROJECTION, EUCLIDEAN
from metricviz.figures.closed_form import matrix_chart, pair_chart, recovery_chart, spectrum_chart
from metricviz.tables.examples import SYNTHETIC
from metricviz.ui.session import state
from metricviz.ui.session.choice import FEW_RESPONSES
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.metric_panels import side_by_side, what_it_found
from metricviz.wording import rounded

PAIR_COUNTS = (10, 25, 50, 100, 250, 500, 1_250, 2_500, 5_000, 10_000, 25_000, 100_000)
SLOW_PROJECTION_WORK = 2e7  # rows × features²: past it, clipping's result is shown first


def pairs_slider() -> PairChoice:
    view, total = state.view(), count_pairs(len(state.study().dataset))
    current = min(view.pairs or total, total)
    controls.mirrored(
        st.select_slider,
        "pairs",
        current,
        lambda count: state.change(pairs=None if count >= total else count),
        label="Pairs of rows to fit",
        options=sorted({count for count in (*PAIR_COUNTS, current, total) if count <= total}),
        format_func=lambda count: f"all {count:,}" if count == total else f"{count:,}",
    )
    return PairChoice(None, 0) if current == total else PairChoice(current, view.seed)


def loss(label: str, relative: float, total: float) -> None:
    # All-pairs losses are differences of large sums, so the last digits are rounding.
    exact = relative < 1e-12
    st.metric(label, "0" if exact else rounded(relative))
    st.caption("an exact fit" if exact else f"Σ residual² = {rounded(total)}")


def summary(raw: RawFit, clipped: Projected, optimal: Projected | None) -> None:
    with st.container(horizontal=True, gap="small"):
        cells = [st.container(gap=None, width=160) for _ in range(4)]
    cells[0].metric("Negative eigenvalues", f"{raw.fit.n_negative} of {len(raw.eigenvalues)}")
    with cells[1]:
        loss("Loss before clipping", raw.relative_loss, raw.fit.raw_loss)
    with cells[2]:
        loss("Loss after clipping", clipped.relative_loss, clipped.loss)
    if optimal:
        with cells[3]:
            loss("Loss, optimal projection", optimal.relative_loss, optimal.loss)
    st.caption(
        "The loss is relative: 0 is a perfect fit, and 1 is no better than learning nothing."
    )


def warnings(raw: RawFit, clipped: Projected, optimal: Projected | None) -> None:
    problem = raw.fit.problem
    if optimal is None:
        st.info("On a table this large the optimal projection takes minutes. Choose it below.")
    elif closed_form.clipping_did_damage(clipped, optimal):
        remedy = "" if state.view().standardise else ", or standardise the features"
        st.warning(
            f"Clipping did real damage: its loss is {rounded(clipped.relative_loss)}, where a "
            f"valid metric can reach {rounded(optimal.relative_loss)}. Use the optimal "
            f"projection{remedy}.",
            icon=":material/warning:",
        )
    if not (clipped.converged and (optimal or clipped).converged):
        st.warning(NOT_CONVERGED, icon=":material/warning:")
    if raw.fit.underdetermined:
        st.warning(
            f"There are fewer pairs ({problem.n_pairs:,}) than unknowns, so the fit is not unique "
            "and a low loss proves nothing. This is the smallest solution.",
            icon=":material/warning:",
        )
    elif not raw.fit.n_negative:
        why_none_is_negative()


def why_none_is_negative() -> None:
    view, opening = state.view(), "No eigenvalue is negative, so clipping changes nothing."
    if view.data != SYNTHETIC:
        st.info(f"{opening} Negative ones come with few pairs.")
    elif not view.noise:
        st.info(f"{opening} Raise the noise, and see what happens to the smallest ones.")
    else:
        st.info(f"{opening} Noise pushes some below zero only with few responses or few pairs.")
        if view.responses > FEW_RESPONSES < view.features:
            fewer = {"responses": FEW_RESPONSES}
            st.button(f"Use {FEW_RESPONSES} responses", on_click=state.change, kwargs=fewer)


def details(choice: PairChoice) -> None:
    study = state.study()
    labels = {"clip": "Clipped", "optimal": "Optimal"}
    projection = controls.choice("Projection shown below", "projection", labels)
    recovery = closed_form.recovery(study, choice, projection)
    panel, container = controls.panels(
        ({"recovery": "B beside the truth"} if recovery else {})
        | {
            "matrix": "The matrix B",
            "pairs": "Fitted against target",
            "found": "What it found",
            "flat": "Before and after",
        }
    )
    with container:
        if panel == "recovery" and recovery:
            st.metric("Recovery error ‖B − ĀĀᵀ‖ / ‖ĀĀᵀ‖", rounded(recovery.error, 2))
            for column, true in zip(st.columns(2), (False, True), strict=True):
                with column:
                    display.chart(recovery_chart, recovery, true)
        elif panel == "matrix":
            matrix = closed_form.metric_matrix(study, choice, projection)
            for column, projected in zip(st.columns(2), (False, True), strict=True):
                with column:
                    display.chart(matrix_chart, matrix, projected)
        elif panel == "pairs":
            display.chart(pair_chart, closed_form.pair_fit(study, choice, projection))
        elif panel == "found":
            what_it_found(BY_PROJECTION[projection])
        else:
            side_by_side(EUCLIDEAN, BY_PROJECTION[projection])


def page() -> None:
    display.heading("What metric fits my responses, and what did clipping cost?")
    if display.needs_target("The closed form"):
        return
    study = state.study()
    numbers, picture = st.columns([2, 3], gap="large")
    with numbers:
        if state.view().data == SYNTHETIC:
            for column, name in zip(st.columns([3, 2]), ("noise", "responses"), strict=True):
                with column:
                    controls.setup_control(name)
        choice = pairs_slider()
        numbers_slot, work = st.empty(), st.container()
    picture_slot = picture.empty()

    def draw(raw: RawFit, clipped: Projected, optimal: Projected | None) -> None:
        with numbers_slot.container():
            summary(raw, clipped, optimal)
        with picture_slot.container():
            display.chart(spectrum_chart, raw, clipped, *filter(None, [optimal]))

    with work, st.spinner("Fitting the pairs…", show_time=True):
        raw, clipped = (
            closed_form.raw_fit(study, choice),
            closed_form.projected(study, choice, "clip"),
        )
        if study.X.size * raw.fit.problem.rank > SLOW_PROJECTION_WORK:
            draw(raw, clipped, None)
        optimal = None
        n_rows, n_features = study.X.shape
        too_slow = BY_PROJECTION["optimal"].obstacle(n_rows, n_features, study.dataset.target)
        if not too_slow or state.view().projection == "optimal":
            optimal = closed_form.projected(study, choice, "optimal")
    draw(raw, clipped, optimal)
    with work:
        warnings(raw, clipped, optimal)
    details(choice)


page()
