"""Empty cells, and cells that became empty when a column was made numeric."""

from collections.abc import Iterator

from metricviz.tables.dataset import Dataset
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.reading import as_numbers
from metricviz.wording import counted, listed, quoted


def gap_findings(dataset: Dataset) -> Iterator[Finding]:
    yield from _lost_text(dataset)
    n_left_out = len(dataset.source.frame) - len(dataset)
    if n_left_out:
        yield Finding(
            "missing",
            dataset.target.names,
            f"{counted(n_left_out, 'row')} with no value in the target "
            f"{listed(dataset.target.names)}. Left out of the analysis. Fill in the target to "
            "use them.",
            Severity.WARNING,
        )
    counts = dict(zip(dataset.numbers, dataset.number_gaps.sum(axis=0).tolist(), strict=True))
    numbers = [name for name, count in counts.items() if count]
    categories = [name for name in dataset.categories if dataset.frame[name].hasnans]
    if not numbers and not categories:
        return
    sentences = []
    if numbers:
        sentences.append(
            f"{counted(sum(counts.values()), 'cell')} empty or infinite in {listed(numbers)}. "
            "Filled with the column's median, taken inside each training fold."
        )
    if categories:
        sentences.append(f"Empty cells in {listed(categories)} count as a category of their own.")
    sentences.append("Set a column aside if much of it is missing.")
    much = numbers and max(counts.values()) > 0.2 * len(dataset)
    severity = Severity.WARNING if much else Severity.NOTE
    yield Finding("missing", (*numbers, *categories), " ".join(sentences), severity)


def _lost_text(dataset: Dataset) -> Iterator[Finding]:
    source = dataset.source
    for profile in source.profiles:
        if profile.kind == "text" and dataset.frame[profile.name].dtype.kind == "f":
            cells = source.frame[profile.name].dropna()
            lost = cells[as_numbers(cells, source.decimal).isna().to_numpy()]
            if len(lost):
                yield Finding(
                    "stray_text",
                    (profile.name,),
                    f"{quoted(profile.name)} is used as numbers, but {len(lost):,} of its "
                    f"{len(cells):,} cells hold text such as {listed(lost.unique()[:3])}. Those "
                    "count as missing. Correct them, or make the column a category.",
                    Severity.WARNING,
                )
