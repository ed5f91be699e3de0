"""The script that draws in the browser, for the app and for files alike."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from metricviz.charts.chart import Spec

SCRIPTS = Path(__file__).parent / "scripts"
# Each after those that it imports. They share one scope, so no two may declare the same name.
MODULES = "text scale shapes plot slider dial funnel cloud curves shrinkage steps mount"
_IMPORT = re.compile(r'^import [^;]* from "\./.+";\n', re.MULTILINE)

_HOLDER = Markup('<div class="metricviz"><script type="application/json">{}</script></div>')
_HEAD = Markup(
    '<style>{}</style>\n<script type="module">{}\n'
    'document.querySelectorAll(".metricviz").forEach(mountInFile);</script>'
)


@cache
def stage_script() -> str:
    """The modules as one: a page can fetch none of them."""
    sources = [(SCRIPTS / f"{name}.js").read_text(encoding="utf-8") for name in MODULES.split()]
    return _IMPORT.sub("", "\n".join(sources))


@cache
def stage_style() -> str:
    return (SCRIPTS / "stage.css").read_text(encoding="utf-8")


def as_json(data: Any) -> str:
    """Arrays become lists. With no "<" left in it, the text is safe inside a script element."""
    text = json.dumps(data, default=lambda array: np.asarray(array).tolist(), separators=(",", ":"))
    return text.replace("<", "\\u003c")


def stage_values() -> dict[str, Any]:
    """`stage_head` goes into the page's head, and `stage(data)` wherever a stage is wanted."""

    def stage(data: Spec, **settings: Any) -> Markup:
        return _HOLDER.format(Markup(as_json({"data": data, "settings": settings})))

    head = _HEAD.format(Markup(stage_style()), Markup(stage_script()))
    return {"stage": stage, "stage_head": head}
