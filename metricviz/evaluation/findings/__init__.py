"""What is wrong with a table, worst first."""

from metricviz.evaluation.findings.columns import column_findings
from metricviz.evaluation.findings.groups import group_findings
from metricviz.evaluation.findings.leaks import leak_findings
from metricviz.evaluation.findings.outliers import outlier_findings
from metricviz.evaluation.findings.rows import row_findings
from metricviz.evaluation.findings.structure import Structure, structure_findings
from metricviz.evaluation.folds import Folds
from metricviz.tables.finding import Finding


def diagnose_table(folds: Folds, structure: Structure, n_pairs: int | None) -> tuple[Finding, ...]:
    dataset = folds.dataset
    findings = [
        *leak_findings(folds),
        *group_findings(folds),
        *outlier_findings(dataset),
        *structure_findings(dataset, structure, n_pairs),
        *row_findings(folds),
        *column_findings(dataset, folds.protocol.standardise),
        *dataset.source.findings,
    ]
    return tuple(sorted(findings, key=lambda finding: finding.severity))
