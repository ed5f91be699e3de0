"""Are neighbours the right tool here? Two models on the advised distance, and two on none."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from metricviz.core.arrays import Floats
from metricviz.predict.held_out import fitted_model
from metricviz.predict.models import MODELS, OTHERS, OURS, USUAL_ROUNDS, boosting_rounds
from metricviz.study.distances import Distance, MetricSettings, Recipe
from metricviz.study.fitting import fitted_map
from metricviz.study.intervals import Estimate, Interval, interval_cells, score_interval
from metricviz.study.parallel import Progress, map_folds
from metricviz.study.scores import baseline_scores
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.target import Measure
from metricviz.wording import Rows


@dataclass(frozen=True, eq=False)
class ModelComparison:
    measure: Measure
    scores: dict[str, Interval]  # by the model's name
    advice: str
    caveats: tuple[str, ...]


@once_per_scoring
def _row_scores(
    study: Study, recipe: Recipe | None, name: str, *, progress: Progress | None = None
) -> Floats:
    """Each scored row's share of the score, by the fold that hid it."""

    def score_fold(number: int) -> Floats:
        fold = study.fold(number)
        assert fold.targets is not None
        shape = (len(fold.test), *fold.targets.values.shape[1:])
        predicted = np.broadcast_to(fold.targets.baseline(), shape)
        if fold.has_something_to_learn:
            mapped = fitted_map(study, recipe, number).apply(fold.X_test)
            with threadpool_limits(1, user_api="openmp"):  # the folds already fill the cores
                predicted = fitted_model(study, recipe, name, number).predict(mapped).reshape(shape)
        return 1.0 * study.folds.scored_targets.row_scores(predicted, fold.test)

    # On Windows the limit is the whole process's. This one makes every thread restore it to 1.
    with threadpool_limits(1, user_api="openmp"):
        return study.folds.in_order(map_folds(score_fold, len(study.folds), progress))


@once_per_scoring
def compare_models(
    study: Study, distance: Distance, settings: MetricSettings, *, progress: Progress | None = None
) -> ModelComparison:
    from metricviz.estimators.kernel import MAX_EXACT_ROWS
    from metricviz.estimators.voting import MAX_JUDGED_ROWS

    folds, measure = study.folds, study.dataset.target.measure
    rounds, rows = boosting_rounds(study.dataset.target), {}
    for done, name in enumerate(name for name in MODELS if rounds or name != "boosting"):

        def tell(share: float, done: int = done) -> object:
            return progress and progress((done + share) / len(MODELS))

        recipe = distance.recipe(settings) if name in OURS else None
        rows[name] = _row_scores(study, recipe, name, progress=tell)
    caveats = [
        f"The neighbours and the kernel use {distance.label}. That distance was chosen on these "
        "same folds, which flatters both a little. Everything else is tuned inside each fold."
    ]
    if folds.training_sizes.max() > MAX_EXACT_ROWS:
        caveats.append(f"Past {MAX_EXACT_ROWS:,} rows the kernel is a low-rank approximation.")
    if folds.training_sizes.max() > MAX_JUDGED_ROWS:
        caveats.append(f"The number of neighbours is judged on {MAX_JUDGED_ROWS:,} sampled rows.")
    if rounds < USUAL_ROUNDS:
        fate = f"are cut from {USUAL_ROUNDS} rounds to {rounds}" if rounds else "are left out"
        caveats.append(
            f"Boosted trees {fate}, as each round grows a tree for each class or target."
        )
    scores = {name: score_interval(values, folds, measure) for name, values in rows.items()}
    return ModelComparison(measure, scores, _advice(study, distance, rows), tuple(caveats))


def _advice(study: Study, distance: Distance, rows: dict[str, Floats]) -> str:
    folds, measure = study.folds, study.dataset.target.measure
    means = {name: round(Estimate(each, folds, measure).mean, 9) for name, each in rows.items()}
    ours, other = (max(kind, key=lambda name: means.get(name, -np.inf)) for kind in (OURS, OTHERS))
    lead = Estimate(rows[ours] - rows[other], folds, measure)
    best, second = (ours, other) if lead.mean >= 0 else (other, ours)
    if Estimate(rows[best] - baseline_scores(study), folds, measure).evidence < 1:
        return "No. Use none of them: no model does clearly better than guessing on these rows."
    phrases = {
        "neighbours": f"tuned neighbours on {distance.label}",
        "kernel": f"the kernel (neighbours whose votes fade with distance) on {distance.label}",
        "linear": "a linear model",
        "boosting": "boosted trees",
    }
    opening = f"Use {phrases[best]}"
    if abs(lead.mean) < 0.0005:
        return f"Yes. {opening} or {phrases[second]}: they score the same."
    proven = abs(lead.mean) > lead.margin()
    sure = "more than noise" if proven else "which could be noise"
    opening = f"{'Yes' if best in OURS else 'No' if proven else 'Perhaps not'}. {opening}"
    return (
        f"{opening}: the lead over {phrases[second]} is {abs(lead.mean):.3f} in "
        f"{measure.label}, {sure}."
    )


def model_table(models: ModelComparison) -> Rows:
    best_first = sorted(models.scores.items(), key=lambda item: -item[1].mean)
    return [{"Model": MODELS[name], **interval_cells(s, models.measure)} for name, s in best_first]
