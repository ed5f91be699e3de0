import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import spearmanr

from metricviz import InputError, diagnose
from metricviz.cli import main
from metricviz.core.scaling import non_euclidean_share, scaled_points
from metricviz.examples.generated import tasted_blends
from metricviz.export.snippet import snippet
from metricviz.table.given_pairs import with_pairs
from metricviz.table.source import frame_source

TABLE, MATRIX = tasted_blends()


def listed_pairs(n_pairs, seed=0):
    first, second = np.triu_indices(len(TABLE), 1)
    kept = np.random.default_rng(seed).permutation(len(first))[:n_pairs]
    first, second = first[kept], second[kept]
    names = TABLE["blend"].to_numpy()
    return pd.DataFrame({"a": names[first], "b": names[second], "d": MATRIX.values[first, second]})


def test_scaling_keeps_euclidean_distances_and_says_what_it_cannot_keep():
    points = np.random.default_rng(0).normal(size=(30, 3)) * [5, 1, 0.1]
    found = scaled_points(squareform(pdist(points)))
    assert pdist(found) == pytest.approx(pdist(points))
    assert found.var(axis=0) == pytest.approx(np.full(4, points.var(axis=0).sum() / 4))
    assert non_euclidean_share(squareform(pdist(points))) < 1e-9
    assert non_euclidean_share(squareform(pdist(points, "chebyshev"))) > 0.01


def test_a_matrix_is_scored_on_hidden_rows_and_explained():
    result = diagnose(TABLE, pairs=MATRIX, folds=3)
    folds, scores = result._inquiry.study.folds, []
    for number in range(3):
        fold = result._inquiry.study.fold(number)
        wanted = MATRIX.values[np.ix_(folds.rows[fold.test], fold.rows)]
        found = cdist(fold.X_test, fold.X_train)
        scores += [spearmanr(a, b).statistic for a, b in zip(found, wanted, strict=True)]
    assert result.scores.loc["euclidean", "mean"] == pytest.approx(np.mean(scores))
    assert result.verdict.beats_euclidean
    assert result.scores.loc[result.verdict.distance, "mean"] > 0.9
    assert set(result.why()["importance"].nlargest(3).index) == {"sugar", "acid", "tannin"}
    assert any("no Euclidean picture" in note for note in result._inquiry.notes)


def test_the_command_takes_a_list_and_the_snippet_rebuilds_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pairs = listed_pairs(800)
    pairs.assign(d=np.where(pairs["d"] < 1.8, "Yes", "no")).to_csv("pairs.csv", index=False)
    TABLE.to_csv("blends.csv", index=False)
    assert (
        main(["diagnose", "blends.csv", "--pairs", "pairs.csv", "--json", "--rows", "r.csv"]) == 0
    )
    document = json.loads(capsys.readouterr().out)
    assert (document["task"], document["verdict"]["distance"]) == ("pairs", "pairs")
    result, names = diagnose("blends.csv", pairs="pairs.csv"), {}
    assert "hidden pairs among your 800" in result.to_html()
    exec(snippet(result._inquiry.study, result._inquiry.distance, result._inquiry.settings), names)
    assert names["transformed"] == pytest.approx(result.pipeline().transform(TABLE))


def test_random_judgements_give_no_signal():
    for seed in range(4):
        pairs = listed_pairs(400, seed).assign(d=np.random.default_rng(seed).random(400) < 0.5)
        assert diagnose(TABLE, pairs=pairs).verdict.confidence == "no_signal"


def test_pairs_that_share_no_row_are_all_scored():
    pairs = pd.DataFrame({"a": range(0, 80, 2), "b": range(1, 80, 2), "d": np.diag(MATRIX, 1)[::2]})
    assert any(
        "40 hidden pairs among your 40" in note
        for note in diagnose(TABLE, pairs=pairs)._inquiry.notes
    )


def test_a_matrix_is_matched_by_name_in_any_order_or_else_by_position():
    source, order = frame_source(TABLE), np.random.default_rng(0).permutation(len(TABLE))
    shuffled = MATRIX.iloc[order, order[::-1]]
    for given in [
        shuffled,
        shuffled.rename(index=str.upper, columns=str.upper),
        shuffled.to_csv().encode(),
        MATRIX.iloc[order, order].to_csv(index=False).encode(),
        MATRIX.where(np.tri(len(MATRIX), k=-1, dtype=bool)),
        MATRIX.to_numpy(),
        MATRIX.to_csv(index=False, header=False).encode(),
    ]:
        assert np.array_equal(with_pairs(source, given).pairs.distances, MATRIX)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (MATRIX + np.triu(MATRIX), "not symmetric"),
        (10 - MATRIX.clip(upper=10), "similarities"),
        (MATRIX.iloc[1:, 1:], "79 rows"),
        (MATRIX.iloc[:, :7], "square matrix"),
        (MATRIX.rename(index={"blend 3": "tea"}, columns={"blend 3": "tea"}), "“tea”"),
        (MATRIX.add_prefix("x", axis=0).add_prefix("x", axis=1), "“xblend 1”"),
        (listed_pairs(50).replace({listed_pairs(50)["a"][0]: "tea"}), "“tea”"),
        (listed_pairs(50).assign(d=True), "one kind"),
        (listed_pairs(50).assign(d=np.linspace(-1, 1)), "similarities"),
        (listed_pairs(50).rename(columns={"d": "Similarity"}), "similarities"),
        (listed_pairs(50).assign(d="perhaps"), "text"),
        (listed_pairs(5), "from 20"),
    ],
)
def test_pairs_that_cannot_work_are_refused(given, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        diagnose(TABLE, pairs=given)
    assert "pairs" in str(refusal.value)


def test_a_matrix_is_no_target_and_pairs_need_none():
    with pytest.raises(InputError, match="pairs="):
        diagnose(TABLE, MATRIX.to_numpy())
    with pytest.raises(InputError, match="Keep one"):
        diagnose(TABLE, "sugar", pairs=MATRIX)


def test_an_id_column_comes_before_an_index_that_only_counts():
    table = TABLE.drop(columns="blend").assign(id=np.arange(1, len(TABLE) + 1))
    pairs = pd.DataFrame({"a": range(1, 41), "b": range(21, 61), "d": np.arange(40.0)})
    found = with_pairs(frame_source(table), pairs).pairs
    assert found.pairs[0].tolist() == [0, 20]
    assert "matched to the rows by “id”." in " ".join(diagnose(table, pairs=pairs)._inquiry.notes)


@pytest.mark.parametrize("triangle", [np.tril, np.triu])
@pytest.mark.parametrize("filler", [0, np.nan])
def test_one_triangle_with_no_diagonal_is_enough(triangle, filler):
    kept = triangle(MATRIX) > 0
    found = with_pairs(frame_source(TABLE), MATRIX.where(kept, filler).to_csv().encode())
    assert found.pairs.distances == pytest.approx(MATRIX.to_numpy())


def test_the_map_of_noisy_ratings_keeps_no_axis_of_noise():
    points = scaled_points(MATRIX.to_numpy())
    assert np.linalg.matrix_rank(points) == 2
    assert np.median(pdist(points) / squareform(MATRIX.to_numpy())) == pytest.approx(1, abs=0.08)
