"""Start the app."""

import os
import runpy
import socket
import sys
from importlib.resources import files
from ipaddress import ip_address

from metricviz.errors import InputError


def serve(port: int | None, address: str, open_browser: bool) -> int:
    is_private = ip_address(_free_address(address, port)).is_loopback
    hosts = f"localhost 127.0.0.1 ::1 {address}" if is_private else "*"  # a class comes by any name
    os.environ.setdefault("STREAMLIT_SERVER_ALLOWED_HOSTS", hosts)
    os.environ.setdefault("METRICVIZ_CLASS", "0" if is_private else "1")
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


def _free_address(address: str, port: int | None) -> str:
    if port is not None and not 1 <= port <= 65535:
        raise InputError(f"There is no port {port}. Use one from 1 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        with socket.create_server((address, port or 0), family=family) as trial:
            return trial.getsockname()[0]
    except OSError as error:
        raise InputError(
            f"Cannot listen on {address}{f':{port}' if port else ''}: {error.strerror}. "
            "Choose another with --port or --address."
        ) from error
