"""A run that will be long says so at its start."""

from metricviz.analysis.study import Study

LONG_RUN_CELLS = 10_000_000  # rows × features, over all the folds


def slow_run_notice(study: Study, rivals: bool) -> str | None:
    dataset, scoring = study.dataset, study.scoring
    n_rows = min(len(dataset), scoring.sample)
    width = max(dataset.n_features, n_rows if rivals else 0)  # NCA compares every two rows
    if not dataset.is_scored or n_rows * width * scoring.n_folds < LONG_RUN_CELLS:
        return None
    return f"Scoring {n_rows:,} rows of {dataset.n_features:,} features may take a minute or more."
