"""Fits and sweeps beside the usual way of doing them: `python -m benchmarks.speed`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_digits, make_classification
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.measuring import best_seconds, print_header, print_row
from metricviz import ClosedFormMetric, LocalMetric, PenalizedMahalanobis, make_synthetic
from metricviz.core.penalty import penalty_grid
from metricviz.core.spectrum import total_spectrum
from metricviz.explore import shrinkage
from metricviz.study.distances import MetricSettings
from metricviz.study.study import Study
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from metricviz.wording import rounded
from tests.oracles import least_squares_metric, relative_error


def tables() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Standardised."""
    drawn = make_classification(3_000, 30, n_informative=10, n_classes=5, random_state=0)
    raw = {"digits": load_digits(return_X_y=True), "3,000×30": drawn}
    return {name: (StandardScaler().fit_transform(X), y) for name, (X, y) in raw.items()}


def race(work: str, ours: Callable[[], object], beside: str, theirs: Callable[[], object]) -> None:
    fast, slow = best_seconds(ours, theirs)
    print_row(work, f"{fast:.3g} s", beside, f"{slow:.3g} s", f"{rounded(slow / fast)}×")


def explicit_least_squares() -> None:
    setup = make_synthetic(1_000, 30, noise=0.5, random_state=0)
    metric, explicit = ClosedFormMetric(), []
    race(
        "closed form, 1,000×30",
        lambda: metric.fit(setup.X, setup.Y),
        "explicit least squares",
        lambda: explicit.append(least_squares_metric(setup.X, setup.Y)),
    )
    assert relative_error(metric.raw_metric_, explicit[0]) < 1e-8, "the answers differ"


def nca() -> None:
    digits, drawn = tables().items()
    for label, metric, (name, data) in [
        ("closed form", ClosedFormMetric(), digits),
        ("`LocalMetric`", LocalMetric(), digits),
        ("`LocalMetric`", LocalMetric(), drawn),
    ]:
        rival = NeighborhoodComponentsAnalysis(random_state=0)
        race(f"{label}, {name}", partial(metric.fit, *data), "NCA", partial(rival.fit, *data))


def sweep() -> None:
    study = built_in_study(View(data="digits"))
    folds, penalties = study.folds, penalty_grid(total_spectrum(study.X), 40)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), PenalizedMahalanobis(), KNeighborsClassifier(5)),
        {"penalizedmahalanobis__penalty": penalties * (1 - 1 / len(folds))},
        cv=PredefinedSplit(folds.fold_of),
        refit=False,
    )
    swept = []
    race(
        "40 λ × 25 k × 5 folds, digits",
        lambda: swept.append(
            shrinkage.sweep(Study.of(study.dataset), MetricSettings(), tuple(penalties))
        ),
        "`GridSearchCV`, 40 λ at one k",
        lambda: search.fit(study.dataset.number_values(folds.rows), folds.targets.values),
    )
    gap = swept[0][:, 0, 4] - search.cv_results_["mean_test_score"]
    assert np.abs(gap).max() < 1e-3, "the answers differ"


if __name__ == "__main__":
    print_header("Speed, best of three", ["work", "time", "beside", "its time", "faster by"])
    explicit_least_squares()
    nca()
    sweep()
