"""What is wrong with a table, worst first. One check a file."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from cachetools import cached

from metricviz.evaluation.folds import Folds
from metricviz.findings.classes import class_findings
from metricviz.findings.columns import unused_findings
from metricviz.findings.duplicates import duplicate_findings
from metricviz.findings.gaps import gap_findings
from metricviz.findings.kin import kin_findings
from metricviz.findings.leaks import leak_findings
from metricviz.findings.missing_codes import missing_code_findings
from metricviz.findings.outliers import outlier_findings
from metricviz.findings.pairs import pair_findings
from metricviz.findings.scales import scale_findings
from metricviz.findings.slips import slip_findings
from metricviz.findings.structure import Structure, structure_findings
from metricviz.tables.finding import Finding, Severity


@cached(WeakKeyDictionary(), key=lambda folds: folds)
def check_scores(folds: Folds) -> tuple[Finding, ...]:
    """Every check that can be serious. The verdict asks for these too."""
    return (
        *slip_findings(folds.dataset),
        *missing_code_findings(folds.dataset),
        *leak_findings(folds),
        *kin_findings(folds),
        *class_findings(folds),
    )


def check_table(
    folds: Folds, structure: Structure | None, rank: int, n_pairs: int | None
) -> tuple[Finding, ...]:
    """`structure` is None for a wide table, where it would take long and say nothing."""
    dataset, scoring = folds.dataset, folds.scoring
    checks: list[Iterable[Finding]] = [
        check_scores(folds),
        outlier_findings(dataset),
        structure_findings(dataset, structure),
        pair_findings(dataset, rank, n_pairs),
        duplicate_findings(folds),
        gap_findings(dataset),
        unused_findings(dataset),
        scale_findings(dataset, scoring.standardise),
        dataset.source.findings,
    ]
    findings = [finding for check in checks for finding in check]
    return tuple(sorted(findings, key=lambda finding: list(Severity).index(finding.severity)))
