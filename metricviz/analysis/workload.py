"""A rough forecast of how long a comparison takes, so that a long run can say so at its start."""

from metricviz.analysis.comparison import contenders
from metricviz.analysis.study import Study

LONG_SECONDS = 30


def forecast_seconds(n_rows: int, n_features: int, n_folds: int, nca: bool = False) -> float:
    """On two cores, to within a factor of about three."""
    rank = min(n_rows, n_features)
    searches = n_rows**2 * (rank + 30) * 2e-10
    fits = n_folds * n_rows * n_features * rank * 1.5e-9
    return searches + fits + nca * n_folds * n_rows**2 * 4e-7


def slow_run_notice(study: Study, rivals: bool) -> str | None:
    dataset, scoring = study.dataset, study.scoring
    if not dataset.has_target:
        return None
    n_rows = min(len(dataset), scoring.sample)
    nca = rivals and any(distance.name == "nca" for distance in contenders(study, rivals))
    seconds = forecast_seconds(n_rows, dataset.n_features, scoring.n_folds, nca)
    seconds *= 2 if dataset.suspected_subjects else 1
    if seconds < LONG_SECONDS:
        return None
    span = "a minute" if seconds < 90 else f"{seconds / 60:.0f} minutes"
    return f"Scoring {n_rows:,} rows of {dataset.n_features:,} features may take about {span}."
