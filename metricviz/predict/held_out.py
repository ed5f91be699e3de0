"""Are neighbours the right tool here? And the model that a user is handed."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from metricviz.core.arrays import Floats
from metricviz.core.interruption import checkpoint
from metricviz.core.interval import Interval
from metricviz.estimators.by_column import fit_step
from metricviz.predict.models import MODELS, USUAL_ROUNDS, Model, boosting_rounds, model_step
from metricviz.study.distances import Distance, MetricSettings, Recipe
from metricviz.study.fitting import fitted_map, fitted_pipeline
from metricviz.study.intervals import Estimate, interval_cells, row_weights, score_interval
from metricviz.study.parallel import Progress, map_folds
from metricviz.study.scores import baseline_scores
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.target import Measure
from metricviz.wording import Rows

OURS = tuple(name for name, model in MODELS.items() if model.ours)
DECIDING_ROWS = 800


@dataclass(frozen=True, eq=False)
class ModelComparison:
    distance: Distance
    measure: Measure
    scores: dict[str, Interval]  # by the model's name
    advice: str
    caveats: tuple[str, ...]


@once_per_scoring
def _fitted_model(study: Study, recipe: Recipe | None, name: str, number: int | None) -> Any:
    """A fold's model predicts encoded values. The whole table's predicts the user's own."""
    checkpoint()
    fold, target = study.fold(number), study.dataset.target
    assert fold.targets is not None
    y = fold.targets.values
    y = target.decoded(y) if number is None else y[:, 0] if y.shape[1:] == (1,) else y
    mapped = fitted_map(study, recipe, number).apply(fold.X_train)
    return fit_step(model_step(name, target), mapped, y, fold.targets.kin)


def _predict(study: Study, recipe: Recipe | None, name: str, number: int, X: Floats) -> np.ndarray:
    fold = study.fold(number)
    assert fold.targets is not None
    shape = (len(X), *fold.targets.values.shape[1:])
    if not fold.has_something_to_learn:
        return np.broadcast_to(fold.targets.baseline(), shape)
    mapped = fitted_map(study, recipe, number).apply(X)
    return _fitted_model(study, recipe, name, number).predict(mapped).reshape(shape)


@once_per_scoring
def held_out_predictions(
    study: Study, recipe: Recipe | None, name: str, *, progress: Progress | None = None
) -> np.ndarray:
    """The encoded prediction of each scored row, by the fold that left it out."""

    def predict_fold(number: int) -> np.ndarray:
        with threadpool_limits(1, user_api="openmp"):  # the folds already fill the cores
            return _predict(study, recipe, name, number, study.fold(number).X_test)

    # On Windows the limit is the whole process's. This one makes every thread restore it to 1.
    with threadpool_limits(1, user_api="openmp"):
        by_fold = map_folds(predict_fold, len(study.folds), progress)
    return study.folds.in_order(by_fold)


def _best(study: Study, row_scores: dict[str, Floats], ours: bool) -> Model:
    measure = study.dataset.target.measure
    means = {
        name: Estimate(rows, study.folds, measure).mean
        for name, rows in row_scores.items()
        if MODELS[name].ours == ours
    }
    return MODELS[max(means, key=lambda name: round(means[name], 9))]


@once_per_scoring
def better_model(study: Study, recipe: Recipe | None, *, progress: Progress | None = None) -> Model:
    """Of tuned neighbours and the kernel, on the hidden rows of as many folds as that takes.

    The kernel usually wins, so a lead over it in only some folds must be more than noise.
    """
    folds = study.folds
    n_folds = min(len(folds), -(-DECIDING_ROWS * len(folds) // folds.n_scored))

    def leads(number: int) -> Floats:
        fold = study.fold(number)
        found = (_predict(study, recipe, name, number, fold.X_test) for name in OURS)
        neighbours, kernel = (folds.targets.row_scores(each, fold.test) for each in found)
        return (1.0 * neighbours - kernel) * row_weights(folds, study.dataset.target.measure)[
            fold.test
        ]

    lead = np.concatenate(map_folds(leads, n_folds, progress))
    noise = 0 if n_folds == len(folds) else lead.std() / np.sqrt(len(lead))
    return MODELS["neighbours" if round(lead.mean(), 9) >= noise else "kernel"]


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
        predicted = held_out_predictions(study, recipe, name, progress=tell)
        rows[name] = folds.targets.row_scores(predicted, np.arange(len(predicted))).astype(float)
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
    advice = _advice(study, distance, rows, _best(study, rows, True), _best(study, rows, False))
    return ModelComparison(distance, measure, scores, advice, tuple(caveats))


def _advice(
    study: Study, distance: Distance, rows: dict[str, Floats], ours: Model, other: Model
) -> str:
    folds, measure = study.folds, study.dataset.target.measure
    lead = Estimate(rows[ours.name] - rows[other.name], folds, measure)
    best, second = (ours, other) if lead.mean >= 0 else (other, ours)
    if Estimate(rows[best.name] - baseline_scores(study), folds, measure).evidence < 1:
        return "No. Use none of them: no model does clearly better than guessing on these rows."
    phrases = {
        "neighbours": f"tuned neighbours on {distance.label}",
        "kernel": f"the kernel on {distance.label}",
        "linear": "a linear model",
        "boosting": "boosted trees",
    }
    opening = f"Use {phrases[best.name]}"
    if abs(lead.mean) < 0.0005:
        return f"Yes. {opening} or {phrases[second.name]}: they score the same."
    proven = abs(lead.mean) > lead.margin()
    sure = "more than noise" if proven else "which could be noise"
    opening = f"{'Yes' if best.ours else 'No' if proven else 'Perhaps not'}. {opening}"
    return (
        f"{opening}: the lead over {phrases[second.name]} is {abs(lead.mean):.3f} in "
        f"{measure.label}, {sure}."
    )


def fitted_predictor(study: Study, recipe: Recipe | None) -> Pipeline:
    model = _fitted_model(study, recipe, better_model(study, recipe).name, None)
    return Pipeline([*fitted_pipeline(study, recipe).steps, ("model", deepcopy(model))])


@once_per_scoring
def own_predictions(study: Study, recipe: Recipe | None) -> np.ndarray:
    """For every row of the source, each by a fit that has not seen it."""
    dataset, folds = study.dataset, study.folds
    name, source = better_model(study, recipe).name, dataset.source
    held_out = held_out_predictions(study, recipe, name)
    predictions = np.empty((len(source.frame), *held_out.shape[1:]), held_out.dtype)
    scored = dataset.rows[folds.scored]
    predictions[scored] = held_out
    others = np.setdiff1d(np.arange(len(source.frame)), scored)
    if len(others):
        X = study.fold(folds.spare).encoder.transform(source.frame.iloc[others])
        predictions[others] = _predict(study, recipe, name, folds.spare, X)
    return dataset.target.decoded(predictions)


def model_table(models: ModelComparison) -> Rows:
    best_first = sorted(models.scores.items(), key=lambda item: -item[1].mean)
    return [
        {"Model": MODELS[name].label, **interval_cells(s, models.measure)} for name, s in best_first
    ]
