"""The neighbours of rows after a few of their features change, without measuring them again."""

from collections.abc import Sequence

import numpy as np

from metricviz.core.arrays import Floats, Indexes, row_blocks, row_dots
from metricviz.core.neighbours import _group_layout, _smallest


def nearest_when_moved(
    reference: Floats,
    queries: Floats,
    components: Floats | None,
    changes: Floats,
    blocks: Sequence[Indexes],
    k: int,
) -> Indexes:
    """(blocks, queries, k): the neighbours when one block of features changes at a time.

    The rows are mapped already, by A (`components`; None is the identity), and `changes` is in the
    features before that map. A change δ to the features J moves a query q by A_J·δ. Reference rows
    z are ranked by ‖z‖² − 2q·z, which then loses 2δ·A_Jᵀz: one product for a number, however many
    features there are. An empty block gives the neighbours of the queries as they are.
    """
    origin = np.median(reference[:: max(len(reference) // 15, 1)], axis=0)
    n_groups, width = _group_layout(len(reference), k)
    rows = np.pad(reference - origin, [(0, width - len(reference)), (0, 0)])
    norms = row_dots(rows, rows)
    norms[len(reference) :] = np.inf
    pulls = -2 * (rows if components is None else rows @ components).T
    parts = [(changes[:, block], np.ascontiguousarray(pulls[block])) for block in blocks]
    found = np.empty((len(blocks), len(queries), k), dtype=np.intp)
    for some in row_blocks(len(queries), width, min_rows=4):
        unmoved = norms - 2 * (queries[some] - origin) @ rows.T
        for several in row_blocks(len(parts), unmoved.size):
            moved = np.empty((len(parts[several]), *unmoved.shape))
            for (change, pull), out in zip(parts[several], moved, strict=True):
                np.dot(change[some], pull, out=out)
            moved += unmoved
            nearest = _smallest(moved.reshape(-1, width), k, n_groups)
            found[several, some] = nearest.reshape(len(moved), -1, k)
    return found
