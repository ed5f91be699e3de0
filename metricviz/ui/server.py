"""Streamlit's own command, held to the promise that the app stores nothing and sends nothing."""

import sys
from importlib import import_module

from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.web.cli import main


def keep_private() -> None:
    """Streamlit has a setting for neither of these."""
    # An upload of more than 1 MB would pass through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # On a wildcard address, or for a page from another origin, it would ask a web service.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


if __name__ == "__main__":
    from metricviz.ui import warming

    keep_private()
    warming.start()
    import_module("metricviz.ui.navigation")  # or the first visitors would wait for the libraries
    main(prog_name="streamlit")
