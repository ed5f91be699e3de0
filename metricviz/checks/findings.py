"""What is wrong with a table, worst first."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from cachetools import cached

from metricviz.checks.classes import class_findings
from metricviz.checks.columns import scale_findings, unused_findings
from metricviz.checks.duplicates import duplicate_findings
from metricviz.checks.gaps import gap_findings
from metricviz.checks.kin import kin_findings
from metricviz.checks.leaks import leak_findings
from metricviz.checks.missing_codes import missing_code_findings
from metricviz.checks.outliers import outlier_findings
from metricviz.checks.slips import slip_findings
from metricviz.checks.structure import (
    Structure,
    is_wide,
    measure_structure,
    pair_findings,
    structure_findings,
)
from metricviz.explore.closed_form import raw_fit
from metricviz.finding import Finding, Severity
from metricviz.study.distances import MetricSettings
from metricviz.study.folds import Folds
from metricviz.study.study import Study, once_per_scoring, once_per_table
from metricviz.unusual.finding import odd_row_findings
from metricviz.unusual.oddness import scored_oddness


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
        rank = raw_fit(study, MetricSettings(n_pairs, seed=seed)).fit.problem.rank
    found = [*check_table(study.folds, measured, rank, n_pairs), *odd_row_findings(study)]
    return tuple(sorted(found, key=lambda finding: list(Severity).index(finding.severity)))


def all_clear(study: Study) -> str:
    """Where no finding asks for anything. A table with odd rows is not called clean."""
    if scored_oddness(study).flagged().any():
        return "There is no finding to act on, but see the unusual rows: some stand apart."
    return "There is no finding to act on: the table looks clean."
