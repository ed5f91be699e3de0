"""What is in the table, and what is wrong with it."""

from dataclasses import dataclass

import numpy as np

from metricviz.analysis.metrics.closed_form import PairChoice, raw_fit
from metricviz.analysis.rows.odd_finding import odd_row_findings
from metricviz.analysis.study import Study, once_per_scoring, once_per_table
from metricviz.findings import check_table
from metricviz.findings.structure import Structure, is_wide, measure_structure
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.target import ClassTarget
from metricviz.wording import counted

TARGET_BINS = 20


@dataclass(frozen=True, eq=False)
class Balance:
    """Rows in each class, or in each bin of the first numeric target."""

    target: str
    counts: np.ndarray
    classes: tuple[str, ...]
    bin_edges: np.ndarray | None


@once_per_table
def structure(study: Study) -> Structure | None:
    return measure_structure(study.dataset, study.encoder, study.X)


@once_per_scoring
def findings(study: Study, n_pairs: int | None = None, seed: int = 0) -> tuple[Finding, ...]:
    dataset = study.dataset
    measured = None if is_wide(dataset) else structure(study)
    lacking = measured.n_features - measured.rank if measured else 0
    rank = min(dataset.n_free_features - lacking, len(dataset) - 1)
    if n_pairs and dataset.has_target:  # only then can the exact rank tip the balance
        rank = raw_fit(study, PairChoice(n_pairs, seed)).fit.problem.rank
    found = [*check_table(study.folds, measured, rank, n_pairs), *odd_row_findings(study)]
    return tuple(sorted(found, key=lambda finding: list(Severity).index(finding.severity)))


@once_per_table
def balance(study: Study) -> Balance:
    target = study.dataset.target
    if isinstance(target, ClassTarget):
        return Balance(target.names[0], np.bincount(target.strata()), target.class_names, None)
    values = target.encoded.values[:, 0]
    edges = np.unique(np.linspace(values.min(), values.max(), TARGET_BINS + 1))
    return Balance(target.names[0], np.histogram(values, edges)[0], (), edges)


def overview(study: Study) -> str:
    dataset = study.dataset
    return " · ".join(
        [
            counted(len(dataset), "row"),
            counted(len(dataset.feature_columns), "feature"),
            dataset.target.summary(),
            "standardised" if study.scoring.standardise else "raw units",
        ]
    )
