"""Buttons that save a chart as a picture."""

import html
import re
from pathlib import Path

import streamlit as st

from metricviz.figures.chart import plotly_text

FORMATS = ("svg", "png")
MAX_TITLE_LENGTH = 90
_SCRIPT = (Path(__file__).parent / "scripts" / "save_chart.js").read_text(encoding="utf-8")


def listen_for_saving() -> None:
    """Once on each page, for all its charts."""
    st.components.v2.component("save_chart", js=_SCRIPT)(key="save-listener")


def save_buttons(title: str) -> None:
    """For the chart in the same container."""
    name = "-".join(re.findall(r"\w+", title.lower()))
    data = f'data-name="{name}" data-title="{html.escape(plotly_text(title, MAX_TITLE_LENGTH))}"'
    buttons = "".join(
        f'<button data-format="{kind}" aria-label="Save as {kind.upper()}" {data}>'
        f"{kind.upper()}</button>"
        for kind in FORMATS
    )
    st.html(f'<div class="save-chart">{buttons}</div>', width="content")
