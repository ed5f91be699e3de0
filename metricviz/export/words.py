"""Sentences and small tables that the summary, the report and the app all show."""

from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.metrics.shrinkage import overlap_in_use
from metricviz.analysis.metrics.why import Explanation
from metricviz.analysis.rows.unusual import Oddness
from metricviz.analysis.scoring.models import ModelComparison
from metricviz.analysis.scoring.scores import usable_k
from metricviz.evaluation.distances import BY_SCATTER
from metricviz.evaluation.intervals import Interval
from metricviz.evaluation.models import MODELS
from metricviz.tables.roles import Role
from metricviz.tables.source import Source
from metricviz.tables.target import Measure
from metricviz.wording import abridged, duration, listed, quoted, rounded

Rows = list[dict[str, str]]  # formatted cells, by their column's heading

MAX_ERROR_COLUMNS = 3
MAX_ODD_ROWS = 5
ROLE_HEADINGS = {
    Role.TARGET: "Target",
    Role.NUMBER: "Numbers",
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


def answer(result: Diagnosis) -> tuple[str, str]:
    """The headline, and the sentences under it."""
    if verdict := result.verdict:
        return verdict.headline, " ".join(filter(None, [verdict.explanation, _own_units(result)]))
    shared, k = (
        overlap_in_use(result.study, result.settings, result.k),
        usable_k(result.study, result.k),
    )
    return (
        "No target, so no distance can be called the best",
        f"This is how much the choice matters. At λ = {rounded(result.penalty)}, Euclidean "
        f"distance would pick {shared['euclidean']:.0%} of a row's {k} neighbours too, and "
        f"Mahalanobis distance {shared['mahalanobis']:.0%}. Name a target for scores.",
    )


def _own_units(result: Diagnosis) -> str:
    comparison, names = result.comparison(), result.study.dataset.target.names
    errors = {score.name: score.errors for score in comparison.scores}
    if len(errors["baseline"]) != 1:
        return ""
    return (
        f"With {result.distance.label}, the typical error in {quoted(names[0])} is "
        f"{rounded(errors[result.distance.name][0])}, where guessing the mean gives "
        f"{rounded(errors['baseline'][0])}."
    )


def penalty_sentence(result: Diagnosis) -> str:
    how = "chosen by leave-one-out kNN" if result.has_target else "from the Ledoit-Wolf estimate"
    how = how if result.settings.penalty is None else "as you set it"
    label = BY_SCATTER[result.settings.scatter].label
    return f"On the whole table, {label} has λ = {rounded(result.penalty)}, {how}."


def role_sentences(result: Diagnosis, complete: bool = False) -> list[str]:
    """Unless `complete`, a long list of columns ends with how many more there are."""
    dataset = result.study.dataset
    return [
        f"{heading}: {', '.join(map(quoted, names)) if complete else listed(names)}."
        for role, heading in ROLE_HEADINGS.items()
        if (names := dataset.with_role(role))
    ]


def _cells(interval: Interval, measure: Measure) -> dict[str, str]:
    return {
        measure.label.capitalize(): f"{interval.mean:z.3f}",
        "95% interval": f"{interval.low:z.3f} to {interval.high:z.3f}",
    }


def score_table(result: Diagnosis, detailed: bool = False) -> Rows:
    """`detailed` adds the fit times and the true neighbours found."""
    if not result.has_target:
        return []
    target, table = result.study.dataset.target, []
    for score in result.comparison().scores:
        row = {"Distance": score.label, **_cells(score.interval, target.measure)}
        if target.measure == Measure.BALANCED_ACCURACY:
            row["Accuracy"] = f"{score.plain.mean:.3f}"
        for number, (name, error) in enumerate(zip(target.names, score.errors, strict=False), 1):
            if number <= MAX_ERROR_COLUMNS:
                heading = f"RMS error in {abridged(name, 20)}"
                row[f"{heading} ({number})" if heading in row else heading] = rounded(error)
        if detailed and score.true_neighbours is not None:
            row["True neighbours found"] = f"{score.true_neighbours:.1%}"
        if detailed:
            row["Fit time"] = duration(score.fit_seconds) if score.fit_seconds else "none"
        table.append(row)
    return table


def model_table(models: ModelComparison) -> Rows:
    best_first = sorted(models.scores.items(), key=lambda item: -item[1].mean)
    return [{"Model": MODELS[name].label, **_cells(s, models.measure)} for name, s in best_first]


def oddest_table(result: Diagnosis, oddness: Oddness, source: Source | None = None) -> Rows:
    names = result.names(source)
    return [
        {
            "Row": abridged(str(names[row]), 30),
            "p-value": rounded(oddness.p_values[row], 2),
            "Columns to blame": abridged(oddness.blamed[row]),
        }
        for row in (-oddness.scores).argsort(kind="stable")[:MAX_ODD_ROWS]
    ]


def combination_tables(explanation: Explanation) -> list[Rows]:
    return [
        [{title: c.formula, "Stretch": f"{c.stretch:.2f}"} for c in combinations]
        for title, combinations in [
            ("Combinations it stretches most", explanation.most_stretched),
            ("Combinations it shrinks or ignores", explanation.least_stretched),
        ]
        if combinations
    ]
