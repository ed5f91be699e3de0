"""The command's flags."""

import argparse
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from metricviz.errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    # No abbreviations: a flag added later must not break a script that shortened another.
    parser = _Parser(
        prog="metricviz",
        description="Which distance should I use on this table, and why? With no command, "
        "starts the app.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=version("metricviz"))
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--address", default="127.0.0.1", help="where to listen (%(default)s)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    about = "say what is wrong with a table, and which distance to use on it"
    commands = parser.add_subparsers(dest="command")
    _add_diagnose(
        commands.add_parser("diagnose", help=about, description=about, allow_abbrev=False)
    )
    return parser.parse_args(argv)


def _add_diagnose(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="CSV, TSV, text, xlsx, xls, ods or Parquet")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--html", metavar="REPORT", help="also write a report that opens offline")

    columns = parser.add_argument_group(
        "columns", "COLUMN is a name, or else a number from 1. Repeat a flag for several."
    )
    for role, meaning in [
        ("target", "what to predict"),
        ("number", "use as a numeric feature"),
        ("category", "use as a categorical feature"),
        ("group", "keep rows with one value in one fold"),
        ("aside", "leave out"),
    ]:
        columns.add_argument(
            f"--{role}", action="append", metavar="COLUMN", required=role == "target", help=meaning
        )
    columns.add_argument("--task", choices=["classes", "numeric"], help="what the target holds")

    reading = parser.add_argument_group("reading", "Each is detected unless given.")
    reading.add_argument("--encoding", help="such as utf-8 or windows-1252")
    reading.add_argument("--separator", help="one character, tab or spaces")
    reading.add_argument("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    reading.add_argument("--header-row", type=int, metavar="N", help="from 1; 0 for no header")
    reading.add_argument("--sheet", help="a name, or else a number from 1")

    scoring = parser.add_argument_group("scoring")
    scoring.add_argument("--no-standardise", action="store_true", help="keep the features' units")
    scoring.add_argument("--rivals", action="store_true", help="also score LDA and NCA")
    for flag, meaning in [
        ("k", "neighbours that vote (5)"),
        ("folds", "cross-validation folds (5)"),
        ("sample", "most rows to score (5000)"),
        ("seed", "of the sample and the folds (0)"),
    ]:
        scoring.add_argument(f"--{flag}", type=int, metavar="N", help=meaning)
