"""A table, built in or uploaded, together with the settings that belong to it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from metricviz.checks.kin import settled_dataset
from metricviz.checks.long_tails import with_logs
from metricviz.core.pairs import count_pairs
from metricviz.errors import InputError
from metricviz.examples.catalogue import SYNTHETIC
from metricviz.reading.reader import Peek, peek, read_table
from metricviz.study.study import Study
from metricviz.table.given_pairs import with_pairs
from metricviz.table.roles import Role
from metricviz.table.source import Source
from metricviz.ui.session.links import PRIVATE_FIELDS
from metricviz.views.built_in import built_in_source, built_in_study
from metricviz.views.view import View

# With fewer responses than features the true metric has eigenvalues of zero, and any noise
# pushes some below. A link that names no count means `View.responses`, as it always has.
FEW_RESPONSES = 2
PROPOSED_ROLES: dict[str, Any] = {"roles": (), "task": "auto", "missing": ()}


class NamedFile(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Upload:
    """A user's file, kept for the session: Streamlit forgets an upload on a page switch."""

    name: str
    content: bytes = field(repr=False)
    options: Mapping[str, Any] = field(default_factory=dict)  # of `read_table`, where not detected
    labels: NamedFile | None = field(default=None, repr=False)  # the other columns of an array
    pairs: NamedFile | None = field(default=None, repr=False)
    _latest: dict[Hashable, Study] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def outcome(self) -> Source | str:
        """The table, or why it cannot be read."""
        labels_file, labels = self.labels or (None, None)
        try:
            table = read_table(self.content, **self.options, labels=labels)
            source = replace(Source.from_file(self.name, table), labels_file=labels_file)
            return with_pairs(source, self.pairs.content, self.pairs.name) if self.pairs else source
        except InputError as error:
            return str(error)

    @cached_property
    def start(self) -> Peek:
        """Of the file that the options apply to."""
        content = self.labels.content if self.labels else self.content
        return peek(content, encoding=self.options.get("encoding"), sheet=self.options.get("sheet"))

    def study(self, view: View) -> Study:
        if isinstance(source := self.outcome, str):
            raise InputError(source)
        key = (view.roles, view.task, view.missing, view.standardise)
        if (study := self._latest.get(key)) is None:
            marked = replace(source, missing=view.missing) if view.missing else source
            dataset = settled_dataset(marked, view.roles, view.task)
            study = Study.of(with_logs(dataset, view.roles, view.standardise))
        self._latest.clear()
        self._latest[key] = study
        return study.under(view.scoring)


@dataclass(frozen=True, eq=False)
class Choice:
    view: View
    upload: Upload | None = None
    # An upload's roles by name: another reading of it may move its columns, or hide them.
    named_roles: Mapping[str, Role] = field(default_factory=dict)
    shelf: dict[str, Any] = field(default_factory=dict)  # shared by all settings of one table

    @classmethod
    def first(cls, data: str) -> "Choice":
        """An example as it opens when it is picked from the list."""
        return cls(View(data, responses=FEW_RESPONSES if data == SYNTHETIC else View.responses))

    @property
    def source(self) -> Source | None:
        """None for a file that cannot be read."""
        found = self.upload.outcome if self.upload else built_in_source(self.view)
        return found if isinstance(found, Source) else None

    def at(self, link: View) -> "Choice":
        """This table under a link's settings. An upload keeps those that no link holds."""
        own = {name: getattr(self.view, name) for name in PRIVATE_FIELDS} if self.upload else {}
        return replace(self, view=replace(link, **own))

    def changed(self, **settings: Any) -> "Choice":
        named = self.named_roles
        if "features" in settings or "responses" in settings:
            settings = PROPOSED_ROLES | settings  # the given ones describe the old columns
        if self.upload and "roles" in settings and (source := self.source):
            columns = source.frame.columns
            named = {name: role for name, role in named.items() if name not in columns}
            named |= {columns[position]: role for position, role in settings["roles"]}
        return replace(self, view=replace(self.view, **settings), named_roles=named)

    def read_as(self, upload: Upload) -> "Choice":
        """The same file under other options, with the roles of the columns that it then has."""
        source = upload.outcome
        columns = source.frame.columns if isinstance(source, Source) else ()
        named = self.named_roles
        roles = tuple((at, named[name]) for at, name in enumerate(columns) if name in named)
        view = replace(self.view, roles=roles)
        same_sheet = self.upload and self.upload.options.get("sheet") == upload.options.get("sheet")
        if not (same_sheet and self.source and list(self.source.frame) == list(columns)):
            view = replace(view, task=View.task, missing=())
        return replace(self, view=view, upload=upload)

    def study(self) -> Study:
        return self.upload.study(self.view) if self.upload else built_in_study(self.view)


def excess(view: View, study: Study) -> dict[str, Any]:
    """The settings that ask for more than the table has, each with the value that it comes to."""
    dataset = study.dataset
    found: dict[str, Any] = {}
    if view.components and view.components > min(len(dataset), dataset.n_features):
        found["components"] = None
    if view.pairs and view.pairs > count_pairs(len(dataset)):
        found["pairs"] = None
    for name in ("row", "other"):
        if (getattr(view, name) or 0) > len(dataset.source.frame):
            found[name] = None
    if view.folds > len(dataset):
        found["folds"] = len(dataset)
    if view.scatter == "within" and not dataset.has_target:
        found["scatter"] = View.scatter
    columns = set(dataset.source.frame)
    for name, known in [("insist", dataset.features), ("missing", columns)]:
        if any(column not in known for column, _ in getattr(view, name)):
            found[name] = tuple(item for item in getattr(view, name) if item[0] in known)
    if not set(view.same) <= columns:
        found["same"] = tuple(name for name in view.same if name in columns)
    if view.before not in (None, *columns):
        found["before"] = None
    try:
        if view.k > View.k and view.k > study.folds.max_k:
            found["k"] = study.folds.max_k
    except InputError:  # the page says why there are no folds
        pass
    return found
