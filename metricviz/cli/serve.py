"""Start the app."""

import runpy
import socket
import sys
from importlib.resources import files

from metricviz.errors import InputError


def serve(port: int | None, address: str, open_browser: bool) -> int:
    _check_free(address, port)
    # Streamlit reads the rest of its settings from the folder beside this script.
    script = files("metricviz") / "ui" / "main.py"
    sys.argv = ["streamlit", "run", str(script), f"--server.address={address}"]
    if port is not None:
        sys.argv.append(f"--server.port={port}")
    if not open_browser:
        sys.argv.append("--server.headless=true")
    # In this process: a new `python -m` would import modules from the current folder.
    runpy.run_module("metricviz.ui.server", run_name="__main__")
    return 0


def _check_free(address: str, port: int | None) -> None:
    if port is not None and not 1 <= port <= 65535:
        raise InputError(f"There is no port {port}. Use one from 1 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        socket.create_server((address, port or 0), family=family).close()
    except OSError as error:
        raise InputError(
            f"Cannot listen on {address}{f':{port}' if port else ''}: {error.strerror}. "
            "Choose another with --port or --address."
        ) from error
