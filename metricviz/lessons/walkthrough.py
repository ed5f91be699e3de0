"""The closed form in four steps, at each number of pairs: for its page and the file."""

from typing import Any

from metricviz.charts.chart import Spec
from metricviz.core.pairs import count_pairs
from metricviz.explore import closed_form_pictures as closed_form
from metricviz.explore.closed_form import MAX_ROWS, follow_pairs, is_quick, raw_fit, recovery_error
from metricviz.study.distances import BY_PROJECTION, DISTANCES, EUCLIDEAN, MetricSettings
from metricviz.study.method import describe_method
from metricviz.study.parallel import Progress
from metricviz.study.scores import score, usable_k
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.pairs import PairList
from metricviz.views.view import View
from metricviz.wording import counted

PAIR_COUNTS = (10, 20, 50, 100, 200, 500, 1_000)
UNPREPARED = {"text": "This fit takes a while, so it is made when you let go."}


def pair_counts(study: Study, view: View) -> dict[Any, str]:
    """The counts on offer, with their labels. None stands for all pairs."""
    if isinstance(study.dataset.target, PairList):
        return {None: "all"}
    total = count_pairs(len(study.dataset))
    counts = sorted(count for count in {*PAIR_COUNTS, view.pairs or total} if count < total)
    return {**{count: f"{count:,}" for count in counts}, None: "all"}


def choice_of(n_pairs: int | None, seed: int) -> MetricSettings:
    return MetricSettings(n_pairs=n_pairs, seed=seed if n_pairs else 0)


def walkthrough(study: Study, view: View, progress: Progress | None = None) -> Spec:
    counts, k, steps = pair_counts(study, view), usable_k(study, view.k), []
    for number, (count, label) in enumerate(counts.items()):
        if progress:
            progress(number / len(counts))
        step = UNPREPARED
        if count == view.pairs or is_quick(study, count, view.projection):
            step = _step(study, choice_of(count, view.seed), view.projection, k)
        steps.append({"label": label, "value": count} | step)
    return {
        "stage": "sequence",
        "table": study.dataset.source.name,
        "control": "Pairs to fit",
        "setting": "pairs",
        "opening": len(steps) - 1,
        "formulas": closed_form.formulas(study.dataset.target, view.projection),
        "steps": steps,
    }


@once_per_scoring
def _step(study: Study, choice: MetricSettings, projection: str, k: int) -> Spec:
    """Only the score depends on k, so the pictures are drawn once for all."""
    step, target = _pictured(study, choice, projection), study.dataset.target
    learned = DISTANCES["pairs"] if isinstance(target, PairList) else BY_PROJECTION[projection]
    own, plain = (
        f"{score(study, distance, choice, k).interval.mean:z.3f}".replace("-", "−")
        for distance in (learned, EUCLIDEAN)
    )
    scored = f"{f'{k}-NN ' if target.names else ''}{target.measure.label} {own}; Euclidean {plain}"
    *first, last = step["pictures"]
    method = describe_method(study, k).removeprefix("The ")
    caption = f"{step['caption']} The score is the {method}"
    return step | {"pictures": [*first, last | {"note": scored}], "caption": caption}


@once_per_scoring
def _pictured(study: Study, choice: MetricSettings, projection: str) -> Spec:
    found, target = follow_pairs(study, choice, projection), study.dataset.target
    total = len(target.pairs) if isinstance(target, PairList) else count_pairs(len(study.X))
    taken = (
        f"{choice.n_pairs:,} of the {total:,} pairs" if choice.n_pairs else f"all {total:,} pairs"
    )
    repair = "3. Clip B's eigenvalues" if projection == "clip" else "3. Repair B's eigenvalues"
    pictures = [
        closed_form.rows_picture(found, "1. Take pairs of rows", taken),
        closed_form.regression_picture(found, "2. Fit their distances"),
        closed_form.eigenvalue_picture(found, repair),
        closed_form.mapped_picture(found, "4. Move the rows by A"),
    ]
    caption = (
        f"Drawn: {len(study.folds.rows[:MAX_ROWS]):,} of the {len(study.X):,} rows, and "
        f"{len(found.wanted):,} of the pairs. The rows are in "
        "their two widest directions, each stretched to the frame and labelled with its share of "
        "the variance. Distances are on a square-root scale, with wild ones at its edge, and "
        "eigenvalues on a logarithmic one."
    )
    if isinstance(target, PairList):
        text = (
            "Your pairs say which rows should be near. A regression on them finds a distance that "
            "makes them so."
        )
        caption += (
            " The constant and the losses are those of the drawn pairs. The pair metric fits by "
            "ridge regression, and clips, after whitening by the near pairs."
        )
    else:
        text = _lead(study, choice, projection)
    return {"text": f"{text} Point at any pair.", "pictures": pictures, "caption": caption}


def _lead(study: Study, choice: MetricSettings, projection: str) -> str:
    fit, error = raw_fit(study, choice), recovery_error(study, choice, projection)
    weights = counted(fit.n_unknowns, "weight")
    if error is not None:
        doubt = " There are too few pairs to settle B." if fit.underdetermined else ""
        return (
            "A hidden matrix Ā made the targets, as Y = XĀ + noise, so the true B is ĀĀ^{T}. Its "
            f"recovery is **{closed_form.spelled_recovery(error)}**.{doubt}"
        )
    if fit.underdetermined:
        return (
            f"B has {weights}, which is **more than there are pairs**. So many fits are as good, "
            "and a low loss proves nothing."
        )
    return (
        f"Rows {'with like targets' if study.dataset.has_target else 'that are alike'} should be "
        f"near. So a regression on their pairs finds the {weights} "
        "of a distance that makes them so."
    )
