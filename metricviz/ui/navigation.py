"""Page set-up and navigation."""

import warnings
from pathlib import Path

import streamlit as st

from metricviz.errors import InputError, MetricWarning
from metricviz.ui import state
from metricviz.ui.text import literal

SCREENS = Path(__file__).parent / "screens"
TITLES = {
    "data": "Data",
    "closed-form": "Closed form",
    "shrinkage": "Shrinkage",
    "compare": "Compare",
    "neighbours": "Neighbours",
    "lessons": "Lessons",
}
_STYLE = """<style>
[data-testid="stMainBlockContainer"] {
  padding: 3.2rem clamp(1rem, 3vw, 3rem) 4rem; max-width: 84rem;
}
[data-testid="stMainBlockContainer"] h1 { padding: 0.2rem 0; }
[data-testid="stCaptionContainer"] { opacity: 0.82; }
[data-testid="stMetricLabel"] * { white-space: normal; }
.katex-display { overflow-x: auto; overflow-y: hidden; }
</style>"""

# The pages say this beside the result.
warnings.filterwarnings("ignore", "The fit is underdetermined", MetricWarning)


def script_of(page: str) -> Path:
    return SCREENS / f"{page.replace('-', '_')}.py"


def run() -> None:
    st.set_page_config(page_title="metricviz", page_icon="📐", layout="wide")
    pages = [
        st.Page(script_of(name), title=title, url_path=name, default=name == "data")
        for name, title in TITLES.items()
    ]
    page = st.navigation(pages, position="top")
    st.html(_STYLE)
    state.arrive(page.title)
    try:
        page.run()
    except InputError as error:
        st.error(literal(str(error)), icon=":material/error:")
        st.button("Undo the last change", on_click=state.undo)
