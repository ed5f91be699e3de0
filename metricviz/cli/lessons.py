"""`metricviz lessons`."""

import warnings
from pathlib import Path

from metricviz.errors import MetricWarning
from metricviz.export.files import check_output, write_output
from metricviz.lessons import lessons_html


def write_lessons(path: Path) -> int:
    check_output(path)
    with warnings.catch_warnings(action="ignore", category=MetricWarning):  # the lessons say it
        write_output(path, lessons_html().encode())
    print(f"Wrote {path}. Open it in a browser, or put it on a course site.")
    return 0
