"""Each row's prediction, with its range or with each class's probability."""

from numbers import Real

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.calibration import half_widths, units_needed
from metricviz.errors import InputError
from metricviz.predict.held_out import Claims, claims_for, hidden_claims, shared_predictor, trust
from metricviz.study.distances import Distance, MetricSettings, Recipe
from metricviz.study.folds import Split
from metricviz.study.study import Study
from metricviz.table.target import ClassTarget, Measure
from metricviz.wording import counted

LEVEL = 0.9
_NEW_ROWS = {
    Split.SHUFFLED: "new rows",
    Split.GROUPED: "rows of new groups",
    Split.TIME: "rows of the next period",
}


def predictions(
    study: Study,
    distance: Distance,
    settings: MetricSettings,
    new: pd.DataFrame | None = None,
    level: float = LEVEL,
    rows: Indexes | None = None,
) -> pd.DataFrame:
    """A line for each of `rows`, or for every row, of the new frame or else of the source.

    `attrs["model"]` names the model. `attrs["note"]` says so too, and what the figures hold for.
    """
    if not study.dataset.has_target:
        raise InputError("There is nothing to predict. Name a target.")
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"level={level!r} cannot work. Give a share between 0 and 1, such as 0.9.")
    recipe = distance.recipe(settings)
    asked = study.dataset.source.frame if new is None else new
    rows = np.arange(len(asked)) if rows is None else rows
    if new is None:
        frame = _of_own_rows(study, recipe, rows, level)
    else:
        frame = _of_new_rows(study, recipe, new.iloc[rows], level)
    model = f"the kernel on {distance.label}"
    unseen = ", each by a fit that has not seen its row" if new is None else ""
    promise = _promise(study, level, lacks_ranges=frame.isna().to_numpy().any())
    frame.attrs = {"model": model, "note": f"The predictions are by {model}{unseen}. {promise}"}
    return frame


def _of_new_rows(
    study: Study, recipe: Recipe | None, new: pd.DataFrame, level: float
) -> pd.DataFrame:
    predictor, target = shared_predictor(study, recipe), study.dataset.target
    everyone, shares = np.full(study.folds.n_scored, True), np.empty(0)
    if isinstance(target, ClassTarget):
        order, shares = pd.Index(predictor.classes_).get_indexer(target.labels), target.shares
        values = predictor.predict_proba(new)[:, order]
    else:
        values = predictor.predict(new).reshape(len(new), -1)
    return _told(study, recipe, shares, values, everyone, level)


def _of_own_rows(study: Study, recipe: Recipe | None, rows: Indexes, level: float) -> pd.DataFrame:
    """A row's trust and range come from the other folds, so its own target shapes neither."""
    dataset, folds, hidden = study.dataset, study.folds, hidden_claims(study, recipe)
    places = pd.Index(dataset.rows[folds.scored]).get_indexer(rows)
    numbers, parts = np.where(places < 0, -1, folds.fold_of[places]), []
    for number in np.unique(numbers):
        lines = np.flatnonzero(numbers == number)
        if number < 0:
            X = study.fold(folds.spare).encoder.transform(dataset.source.frame.iloc[rows[lines]])
            claims = claims_for(study, recipe, folds.spare, X)
        else:
            claims = Claims(hidden.base[places[lines]], hidden.departures[places[lines]])
        judges = folds.fold_of != number
        values = claims.trusted(trust(study, recipe, judges))
        parts.append(_told(study, recipe, claims.base, values, judges, level).set_axis(lines))
    return pd.concat(parts).sort_index()


def _told(
    study: Study,
    recipe: Recipe | None,
    base: Floats,
    values: Floats,
    judges: np.ndarray,
    level: float,
) -> pd.DataFrame:
    """`judges` marks the scored rows whose misses set the ranges."""
    folds, target = study.folds, study.dataset.target
    if isinstance(target, ClassTarget):
        chances = pd.DataFrame(values, columns=target.class_names).add_prefix("probability of ")
        chances.insert(0, "prediction", target.decoded(_decided(target, base, values)))
        return chances
    hidden = hidden_claims(study, recipe).trusted(trust(study, recipe, judges))
    truth = folds.scored_targets.values
    n_units, columns = len(np.unique(folds.units[: folds.n_scored][judges])), {}
    for at, name in enumerate(target.names):
        known, centre = hidden[judges, at], values[:, at]
        half = half_widths(known, truth[judges, at] - known, n_units, centre, level)
        lowest = 0 if target.encoded.values[:, at].min() >= 0 else -np.inf  # as prices and counts
        ending = f" of {name}" if len(target.names) > 1 else ""
        columns[f"prediction{ending}"] = centre
        columns[f"low{ending}"] = np.maximum(centre - half, lowest)
        columns[f"high{ending}"] = centre + half
    return pd.DataFrame(columns)


def _decided(target: ClassTarget, shares: Floats, chances: Floats) -> Indexes:
    """Balanced accuracy asks for the class whose chance has risen most over its share."""
    if target.measure == Measure.BALANCED_ACCURACY:
        chances = np.divide(chances, shares, out=np.zeros_like(chances), where=shares > 0)
    return chances.argmax(axis=1)


def _promise(study: Study, level: float, lacks_ranges: bool) -> str:
    target, new_rows = study.dataset.target, _NEW_ROWS[study.folds.split]
    if isinstance(target, ClassTarget):
        note = f"The probabilities are the true rates among {new_rows}."
        if target.measure == Measure.BALANCED_ACCURACY:
            note += " One class dominates, so a rare one is predicted once it passes its share."
        return note
    if lacks_ranges:
        unit = "group" if study.folds.split == Split.GROUPED else "row"
        return (
            f"A {100 * level:g}% range needs the misses of {counted(units_needed(level), unit)} "
            "besides the predicted ones. The table has too few, so none is given. Lower the level."
        )
    return f"A range holds the true value for about {100 * level:g}% of {new_rows}."
