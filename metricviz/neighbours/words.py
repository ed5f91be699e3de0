"""What a row's neighbours say of it, in sentences and in a table."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from metricviz.charts.appearance import undrawn_columns
from metricviz.charts.tables import amount, html_table, marked, spelt
from metricviz.labels import label_text
from metricviz.neighbours.inspection import Neighbourhood
from metricviz.study.naming import own_names
from metricviz.table.roles import Role
from metricviz.table.target import ClassTarget
from metricviz.wording import counted, listed, quoted

N_TARGETS = 2  # that are told of
N_LEADING = 4  # columns in the table, unless it has a text
MOST = 0.8  # of the neighbours
_WORD = re.compile(r"(\w{4,})")  # shorter ones are mostly such as "the"


def predicted(found: Neighbourhood, name: str, told: Mapping[Any, Any]) -> tuple[str, str]:
    """A headline and a sentence for one target. `told` is the row's line of the predictions."""
    target = found.study.dataset.target
    if isinstance(target, ClassTarget):
        label = label_text(told["prediction"])
        chance = min(max(told[f"probability of {label}"], 0.01), 0.99)
        return f"Predicted {name}: {label}", f"The probability of that is about {chance:.0%}."
    ending = f" of {name}" if len(target.names) > 1 else ""
    figures = (told[f"{key}{ending}"] for key in ("prediction", "low", "high"))
    value, *ends = filter(None, amount(found.study.dataset.frame[name], figures))
    return f"Predicted {name}: {value}", f"Its 90% range is {' to '.join(ends)}." if ends else ""


def voted(found: Neighbourhood, name: str) -> tuple[str, str]:
    """What the neighbours alone say, as a headline and as a sentence."""
    dataset, n_found = found.study.dataset, len(found.neighbours)
    cells = dataset.frame[name].iloc[np.searchsorted(dataset.rows, found.neighbours)]
    its = f"its {counted(n_found, 'neighbour')}"
    if isinstance(dataset.target, ClassTarget):
        counts = cells.value_counts(sort=False)  # so that a tie goes to the nearest
        label = label_text(counts.idxmax())
        vote = f"{counts.max()} of {its}"
        return f"The vote of {vote}: {label}", f"{quoted(label)} has the vote of {vote}."
    mean = amount(dataset.frame[name], [cells.mean()])[0]
    return f"The mean {name} of {its}: {mean}", f"The mean of {its} is {mean}."


def truth(found: Neighbourhood, name: str) -> str:
    own = _spelt(found, name)[0]
    return f"The table says {own}." if own else "The table gives none."


def likeness(found: Neighbourhood, leading: Sequence[str], k: int) -> str:
    """Who may be a neighbour, and what they have in common with the row."""
    n_found, restriction = len(found.neighbours), found.restriction
    if n_found < k and restriction:
        return f"Only {counted(n_found, 'row has', 'rows have')} {restriction}."
    allowed = f"Only rows with {restriction} count. " if restriction else ""
    often = found.is_close().mean() >= MOST
    shared = [name for name in _listable(found, leading) if often[name]][:3]
    return allowed + (f"The match is close in {listed(shared)}." if shared else "")


def neighbour_table(found: Neighbourhood, leading: Sequence[str]) -> Markup:
    """The row and then its neighbours. What one of them shares with the row is marked."""
    dataset, names, leading = found.study.dataset, own_names(found.study), _listable(found, leading)
    texts = [name for name in leading if dataset.features[name] == Role.TEXT][:2]
    called = names.take(found.rows)
    if names.column and (names.column in texts or "…" in "".join(called)):
        texts.insert(0, names.column)
        called = [f"Row {row + 1}" for row in found.rows]
    shown = [*found.restriction.columns, *leading[: 1 if texts else N_LEADING]]
    columns, close = [("Nearest first", called)], found.is_close()
    for name in dict.fromkeys([*dataset.target.names[:N_TARGETS], *texts, *shown[:N_LEADING]]):
        own, *others = _spelt(found, name)
        if name in texts or dataset.features.get(name) == Role.TAGS:
            others = [_with_shared_words(text, own) for text in others]
        elif name in close:
            others = list(map(marked, others, close[name]))
        columns.append((name, [own, *others]))
    if len(leading) > 1:
        columns.append(("Differs most in", ["", *_differences(found, dict(columns))]))
    unit = np.median(every[every > 0]) if (every := found.all_distances()).any() else 1
    columns.append(("Distance", ["", *(f"{far / unit:.2f}" for far in found.distances()[1:])]))
    return html_table(columns, "list neighbours")


def _listable(found: Neighbourhood, columns: Sequence[str]) -> list[str]:
    undrawn = set(undrawn_columns(found.study))
    return [name for name in dict.fromkeys(columns) if name in undrawn]


def _differences(found: Neighbourhood, shown: Container[str]) -> Iterator[str]:
    """For each neighbour, the column with the largest part of its distance."""
    for place, parts in enumerate(found.parts().to_dict("records"), 1):
        name = str(max(parts, key=parts.__getitem__))
        if parts[name] <= 0:
            yield "nothing"
        elif name in shown or not _listable(found, [name]):
            yield name
        else:
            cells = _spelt(found, name)
            yield f"{name}: {cells[place] or 'empty'} vs {cells[0] or 'empty'}"


def _spelt(found: Neighbourhood, name: str) -> list[str]:
    dataset = found.study.dataset
    are_amounts = name in (*dataset.numbers, *dataset.target.names)
    return spelt(dataset.source.frame[name].iloc[found.rows], are_amounts)


def _with_shared_words(text: str, own: str) -> Markup:
    shared = set(_WORD.findall(own.casefold()))
    return Markup().join(marked(part, part.casefold() in shared) for part in _WORD.split(text))
