"""Everything a user can set, in one frozen value. A link is this value spelled as a query."""

from dataclasses import dataclass

from metricviz.study.distances import MetricSettings
from metricviz.study.folds import Scoring
from metricviz.table.roles import Changes

UPLOAD = "upload"  # and a random key after it, which tells the files of one tab apart
ByColumn = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class View:
    """Links spell these fields and must keep working: see `ui.session.links` before a rename."""

    data: str = "meats"
    roles: Changes = ()
    task: str = "auto"
    standardise: bool = Scoring.standardise
    # The synthetic setup
    rows: int = 100
    features: int = 10
    responses: int = 10
    noise: float = 0.0
    correlation: float = 0.0
    draw: int = 0  # the seed of generated data
    # The closed form
    pairs: int | None = None
    projection: str = "clip"
    # Shrinkage
    penalty: float | None = None
    components: int | None = None
    center: bool = MetricSettings.center
    solver: str = MetricSettings.solver
    scatter: str = MetricSettings.scatter
    # Scoring
    k: int = 5
    folds: int = Scoring.n_folds
    sample: int = Scoring.sample
    seed: int = Scoring.seed
    rivals: bool = False
    # What is on show
    panel: str | None = None
    distance: str | None = None
    left: str | None = None  # the second distance of Neighbours
    right: str | None = None  # the one on show there, where that is not the advised one
    row: int | None = None
    lesson: int = 1
    step: int | None = None
    row_order: bool = Scoring.row_order
    rate: float = 0.05  # of false alarms, among unusual rows
    # Settings that name columns
    missing: tuple[tuple[str, float | None], ...] = ()  # codes that stand for a gap, or none
    insist: ByColumn = ()  # shares of every distance
    same: tuple[str, ...] = ()  # what a neighbour must have in common with its row
    before: str | None = None  # in which a neighbour must come earlier
    other: int | None = None  # the row that `row` is compared with

    @property
    def is_upload(self) -> bool:
        return self.data.startswith(UPLOAD)

    @property
    def scoring(self) -> Scoring:
        return Scoring(self.standardise, self.folds, self.sample, self.seed, self.row_order)

    @property
    def metric_settings(self) -> MetricSettings:
        return MetricSettings(
            n_pairs=self.pairs,
            penalty=self.penalty,
            n_components=self.components,
            center=self.center or self.scatter == "within",
            solver=self.solver,
            scatter=self.scatter,
            seed=self.seed,
            insist=self.insist,
        )
