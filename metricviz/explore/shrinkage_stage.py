"""What the λ control's script needs in order to draw every λ without Python."""

from base64 import b64encode

import numpy as np

from metricviz.charts.chart import Spec, colour_of
from metricviz.charts.picture import BLUE, MAX_NAME_LENGTH, group_styles
from metricviz.explore.shrinkage import Cloud, Exploration
from metricviz.study.distances import DISTANCES
from metricviz.wording import abridged, rounded

MAX_DRAWN_ROWS = 600


def shrinkage_stage(found: Exploration) -> Spec:
    result, cloud = found.shrinkage, found.cloud
    rank, n_zero = len(result.kept.eigenvalues), int(np.sum(result.kept.eigenvalues == 0))
    # The top components within classes are a rotation of their own, and no part of the whole.
    is_cut = result.whole.class_means is None
    caption = [
        f"Nearest rows are found in all {rank:,} dimensions, so they need not look nearest in two."
        if rank > 2
        else "",
        f"The cloud draws a sample of {min(len(cloud.names), MAX_DRAWN_ROWS):,} of the "
        f"{cloud.groups.n_rows:,} rows, and outliers may lie outside its frame."
        if min(len(cloud.names), MAX_DRAWN_ROWS) < cloud.groups.n_rows
        else "Outliers may lie outside the cloud's frame.",
        f"The spectrum leaves out {n_zero:,} with an eigenvalue of zero." if n_zero else "",
        found.method,
    ]
    return {
        "stage": "shrinkage",
        "table": found.table,
        "dial": {
            "stops": result.penalties,
            "ends": result.end_labels,
            "suggested": result.suggested,
            "resetLabel": f"Suggested: {rounded(result.suggested)}",
        },
        "eigenvalues": result.kept.eigenvalues,
        "dropped": result.whole.eigenvalues[rank:] if is_cut else [],
        "colour": BLUE,
        "k": found.k,
        "score": _score(found),
        "cloud": _cloud(cloud),
        "caption": " ".join(filter(None, caption)),
    }


def _score(found: Exploration) -> Spec:
    if found.measure:
        curves = [{"values": found.curves["score"], "colour": BLUE}]
        title, label = f"{found.k}-NN {found.measure}", "held out"
    else:
        curves = [
            {
                "name": DISTANCES[name].label,
                "values": values,
                "colour": colour_of(DISTANCES[name]),
                "dash": name == "euclidean",
            }
            for name, values in found.curves.items()
        ]
        title, label = "Neighbours shared with each end", "shared"
    return {
        "title": title,
        "label": label,
        "penalties": found.penalties,
        "curves": curves,
        "shares": not found.measure,
    }


def _cloud(cloud: Cloud) -> Spec:
    groups, n_rows = cloud.groups, len(cloud.names)
    # One factor for all changes no neighbour, and keeps any units within the range of 32 bits.
    scaled = cloud.coordinates / (np.abs(cloud.coordinates).max() or 1.0)
    among = f"all {n_rows:,}" if n_rows == groups.n_rows else f"a sample of {n_rows:,}"
    return {
        "rows": b64encode(scaled.astype("<f4").tobytes()).decode(),
        "names": [abridged(name, MAX_NAME_LENGTH) for name in cloud.names],
        "numbers": groups.table_rows[:n_rows],
        "codes": groups.codes[:n_rows],
        "groups": group_styles(groups),
        "directions": cloud.directions,
        "drawn": min(n_rows, MAX_DRAWN_ROWS),
        "first": cloud.telling_row,
        "among": f"among {among} rows",
    }
