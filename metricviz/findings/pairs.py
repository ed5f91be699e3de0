"""A closed form with fewer pairs than unknowns."""

from collections.abc import Iterator

from metricviz.core.pairs import count_pairs, count_unknowns, is_underdetermined
from metricviz.tables.dataset import Dataset
from metricviz.tables.finding import Finding, Severity
from metricviz.wording import counted


def pair_findings(dataset: Dataset, rank: int, n_pairs: int | None) -> Iterator[Finding]:
    """By the very rule that makes `ClosedFormMetric` warn."""
    n_rows, n_features = len(dataset), dataset.n_features
    if dataset.has_target and is_underdetermined(n_rows, n_features, rank, n_pairs):
        n_used = min(count_pairs(n_rows), n_pairs or count_pairs(n_rows))
        yield Finding(
            "underdetermined",
            (),
            f"The closed form has {counted(n_used, 'pair')} for "
            f"{count_unknowns(n_rows, n_features, rank):,} unknowns, so its fit is not unique. The "
            "smallest solution is used, and its low loss proves nothing. Trust the cross-validated "
            "score, or use more pairs or fewer features.",
            Severity.WARNING,
        )
