"""Unusual rows in a sentence, a small table and a DataFrame."""

from operator import call

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats
from metricviz.core.unusual import FALSE_ALARM_RATE, MAX_SAMPLES
from metricviz.errors import warn
from metricviz.study.naming import row_names
from metricviz.study.study import Study
from metricviz.table.source import Source
from metricviz.unusual.batch import Batch, examine_batch
from metricviz.unusual.oddness import (
    Oddness,
    own_oddness,
    own_values,
    summarised_oddness,
    target_values,
)
from metricviz.wording import Rows, abridged, counted, joined, listed, rounded

MAX_ODD_ROWS = 5
MIN_GROUP = 3
MIN_POPULATION, MIN_POPULATION_SHARE = 20, 0.05  # a group this large is no run of errors
SAME_WAY = 0.7  # the cosine between two rows' offsets, for them to be of one group
MAX_LEADERS = 200  # the rows that are tried as a group's middle
MIN_OFFSET = 2.0  # in standard deviations, for a group to be called high or low in a column
N_NAMED = 3


def headline(study: Study, oddness: Oddness | None = None, rate: float = FALSE_ALARM_RATE) -> str:
    """Of the table's own rows. It names columns, and no row or cell."""
    oddness = oddness or summarised_oddness(study)
    odd, n_rows = np.flatnonzero(oddness.flagged(rate)), len(oddness.rows)
    among = f" among a sample of {n_rows:,}" if n_rows < len(study.dataset.source.frame) else ""
    if not len(odd):
        return f"No row stands apart{among}."
    start = f"{counted(len(odd), 'row')} {'stands' if len(odd) == 1 else 'stand'} apart{among}"
    values = own_values(study, oddness.rows[odd]), target_values(study, oddness.rows[odd])
    # From the middle, in robust standard deviations: the features, then any numeric targets.
    offsets = np.nan_to_num(np.hstack([*map(call, oddness.units, values)]))
    ways = offsets / (np.linalg.norm(offsets, axis=1, keepdims=True) + 1e-12)
    alike = ways[:: len(odd) // MAX_LEADERS + 1] @ ways.T > SAME_WAY
    group = alike[alike.sum(axis=1).argmax()]
    if group.sum() < max(MIN_GROUP, len(odd) / 4):
        return f"{start}{oddness.mostly_in(odd)}."
    who = "they" if group.all() else f"{group.sum():,} of them"
    large = group.sum() >= max(MIN_POPULATION, MIN_POPULATION_SHARE * n_rows)
    where = _lying(study, np.median(offsets[group], axis=0)) or oddness.mostly_in(odd[group])
    return f"{start}; {who} form {'a second population' if large else 'one group'}{where}."


def sample_note(study: Study) -> str:
    n_known = min(len(study.folds.rows), MAX_SAMPLES)
    note = f" Each row is compared with a sample of {counted(n_known, 'known row')}."
    return note if n_known < len(study.dataset) else ""


def odd_rows(study: Study, batch: Batch | None = None, by_number: bool = False) -> tuple[str, Rows]:
    """Whether rows of the table or of a second batch are odd, and the first few that are.

    `by_number` leaves out every row's name and label, for a file that is passed on.
    """
    oddness = batch.oddness if batch else summarised_oddness(study)
    names = row_names(study.dataset, batch.source if batch else study.dataset.source)
    table = [
        {
            "Row": str(row + 1) if by_number else abridged(str(names[row]), 30),
            "p-value": rounded(oddness.p_values[place], 2),
            "Columns to blame": abridged(", ".join(oddness.culprits[place])),
        }
        for place in oddness.ranking[: min(oddness.flagged().sum(), MAX_ODD_ROWS)]
        for row in [oddness.rows[place]]
    ]
    if not batch:
        return headline(study), table
    return (batch.summary() if by_number else batch.message) + sample_note(study), table


def unusual_frame(study: Study, source: Source | None, rate: float) -> pd.DataFrame:
    """A line for each row of a second batch, or else of the table, under the caller's index."""
    if source is None or source is study.dataset.source:
        source, oddness = study.dataset.source, own_oddness(study)
        frame, summary = oddness.frame(rate), headline(study, oddness, rate)
    else:
        batch = examine_batch(study, source)
        frame, summary = batch.frame(rate), batch.summary(rate)
        if not batch.can_reach(rate):
            warn(summary, stacklevel=3)
    frame.insert(0, "row", row_names(study.dataset, source))
    frame.attrs["summary"] = summary + sample_note(study)
    return frame.set_axis(source.given.index) if source.given else frame


def _lying(study: Study, offsets: Floats) -> str:
    """For example ", low in “a” and high in “b” and “c”". Only numbers lie low or high."""
    names = [*study.dataset.numbers, *study.dataset.target.names]
    own = np.delete(offsets, np.s_[len(study.dataset.numbers) : len(study.feature_owners)])
    far = np.flatnonzero(np.abs(own) >= max(MIN_OFFSET, np.abs(offsets).max() / 4))
    named = np.sort(far[np.argsort(-np.abs(own[far]))][:N_NAMED])
    ways = {"low": named[own[named] < 0], "high": named[own[named] > 0]}
    said = [f"{way} in {listed(names[at] for at in ways[way])}" for way in ways if len(ways[way])]
    more = f", among {len(far):,} such columns" if len(far) > N_NAMED else ""
    return f", {joined(said)}{more}" if said else ""
