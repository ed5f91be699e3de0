"""Streamlit's own command, held to the promise that the app stores nothing and sends nothing."""

import sys
import threading
from importlib import import_module

from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.web.cli import main

from metricviz.compare.comparison import compare
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View


def keep_private() -> None:
    """Streamlit has a setting for neither of these."""
    # An upload of more than 1 MB would pass through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # On a wildcard address, or for a page from another origin, it would ask a web service.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def _warm_up() -> None:
    """So that the first visitors do not wait for the scores of the default example."""
    view = View()
    compare(built_in_study(view), view.metric_settings, view.k, view.rivals)


if __name__ == "__main__":
    keep_private()
    import_module("metricviz.ui.navigation")  # here, so that no two threads import it at once
    threading.Thread(target=_warm_up, name="metricviz-warm-up", daemon=True).start()
    main(prog_name="streamlit")
