"""A column that looks like the subject of repeated measurements, but is no group."""

from collections.abc import Iterator

from metricviz.tables.dataset import Dataset
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.roles import Role
from metricviz.wording import quoted


def subject_findings(dataset: Dataset) -> Iterator[Finding]:
    if (name := dataset.suspected_subjects) is not None:
        yield Finding(
            "ungrouped",
            (name,),
            f"Rows with one value in {quoted(name)} tend to share their target, as a patient's "
            "visits do, and are split across folds. If you will predict for new subjects, the "
            "scores are too good: give that column the role of a group. If new rows will bring "
            "the same values again, confirm its role as a category or a number.",
            Severity.SERIOUS,
            Role.GROUP,
        )
