"""Streamlit's own command, held to the promise that the app stores nothing and sends nothing."""

import os
import sys
import threading
from importlib import import_module

from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.web.cli import main

from metricviz.ui.warm_up import warm_up


def keep_private() -> None:
    """Streamlit has a setting for neither of these."""
    # An upload of more than 1 MB would pass through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # On a wildcard address, or for a page from another origin, it would ask a web service.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


if __name__ == "__main__":
    keep_private()
    import_module("metricviz.ui.navigation")  # here, so that no two threads import it at once
    for_a_class = os.environ.get("METRICVIZ_CLASS") == "1"
    threading.Thread(
        target=warm_up, args=[for_a_class], name="metricviz-warm-up", daemon=True
    ).start()
    main(prog_name="streamlit")
