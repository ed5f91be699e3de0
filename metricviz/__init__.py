"""Which distance should I use on this table, and why?

The names in `__all__` are the public API. Submodules are internal and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from metricviz.errors import InputError, MetricWarning

if TYPE_CHECKING:
    from metricviz.diagnosis import Diagnosis, diagnose
    from metricviz.estimators.closed_form import ClosedFormMetric
    from metricviz.estimators.encoder import TableEncoder
    from metricviz.estimators.kernel import KernelClassifier, KernelRegressor
    from metricviz.estimators.local import LocalMetric
    from metricviz.estimators.pairs import PairMetric
    from metricviz.estimators.penalized import PenalizedMahalanobis
    from metricviz.estimators.unusual import UnusualRows
    from metricviz.estimators.voting import TunedNeighboursClassifier, TunedNeighboursRegressor
    from metricviz.examples.synthetic import make_synthetic
    from metricviz.reading.reader import read_table

__all__ = [
    "ClosedFormMetric",
    "Diagnosis",
    "InputError",
    "KernelClassifier",
    "KernelRegressor",
    "LocalMetric",
    "MetricWarning",
    "PairMetric",
    "PenalizedMahalanobis",
    "TableEncoder",
    "TunedNeighboursClassifier",
    "TunedNeighboursRegressor",
    "UnusualRows",
    "diagnose",
    "make_synthetic",
    "read_table",
]

# Loaded on first use: scikit-learn takes over a second to import, and `--help` needs none of it.
_HOMES = {
    "ClosedFormMetric": "estimators.closed_form",
    "Diagnosis": "diagnosis",
    "KernelClassifier": "estimators.kernel",
    "KernelRegressor": "estimators.kernel",
    "LocalMetric": "estimators.local",
    "PairMetric": "estimators.pairs",
    "PenalizedMahalanobis": "estimators.penalized",
    "TableEncoder": "estimators.encoder",
    "TunedNeighboursClassifier": "estimators.voting",
    "TunedNeighboursRegressor": "estimators.voting",
    "UnusualRows": "estimators.unusual",
    "diagnose": "diagnosis",
    "make_synthetic": "examples.synthetic",
    "read_table": "reading.reader",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'metricviz' has no attribute {name!r}")
    return getattr(import_module(f"metricviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
