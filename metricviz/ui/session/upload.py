"""A user's file, kept for the session: Streamlit forgets an upload on a page switch."""

from dataclasses import asdict, dataclass, field
from functools import cached_property

from metricviz.analysis.study import Study
from metricviz.errors import InputError
from metricviz.evaluation.kin import settled_dataset
from metricviz.tables.reading import Peek, peek, read_table
from metricviz.tables.roles import Changes
from metricviz.tables.source import Source


@dataclass(frozen=True)
class ReadOptions:
    """None means detect."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    keep: tuple[str, ...] = ()
    quotes: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes = field(repr=False)
    options: ReadOptions = ReadOptions()
    _latest: dict[tuple[Changes, str], Study] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def outcome(self) -> Source | str:
        """The table, or why it cannot be read."""
        try:
            return Source.from_file(self.name, read_table(self.content, **asdict(self.options)))
        except InputError as error:
            return str(error)

    @cached_property
    def start(self) -> Peek | None:
        try:
            return peek(self.content, encoding=self.options.encoding, sheet=self.options.sheet)
        except InputError:
            return None

    def study(self, roles: Changes, task: str) -> Study:
        if isinstance(self.outcome, str):
            raise InputError(self.outcome)
        study = self._latest.get((roles, task)) or Study.of(
            settled_dataset(self.outcome, roles, task)
        )
        self._latest.clear()
        self._latest[roles, task] = study
        return study
