"""Findings about single columns: those set aside, gaps and units."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.tables.dataset import EMPTY_LEVEL, Dataset
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.roles import Role
from metricviz.wording import counted, listed, quoted, rounded

SCALE_RATIO = 100

_UNUSED = {
    "constant": (
        "constant",
        "Only one value in {}, which tells no rows apart. Set aside; nothing to do.",
    ),
    "identifier": (
        "identifier",
        "Row numbers, IDs or free text in {}, which say nothing about likeness. Set aside. If it "
        "is a real measurement, give it the role of a number or a category.",
    ),
    "date": (
        "date",
        "Dates or times in {}. Set aside. To use them, add a column of numbers, such as the month "
        "or the minutes.",
    ),
    "many_categories": (
        "many_categories",
        "Very many different labels in {}, and each would become a feature. Set aside. Merge rare "
        "labels, or give it the role of a category or a group.",
    ),
    "group": (
        "identifier",
        "Repeated IDs in {}. Used as a group and not as a feature: rows with one ID stay in one "
        "fold. Change its role if those rows are unrelated.",
    ),
}


def column_findings(dataset: Dataset, standardise: bool) -> Iterator[Finding]:
    yield from _gaps(dataset)
    yield from _unused(dataset)
    yield from _uneven_scales(dataset, standardise)


def _unused(dataset: Dataset) -> Iterator[Finding]:
    source = dataset.source
    by_reason = defaultdict(list)
    for profile, role in zip(source.profiles, dataset.roles, strict=True):
        if role == Role.GROUP and profile.obstacle == "repeated_identifier":
            by_reason["group"].append(profile.name)
        elif role == Role.ASIDE and profile.obstacle:
            by_reason[profile.obstacle.removeprefix("repeated_")].append(profile.name)
        elif profile.name in dataset.turned_constant:
            by_reason["constant"].append(profile.name)
    for reason, names in by_reason.items():
        code, message = _UNUSED[reason]
        yield Finding(code, tuple(names), message.format(listed(names)))


def _gaps(dataset: Dataset) -> Iterator[Finding]:
    n_left_out = len(dataset.source.frame) - len(dataset.rows)
    if n_left_out:
        yield Finding(
            "missing",
            dataset.target_names,
            f"{counted(n_left_out, 'row')} with no value in the target "
            f"{listed(dataset.target_names)}. Left out of the analysis. Fill in the target to "
            "use them.",
            Severity.WARNING,
        )
    numbers = [name for name, gaps in zip(dataset.numbers, dataset.has_gaps, strict=False) if gaps]
    categories = [c.name for c in dataset.categories if EMPTY_LEVEL in c.levels]
    if not numbers and not categories:
        return
    missing = np.isnan(dataset.X[:, dataset.has_gaps])
    sentences = []
    if numbers:
        sentences.append(
            f"{counted(int(missing.sum()), 'cell')} empty or infinite in {listed(numbers)}. "
            "Filled with the column's median, taken inside each training fold."
        )
    if categories:
        sentences.append(f"Empty cells in {listed(categories)} count as a category of their own.")
    sentences.append("Set a column aside if much of it is missing.")
    severity = Severity.WARNING if numbers and missing.mean(axis=0).max() > 0.2 else Severity.NOTE
    yield Finding("missing", (*numbers, *categories), " ".join(sentences), severity)


def _uneven_scales(dataset: Dataset, standardise: bool) -> Iterator[Finding]:
    spreads = np.array([np.nanstd(column) for column in dataset.X.T[: len(dataset.numbers)]])
    if standardise:
        advice = "Standardising, which is on, evens this out. Leave it on unless the units matter."
    else:
        advice = "Standardising is off, so the widest columns decide the distance. Switch it on."
    yield from _scale(dataset.numbers, spreads, advice, warn=not standardise)
    if not dataset.has_classes:
        advice = (
            "Targets are used in their own units, so the widest one steers the learned metrics. "
            "Rescale them in the file if they matter equally."
        )
        yield from _scale(dataset.target_names, dataset.targets.values.std(axis=0), advice, True)


def _scale(names: tuple[str, ...], spreads: Floats, advice: str, warn: bool) -> Iterator[Finding]:
    if len(names) < 2 or spreads.max() < SCALE_RATIO * spreads.min() or not spreads.min():
        return
    widest, narrowest = names[spreads.argmax()], names[spreads.argmin()]
    yield Finding(
        "scale",
        (widest, narrowest),
        f"The spread of {quoted(widest)} is {rounded(spreads.max() / spreads.min(), 2)} times "
        f"that of {quoted(narrowest)}. {advice}",
        Severity.WARNING if warn else Severity.NOTE,
    )
