"""A user's file, kept for the session: Streamlit forgets an upload on a page switch."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from metricviz.checks.kin import settled_dataset
from metricviz.checks.long_tails import with_logs
from metricviz.errors import InputError
from metricviz.reading.reader import Peek, peek, read_table
from metricviz.study.study import Study
from metricviz.table.given_pairs import with_pairs
from metricviz.table.source import Source
from metricviz.views.view import View


class NamedFile(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Upload:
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
