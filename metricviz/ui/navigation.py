"""Page set-up and navigation."""

import warnings
from contextlib import suppress
from string import Template

import streamlit as st

from metricviz.charts.chart import ACCENT, FAINT
from metricviz.core.interruption import Abandoned, abandoned_when
from metricviz.errors import InputError, MetricWarning
from metricviz.ui.pages import TITLES, script_of
from metricviz.ui.session import costly_link, state
from metricviz.ui.widgets.page_menu import mend_page_menu
from metricviz.ui.widgets.saving import listen_for_saving
from metricviz.ui.widgets.text import markdown_text

_STYLE = Template("""<style>
[data-testid="stMainBlockContainer"] {
  padding: 3.9rem clamp(1rem, 3vw, 3rem) 4rem; max-width: 84rem;
}
[data-testid="stMainBlockContainer"] h1 { padding: 0.2rem 0; }
@media (max-width: 640px) {
  [data-testid="stMainBlockContainer"] h1 { padding-bottom: 0.8rem; font-size: 1.45rem; }
  [data-testid="stHorizontalBlock"] { row-gap: 1rem; }
}
[data-testid="stCaptionContainer"] { opacity: 0.82; }
[data-testid="stMetricLabel"] * { white-space: normal; }
.st-key-overview button { min-height: 0; color: $accent; }
.st-key-overview button p { font-size: 0.875rem; line-height: 1; }
.st-key-claim { padding-bottom: 0.8rem; }
.st-key-save-listener, .st-key-page-menu { display: none; }
.save-chart button {
  padding: 0 0.4rem; margin-left: 0.3rem; font-size: 0.75rem; color: inherit; opacity: 0.75;
  background: none; border: 1px solid $faint; border-radius: 6px;
}
.save-chart button:hover { color: $accent; opacity: 1; }
[data-testid="stToolbar"] > div > div { min-width: 0; }
[data-testid="stExpandSidebarButton"] { width: auto; color: inherit; }
[data-testid="stExpandSidebarButton"]::after { content: "Pages"; padding-right: 0.3rem; }
.stApp:has([data-testid="stExpandSidebarButton"]) [data-testid="stSidebar"] { visibility: hidden; }
button[kind="primary"]:enabled { color: light-dark(white, black); }
/* A matrix keeps its width on a phone, and scrolls. */
.stElementContainer:has(.colorbar) { min-width: 540px; }
:has(> .stElementContainer .colorbar) { overflow-x: auto; }
.katex-display { overflow-x: auto; overflow-y: hidden; }
</style>""").substitute(accent=ACCENT, faint=FAINT)
_WORDMARK = f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 124 26" fill="{ACCENT}">
<ellipse cx="13" cy="13" rx="12" ry="6" transform="rotate(-35 13 13)" fill="none" stroke="{ACCENT}"
 stroke-width="2"/><circle cx="13" cy="13" r="2.5"/>
<text x="31" y="19" font-family="Georgia, serif" font-size="19" font-weight="bold" textLength="91"
 lengthAdjust="spacingAndGlyphs">metricviz</text></svg>"""

warnings.simplefilter("ignore", MetricWarning)  # the pages say these beside the result


def run() -> None:
    st.set_page_config(page_title="metricviz", page_icon="📐", layout="wide")
    pages = [
        st.Page(script_of(name), title=title, url_path=name, default=name == "data")
        for name, title in TITLES.items()
    ]
    page = st.navigation(pages, position="top")
    st.logo(_WORDMARK)
    st.html(_STYLE)
    listen_for_saving()
    mend_page_menu()
    stale = state.begin_run()
    with suppress(Abandoned), abandoned_when(stale):
        if not costly_link.holds_back():
            state.arrive(page.url_path or "data")
            try:
                page.run()
            except InputError as error:
                st.error(markdown_text(str(error)), icon=":material/error:")
                st.caption("Your browser's Back button undoes the last change.")
