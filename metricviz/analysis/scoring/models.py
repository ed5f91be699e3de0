"""Are neighbours the right tool here? And the model that a user is handed."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from metricviz.analysis.fitted import fitted_map, fitted_pipeline
from metricviz.analysis.scoring.scores import baseline_scores
from metricviz.analysis.study import Study, once_per_scoring, once_per_table
from metricviz.core.arrays import Floats
from metricviz.evaluation.distances import Distance, MetricSettings, Recipe
from metricviz.evaluation.intervals import Estimate, Interval, score_interval
from metricviz.evaluation.models import MODELS, Model, model_step, predict_fold
from metricviz.evaluation.parallel import Progress, map_folds
from metricviz.tables.target import Measure

OURS = tuple(name for name, model in MODELS.items() if model.ours)
OTHERS = tuple(name for name in MODELS if name not in OURS)


@dataclass(frozen=True, eq=False)
class ModelComparison:
    distance: Distance
    measure: Measure
    scores: dict[str, Interval]  # by the model's name
    advice: str
    caveats: tuple[str, ...]


@once_per_scoring
def held_out_predictions(
    study: Study, recipe: Recipe | None, names: tuple[str, ...], *, progress: Progress | None = None
) -> dict[str, np.ndarray]:
    """For each model, the encoded prediction of each scored row by the fold that left it out."""
    folds, target = study.folds, study.dataset.target
    by_fold = map_folds(
        lambda number: predict_fold(study.fold(number), target, recipe, names), len(folds), progress
    )
    places = np.argsort(np.argsort(folds.fold_of, kind="stable"))
    return {name: np.concatenate([found[name] for found in by_fold])[places] for name in names}


def _row_scores(
    study: Study, recipe: Recipe | None, names: tuple[str, ...], progress: Progress | None
) -> dict[str, Floats]:
    targets, everyone = study.folds.targets, np.arange(len(study.folds.rows))
    predictions = held_out_predictions(study, recipe, names, progress=progress)
    return {name: targets.row_scores(predictions[name], everyone).astype(float) for name in names}


def _best(study: Study, row_scores: dict[str, Floats]) -> Model:
    measure = study.dataset.target.measure
    means = {name: Estimate(rows, study.folds, measure).mean for name, rows in row_scores.items()}
    return MODELS[max(means, key=lambda name: round(means[name], 9))]


def better_model(study: Study, recipe: Recipe | None, progress: Progress | None = None) -> Model:
    """Of tuned neighbours and the kernel, by their held-out scores."""
    return _best(study, _row_scores(study, recipe, OURS, progress))


@once_per_scoring
def compare_models(
    study: Study, distance: Distance, settings: MetricSettings, *, progress: Progress | None = None
) -> ModelComparison:
    from metricviz.estimators.kernel import MAX_EXACT_ROWS
    from metricviz.estimators.voting import MAX_JUDGED_ROWS

    folds, measure = study.folds, study.dataset.target.measure
    tell = progress or (lambda share: None)
    ours = _row_scores(study, distance.recipe(settings), OURS, lambda share: tell(share / 2))
    others = _row_scores(study, None, OTHERS, lambda share: tell((1 + share) / 2))
    rows = ours | others
    caveats = [
        f"The neighbours and the kernel use {distance.label}. That distance was chosen on these "
        "same folds, which flatters both a little. Everything else is tuned inside each fold."
    ]
    if folds.training_sizes.max() > MAX_EXACT_ROWS:
        caveats.append(f"Past {MAX_EXACT_ROWS:,} rows the kernel is a low-rank approximation.")
    if folds.training_sizes.max() > MAX_JUDGED_ROWS:
        caveats.append(f"The number of neighbours is judged on {MAX_JUDGED_ROWS:,} sampled rows.")
    scores = {name: score_interval(values, folds, measure) for name, values in rows.items()}
    advice = _advice(study, distance, rows, _best(study, ours), _best(study, others))
    return ModelComparison(distance, measure, scores, advice, tuple(caveats))


def _advice(
    study: Study, distance: Distance, rows: dict[str, Floats], ours: Model, other: Model
) -> str:
    folds, measure = study.folds, study.dataset.target.measure
    lead = Estimate(rows[ours.name] - rows[other.name], folds, measure)
    best, second = (ours, other) if lead.mean >= 0 else (other, ours)
    if Estimate(rows[best.name] - baseline_scores(study), folds, measure).evidence < 1:
        return "Use none of them: no model does clearly better than guessing on these rows."
    phrases = {
        "neighbours": f"tuned neighbours on {distance.label}",
        "kernel": f"the kernel on {distance.label}",
        "linear": "a linear model",
        "boosting": "boosted trees",
    }
    opening = f"Use {phrases[best.name]}"
    if abs(lead.mean) < 0.0005:
        return f"{opening} or {phrases[second.name]}: they score the same."
    sure = "more than noise" if abs(lead.mean) > lead.margin() else "which could be noise"
    return (
        f"{opening}: the lead over {phrases[second.name]} is {abs(lead.mean):.3f} in "
        f"{measure.label}, {sure}."
    )


@once_per_table
def _fitted_model(study: Study, recipe: Recipe | None, name: str) -> Any:
    target = study.dataset.target
    mapped = fitted_map(study, recipe).apply(study.X)
    return model_step(name, target).fit(mapped, target.decoded(target.encoded.values))


def fitted_predictor(study: Study, recipe: Recipe | None) -> Pipeline:
    model = _fitted_model(study, recipe, better_model(study, recipe).name)
    return Pipeline([*fitted_pipeline(study, recipe).steps, ("model", deepcopy(model))])


@once_per_scoring
def own_predictions(study: Study, recipe: Recipe | None) -> np.ndarray:
    """For every row of the source, each by a fit that has not seen it."""
    dataset, folds = study.dataset, study.folds
    name, source = better_model(study, recipe).name, dataset.source
    held_out = held_out_predictions(study, recipe, OURS)[name]
    predictions = np.empty((len(source.frame), *held_out.shape[1:]), held_out.dtype)
    scored = dataset.rows[folds.rows]
    predictions[scored] = held_out
    others = np.setdiff1d(np.arange(len(source.frame)), scored)
    if len(others):
        fold = folds.whole(source.frame.iloc[others])
        predictions[others] = predict_fold(fold, dataset.target, recipe, (name,))[name]
    return dataset.target.decoded(predictions)
