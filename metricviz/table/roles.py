"""The role of each column: proposed from its profile, then changed by the user."""

from collections.abc import Mapping
from enum import StrEnum

from metricviz.errors import InputError
from metricviz.labels import name_key
from metricviz.reading.profiles import Profile
from metricviz.table.source import Source

MAX_PLAIN_CLASSES = 26
_TARGET_NAMES = {
    *("target", "class", "label", "labels", "outcome", "response", "species", "diagnosis"),
    *("cultivar", "variety", "survived", "quality", "price"),
}


class Role(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    TARGET = "target"
    GROUP = "group"
    TIME = "time"
    ASIDE = "aside"
    DATE = "date"
    TEXT = "text"
    TAGS = "tags"
    VECTOR = "vector"
    NAME = "name"
    LOG = "log"  # a number, on a logarithmic scale


FEATURE_ROLES = frozenset(Role) - {Role.TARGET, Role.GROUP, Role.TIME, Role.ASIDE, Role.NAME}
Changes = tuple[tuple[int, Role], ...]  # column position, and the role the user gave it


def assign_roles(source: Source, changes: Changes = (), propose_target: bool = True) -> list[Role]:
    """One role for each column, from that column alone.

    A time or a group that only the target can show is proposed later, in `Dataset.roles`.
    """
    roles = [usual_role(source, profile) for profile in source.profiles]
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


def changes_for(
    source: Source, roles: Mapping[str, Role], targets_given: bool = False, earlier: Changes = ()
) -> Changes:
    """The `earlier` changes, and those that give the named columns these roles.

    With `targets_given`, a target that is not named gives up that role. A role that is named is
    recorded even where it is the usual one: the user's word stops any later proposal.
    """
    changes = dict(earlier)
    current, unused = assign_roles(source, earlier), assign_roles(source, propose_target=False)
    for position, profile in enumerate(source.profiles):
        if profile.name in roles:
            changes[position] = roles[profile.name]
        elif targets_given and current[position] == Role.TARGET:
            changes[position] = unused[position]
    return tuple(sorted(changes.items()))


def usual_role(source: Source, profile: Profile) -> Role:
    """That of a column which is neither a target, a group nor the time."""
    if profile.obstacle == "identifier" and profile.form == "name":
        return Role.NAME
    return Role.ASIDE if profile.obstacle or profile.name in source.aside else feature_role(profile)


def feature_role(profile: Profile) -> Role:
    if profile.kind != "text":
        return Role(profile.kind)
    return {"code": Role.CATEGORY, "tags": Role.TAGS}.get(profile.form, Role.TEXT)


def _proposed_targets(source: Source) -> list[int]:
    """Only a column that plainly is one: by its name, or as the lone label at one end."""
    profiles = source.profiles
    if source.targets is not None:
        return [i for i, profile in enumerate(profiles) if profile.name in source.targets]
    plain = (Role.NUMBER, Role.CATEGORY)
    features = [i for i, profile in enumerate(profiles) if profile.obstacle is None]
    usable = [i for i in features if feature_role(profiles[i]) in plain]
    constant = [i for i, profile in enumerate(profiles) if profile.obstacle == "constant"]
    # A target with one value is proposed all the same, so that the user is told and asked.
    by_name = [i for i in (*constant, *usable) if name_key(profiles[i].name) in _TARGET_NAMES]
    if by_name:
        return by_name[-1:]
    texts = [i for i in usable if profiles[i].kind == "text"]
    at_an_end = len(texts) == 1 and len(features) > 1 and texts[0] in (usable[0], usable[-1])
    most = min(MAX_PLAIN_CLASSES, len(source.frame) / 3)
    return texts if at_an_end and profiles[texts[0]].n_distinct <= most else []
