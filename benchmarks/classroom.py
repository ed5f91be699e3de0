"""One server on 127.0.0.1 under many sessions and uploads: `python -m benchmarks.classroom`.

`--against FOLDER` takes another checkout through the same visits, and gives the ratios.
"""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.measuring import print_header, print_row
from tests.driving import (
    Server,
    new_page,
    open_page,
    running_browser,
    running_server,
    upload,
    visit,
)

N_UPLOADS = 50
UPLOAD_SHAPE = (20_000, 20)
EXAMPLES = ("breast-cancer", "iris", "wine", "digits", "diabetes", "penguins", "coffee")
PAGES = ("", "closed-form", "shrinkage", "compare", "neighbours", "lessons")
CLASSES = ("a minute after the start", "warm")  # the second finds every page visited
HEAD_START_SECONDS = 60
QUIET_PERCENT = 5  # of one processor
TIMEOUT_SECONDS = 300


def megabytes(server: Server) -> str:
    return f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB"


def ask(socket: ClientConnection, page: str, query: str) -> tuple[float, bool]:
    """Request a page as the browser does. The seconds it took, and whether it came out well."""
    request, start, well, drawn = BackMsg(), time.perf_counter(), True, False
    request.rerun_script.page_name, request.rerun_script.query_string = page, query
    socket.send(request.SerializeToString())
    while True:
        message = ForwardMsg.FromString(socket.recv(TIMEOUT_SECONDS))
        if message.HasField("script_finished"):
            return time.perf_counter() - start, well and (drawn or not page)
        element = message.delta.new_element
        well &= not element.HasField("exception") and element.alert.format != Alert.ERROR
        drawn |= element.HasField("plotly_chart")
        drawn |= element.bidi_component.component_name not in ("", "save_chart", "page_menu")


def student(server: Server, number: int) -> list[tuple[float, bool]]:
    query = f"data={EXAMPLES[number % len(EXAMPLES)]}&k={1 + number % 9}&lesson={1 + number % 7}"
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    with connect(address, max_size=None, proxy=None, open_timeout=TIMEOUT_SECONDS) as socket:
        return [ask(socket, page, query) for page in PAGES]


def wait_until_quiet(server: Server) -> None:
    """Until it has finished what it works out ahead, also in any process that it started."""
    process, busy = psutil.Process(server.pid), True
    while busy:
        family = [process, *process.children(recursive=True)]
        with suppress(psutil.NoSuchProcess):
            busy = sum(member.cpu_percent(1) for member in family) > QUIET_PERCENT


def one_class(name: str, n_visitors: int, checkout: Path | None = None) -> np.ndarray:
    """Print a row for each of two classes in turn. Gives the slowest page of each."""
    slowest = []
    with running_server(checkout=checkout) as server, ThreadPoolExecutor(n_visitors) as pool:
        time.sleep(HEAD_START_SECONDS)
        for which_class in CLASSES:
            times, well = np.vstack(list(pool.map(partial(student, server), range(n_visitors)))).T
            waits = (f"{value:.1f} s" for value in (np.median(times), times.max()))
            visitor, page = divmod(int(times.argmax()), len(PAGES))
            which = f"/{PAGES[page]} on {EXAMPLES[visitor % len(EXAMPLES)]}"
            counts = len(times), np.sum(well == 0)
            print_row(f"{name}, {which_class}", *counts, *waits, which, megabytes(server))
            slowest.append(times.max())
            wait_until_quiet(server)
    return np.array(slowest)


def sessions(n_visitors: int, against: Path | None) -> None:
    columns = ["server", "pages", "failed", "median page", "slowest page", "which", "memory"]
    print_header(f"{n_visitors} visitors at once, each through six pages with no pause", columns)
    slowest = one_class("this checkout", n_visitors)
    if against:
        ratios = slowest / one_class(against.name, n_visitors, against)
        for which_class, ratio in zip(CLASSES, ratios, strict=True):
            print(f"\nSlowest page, {which_class}: {ratio:.2f} times that of {against.name}.")


def uploads() -> None:
    shape = "{:,}×{}".format(*UPLOAD_SHAPE)
    print_header(f"Different {shape} uploads, each taken to a verdict", ["uploads", "memory"])
    with running_server() as server, running_browser() as browser:
        page = new_page(browser)
        visit(page, server.url)
        for number in range(1, N_UPLOADS + 1):
            values = np.random.default_rng(number).normal(size=UPLOAD_SHAPE).round(5)
            frame = pd.DataFrame(values).add_prefix("x").assign(label=values[:, :3].argmax(axis=1))
            upload(page, f"table{number}.csv", frame.to_csv(index=False).encode())
            open_page(page, "Compare")
            page.locator(".st-key-verdict").wait_for()
            open_page(page, "Data")
            if number == 1 or number % 10 == 0:
                print_row(number, megabytes(server))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="FOLDER")
    parser.add_argument("--no-uploads", action="store_true")
    parser.add_argument("--visitors", type=int, default=30)
    options = parser.parse_args()
    os.environ["METRICVIZ_CLASS"] = "1"  # as if other machines were let in
    sessions(options.visitors, options.against and options.against.resolve())
    if not options.no_uploads:
        uploads()
