"""Why a column is no feature."""

from collections import defaultdict
from collections.abc import Iterator

from metricviz.tables.dataset import Dataset
from metricviz.tables.finding import Finding
from metricviz.tables.roles import Role
from metricviz.wording import listed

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
    "group": (
        "identifier",
        "Repeated IDs in {}. Used as a group and not as a feature: rows with one ID stay in one "
        "fold. Change its role if those rows are unrelated.",
    ),
}


def unused_findings(dataset: Dataset) -> Iterator[Finding]:
    by_reason = defaultdict(list)
    for profile, role in zip(dataset.source.profiles, dataset.roles.values(), strict=True):
        if role == Role.GROUP and profile.could_be_code and profile.n_distinct >= 10:
            by_reason["group"].append(profile.name)
        elif role == Role.ASIDE and profile.obstacle:
            by_reason[profile.obstacle.removeprefix("repeated_")].append(profile.name)
        elif profile.name in dataset.turned_constant:
            by_reason["constant"].append(profile.name)
    for reason, names in by_reason.items():
        code, message = _UNUSED[reason]
        yield Finding(code, tuple(names), message.format(listed(names)))
