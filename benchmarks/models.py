"""The kernel on the local metric against other models: python -m benchmarks.models [FOLDER]

FOLDER holds mixed.csv, the list of the tables that shaped the design.
"""

import argparse
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.measuring import print_header, print_row
from benchmarks.mixed import MixedTable, load_final_check, load_mixed
from metricviz.estimators.kernel import KernelClassifier, KernelRegressor
from metricviz.estimators.local import LocalMetric
from metricviz.estimators.voting import TunedNeighboursClassifier, TunedNeighboursRegressor

MAX_ROWS = 1_000
N_FOLDS = 5
OURS = "Kernel"


def models() -> dict[str, tuple]:
    """Each model's classifier and regressor, with their defaults."""

    def after_metric(*steps):
        return tuple(make_pipeline(LocalMetric(), step) for step in steps)

    return {
        "Linear": (LogisticRegression(max_iter=1_000), Ridge()),
        "Forest": (
            ensemble.RandomForestClassifier(random_state=0),
            ensemble.RandomForestRegressor(random_state=0),
        ),
        "Boosting": (
            ensemble.HistGradientBoostingClassifier(random_state=0),
            ensemble.HistGradientBoostingRegressor(random_state=0),
        ),
        "5-NN": after_metric(KNeighborsClassifier(), KNeighborsRegressor()),
        "Tuned kNN": after_metric(TunedNeighboursClassifier(), TunedNeighboursRegressor()),
        OURS: after_metric(KernelClassifier(), KernelRegressor()),
    }


def score_and_seconds(table: MixedTable, classifier, regressor) -> tuple[float, float]:
    """Accuracy or pooled R² over the folds, and the processor time of the model's fits."""
    frame = table.frame.iloc[np.random.default_rng(0).permutation(len(table.frame))[:MAX_ROWS]]
    if table.task == "classes":
        frame = frame[frame.groupby(table.target)[table.target].transform("size") >= N_FOLDS]
        y = pd.factorize(frame[table.target], sort=True)[0]
        model, splitter, measure = classifier, StratifiedKFold, accuracy_score
    else:
        y = frame[table.target].to_numpy(float)
        model, splitter, measure = regressor, KFold, r2_score
    X = frame.drop(columns=table.target)
    encoder = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    predicted, seconds = np.empty_like(y), 0.0
    for train, test in splitter(N_FOLDS).split(X, y):
        rows = encoder.fit_transform(X.iloc[train])
        start = time.process_time()
        fitted = clone(model).fit(rows, y[train])
        seconds += time.process_time() - start
        predicted[test] = fitted.predict(encoder.transform(X.iloc[test])).ravel()
    return measure(y, predicted), seconds


def measure_tables(tables: list[MixedTable]) -> pd.DataFrame:
    results = [
        (table.name, table.task, name, *score_and_seconds(table, *pair))
        for table in tables
        for name, pair in models().items()
    ]
    return pd.DataFrame(results, columns=["table", "task", "model", "score", "seconds"])


def report(title: str, results: pd.DataFrame) -> None:
    scores = results.pivot_table("score", ["task", "table"], "model", sort=False)
    print_header(title, ["table", "target", *scores.columns])
    for (task, name), row in scores.iterrows():
        print_row(name, task, *row.map("{:.3f}".format))
    for task, row in [*scores.groupby("task").mean().iterrows(), ("all", scores.mean())]:
        print_row("**mean**", task, *row.map("**{:.3f}**".format))
    print_row("mean rank", "all", *scores.rank(axis=1, ascending=False).mean().map("{:.2f}".format))
    seconds = results.groupby("model", sort=False)["seconds"].sum()
    print_row("time to fit", "all", *(seconds / seconds["Forest"]).map("{:.2f}".format))
    print()
    for rival in scores.columns.intersection(["Linear", "Forest", "Boosting"]):
        gains = (scores[OURS] - scores[rival]).droplevel("task")
        print(
            f"- {OURS} less {rival}: mean {gains.mean():+.3f}, median {gains.median():+.3f}, "
            f"ahead on {(gains > 0).sum()} and behind on {(gains < 0).sum()}, "
            f"worst {gains.min():+.3f} ({gains.idxmin()})."
        )


def report_noise(n_draws: int = 10, n_new: int = 1_000) -> None:
    print_header("Pure noise", ["rows × columns", "accuracy", "distance from the base rate", "R²"])
    classifier, regressor = models()[OURS]
    for n_rows, n_columns in (100, 10), (300, 10), (300, 60), (800, 30), (100, 80):
        draws = []
        for seed in range(n_draws):
            rng = np.random.default_rng(seed)
            X, new = rng.normal(size=(n_rows, n_columns)), rng.normal(size=(n_new, n_columns))
            y, new_y = rng.normal(size=n_rows), rng.normal(size=n_new)
            classes = y > np.quantile(y, 0.7)
            classifier.fit(X, classes)
            draws.append(
                [
                    classifier.score(new, new_y > np.quantile(new_y, 0.7)),
                    np.abs(classifier.predict_proba(new)[:, 1] - classes.mean()).mean(),
                    regressor.fit(X, y).score(new, new_y),
                ]
            )
        print_row(f"{n_rows} × {n_columns}", *(f"{mean:.3f}" for mean in np.mean(draws, axis=0)))


def report_large(n_rows: int = 100_000, n_columns: int = 50, n_new: int = 5_000) -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows + n_new, n_columns))
    y = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + X[:, 3] + rng.normal(0, 0.5, len(X))
    print_header(f"{n_rows:,} × {n_columns}", ["model", "R²", "seconds to fit", "peak MB"])
    for name in "Boosting", OURS:
        model = models()[name][1]
        tracemalloc.start()
        start = time.process_time()
        model.fit(X[:n_rows], y[:n_rows])
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        score = model.score(X[n_rows:], y[n_rows:])
        print_row(name, f"{score:.3f}", f"{seconds:.0f}", f"{peak / 1e6:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    report("Tables that played no part in the design", measure_tables(load_final_check()))
    if folder:
        report("Tables that shaped the design", measure_tables(load_mixed(folder)))
    report_noise()
    report_large()


if __name__ == "__main__":
    main()
