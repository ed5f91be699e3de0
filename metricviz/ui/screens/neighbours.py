"""Who are a row's neighbours under each distance?"""

import streamlit as st

from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.metrics.geometry import has_regions, regions
from metricviz.analysis.scoring.comparison import contenders
from metricviz.analysis.scoring.scores import held_out, score, usable_k
from metricviz.evaluation.distances import BY_SCATTER, DISTANCES, Distance, RivalFailed
from metricviz.figures.geometry import regions_chart
from metricviz.ui.screens.neighbours_inspector import inspector, why
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.metric_panels import side_by_side
from metricviz.ui.widgets.text import markdown_text
from metricviz.views.view import View
from metricviz.wording import rounded

PANELS = {
    "inspector": "Inspect a row",
    "why": "Why near or far",
    "flat": "Before and after",
    "regions": "Decision regions",
}


def chosen_distances() -> list[Distance]:
    study, view = state.study(), state.view()
    offered = {distance.name: distance for distance in contenders(study, view.rivals)}
    wishes: list[list[str | None]] = [
        [view.left, View.left],
        [view.right, View.right, BY_SCATTER["total"].name],
    ]
    return [next(offered[name] for name in names if name in offered) for names in wishes]


def shrinkage_facts(distance: Distance) -> list[str]:
    """The λ and centring that the distance is fitted with, where it has them."""
    study = state.study()
    recipe = distance.recipe(state.view().metric_settings)
    if recipe is None or recipe.name != "PenalizedMahalanobis":
        return []
    step = fitted_map(study, recipe).learned
    penalty = f"λ = {rounded(step.penalty_)}"
    if step.penalty == "auto":
        penalty += ", tuned again in each fold"
    top = [f"top {len(step.components_)} components"] if step.n_components else []
    return [penalty, "centred" if step.center else "not centred", *top]


def facts(distance: Distance, k: int) -> str:
    study, settings = state.study(), state.view().metric_settings
    if not study.dataset.has_target:
        return " · ".join(shrinkage_facts(distance)) or distance.summary
    with display.progress_bar("Finding neighbours…") as progress:
        held_out(study, distance.recipe(settings), progress=progress)
    mean = score(study, distance, settings, k).interval.mean
    scored = f"{k}-NN {study.dataset.target.measure.label} {mean:z.3f}".replace(" -", " −")
    return " · ".join([*shrinkage_facts(distance), scored])


def decision_regions(distances: list[Distance], k: int) -> None:
    study, settings = state.study(), state.view().metric_settings
    if display.needs_target("A decision region"):
        return
    if not has_regions(study):
        st.info("Regions need exactly two numeric features. Choose them on the Data page, or:")
        st.button("Open a two-feature example", on_click=lambda: state.change(data="two-features"))
        return
    for side, column in enumerate(st.columns(len(distances))):
        with column:
            found = regions(study, distances[side].recipe(settings), k)
            display.chart(regions_chart, found, distances[side], key=f"regions {side}")


def page() -> None:
    display.heading("Who are a row's neighbours?")
    study, usable = state.study(), []
    offered = {found.name: found.label for found in contenders(study, state.view().rivals)}
    k, (*sides, slider) = usable_k(study, state.view().k), st.columns(3)
    fields = {"left": "First distance", "right": "Second distance"}
    with slider:
        controls.neighbours_slider()
    for column, name, distance in zip(sides, fields, chosen_distances(), strict=True):
        with column, st.container(gap="xxsmall"):
            options = {"options": list(offered), "format_func": offered.__getitem__}
            controls.setting(st.selectbox, fields[name], name, distance.name, **options)
            try:
                st.caption(markdown_text(facts(distance, k)))
                usable.append(distance)
            except RivalFailed as failure:
                st.warning(markdown_text(str(failure)))
    usable = usable or [DISTANCES[View.left]]
    panel, container = controls.panels(PANELS)
    with container:
        if panel == "inspector":
            inspector(usable, k)
        elif panel == "why":
            why(usable, k)
        elif panel == "flat":
            side_by_side(usable[0], usable[-1])
        else:
            decision_regions(usable, k)


page()
