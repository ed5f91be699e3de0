"""Rows as points, marked by group with both a colour and a shape."""

from typing import Any

from metricviz.charts.chart import Spec, dots, plotly_text
from metricviz.charts.groups import PointGroups
from metricviz.core.arrays import Floats, Indexes
from metricviz.study.naming import MAX_NAME_LENGTH, Names

# Apart from the distances' colours, which always mean a distance.
GROUP_COLOURS = (
    *("#6B7FE3", "#EE7A5F", "#2FB3A5", "#C4A32E", "#B36BD1"),
    *("#7FA845", "#E56FA6", "#A07855", "#4FA3C7", "#7C8894"),
)
GROUP_SYMBOLS = (
    *("circle", "x", "triangle-up", "square", "diamond"),
    *("cross", "triangle-down", "star", "pentagon", "hourglass"),
)


def group_members(groups: PointGroups, rows: Indexes) -> list[Indexes]:
    return [rows[groups.codes[rows] == code] for code in range(len(groups.names))]


def hover_names(names: Names, rows: Indexes) -> list[str]:
    return [plotly_text(name, MAX_NAME_LENGTH) for name in names.take(rows)]


def group_traces(
    points: Floats,
    groups: PointGroups,
    rows: Indexes,
    size: int = 7,
    opacity: float = 0.8,
    **more: Any,
) -> list[Spec]:
    """A trace for each group. A point's custom data is its row number in the table."""
    marked = len(groups.names) > 1
    return [
        dots(
            points[members, 0],
            points[members, 1],
            {"color": colour, "symbol": symbol, "size": size, "opacity": opacity},
            name=plotly_text(name),
            customdata=groups.table_rows[members].tolist(),
            text=hover_names(groups.row_names, groups.table_rows[members] - 1),
            hovertemplate=f"%{{text}}{f': {plotly_text(name)}' if marked else ''}<extra></extra>",
            **({"showlegend": marked} | more),
        )
        for name, members, colour, symbol in zip(
            groups.names, group_members(groups, rows), GROUP_COLOURS, GROUP_SYMBOLS, strict=False
        )
    ]


def sample_note(n_shown: int, groups: PointGroups) -> str:
    if n_shown >= groups.n_rows:
        return ""
    return f" Shown: a sample of {n_shown:,} of the {groups.n_rows:,} rows."
