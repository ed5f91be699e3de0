"""The menu of pages on a phone."""

from pathlib import Path

import streamlit as st

_SCRIPT = (Path(__file__).parent / "scripts" / "page_menu.js").read_text(encoding="utf-8")


def close_menu_after_choice() -> None:
    """It shows nothing, and lasts until the tab is reloaded."""
    st.components.v2.component("page_menu", js=_SCRIPT)(key="page-menu")
