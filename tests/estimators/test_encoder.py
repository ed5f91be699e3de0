import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances

from metricviz import InputError, TableEncoder, diagnose
from tests.kinds import every_kind
from tests.making import clean_frame

KINDS = {
    "numbers": ["size"],
    "categories": ["shop"],
    "dates": ["day"],
    "texts": ["note"],
    "tags": ["genres"],
    "vectors": ["embedding"],
}
FEATURES = [name for (name,) in KINDS.values()]


@pytest.fixture(scope="module")
def encoder():
    return TableEncoder(**KINDS).fit(every_kind())


def test_every_output_has_its_column_and_each_block_counts_as_one_number(encoder):
    X, owners = encoder.transform(every_kind()), np.array(encoder.owners_)
    assert list(dict.fromkeys(owners)) == FEATURES == list(encoder.feature_names_in_)
    assert [name.split(" = ")[0] for name in encoder.get_feature_names_out()] == list(owners)
    for name in ("size", "day", "note", "genres", "embedding"):
        assert X[:, owners == name].var(axis=0).sum() == pytest.approx(1)


def test_a_row_is_encoded_alike_alone_in_a_batch_and_after_saving(encoder):
    new, saved = every_kind(12, seed=1), pickle.loads(pickle.dumps(encoder))
    alone = np.vstack([saved.transform(new.iloc[[row], ::-1]) for row in range(12)])
    assert alone == pytest.approx(encoder.transform(new))


@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
@pytest.mark.parametrize("cell", [None, np.nan, "", "qqq ☃"])
def test_gaps_and_unseen_values_stay_near_the_known_rows(encoder, cell):
    row = pd.DataFrame({name: [cell] for name in FEATURES}).assign(embedding=None)
    known = encoder.transform(every_kind())
    reach = np.linalg.norm(known - known.mean(axis=0), axis=1).max()
    assert np.linalg.norm(encoder.transform(row) - known.mean(axis=0)) < reach


def test_pandas_output(encoder):
    frame = every_kind().set_index("id")
    with sklearn.config_context(transform_output="pandas"):
        globally = TableEncoder(**KINDS, standardise=False).fit_transform(frame)
    asked = TableEncoder(**KINDS).set_output(transform="pandas").fit_transform(frame)
    for found in (globally, asked):
        assert found.index.equals(frame.index)
        assert list(found) == list(encoder.get_feature_names_out())


def test_few_texts_keep_the_distances_of_their_tf_idf():
    texts = ["Oil paint on canvas", "oil on  paper", "Bronze", "paint, paint and paper", "a"]
    literal = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True)
    expected = euclidean_distances(literal.fit_transform(texts))
    found = euclidean_distances(TableEncoder(texts=["t"]).fit_transform(pd.DataFrame({"t": texts})))
    assert found / found.max() == pytest.approx(expected / expected.max(), abs=1e-7)


@pytest.mark.parametrize("scale", [1, 1e50, 1e-200])
def test_a_vector_keeps_its_cosines(scale):
    vectors = np.random.default_rng(0).normal(2, [1, 5, 0.1], size=(20, 3))
    X = TableEncoder(vectors=["v"]).fit_transform(pd.DataFrame({"v": list(vectors * scale)}))
    assert cosine_similarity(X) == pytest.approx(cosine_similarity(vectors))
    assert X.var(axis=0).sum() == pytest.approx(1)


def test_vectors_of_another_length_are_refused(encoder):
    with pytest.raises(InputError, match=r"“embedding” have 2 numbers.* had 8"):
        encoder.transform(every_kind(10).assign(embedding="[1, 2]"))


def test_tags_ignore_order_case_and_whether_they_come_as_a_list(encoder):
    def encoded(cell):
        return encoder.transform(every_kind(10)[:1].assign(genres=[cell])).tolist()

    for alike in ("war | DRAMA", ["War", "Drama"], "Drama|War|Opera"):
        assert encoded(alike) == encoded("Drama|War") != encoded("Drama")


