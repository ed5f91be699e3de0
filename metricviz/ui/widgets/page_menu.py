"""The script that makes the menu of pages keep the address, the history and the theme."""

from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from metricviz.ui.pages import TITLES
from metricviz.ui.session.links import to_query
from metricviz.ui.session.state import PAGE_FIELDS
from metricviz.views.view import View

_SCRIPT = (Path(__file__).parent / "scripts" / "page_menu.js").read_text(encoding="utf-8")


def mend_page_menu() -> None:
    """It shows nothing, and lasts until the tab is reloaded."""
    query = urlencode(to_query(View()))
    data = {"query": query, "pages": ["", *TITLES], "pageFields": PAGE_FIELDS}
    st.components.v2.component("page_menu", js=_SCRIPT)(key="page-menu", data=data)
