"""What is wrong with a table, worst first."""

from metricviz.checks.cells import code_findings, gap_findings, outlier_findings, slip_findings
from metricviz.checks.columns import scale_findings, unused_findings
from metricviz.checks.leaks import leak_findings
from metricviz.checks.long_tails import long_tail_findings
from metricviz.checks.rows import class_findings, duplicate_findings, kin_findings
from metricviz.checks.structure import structure_findings
from metricviz.finding import Finding, Severity
from metricviz.study.study import Study, once_per_scoring
from metricviz.unusual.finding import odd_row_findings
from metricviz.unusual.oddness import summarised_oddness


@once_per_scoring
def check_scores(study: Study) -> tuple[Finding, ...]:
    """Every check that can be serious. The verdict asks for these too."""
    return (
        *slip_findings(study.dataset),
        *code_findings(study.dataset),
        *leak_findings(study.folds),
        *kin_findings(study.folds),
        *class_findings(study.folds),
    )


@once_per_scoring
def findings(study: Study, n_pairs: int | None = None, seed: int = 0) -> tuple[Finding, ...]:
    dataset = study.dataset
    found = [
        *check_scores(study),
        *outlier_findings(dataset),
        *long_tail_findings(dataset),
        *structure_findings(study, n_pairs, seed),
        *duplicate_findings(study.folds),
        *gap_findings(dataset),
        *unused_findings(dataset),
        *scale_findings(dataset, study.scoring.standardise),
        *dataset.source.findings,
        *odd_row_findings(study),
    ]
    return tuple(sorted(found, key=lambda finding: list(Severity).index(finding.severity)))


def all_clear(study: Study) -> str:
    """Where no finding asks for anything. A table with odd rows is not called clean."""
    if summarised_oddness(study).flagged().any():
        return "There is no finding to act on, but see the unusual rows: some stand apart."
    for found in unused_findings(study.dataset):
        if found.code == "constant":
            return f"There is no finding to act on. {found.message}"
    return "There is no finding to act on: the table looks clean."