@pytest.mark.parametrize(
    ("step", "has", "lacks"),
    [("MS", "year", "Monday"), ("D", "Monday", "the day"), ("YS", "time", "year")],
)
def test_a_date_has_only_the_parts_that_vary(step, has, lacks):
    dates = pd.DataFrame({"d": pd.date_range("1990-01-01", periods=40, freq=step)})
    names = " ".join(TableEncoder(dates=["d"]).fit(dates).get_feature_names_out())
    assert has in names and lacks not in names


def test_a_lone_new_date_is_read_in_the_first_tables_order():
    days = pd.date_range("2021-01-01", periods=90)
    frame = clean_frame().assign(day=days.strftime("%d/%m/%Y"))
    pipeline = diagnose(frame, progress=False).pipeline("euclidean")
    new = frame.iloc[[33]]
    assert new["day"].item() == "03/02/2021"
    assert pipeline.transform(new) == pytest.approx(pipeline.transform(new.assign(day=days[33])))


@pytest.mark.parametrize(("n_columns", "n_labels", "most"), [(1, 400, 100), (12, 50, 20)])
def test_many_labels_stay_apart_in_a_bounded_number_of_features(n_columns, n_labels, most):
    labels = [f"{number:03}" for number in range(n_labels)] * 3
    frame = pd.DataFrame(dict.fromkeys(range(n_columns), labels))
    encoder = TableEncoder(categories=list(frame)).fit(frame)
    X = encoder.transform(frame)
    assert X.shape[1] <= most * n_columns
    assert len(np.unique(X.round(6), axis=0)) == n_labels
    assert encoder.transform(frame[:9].astype(int)) == pytest.approx(X[:9])


@pytest.mark.parametrize("kind", ["numbers", "classes", "none"])
def test_of_many_large_categories_those_that_tell_the_target_keep_every_label(kind):
    rng = np.random.default_rng(0)
    codes = rng.integers(50, size=(1_000, 12))
    y = rng.normal(size=50)[codes[:, 3]] + rng.normal(size=1_000)
    y = {"numbers": y, "classes": np.where(y > 0, "yes", "no"), "none": None}[kind]
    frame = pd.DataFrame(np.char.add("label ", codes.astype(str)))
    widths = pd.Series(TableEncoder(categories=list(frame)).fit(frame, y).owners_).value_counts()
    assert [*widths.index[widths == 50]] == ([] if y is None else ["3"])


def test_a_code_for_missing_is_a_gap_in_new_rows_too():
    frame = pd.DataFrame({"x": [1.0, 2, 4, -999, np.nan]})
    X = TableEncoder(["x"], standardise=False, missing=[("x", -999)]).fit_transform(frame)
    assert X.ravel().tolist() == [1, 2, 4, 2, 2]


@pytest.mark.parametrize("scale", [1e58, 1e-100, 1e-300])
def test_extreme_numbers_are_standardised_or_else_refused(scale):
    frame, names = clean_frame(), list("abcd")
    expected = TableEncoder(names).fit_transform(frame)
    assert TableEncoder(names).fit_transform(frame[names] * scale) == pytest.approx(expected)
    with pytest.raises(InputError, match=r"between 1e-30 and 1e\+30"):
        TableEncoder(names, standardise=False).fit(frame[names] * scale)


def test_insisting_on_a_column_leaves_out_one_that_is_named_like_its_label():
    frame = clean_frame().rename(columns={"a": "b = 2"}).assign(b=["1", "2", "x"] * 30)
    pipeline = diagnose(frame, "label", folds=2, insist={"b": 0.3}).pipeline("euclidean")
    variances = pipeline.transform(frame).var(axis=0)
    assert [variances[:-3].sum(), variances[-3:].sum()] == pytest.approx([0.7, 0.3])
