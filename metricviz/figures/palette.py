"""Each distance's colour and marker, so that colour never stands alone."""

from metricviz.evaluation.distances import Distance

# The colours are Okabe and Ito's, with three of Paul Tol's.
_STYLES = {
    "euclidean": ("#8A8F98", "circle"),
    "cosine": ("#CC6677", "hexagon"),
    "mahalanobis": ("#E69F00", "square"),
    "penalized_mahalanobis": ("#0072B2", "diamond"),
    "closed_form": ("#D55E00", "triangle-up"),
    "closed_form_optimal": ("#CC79A7", "triangle-down"),
    "penalized_within": ("#56B4E9", "cross"),
    "local": ("#009E73", "star"),
    "pairs": ("#882255", "bowtie"),
    "lda": ("#999933", "pentagon"),
    "nca": ("#AA4499", "x"),
}


def colour_of(distance: Distance) -> str:
    return _STYLES[distance.name][0]


def symbol_of(distance: Distance) -> str:
    return _STYLES[distance.name][1]
