import json

import pandas as pd
import pytest

from metricviz.cli import main
from tests.rows import mixed_rows


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed_rows(90).to_csv("first.csv", index=False)
    mixed_rows(30, seed=1).drop(columns="label").to_csv("new.csv", index=False)


def run(*arguments):
    return main(["diagnose", "first.csv", *arguments])


def test_each_new_row_gets_its_prediction_nearest_rows_and_p_value(capsys):
    assert run("--target", "label", "--new", "new.csv", "--rows", "out.csv", "--json") == 0
    said, rows = json.loads(capsys.readouterr().out)["new"], pd.read_csv("out.csv")
    assert list(rows) == [
        *("row", "id", "prediction", "probability of no", "probability of yes", "model"),
        *("nearest", "distance", "nearest 2", "nearest 3"),
        *("label of nearest", "label of nearest 2", "label of nearest 3"),
        *("score", "p_value", "flagged", "columns", "stands_clear", "filled_in"),
    ]
    joined = rows.merge(mixed_rows(30, seed=1), on="id", validate="1:1")
    assert len(joined) == 30 and (joined["prediction"] == joined["label"]).mean() > 0.9
    known = mixed_rows(90).set_index("id")["label"]
    assert rows["label of nearest 2"].tolist() == known[rows["nearest 2"]].tolist()
    assert rows["model"].str.startswith("the kernel on ").all()
    assert (said["rows"], said["flagged"], said["differs"]) == (30, rows["flagged"].sum(), False)


def test_every_row_of_the_file_is_written_also_outside_the_sample_or_with_no_target():
    frame = mixed_rows(120)
    frame.assign(label=frame["label"].where(frame.index >= 10)).to_csv("first.csv", index=False)
    assert run("--target", "label", "--sample", "60", "--rows", "out.csv") == 0
    rows = pd.read_csv("out.csv")
    assert rows["id"].equals(frame["id"]) and (rows["nearest"] != rows["id"]).all()
    assert (rows["prediction"] == frame["label"]).mean() > 0.9 and rows["p_value"].notna().all()


def test_with_no_target_there_is_no_prediction_and_the_batch_is_judged(capsys):
    new = pd.read_csv("new.csv")
    new.assign(b=new["b"] + 3).to_csv("new.csv", index=False)
    assert run("--aside", "label", "--new", "new.csv", "--rows", "out.csv") == 0
    assert "“b” (up" in " ".join(capsys.readouterr().out.split())
    assert "prediction" not in pd.read_csv("out.csv")


@pytest.mark.parametrize("output", ["first.csv", "./new.csv", "soft.csv", "hard.csv", "report"])
def test_no_output_overwrites_an_input_or_another_output(tmp_path, capsys, output):
    (tmp_path / "soft.csv").symlink_to("first.csv")
    (tmp_path / "hard.csv").hardlink_to("new.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run("--new", "new.csv", "--html", "report", "--rows", output) != 0
    assert "would overwrite" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_missing_column_is_named_and_nothing_is_written(tmp_path, capsys):
    pd.read_csv("new.csv").drop(columns="b").to_csv("new.csv", index=False)
    assert run("--target", "label", "--new", "new.csv", "--rows", "out.csv") != 0
    assert "no column “b” in new.csv" in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


def test_a_batchs_codes_and_ids_are_labels_because_the_first_tables_are():
    first = mixed_rows(120)[["a"]].assign(code=["401.1", "401.10", "250.00", "V45.1"] * 30)
    first = first.assign(id=[f"{n / 10:.2f}" for n in range(120)], y=first.code == "401.10")
    first.to_csv("first.csv", index=False)
    new = pd.DataFrame({"A": 0.5, "Code": "401.10", "id": ["21.80", "21.80", None]})
    new.to_csv("new.csv", index=False)
    assert run("--target", "y", "--new", "new.csv", "--rows", "out.csv") == 0
    rows = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert rows["prediction"].tolist() == ["True"] * 3
    assert rows["id"].tolist() == ["21.80", "21.80", ""]


@pytest.mark.parametrize(
    "spell",
    [
        lambda n: f"{1960 + n // 4}Q{n % 4 + 1}",
        lambda n: str(1_600_000_000 + 3_600 * n),
        lambda n: f"{n // 4:02}:{n % 4 * 15:02}",
    ],
    ids=["quarter", "epoch", "clock"],
)
def test_a_time_is_written_as_the_file_has_it(spell):
    times = [spell(n) for n in range(90)]
    mixed_rows(90).assign(when=times).to_csv("first.csv", index=False)
    assert run("--time", "when", "--rows", "out.csv") == 0
    assert pd.read_csv("out.csv", dtype=str)["when"].tolist() == times


@pytest.mark.parametrize("batch", [[], ["--new", "first.csv"]])
def test_a_title_that_is_a_feature_is_written_and_names_the_neighbours(batch):
    words = ["red", "night", "song", "of", "the", "river", "blue", "road", "home", "rain"]
    titles = [f"{words[n % 10]} {words[n // 10]} and {words[n % 7]}" for n in range(90)]
    mixed_rows(90).assign(id=range(90), title=titles).to_csv("first.csv", index=False)
    assert run("--target", "label", "--text", "title", "--rows", "out.csv", *batch) == 0
    rows = pd.read_csv("out.csv")
    assert [*rows][:3] == ["row", "id", "prediction"]
    assert rows["title"].tolist() == titles and rows["nearest"].isin(titles).all()
