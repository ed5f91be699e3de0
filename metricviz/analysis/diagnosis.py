"""What is in the table, and what is wrong with it."""

from dataclasses import dataclass

import numpy as np

from metricviz.analysis.study import Study, once_per_protocol, once_per_table
from metricviz.evaluation.findings import diagnose_table
from metricviz.evaluation.findings.structure import Structure, measure_structure
from metricviz.tables.finding import Finding
from metricviz.wording import counted, listed

TARGET_BINS = 20


@dataclass(frozen=True, eq=False)
class Balance:
    """Rows in each class, or in each bin of the first numeric target."""

    target: str
    counts: np.ndarray
    classes: tuple[str, ...]
    bin_edges: np.ndarray | None


@once_per_table
def structure(study: Study) -> Structure:
    return measure_structure(study.dataset)


@once_per_protocol
def findings(study: Study, n_pairs: int | None) -> tuple[Finding, ...]:
    return diagnose_table(study.folds, structure(study), n_pairs)


@once_per_table
def balance(study: Study) -> Balance:
    dataset = study.dataset
    if dataset.has_classes:
        counts = np.bincount(dataset.targets.groups())
        return Balance(dataset.target_names[0], counts, dataset.class_names, None)
    values = dataset.targets.values[:, 0]
    edges = np.unique(np.linspace(values.min(), values.max(), TARGET_BINS + 1))
    return Balance(dataset.target_names[0], np.histogram(values, edges)[0], (), edges)


def overview(study: Study) -> str:
    dataset = study.dataset
    kind = (
        counted(len(dataset.class_names), "class", "classes") if dataset.has_classes else "numeric"
    )
    several = len(dataset.target_names) > 1
    target = counted(len(dataset.target_names), "target") if several else "target"
    return " · ".join(
        [
            counted(len(dataset.X), "row"),
            counted(len(dataset.feature_columns), "feature"),
            f"{target} ({kind})"
            if several
            else f"{target} {listed(dataset.target_names)} ({kind})",
            "standardised" if study.protocol.standardise else "raw units",
        ]
    )
