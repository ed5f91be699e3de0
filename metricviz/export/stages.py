"""What a template needs in order to show the live pictures."""

from typing import Any

from markupsafe import Markup

from metricviz.figures.chart import Spec
from metricviz.figures.stage import as_json, stage_script, stage_style

_HOLDER = Markup('<div class="metricviz"><script type="application/json">{}</script></div>')
_HEAD = Markup(
    '<style>{}</style>\n<script type="module">{}\n'
    'document.querySelectorAll(".metricviz").forEach(mountInFile);</script>'
)


def stage_values() -> dict[str, Any]:
    """`stage_head` goes into the page's head, and `stage(data)` wherever a stage is wanted."""

    def stage(data: Spec, **settings: Any) -> Markup:
        return _HOLDER.format(Markup(as_json({"data": data, "settings": settings})))

    head = _HEAD.format(Markup(stage_style()), Markup(stage_script()))
    return {"stage": stage, "stage_head": head}
