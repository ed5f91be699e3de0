"""Getting a server ready for a class, on whatever processor time its visitors leave."""

import os
import subprocess
import sys
import threading
from importlib import import_module

NICENESS = 10

_started = threading.Lock()


def start() -> None:
    """Only the first call does anything, and it returns at once."""
    if _started.acquire(blocking=False):
        threading.Thread(target=_warm, name="metricviz-warming", daemon=True).start()


def _warm() -> None:
    # If the server ends first, the helper ends too, on its next write to the pipe.
    with subprocess.Popen(
        [sys.executable, "-P", "-c", "from metricviz.ui.ahead import main; main()"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as helper:
        if sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, helper.pid, min(os.nice(0) + NICENESS, 19))
        # By the door that visitors use, so that two threads never import the libraries at once.
        import_module("metricviz.ui.navigation")
        import_module("metricviz.ui.ahead").receive(helper.stdout)
