"""The script that the `metricviz` command starts."""

from metricviz.ui.navigation import run

run()
