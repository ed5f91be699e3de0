import os
import sys

# `python -m` puts the current folder first, where a user's own random.py would be run.
if sys.path[0] == os.getcwd():  # noqa: PTH109 (pathlib would be imported from that folder too)
    del sys.path[0]

from metricviz.cli import main

sys.exit(main())
