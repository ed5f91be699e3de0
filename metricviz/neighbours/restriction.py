"""Which rows may be a row's neighbours: those with the same labels, or from an earlier time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.errors import InputError
from metricviz.reading.cells import coded_labels
from metricviz.reading.labels import places_among
from metricviz.table.source import Source, find_column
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
        if before is not None and before not in orderable_columns(table):
            dates = [profile.name for profile in table.profiles if profile.kind == "date"]
            raise InputError(
                f"{quoted(before)} holds neither dates nor numbers, so no row is before another. "
                f"Choose a column that does{f', such as {quoted(dates[0])}' if dates else ''}."
            )
        return found


UNRESTRICTED = Restriction()


def orderable_columns(table: Source) -> list[str]:
    """Dates first."""
    kinds = {profile.name: profile.kind for profile in table.profiles}
    return [name for kind in ("date", "number") for name in kinds if kinds[name] == kind]


def standings(restriction: Restriction, table: Source, asking: pd.DataFrame) -> pd.DataFrame:
    """The `block` and `time` of each of the table's rows, and after them of each row that asks.

    Rows of one block agree in `same`. A row with a gap in a column that counts has no block.
    Without `before` the times are NaN, which bars no row.
    """
    cells = {name: _compared(table, asking[name]) for name in restriction.columns}
    times = cells[restriction.before].rank() if restriction.before is not None else np.nan
    found = pd.DataFrame(cells)
    filled = found.notna().all(axis=1)
    blocks = found.groupby([filled, *restriction.same]).ngroup()
    return pd.DataFrame({"block": blocks.where(filled), "time": times})


def _compared(table: Source, asking: pd.Series) -> pd.Series:
    """The table's column and then the cells that ask, as values that are equal where they match."""
    name = str(asking.name)
    reading = table.reading_as(name)
    own, (new, strays) = table.read(name, reading).values, reading.read(asking)
    if len(strays) and not new.count():
        raise InputError(
            f"{quoted(name)} holds {reading.kind}s in the table, but the new rows have "
            f"{quoted(str(asking.iloc[strays[0]]))} there. Spell both alike."
        )
    both = pd.concat([own, new], ignore_index=True)
    if reading.kind != "text":
        return both
    codes, spellings = coded_labels(both)
    places = places_among(spellings, own.dropna().unique().tolist())
    # A label that the table lacks has a block of its own, where it finds nobody.
    return pd.Series(places[codes]).where(both.notna())
