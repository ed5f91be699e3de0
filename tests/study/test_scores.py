import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from metricviz import ClosedFormMetric, LocalMetric, PenalizedMahalanobis
from metricviz.explore.shrinkage import sweep
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.study.scores import score, shared_neighbours
from metricviz.table.roles import Role
from tests.making import clean_frame, study_of


def with_gaps(n_rows=100):
    frame = clean_frame(n_rows)
    frame.loc[::9, "a"] = np.nan
    return frame


def pipeline(*steps):
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), *steps)


def scored_rows(study):
    folds = study.folds
    return (
        study.dataset.number_values(folds.rows),
        folds.targets.values,
        PredefinedSplit(folds.fold_of),
    )


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("euclidean", "passthrough"),
        ("cosine", Normalizer()),
        ("mahalanobis", PenalizedMahalanobis(0)),
        ("penalized_mahalanobis", PenalizedMahalanobis("auto")),
        ("penalized_within", PenalizedMahalanobis("auto", scatter="within")),
        ("closed_form", ClosedFormMetric()),
        ("closed_form_optimal", ClosedFormMetric(projection="optimal")),
        ("local", LocalMetric()),
    ],
)
def test_a_score_is_that_of_a_pipeline_fitted_inside_each_fold(name, step):
    study = study_of(with_gaps())
    X, y, split = scored_rows(study)
    predicted = cross_val_predict(pipeline(step, KNeighborsClassifier(4)), X, y, cv=split)
    found = score(study, DISTANCES[name], MetricSettings(), 4)
    assert found.interval.mean == pytest.approx(np.mean(predicted == y))
    assert found.balanced.mean == pytest.approx(balanced_accuracy_score(y, predicted))
    assert found.interval.low < found.interval.mean < found.interval.high


def test_numeric_targets_are_scored_by_r_squared():
    study = study_of(clean_frame().drop(columns="label"), ["a", "b"])
    X, Y, split = scored_rows(study)
    predicted = cross_val_predict(pipeline(KNeighborsRegressor(5)), X, Y, cv=split)
    found = score(study, DISTANCES["euclidean"], MetricSettings(), 5)
    assert found.interval.mean == pytest.approx(r2_score(Y, predicted))


@pytest.mark.parametrize(
    "shape", [{}, {"scatter": "within"}, {"n_components": 2, "solver": "gram"}, {"center": False}]
)
def test_the_sweep_matches_scikit_learn(shape):
    study, penalties = study_of(with_gaps()), np.geomspace(0.1, 1e4, 4)
    X, y, split = scored_rows(study)
    swept = sweep(study, MetricSettings(**shape), tuple(penalties))
    for column, penalty in enumerate(penalties):
        metric = PenalizedMahalanobis(penalty * 80 / 100, **shape)
        for k in (1, 4, 25):
            expected = cross_val_score(pipeline(metric, KNeighborsClassifier(k)), X, y, cv=split)
            assert swept[column, 0, k - 1] == pytest.approx(expected.mean())


def test_shared_neighbours_match_set_intersections():
    rng = np.random.default_rng(0)
    found, wanted = (np.array([rng.permutation(12)[:6] for _ in range(20)]) for _ in range(2))
    shares = shared_neighbours(found, wanted)
    for k in range(1, 7):
        expected = [len({*a[:k]} & {*b[:k]}) / k for a, b in zip(found, wanted, strict=True)]
        assert shares[k - 1] == pytest.approx(expected)


def test_folds_are_stratified():
    folds = study_of(clean_frame(90)).folds
    for number in range(5):
        assert np.bincount(folds.targets.values[folds.fold_of == number]).tolist() == [6, 6, 6]


def test_a_sample_is_stratified_and_seeded():
    first, again, other = (
        study_of(clean_frame(300), sample=60, seed=seed).folds for seed in (0, 0, 1)
    )
    assert np.bincount(first.targets.values).tolist() == [20, 20, 20]
    assert first.rows.tolist() == again.rows.tolist() != other.rows.tolist()


def test_a_group_stays_in_one_fold():
    frame = clean_frame().assign(site=np.arange(90) // 7)
    folds = study_of(frame, roles={"site": Role.GROUP}).folds
    assert len(set(zip(frame["site"][folds.rows], folds.fold_of, strict=True))) == 13


def test_renaming_a_class_leaves_the_folds_alone():
    frames = clean_frame(91), clean_frame(91).replace({"red": "amber"})
    first, second = (study_of(frame, sample=70).folds for frame in frames)
    assert np.array_equal(first.rows, second.rows)
    assert np.array_equal(first.fold_of, second.fold_of)
