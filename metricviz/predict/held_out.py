"""The kernel's predictions for hidden rows, and the predictor that they vouch for."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from metricviz.core.arrays import Floats
from metricviz.core.calibration import share_borne_out
from metricviz.core.interruption import checkpoint
from metricviz.core.targets import Classes, Targets
from metricviz.errors import quietly
from metricviz.estimators.by_column import fit_step
from metricviz.estimators.familiar import FamiliarPipeline, KnownPeriod, KnownSubjects
from metricviz.predict.models import model_step
from metricviz.study.distances import Recipe
from metricviz.study.fitting import fitted_map, fitted_pipeline
from metricviz.study.parallel import Progress, map_folds
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.roles import Role


@dataclass(frozen=True, eq=False)
class Claims:
    """A line for each row, and a column for each class's probability or each numeric target."""

    base: Floats  # the training rows' shares or means
    departures: Floats  # of the kernel's predictions from those

    def trusted(self, trust: float) -> Floats:
        return self.base + trust * self.departures


def as_columns(targets: Targets) -> Floats:
    if isinstance(targets, Classes):
        return 1.0 * (targets.values[:, None] == np.arange(targets.n_classes))
    return targets.values


@once_per_scoring
def fitted_model(study: Study, recipe: Recipe | None, name: str, number: int | None) -> Any:
    """A fold's model predicts encoded values. The whole table's predicts the user's own."""
    checkpoint()
    fold, target = study.fold(number), study.dataset.target
    assert fold.targets is not None
    y = fold.targets.values
    y = target.decoded(y) if number is None else y[:, 0] if y.shape[1:] == (1,) else y
    mapped = fitted_map(study, recipe, number).apply(fold.X_train)
    return fit_step(model_step(name, target), mapped, y, fold.targets.kin)


def claims_for(study: Study, recipe: Recipe | None, number: int, X: Floats) -> Claims:
    """Of encoded rows, by the fit of one fold."""
    fold = study.fold(number)
    assert fold.targets is not None
    base = np.tile(as_columns(fold.targets).mean(axis=0), (len(X), 1))
    predicted = base.copy()
    if fold.has_something_to_learn:
        model = fitted_model(study, recipe, "kernel", number)
        mapped = fitted_map(study, recipe, number).apply(X)
        if isinstance(fold.targets, Classes):
            predicted[:, model.classes_] = model.predict_proba(mapped)
        else:
            predicted = model.predict(mapped).reshape(base.shape)
    return Claims(base, predicted - base)


@once_per_scoring
def hidden_claims(
    study: Study, recipe: Recipe | None, *, progress: Progress | None = None
) -> Claims:
    """Of each scored row, by the fold that hid it."""
    folds = study.folds
    by_fold = map_folds(
        lambda number: claims_for(study, recipe, number, study.fold(number).X_test),
        len(folds),
        progress,
    )
    return Claims(
        folds.in_order([claims.base for claims in by_fold]),
        folds.in_order([claims.departures for claims in by_fold]),
    )


def trust(study: Study, recipe: Recipe | None, judges: np.ndarray | slice = slice(None)) -> float:
    """The share of the kernel's claims that these of the scored rows bear out.

    The kernel's own leave-one-out cannot tell, since the metric has seen those rows.
    """
    folds, hidden = study.folds, hidden_claims(study, recipe)
    truth = as_columns(folds.scored_targets)
    units = 1.0 if isinstance(folds.targets, Classes) else np.ptp(truth, axis=0).clip(min=1e-300)
    claimed, found = hidden.departures / units, (truth - hidden.base) / units
    return share_borne_out(claimed[judges], found[judges], folds.units[: folds.n_scored][judges])


def _familiar_rows(study: Study) -> KnownSubjects | KnownPeriod | None:
    """Where the time, or else a guessed group, is a feature too."""
    dataset, owners = study.dataset, study.feature_owners
    for name in dataset.with_role(Role.TIME)[:1]:
        if name in dataset.numbers or name in dataset.of_kind(Role.DATE):
            clock = owners.index(name)  # a date's first feature is its place in time
            return KnownPeriod(clock, float(study.X[:, clock].max()))
    features = np.flatnonzero(np.isin(owners, dataset.subjects))
    if not len(features):
        return None
    return KnownSubjects(features, pd.DataFrame(study.X[:, features]).drop_duplicates().to_numpy())


@once_per_scoring
def shared_predictor(study: Study, recipe: Recipe | None) -> Pipeline:
    """Hand a user only a copy of it."""
    dataset, model = study.dataset, copy(fitted_model(study, recipe, "kernel", None))
    model.trust_ *= trust(study, recipe)
    steps = [*fitted_pipeline(study, recipe).steps, ("model", model)]
    if known := _familiar_rows(study):
        y = dataset.target.decoded(dataset.targets.values)
        with quietly():  # the findings say it
            return FamiliarPipeline(steps).knowing(known, dataset.frame, y)
    return Pipeline(steps)
