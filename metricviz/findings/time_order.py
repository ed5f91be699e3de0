"""Rows that are close in time and share their target."""

from collections.abc import Iterator

from metricviz.tables.dataset import Dataset
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.roles import Role
from metricviz.wording import quoted


def time_findings(dataset: Dataset, row_order: bool) -> Iterator[Finding]:
    if (name := dataset.ordered_by) is None:
        return
    seen = f"Rows that are close in {quoted(name)} have like targets, so shuffled folds"
    if row_order or dataset.with_role(Role.TIME):
        yield Finding(
            "time_order",
            (name,),
            f"{seen} would let a row's neighbours in time give it away. The folds are stretches of "
            "time instead, so the scores are those to expect for another period.",
            Severity.WARNING,
        )
    else:
        yield Finding(
            "time_order",
            (name,),
            f"{seen} let a row's neighbours in time give it away. For another period the scores "
            "are too good: give that column the role of time.",
            Severity.SERIOUS,
            Role.TIME,
        )
