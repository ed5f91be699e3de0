"""Which distance should I use on this table, and why?

The names in `__all__` are the public API. Submodules are internal and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from metricviz.errors import InputError, MetricWarning

if TYPE_CHECKING:
    from metricviz.estimators.closed_form import ClosedFormMetric
    from metricviz.estimators.local import LocalMetric
    from metricviz.estimators.penalized import PenalizedMahalanobis
    from metricviz.tables.reading import read_table
    from metricviz.tables.synthetic import make_synthetic

__all__ = [
    "ClosedFormMetric",
    "InputError",
    "LocalMetric",
    "MetricWarning",
    "PenalizedMahalanobis",
    "make_synthetic",
    "read_table",
]

# Loaded on first use: scikit-learn takes over a second to import, and `--help` needs none of it.
_HOMES = {
    "ClosedFormMetric": "estimators.closed_form",
    "LocalMetric": "estimators.local",
    "PenalizedMahalanobis": "estimators.penalized",
    "make_synthetic": "tables.synthetic",
    "read_table": "tables.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'metricviz' has no attribute {name!r}")
    return getattr(import_module(f"metricviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
