import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from metricviz.cli import main
from tests.making import SAMPLES, clean_frame, csv_bytes

PENGUINS = str(SAMPLES / "penguins.csv")
SCORES = {
    *("baseline", "euclidean", "cosine", "mahalanobis", "penalized_mahalanobis", "closed_form"),
    *("closed_form_optimal", "penalized_within", "local"),
}


@pytest.fixture
def diagnose(capsys):
    def run(*arguments):
        assert main(["diagnose", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    ("name", "target", "shape"),
    [
        ("penguins.csv", "species", (344, 7)),
        ("wine_semicolon.csv", "cultivar", (178, 13)),
        ("iris_titled.xlsx", "species", (150, 4)),
    ],
)
def test_each_sample_file(diagnose, name, target, shape):
    result = diagnose(SAMPLES / name, "--target", target)
    assert (result["rows"], len(result["features"])) == shape
    assert (result["format_version"], result["task"]) == (1, "classification")
    assert set(result["scores"]) == SCORES
    assert all(s["low"] <= s["mean"] <= s["high"] for s in result["scores"].values())
    assert result["scores"]["baseline"]["high"] < 0.9 < result["scores"]["euclidean"]["mean"]
    assert all({"code", "columns", "message"} <= set(finding) for finding in result["findings"])


def test_two_runs_print_the_same():
    command = ["-m", "metricviz", "diagnose", PENGUINS, "--target", "species", "--json"]
    assert python(*command).stdout == python(*command).stdout != ""


def test_a_target_is_a_name_or_else_a_number(diagnose, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(csv_bytes(clean_frame().rename(columns={"d": "1"})))
    assert diagnose(path, "--target", "5")["targets"] == ["label"]
    assert diagnose(path, "--target", "LABEL")["targets"] == ["label"]
    several = diagnose(path, "--target", "1", "--target", "2")
    assert (several["targets"], several["task"]) == (["b", "1"], "regression")
    assert 0 < several["scores"]["local"]["true_neighbours_found"] < 1


def test_flags_reach_the_result(diagnose):
    flags = "--aside sex --group year --k 3 --folds 3 --sample 120 --no-standardise --rivals"
    result = diagnose(PENGUINS, "--target", "species", *flags.split())
    assert not {"sex", "year"} & set(result["features"])
    assert [result[key] for key in ("k", "folds", "rows_scored", "standardised")] == [3, 3, 120, 0]
    assert set(result["scores"]) == SCORES | {"lda", "nca"}
    assert result["scores"]["nca"]["fit_seconds"] > 0


def test_reading_flags(diagnose, tmp_path):
    path = tmp_path / "table.txt"
    path.write_text("Title\n" + clean_frame().to_csv(index=False, sep=" ", decimal=","), "utf-16")
    flags = "--separator spaces --decimal , --header-row 2 --encoding utf-16"
    assert diagnose(path, "--target", "label", *flags.split())["features"] == list("abcd")


def test_the_summary_and_the_report_give_one_verdict(capsys, tmp_path):
    report = tmp_path / "report.html"
    assert main(["diagnose", PENGUINS, "--target", "species", "--html", str(report)]) == 0
    printed = capsys.readouterr()
    for text in (printed.out, report.read_text(encoding="utf-8")):
        assert "Euclidean" in text and "95% interval" in text
    assert printed.err == ""


@pytest.mark.parametrize("target", ["label", "a"])
def test_a_clean_table_takes_at_most_25_lines_and_verbose_adds_the_rest(capsys, tmp_path, target):
    path, long = tmp_path / "table.csv", "the measurement of "
    path.write_bytes(csv_bytes(clean_frame().add_prefix(long)))
    main(command := ["diagnose", str(path), "--target", long + target])
    brief = capsys.readouterr().out.splitlines()
    main([*command, "--verbose"])
    verbose = capsys.readouterr().out
    assert len(brief) <= 25 and "Importance" not in "".join(brief)
    assert verbose.startswith("\n".join(brief[:-1])) and "Importance is" in verbose
    assert "effective dimension" in " ".join(verbose.split())


def test_what_to_check_comes_before_the_advice(capsys, tmp_path):
    path, frame = tmp_path / "table.csv", clean_frame()
    path.write_bytes(csv_bytes(frame.assign(copy=frame["label"])))
    main(["diagnose", str(path), "--target", "label"])
    printed = capsys.readouterr().out
    assert printed.index("What to check") < printed.index("[leak]") < printed.index("95% interval")


def test_a_wide_table_is_explained_by_findings_alone(tmp_path):
    path = tmp_path / "table.csv"
    frame = clean_frame(12)
    path.write_bytes(
        csv_bytes(frame.assign(**{f"x{n}": frame.a**2 % (n + 2) ** -1 for n in range(30)}))
    )
    run = python("-m", "metricviz", "diagnose", path, "--target", "label", "--verbose")
    assert "[wide]" in run.stdout and "[underdetermined]" in run.stdout
    assert run.stderr == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv", "--target", "1"], "absent.csv"),
        ([PENGUINS, "--models"], "needs a target"),
        ([PENGUINS, "--target", "specis"], "Did you mean “species”"),
        ([PENGUINS, "--target", "99"], "1 to 8"),
        ([PENGUINS, "--target", "1", "--aside", "1"], "both"),
        ([PENGUINS, "--target", "1", "--k", "0"], "out of range"),
        ([PENGUINS, "--target", "1", "--number", "sex"], "not one number"),
        ([PENGUINS, "--target", "1", "--encoding", "none"], "none"),
        ([PENGUINS, "--target", "1", "--html", "absent/report.html"], "folder"),
        ([PENGUINS, "--target", "1", "--html", PENGUINS], "overwrite"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(capsys, arguments, cause):
    assert main(["diagnose", *arguments]) == 2
    printed = capsys.readouterr()
    assert printed.out == "" and printed.err.count("\n") == 1 and cause in printed.err


def test_a_busy_port_is_refused(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["--port", str(taken.getsockname()[1])]) == 2
    assert "--port" in capsys.readouterr().err


def test_the_library_loads_neither_streamlit_nor_plotly():
    code = "from metricviz import *; import sys; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert python("-c", code).stdout.strip() == "set()"


def test_a_module_in_the_current_folder_is_not_run(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('the wrong random')")
    command = [sys.executable, "-m", "metricviz", "--version"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal for one process")
def test_ctrl_c_ends_the_command_while_a_fit_is_stuck():
    code = f"""if True:
        import signal, sys, threading, metricviz.cli, metricviz.estimators.local as local
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def stuck(*_):
            print("stuck", flush=True)
            threading.Event().wait()
        local.LocalMetric.fit = stuck
        sys.exit(metricviz.cli.main(["diagnose", {PENGUINS!r}, "--target", "species"]))
    """
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        try:
            assert b"stuck" in process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()


def test_a_long_run_says_so_at_its_start(capsys, monkeypatch):
    monkeypatch.setattr("metricviz.study.method.LONG_RUN_CELLS", 0)
    assert main(["diagnose", PENGUINS, "--target", "species", "--json"]) == 0
    printed = capsys.readouterr()
    assert "--sample" in printed.err and json.loads(printed.out)
