"""A rough forecast of how long work takes, so that a long run can say so at its start."""

from metricviz.analysis.study import Study
from metricviz.evaluation.distances import NCA_MAX_FEATURES, NCA_MAX_ROWS
from metricviz.evaluation.folds import Scoring

LONG_SECONDS = 30
# A comparison is under half of the work of all the pages, and runs on two cores or more.
COMPARISON_SHARE = 0.25


def forecast_seconds(
    scoring: Scoring, n_rows: int, n_features: int, n_responses: int, rivals: bool, n_pairs: int = 0
) -> float:
    """Processor time to visit every page, fitted to timings and good to a factor of three."""
    scored, rank = min(n_rows, scoring.sample), min(n_rows, n_features)
    pairs = min(n_pairs, n_rows * (n_rows - 1) // 2)

    def fits(rows: int) -> float:
        tuning = 6e-6 * rows * (rank + n_responses + 20)
        return tuning + 2e-9 * rows * n_features * rank + 1e-6 * pairs * rank

    searches = 5e-10 * scored**2 * (rank + n_responses + 100)
    nca = rivals and scored <= NCA_MAX_ROWS and n_features <= NCA_MAX_FEATURES
    return scoring.n_folds * (fits(scored) + nca * 2e-6 * scored**2) + fits(n_rows) + searches


def slow_run_notice(study: Study, rivals: bool) -> str | None:
    dataset, scoring = study.dataset, study.scoring
    if not dataset.has_target:
        return None
    n_rows, n_responses = min(len(dataset), scoring.sample), len(dataset.target.names)
    seconds = forecast_seconds(scoring, n_rows, dataset.n_features, n_responses, rivals)
    seconds *= COMPARISON_SHARE
    if seconds < LONG_SECONDS:
        return None
    return f"Scoring {n_rows:,} rows of {dataset.n_features:,} features may take {about(seconds)}."


def about(seconds: float) -> str:
    return "about a minute" if seconds < 90 else f"about {seconds / 60:.0f} minutes"
