"""Buttons that save a chart as a picture."""

import html
import re
import textwrap
from pathlib import Path

import streamlit as st

from metricviz.charts.chart import Chart, plotly_text
from metricviz.ui.session import state
from metricviz.wording import listed, rounded

FORMATS = ("svg", "png")
MAX_TITLE_LENGTH = 80
NOTE_LINE_LENGTH = 125
_SCRIPT = (Path(__file__).parent / "scripts" / "save_chart.js").read_text(encoding="utf-8")


def listen_for_saving() -> None:
    """Once on each page, for all its charts."""
    st.components.v2.component("save_chart", js=_SCRIPT)(key="save-listener")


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
        for kind in FORMATS
    )
    st.html(f'<div class="save-chart">{buttons}</div>', width="content")
