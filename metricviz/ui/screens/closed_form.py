"""How is a distance learned from pairs of rows?"""

from dataclasses import replace

import streamlit as st

from metricviz.estimators.closed_form import NOT_CONVERGED
from metricviz.examples.catalogue import SYNTHETIC
from metricviz.explore import closed_form
from metricviz.explore.closed_form_pictures import matrix_charts, spelled_loss
from metricviz.lessons.walkthrough import choice_of, pair_counts, walkthrough
from metricviz.study.distances import BY_PROJECTION
from metricviz.table.pairs import PairList
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.stage import note_on_insisting, show_stage
from metricviz.views.view import View

REPAIRS = {"clip": "Clipping", "optimal": "Optimal"}


def repair_costs(view: View) -> None:
    study, choice = state.study(), choice_of(view.pairs, view.seed)
    raw = closed_form.raw_fit(study, choice)
    controls.choice("Repair of negative eigenvalues", "projection", REPAIRS)
    n_rows, n_features = study.X.shape
    too_slow = BY_PROJECTION["optimal"].obstacle(n_rows, n_features, study.dataset.target)
    with st.spinner("Finding the optimal repair…", show_time=True):
        fits = {
            name: closed_form.projected(study, choice, name)
            for name in REPAIRS
            if name in ("clip", view.projection) or not (too_slow or raw.underdetermined)
        }
    losses = {"Loss before repair": spelled_loss(raw.raw_loss)}
    losses |= {REPAIRS[name]: spelled_loss(fit.loss) for name, fit in fits.items()}
    display.table([losses])
    if not all(fit.converged for fit in fits.values()):
        st.warning(NOT_CONVERGED, icon=":material/warning:")
    is_damaged = len(fits) > 1 and closed_form.clipping_did_damage(*fits.values())
    if is_damaged and view.projection == "clip":
        remedy = "" if view.standardise else ", or standardise the features"
        st.warning(
            "Clipping did real damage: it takes the valid matrix nearest to B, and not the one "
            f"that fits the pairs best. Choose the optimal repair{remedy}.",
            icon=":material/warning:",
        )
    if not raw.n_negative:
        st.info("No eigenvalue is negative, so there is nothing to repair.")
        if view.data == SYNTHETIC and view.responses >= view.features:
            st.caption(
                "With as many responses as features, every true eigenvalue is positive, and noise "
                "only lifts them. Choose fewer: then some are zero, and noise pushes those below."
            )


def matrices(view: View) -> None:
    charts = matrix_charts(state.study(), choice_of(view.pairs, view.seed), view.projection)
    if not charts:
        st.info("B is drawn for numbers and small categories, and the table has none.")
    for chart, column in zip(charts, st.columns(len(charts) or 1), strict=False):
        with column:
            display.show(chart)


def page() -> None:
    display.heading("How is a distance learned from pairs of rows?")
    if not state.study().dataset.is_scored and display.needs_target("The closed form"):
        return
    study, view, live = state.study(), state.view(), st.container()
    if view.pairs not in pair_counts(study, view):  # a link may spell out how many there are
        view = replace(view, pairs=None)
    is_list = isinstance(study.dataset.target, PairList)  # the pair metric has no settings
    if is_list:
        view = replace(view, projection="clip")
    # Under the pictures, so that they keep their place in the page while a release is fitted.
    with st.container(), display.progress_bar("Fitting the pairs…") as progress:
        stage = walkthrough(study, view, progress)
    with live:
        show_stage(stage, "sequence", pairs=view.pairs)
        note_on_insisting()
    if is_list:
        return
    if view.data == SYNTHETIC:
        for column, name in zip(st.columns(2), ("responses", "noise"), strict=True):
            with column:
                controls.setup_control(name)
    panel, container = controls.panels({"repair": "What clipping costs", "matrix": "The matrix B"})
    with container:
        (repair_costs if panel == "repair" else matrices)(view)


page()
