"""What became of each column that is not plainly a number or a few labels."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.finding import Finding, Severity
from metricviz.reading.cells import is_text
from metricviz.reading.profiles import Profile
from metricviz.table.dataset import Dataset
from metricviz.table.roles import FEATURE_ROLES, Role
from metricviz.table.target import NumericTarget
from metricviz.wording import listed, quoted, rounded

_NOTES = {
    "constant": "Only one value in {}, which tells no rows apart, so it is not used.",
    "identifier": "Names, IDs or row numbers in {}. They say which row it is and not what it is "
    "like, so they are no features. If one is a real measurement, give it another role.",
    "group": "Repeated IDs in {}. Rows with one ID are hidden together when a distance is scored. "
    "Change the role if those rows are unrelated.",
    "date": "Dates in {} are alike when they are near in time, or share a season, a weekday or a "
    "time of day.",
    "text": "Texts in {} are alike when they share words or parts of words. Their meaning is not "
    "known: for that, add a column of embeddings.",
    "many_categories": "Too many labels in {} to give each a feature of its own. They share a "
    "few, so rare labels are told apart less well, and like spellings count as alike.",
}

SCALE_RATIO = 100


def unused_findings(dataset: Dataset) -> Iterator[Finding]:
    by_reason = defaultdict(list)
    for profile in dataset.source.profiles:
        by_reason[_reason(dataset, profile)].append(profile.name)
    for reason, message in _NOTES.items():
        if names := by_reason[reason]:
            code = "identifier" if reason == "group" else reason
            # A constant number is a dead channel. A constant label may be the intended target.
            is_label = reason == "constant" and any(is_text(dataset.frame[n]) for n in names)
            severity = Severity.WARNING if is_label else Severity.NOTE
            yield Finding(code, tuple(names), message.format(listed(names)), severity)


def _reason(dataset: Dataset, profile: Profile) -> str | None:
    name, role = profile.name, dataset.roles[profile.name]
    if role == Role.GROUP and profile.obstacle:
        return None if any(name in kin.columns for kin in dataset.kin) else "group"
    if kind := dataset.features.get(name):
        is_large = kind == Role.CATEGORY and name not in dataset.plain_columns
        return "many_categories" if is_large else kind.value
    if role in FEATURE_ROLES or (role == Role.ASIDE and profile.obstacle == "constant"):
        return "constant"
    return "identifier" if profile.obstacle and role in (Role.ASIDE, Role.NAME) else None


def scale_findings(dataset: Dataset, standardise: bool) -> Iterator[Finding]:
    spreads = np.nanstd(dataset.number_values(), axis=0)
    if standardise:
        advice = "Standardising, which is on, evens this out."
    else:
        advice = "Standardising is off, so the widest columns decide the distance. Switch it on."
    yield from _scale(dataset.numbers, spreads, advice, warn=not standardise)
    if isinstance(dataset.target, NumericTarget):
        advice = (
            "Targets are used in their own units, so the widest one steers the learned metrics. "
            "Rescale them in the file if they matter equally."
        )
        yield from _scale(dataset.target.names, dataset.targets.values.std(axis=0), advice, True)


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
