"""How the features depend on each other: their correlations and their rank."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, centred, row_dots
from metricviz.core.pairs import count_pairs, count_unknowns, is_underdetermined
from metricviz.core.spectrum import Spectrum, principal_axes
from metricviz.errors import InputError
from metricviz.estimators.parts import Indicators
from metricviz.explore.closed_form import raw_fit
from metricviz.finding import Finding, Severity
from metricviz.reading.labels import EMPTY_LEVEL
from metricviz.study.distances import MetricSettings
from metricviz.study.study import Study, once_per_table
from metricviz.wording import counted, listed

MAX_CORRELATED = 64
COLLINEAR_VARIANCE = 5e-5  # of a combination of standardised columns: about a file's rounding
INVOLVED_SHARE = 1e-3


@dataclass(frozen=True, eq=False)
class Structure:
    """Of the standardised numbers, vectors and indicators, less one of each category's."""

    n_features: int
    rank: int
    dependent: tuple[str, ...]  # the columns that take part in a linear dependence
    correlated_names: list[str]  # evenly spaced, where there are too many to draw
    correlations: Floats
    has_categories: bool


@once_per_table
def structure(study: Study) -> Structure | None:
    """None if the table has nothing to measure."""
    dataset, encoder, X = study.dataset, study.encoder, study.X
    owners, names = pd.Index(encoder.owners_), encoder.get_feature_names_out()
    kept = owners.isin([*dataset.plain_columns, *dataset.vectors])
    for name, part in encoder.parts_.items():
        if isinstance(part, Indicators):
            # Gaps that coincide across columns are no dependence between them.
            free = [level for level in part.names_ if level != EMPTY_LEVEL][1:] or part.names_
            kept[owners == name] = np.isin(part.names_, free)
    owners, names = owners[kept], names[kept]
    if not kept.any():
        return None
    plain = np.flatnonzero(owners.isin(dataset.plain_columns))
    X = X if all(kept) else X[:, kept]
    complete = ~np.isnan(dataset.number_values()).any(axis=1)
    # A filled-in cell would break an exact dependence, so use complete rows if they suffice.
    if not complete.all():
        rows = X[complete]
        if len(rows) > max(len(X) / 2, 2 * X.shape[1]) and np.ptp(rows, axis=0).all():
            X = rows
    n_rows, n_features = X.shape
    scaled, mean = centred(X)
    norms = np.sqrt(row_dots(scaled.T, scaled.T))
    norms[norms == 0] = 1
    scaled /= norms
    spectrum = Spectrum(*principal_axes(scaled, mean / norms, "auto"), mean)
    if not len(spectrum.eigenvalues):
        raise InputError("The features vary by no more than rounding error. Add one that varies.")

    dependent: tuple[str, ...] = ()
    if n_features < n_rows:
        # Random columns too have a small last eigenvalue when rows are few.
        threshold = COLLINEAR_VARIANCE * (1 - np.sqrt(n_features / n_rows)) ** 2
        sound = spectrum.directions[:, spectrum.eigenvalues > threshold]
        involved = 1 - np.sum(sound**2, axis=1) > min(INVOLVED_SHARE, 0.5 / n_features)
        dependent = tuple(dict.fromkeys(owners[plain][involved[plain]]))

    shown = plain[
        np.linspace(0, len(plain) - 1, min(len(plain), MAX_CORRELATED)).round().astype(int)
    ]
    loadings = spectrum.directions[shown]
    correlations = (loadings * spectrum.eigenvalues) @ loadings.T
    return Structure(
        n_features,
        len(spectrum.eigenvalues),
        dependent,
        names[shown].tolist(),
        correlations,
        bool(dataset.categories),
    )


def structure_findings(study: Study, n_pairs: int | None, seed: int) -> Iterator[Finding]:
    dataset = study.dataset
    n_rows, n_features = len(dataset), dataset.n_free_features
    # On a wide table, measuring would take long and say nothing.
    measured = structure(study) if n_features < n_rows else None
    if n_features >= n_rows:
        yield Finding(
            "wide",
            (),
            f"The columns become {n_features:,} features, for only {n_rows:,} rows. Plain "
            "Mahalanobis fails here, since it puts all known rows equally far apart. The other "
            "distances work. More rows, or fewer columns, would make their scores surer.",
            Severity.WARNING,
        )
    if measured and measured.dependent:
        yield Finding(
            "collinear",
            measured.dependent,
            f"Among {listed(measured.dependent)}, a column or one of its labels can be worked out "
            f"{'exactly' if measured.rank < measured.n_features else 'almost exactly'} from the "
            "others. All are kept. Euclidean distance counts that information twice, and the "
            "learned distances allow for it.",
        )
    rank = min(n_features - (measured.n_features - measured.rank if measured else 0), n_rows - 1)
    if n_pairs and dataset.has_target:  # only then can the exact rank tip the balance
        rank = raw_fit(study, MetricSettings(n_pairs, seed=seed)).problem.rank
    # By the very rule that makes `ClosedFormMetric` warn.
    if dataset.has_target and is_underdetermined(n_rows, dataset.n_features, rank, n_pairs):
        n_used = min(count_pairs(n_rows), n_pairs or count_pairs(n_rows))
        yield Finding(
            "underdetermined",
            (),
            f"The closed form has {counted(n_used, 'pair')} for "
            f"{count_unknowns(n_rows, dataset.n_features, rank):,} unknowns, so its fit is not "
            "unique. The smallest solution is used, and its low loss proves nothing. Trust the "
            "cross-validated score, or use more pairs or fewer features.",
            Severity.WARNING,
        )
