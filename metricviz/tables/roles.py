"""The role of each column: proposed from its profile, then changed by the user."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from metricviz.errors import InputError
from metricviz.tables.profiles import Profile
from metricviz.tables.source import Source

TASKS = ("auto", "classes", "numeric")
_TARGET_NAMES = {
    *("target", "class", "label", "labels", "outcome", "response", "species", "diagnosis"),
    *("cultivar", "variety", "survived", "quality", "price"),
}


class Role(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    TARGET = "target"
    GROUP = "group"
    ASIDE = "aside"


FEATURE_ROLES = (Role.NUMBER, Role.CATEGORY)
Changes = tuple[tuple[int, Role], ...]  # column position, and the role the user gave it


def assign_roles(source: Source, changes: Changes = (), propose_target: bool = True) -> list[Role]:
    """One role for each column."""
    roles = [
        Role.ASIDE if profile.obstacle or profile.name in source.aside else feature_role(profile)
        for profile in source.profiles
    ]
    repeated = [i for i, p in enumerate(source.profiles) if p.obstacle == "repeated_identifier"]
    if repeated:
        roles[repeated[0]] = Role.GROUP
    if propose_target:
        for position in _proposed_targets(source):
            roles[position] = Role.TARGET
    for position, role in changes:
        if not 0 <= position < len(roles):
            raise InputError(f"The table has no column {position + 1}. Use 1 to {len(roles)}.")
        roles[position] = role
    return roles


def changes_for(source: Source, roles: Mapping[str, Role], targets_given: bool = False) -> Changes:
    """The fewest changes that give the named columns these roles.

    With `targets_given`, a proposed target that is not named gives up that role.
    """
    proposed = assign_roles(source)
    defaults = assign_roles(source, propose_target=False) if targets_given else proposed
    wanted = [roles.get(p.name, role) for p, role in zip(source.profiles, defaults, strict=True)]
    return tuple((i, role) for i, role in enumerate(wanted) if role != proposed[i])


def feature_role(profile: Profile) -> Role:
    return Role.NUMBER if profile.kind == "number" else Role.CATEGORY


def proposed_task(targets: Sequence[Profile]) -> str:
    has_text = any(profile.kind == "text" for profile in targets)
    return "classes" if has_text or (len(targets) == 1 and targets[0].like_classes) else "numeric"


def _proposed_targets(source: Source) -> list[int]:
    profiles = source.profiles
    if source.targets:
        return [i for i, profile in enumerate(profiles) if profile.name in source.targets]
    usable = [i for i, profile in enumerate(profiles) if profile.obstacle is None]
    by_name = [i for i in usable if profiles[i].name.lower() in _TARGET_NAMES]
    texts = [i for i in usable if profiles[i].kind == "text"]
    # A lone text column among numbers is nearly always the label.
    return (by_name or (texts if len(texts) == 1 else usable))[-1:]
