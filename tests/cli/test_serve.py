"""Starting the app runs no stray code, stores no upload and looks up no address."""

import json
import subprocess
import sys

import pytest

# The `metricviz` command, with probes in place of the server. Nothing listens or connects.
PROBE = """
import asyncio, json, sys
from unittest import mock

from starlette.requests import Request
from streamlit import net_util
from streamlit.web import bootstrap
from streamlit.web.server import server_util

from metricviz.cli import main

async def upload_is_on_disk():
    start = b'--b\\r\\nContent-Disposition: form-data; name="f"; filename="t"\\r\\n\\r\\n'
    async def receive():
        return {"type": "http.request", "body": start + bytes(3_000_000) + b"\\r\\n--b--\\r\\n"}
    headers = [(b"content-type", b"multipart/form-data; boundary=b")]
    form = await Request({"type": "http", "headers": headers}, receive).form()
    return form["f"].file._rolled

def run(script, is_hello, arguments, flags, **options):
    bootstrap._print_url(False)
    server_util.is_url_from_allowed_origins("http://elsewhere.invalid")
    is_on_disk = asyncio.run(upload_is_on_disk())
    address, hosts = flags["server_address"], flags["server_allowedHosts"]
    print(json.dumps([address, hosts, lookup.call_count, is_on_disk]))

with (
    mock.patch.object(net_util, "_make_blocking_http_get", return_value=None) as lookup,
    mock.patch.object(net_util, "get_internal_ip", return_value=None),
    mock.patch.object(bootstrap, "run", run),
    mock.patch("socket.create_server") as server,
    mock.patch("os.execv", side_effect=AssertionError),
):
    server().__enter__().getsockname.return_value = sys.argv[1], 8501
    main(["--address", sys.argv[1], "--no-browser"])
"""


@pytest.mark.parametrize(
    ("address", "hosts"), [("0.0.0.0", {"*"}), ("127.0.0.1", {"localhost", "127.0.0.1", "::1"})]
)
def test_the_app_keeps_its_promises(tmp_path, address, hosts):
    (tmp_path / "random.py").write_text("raise SystemExit('The stray module ran.')")
    # Like an installed command, -P leaves the current folder off the module path.
    done = subprocess.run(
        [sys.executable, "-P", "-c", PROBE, address], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    used, allowed, n_lookups, is_on_disk = json.loads(done.stdout.splitlines()[-1])
    assert (used, set(allowed), n_lookups, is_on_disk) == (address, hosts, 0, False)
