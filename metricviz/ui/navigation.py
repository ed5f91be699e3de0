"""Page set-up and navigation."""

import warnings
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from metricviz.charts.chart import ACCENT
from metricviz.core.interruption import Abandoned, abandoned_when
from metricviz.errors import InputError, MetricWarning
from metricviz.ui.session import costly_link, state
from metricviz.ui.session.links import TITLES, script_of, to_query
from metricviz.ui.widgets.text import markdown_text
from metricviz.views.view import View

_SCRIPTS = Path(__file__).parent / "widgets" / "scripts"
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
    st.html(_SCRIPTS / "app.css")
    menu = {"query": urlencode(to_query(View())), "pages": ["", *TITLES], "own": state.PAGE_FIELDS}
    for name, data in [("page_menu", menu), ("save_chart", None)]:  # these show nothing
        script = (_SCRIPTS / f"{name}.js").read_text(encoding="utf-8")
        st.components.v2.component(name, js=script)(key=name, data=data)
    stale = state.begin_run()
    with suppress(Abandoned), abandoned_when(stale):
        if not costly_link.holds_back():
            state.arrive(page.url_path or "data")
            try:
                page.run()
            except InputError as error:
                st.error(markdown_text(str(error)), icon=":material/error:")
                st.caption("Your browser's Back button undoes the last change.")
