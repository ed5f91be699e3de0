"""Which rows are like this one, under each of two distances?"""

import streamlit as st

from metricviz.charts.plane import flat_view, has_regions, regions
from metricviz.charts.plane_charts import flat_chart, regions_chart
from metricviz.compare.comparison import contenders
from metricviz.study.distances import BY_SCATTER, DISTANCES, Distance, RivalFailed
from metricviz.study.fitting import fitted_map
from metricviz.study.scores import held_out, score
from metricviz.ui.screens.neighbours_inspector import Side, nearest, votes, why
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.text import markdown_text
from metricviz.views.view import View
from metricviz.wording import listed, rounded


def panels() -> dict[str, str]:
    """Those that this table can fill."""
    study, labels = state.study(), {"nearest": "Nearest rows"}
    if study.dataset.has_target:
        labels["inspector"] = "Do they vote right?"
    labels |= {"why": "Why near or far", "flat": "All rows"}
    if study.dataset.has_target and has_regions(study):
        labels["regions"] = "Decision regions"
    return labels


def facts(distance: Distance, k: int) -> str:
    """Its score, and the λ and centring that it is fitted with, where it has them."""
    study, settings = state.study(), state.view().metric_settings
    recipe, told = distance.recipe(settings), []
    if study.dataset.is_scored:
        with display.progress_bar("Finding neighbours…") as progress:
            held_out(study, recipe, progress=progress)
        mean = score(study, distance, settings, k).interval.mean
        figure = f"{mean:z.3f}".replace("-", "−")
        told = [f"{study.dataset.target.measure.label} {figure} on hidden rows"]
    if distance in BY_SCATTER.values():
        step = fitted_map(study, recipe).learned
        told += [f"λ = {rounded(step.penalty_)}", "centred" if step.center else "not centred"]
        told += [f"top {step.n_components} components"] if step.n_components else []
    if settings.insist:
        told.append(f"insists on {listed(name for name, _ in settings.insist)}")
    return " · ".join(told)


def sides(k: int) -> list[Side]:
    """A column for each distance, under its list. One that fails says why, and stays empty."""
    study, view, found = state.study(), state.view(), []
    offered = contenders(study, view.rivals)
    learned = (DISTANCES[View.right], DISTANCES["pairs"], BY_SCATTER["total"])
    second = next(distance for distance in learned if distance in offered)
    choices = [("First", "left", DISTANCES[View.left]), ("Second", "right", second)]
    for (place, name, default), column in zip(choices, st.columns(2), strict=True):
        with column:
            with (heading := st.container(horizontal=True, vertical_alignment="center")):
                label, looks = f"{place} distance", {"label_visibility": "collapsed", "width": 210}
                distance = controls.distance_choice(label, name, offered, default, **looks)
                try:
                    st.caption(markdown_text(facts(distance, k)), width=235)
                except RivalFailed as failure:
                    st.warning(markdown_text(str(failure)))
                    continue
            area = st.container(gap="xsmall")
        found.append(Side(name, distance, distance.recipe(view.metric_settings), heading, area))
    return found


def whole_table(side: Side, k: int, shaded: bool) -> None:
    study, key = state.study(), f"whole {side.name}"
    with side.area, st.spinner("Fitting on all rows…"):
        if shaded:
            display.chart(regions_chart, regions(study, side.recipe, k), side.distance, key=key)
        else:
            display.chart(flat_chart, flat_view(study, side.recipe), side.distance, key=key)


def page() -> None:
    display.heading("Which rows are like this one?")
    panel, container = controls.panels(panels())
    with container:
        bar, slider = st.columns([7, 1])
        with slider:
            k = controls.neighbours_slider()
        shown = sides(k)
        if panel in ("flat", "regions"):
            for side in shown:
                whole_table(side, k, shaded=panel == "regions")
        elif shown:
            {"nearest": nearest, "inspector": votes, "why": why}[panel](shown, k, bar)


page()
