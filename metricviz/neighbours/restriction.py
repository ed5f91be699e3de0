"""Which rows may be a row's neighbours: those with the same labels, or from an earlier time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.errors import InputError
from metricviz.labels import label_key
from metricviz.reading.cells import as_labels, plain_column
from metricviz.reading.columns import as_numbers
from metricviz.reading.dates import as_dates
from metricviz.table.columns import find_column
from metricviz.table.dataset import without_codes
from metricviz.table.source import Source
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
    frames = [without_codes(frame, table.missing) for frame in (table.frame, asking)]
    cells = {
        name: pd.concat([_like(table, frame[name]) for frame in frames], ignore_index=True)
        for name in restriction.columns
    }
    times = cells[restriction.before].rank() if restriction.before is not None else np.nan
    found = pd.DataFrame(cells)
    filled = found.notna().all(axis=1)
    blocks = found.groupby([filled, *restriction.same]).ngroup()
    return pd.DataFrame({"block": blocks.where(filled), "time": times})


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
