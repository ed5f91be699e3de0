"""How a table is scored, in words: its rows, its roles and its folds."""

from metricviz.study.study import Study
from metricviz.table.roles import Role
from metricviz.wording import counted, listed, quoted

LONG_RUN_CELLS = 10_000_000  # rows × features, over all the folds
ROLE_HEADINGS = {
    Role.TARGET: "Target",
    Role.NUMBER: "Numbers",
    Role.LOG: "On a logarithmic scale",
    Role.CATEGORY: "Categories",
    Role.DATE: "Dates",
    Role.TEXT: "Texts",
    Role.TAGS: "Tags",
    Role.VECTOR: "Vectors",
    Role.NAME: "Names",
    Role.GROUP: "Group",
    Role.TIME: "Time",
    Role.ASIDE: "Set aside",
}


def slow_run_notice(study: Study, rivals: bool) -> str | None:
    dataset, scoring = study.dataset, study.scoring
    n_rows = min(len(dataset), scoring.sample)
    width = max(dataset.n_features, n_rows if rivals else 0)  # NCA compares every two rows
    if not dataset.is_scored or n_rows * width * scoring.n_folds < LONG_RUN_CELLS:
        return None
    return f"Scoring {n_rows:,} rows of {dataset.n_features:,} features may take a minute or more."


def overview(study: Study) -> str:
    dataset = study.dataset
    return " · ".join(
        [
            counted(len(dataset), "row"),
            counted(len(dataset.feature_columns), "feature"),
            dataset.target.summary(),
            "standardised" if study.scoring.standardise else "raw units",
        ]
    )


def describe_rows(study: Study) -> str:
    folds, n_rows = study.folds, len(study.dataset)
    latest = "" if folds.times is None else f"the latest {folds.n_scored:,} of "
    if len(folds.rows) == n_rows:
        return f"{latest or 'all '}{counted(n_rows, 'row')}"
    kind = "stratified" if study.dataset.has_target else "random"
    return f"{latest}a {kind} sample of {len(folds.rows):,} of the {n_rows:,} rows"


def describe_method(study: Study, k: int) -> str:
    dataset = study.dataset
    what = f"{k} neighbours"
    if dataset.is_scored:
        what = f"{f'{k}-NN' if dataset.has_target else 'The'} {dataset.target.measure.label}"
    return (
        f"{what} over {len(study.folds)} folds of {describe_rows(study)} (seed "
        f"{study.scoring.seed}). {study.folds.describe()} Imputing, scaling and the metric are "
        "fitted inside each training fold."
    )


def method_heading(study: Study) -> str:
    """The method is folded away, but any sample stays in sight."""
    return f"How this was measured, on {describe_rows(study)}"


def role_sentences(study: Study, complete: bool = False, but: tuple[Role, ...] = ()) -> list[str]:
    """Unless `complete`, a long list of columns ends with how many more there are."""
    dataset = study.dataset
    return [
        f"{heading}: {', '.join(map(quoted, names)) if complete else listed(names)}."
        for role, heading in ROLE_HEADINGS.items()
        if role not in but and (names := dataset.with_role(role))
    ]
