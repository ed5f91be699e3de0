"""The heading, charts, tables and progress bars that all pages share."""

import html
import re
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from metricviz.charts.chart import Chart, plotly_text
from metricviz.charts.tables import html_table
from metricviz.core.interruption import checkpoint
from metricviz.examples.catalogue import EXAMPLES, SYNTHETIC
from metricviz.study.method import overview
from metricviz.ui.session import state
from metricviz.ui.widgets import controls
from metricviz.ui.widgets.roles_form import target_choice
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import Rows, abridged, listed, quoted, rounded

PROGRESS_DELAY_SECONDS = 0.4
PROGRESS_STEP_SECONDS = 0.9  # any faster, and a slow browser never gets to draw the controls
_CONFIG = {"displayModeBar": False}

MAX_TITLE_LENGTH = 80
NOTE_LINE_LENGTH = 125


def heading(question: str) -> None:
    title, picker = st.columns([3, 1], vertical_alignment="center")
    title.title(question, anchor=False)
    with picker:
        _data_picker()
    study = state.study()
    with st.container(horizontal=True, vertical_alignment="center", key="overview"):
        st.caption(
            f"**{markdown_text(study.dataset.source.name)}** · {markdown_text(overview(study))}"
        )
        if defaults := state.changed_settings():
            st.button("Reset settings", type="tertiary", on_click=state.change, kwargs=defaults)
    notices()


def notices() -> None:
    """In one container, so that a notice coming or going moves nothing else in the page's tree."""
    session, area = state.session(), st.container()
    if session.notice:
        area.warning(markdown_text(session.notice), icon=":material/link_off:")
    if session.problem:
        name, upload = quoted(state.study().dataset.source.name), state.chosen().upload
        if upload and not _mending_open_table():
            message = f"{quoted(upload.name)} is not open yet. {session.problem}"
            message += f" Until then, the results are still those of {name}."
        else:
            message = f"{session.problem} Until then, {name} stays as it was."
        area.error(markdown_text(message), icon=":material/error:")
        area.button("Go back to the data that worked", on_click=state.propose, args=(None,))


def _mending_open_table() -> bool:
    return state.chosen().view.data == state.view().data


def needs_target(what: str = "This page") -> bool:
    """Whether the table lacks a target. If so, say that `what` needs one, and offer to pick it."""
    if state.study().dataset.has_target:
        return False
    st.info(f"{what} needs a target.", icon=":material/target:")
    if _mending_open_table() and state.chosen().source:
        with st.container(width=420):
            target_choice()
    return True


def _data_picker() -> None:
    names = {key: example.name for key, example in EXAMPLES.items()}
    lessons = {key: names.pop(key) for key in list(names) if names[key].startswith("Lesson")}
    own: dict[str, str] = {}
    for data, upload in state.uploads().items():
        label = f"Your file: {abridged(upload.name, 22)}"
        own[data] = f"{label} (2)" if label in own.values() else label
    labels = own | names | {SYNTHETIC: "Synthetic setup"} | lessons
    controls.setting(
        st.selectbox,
        "Data set",
        "data",
        options=list(labels),
        format_func=labels.__getitem__,
        label_visibility="collapsed",
    )


def chart(draw: Callable[..., Chart], *results: Any, titled: bool = True) -> None:
    """Draw a chart of these results, which must be hashable: the figure is built once for them."""
    show(state.study().memo.get((draw, results), lambda: draw(*results)), titled)


def show(drawn: Chart, titled: bool = True, **options: Any) -> None:
    with st.container(gap="xsmall"):
        if titled:
            st.markdown(f"**{markdown_text(drawn.title)}**")
        plot(drawn, **options)
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            st.caption(markdown_text(drawn.caption))
            save_buttons(drawn)


def plot(drawn: Chart, **options: Any) -> None:
    st.plotly_chart(drawn.figure, config=_CONFIG, alt=drawn.title, **options)


def table(rows: Rows) -> None:
    st.html(html_table([(heading, [row[heading] for row in rows]) for heading in rows[0]]))


@contextmanager
def progress_bar(text: str) -> Iterator[Callable[..., bool]]:
    """A bar that appears only for slow work. The callback says whether it has just been drawn.

    Each call also ends this run if a newer click has made it stale.
    """
    slot, start = st.empty(), time.monotonic()
    due = PROGRESS_DELAY_SECONDS

    def update(share: float, text: str = text) -> bool:
        nonlocal due
        checkpoint()
        seconds = time.monotonic() - start
        if seconds < due:
            return False
        due = seconds + PROGRESS_STEP_SECONDS
        # The clock shows that the work is alive while one long fold holds the bar still.
        slot.progress(min(share, 1.0), f"{text} ({seconds:.0f} s)" if seconds > 2 else text)
        return True

    yield update
    slot.empty()


def save_buttons(chart: Chart) -> None:
    """For the chart in the same container. Its picture says what it needs to stand alone."""
    view = state.view()
    settings = [state.study().dataset.source.name, f"k = {view.k}"]
    settings += [] if view.penalty is None else [f"λ = {rounded(view.penalty, 6)}"]
    settings += [f"{view.pairs:,} pairs"] if view.pairs else []
    settings += [f"insisting on {listed(dict(view.insist))}"] if view.insist else []
    lines = textwrap.wrap(f"{', '.join(settings)}. {chart.caption}", NOTE_LINE_LENGTH)
    texts = {
        "name": "-".join(re.findall(r"\w+", chart.title.lower())),
        "title": plotly_text(chart.title, MAX_TITLE_LENGTH),
        "note": "\n".join(plotly_text(line, NOTE_LINE_LENGTH) for line in lines),
    }
    data = " ".join(f'data-{key}="{html.escape(text)}"' for key, text in texts.items())
    buttons = "".join(
        f'<button data-format="{kind}" aria-label="Save as {kind.upper()}" {data}>'
        f"{kind.upper()}</button>"
        for kind in ("svg", "png")
    )
    st.html(f'<div class="save-chart">{buttons}</div>', width="content")
