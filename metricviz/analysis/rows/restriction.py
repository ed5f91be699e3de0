"""Which rows may be a row's neighbours: those with the same labels, or from an earlier time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import Barred
from metricviz.errors import InputError
from metricviz.labels import label_key
from metricviz.tables.cells import as_labels, plain_column
from metricviz.tables.columns import find_column
from metricviz.tables.dataset import without_codes
from metricviz.tables.reading import as_dates, as_numbers
from metricviz.tables.source import Source
from metricviz.wording import listed, quoted


@dataclass(frozen=True)
class Restriction:
    """A neighbour has the row's values in `same`, and a smaller value than the row in `before`."""

    same: tuple[str, ...] = ()
    before: str | None = None

    def __bool__(self) -> bool:
        return bool(self.same) or self.before is not None

    def __str__(self) -> str:
        same = [f"the same {listed(self.same)}"] if self.same else []
        before = [] if self.before is None else [f"an earlier {quoted(self.before)}"]
        return " and ".join([*same, *before])

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.same, *([] if self.before is None else [self.before])]))

    def checked(self, table: Source, new: Source | None = None) -> "Restriction":
        """With the columns as the table names them, or an `InputError` if one cannot serve."""
        same = tuple(dict.fromkeys(find_column(table, label) for label in self.same))
        before = None if self.before is None else find_column(table, self.before)
        found = Restriction(same, before)
        for name in found.columns:
            if new is not None and name not in new.frame:
                raise InputError(
                    f"There is no column {quoted(name)} in {new.name}, and neighbours must have "
                    f"{found}. Add the column, or lift that restriction."
                )
        for name in same:
            if name not in matchable_columns(table):
                raise InputError(
                    f"{quoted(name)} holds vectors, which are hardly ever the same in two rows. "
                    "Choose a column of labels, numbers or dates."
                )
        if before in same:
            raise InputError(
                f"No row has both the same and an earlier {quoted(str(before))}. Ask for one."
            )
        if before is not None and before not in orderable_columns(table):
            dates = [profile.name for profile in table.profiles if profile.kind == "date"]
            raise InputError(
                f"{quoted(before)} holds neither dates nor numbers, so no row is before another. "
                f"Choose a column that does{f', such as {quoted(dates[0])}' if dates else ''}."
            )
        return found


UNRESTRICTED = Restriction()


@dataclass(frozen=True, eq=False)
class Standing:
    """For each row, what a restriction looks at."""

    blocks: Indexes  # equal for rows that agree in `same`; −1 where a cell that counts is empty
    times: Floats

    def take(self, rows: Indexes | slice) -> "Standing":
        return Standing(self.blocks[rows], self.times[rows])

    def barring(self, others: "Standing") -> Barred:
        """Which of the others may not be these rows' neighbours."""
        blocks, times = self.blocks[:, None], self.times[:, None]
        return lambda part: (blocks[part] != others.blocks) | (times[part] <= others.times)


def matchable_columns(table: Source) -> list[str]:
    return [profile.name for profile in table.profiles if profile.kind != "vector"]


def orderable_columns(table: Source) -> list[str]:
    """Dates first."""
    kinds = {profile.name: profile.kind for profile in table.profiles}
    return [name for kind in ("date", "number") for name in kinds if kinds[name] == kind]


def standings(
    restriction: Restriction, table: Source, asking: pd.DataFrame
) -> tuple[Standing, Standing]:
    """Of the table's rows, and of the rows that ask for neighbours."""
    n_known = len(table.frame)
    blocks = np.zeros(n_known + len(asking), dtype=np.intp)
    times = np.r_[np.zeros(n_known), np.ones(len(asking))]
    empty = np.zeros(len(blocks), dtype=bool)
    frames = [without_codes(frame, table.missing) for frame in (table.frame, asking)]
    for name in restriction.columns:
        cells = pd.concat([_like(table, frame[name]) for frame in frames])
        codes, values = pd.factorize(cells, sort=True)
        empty |= codes < 0
        if name == restriction.before:
            times = codes.astype(np.float64)
        else:
            blocks = pd.factorize(blocks * (len(values) + 1) + codes + 1)[0]
    both = Standing(np.where(empty, -1, blocks), times)
    return both.take(slice(n_known)), both.take(slice(n_known, None))


def _like(table: Source, cells: pd.Series) -> pd.Series:
    """Raw cells as the table's column of that name holds them, so that the two can be compared."""
    name, plain = str(cells.name), plain_column(cells)
    held = table.frame[name].dtype.kind
    if held not in "fM":
        labels = as_labels(plain)
        return labels.map({label: label_key(label) for label in labels.dropna().unique()})
    if plain.isna().all():
        return table.frame[name].iloc[:0].reindex(range(len(plain)))
    if held == "M":
        plain = as_dates(plain, name in table.day_first or None)
    elif plain.dtype.kind not in "fM":
        plain = as_numbers(plain, table.decimal)
    if plain.dtype.kind != held or plain.isna().all():
        raise InputError(
            f"{quoted(name)} holds {'dates' if held == 'M' else 'numbers'} in the table, but the "
            f"new rows have {quoted(str(cells.dropna().iloc[0]))} there. Spell both alike."
        )
    return plain
