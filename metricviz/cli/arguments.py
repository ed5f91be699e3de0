"""The command's flags. Nothing heavy is imported, so `--help` is quick."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import NoReturn

from metricviz.errors import InputError

READING = "encoding separator decimal header_row sheet keep quotes labels day_first"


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
    about = "write the lessons and the live λ as one file that works offline"
    lessons = commands.add_parser("lessons", help=about, description=about, allow_abbrev=False)
    lessons.add_argument("--html", metavar="FILE", required=True, help="the file to write")
    return parser.parse_args(argv)


def _column_and_number(text: str) -> tuple[str, float | None]:
    column, _, number = text.rpartition("=")
    with suppress(ValueError):
        if column:
            return column, None if number.lower() == "none" else float(number)
    raise argparse.ArgumentTypeError(f"{text!r} is not a column, = and a number, as in size=0.2")


def _add_diagnose(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="CSV, text, a workbook, Parquet, ARFF or .npy")
    parser.add_argument("--verbose", action="store_true", help="add the method and all notes")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--html", metavar="REPORT", help="also write a report that opens offline")
    parser.add_argument("--new", metavar="FILE", help="a second batch, to compare with the table")
    parser.add_argument(
        "--rows",
        metavar="OUT.csv",
        help="write each row's prediction, nearest rows and p-value: of --new, or else of FILE",
    )

    columns = parser.add_argument_group(
        "columns", "COLUMN is a name, or else a number from 1. Repeat a flag for several."
    )
    for role, meaning in [
        ("target", "what to predict; with none, no distance is scored"),
        ("number", "use as a numeric feature"),
        ("log", "use as a number with a long tail, on a logarithmic scale"),
        ("category", "use as a categorical feature"),
        ("date", "use as a date"),
        ("text", "use as free text"),
        ("tags", "use as a list of tags, such as Drama|Comedy"),
        ("vector", "use as a vector, such as an embedding"),
        ("name", "call the rows by it"),
        ("group", "keep rows with one value in one fold"),
        ("time", "score on other stretches of this column than those trained on"),
        ("aside", "leave out"),
    ]:
        columns.add_argument(f"--{role}", action="append", metavar="COLUMN", help=meaning)
    columns.add_argument("--row-order", action="store_true", help="take the rows' order as time")
    columns.add_argument("--task", choices=["classes", "numeric"], help="what the target holds")
    columns.add_argument(
        "--pairs", metavar="FILE", help="in place of a target: a matrix or a list of pairs of rows"
    )
    for flag, value, meaning in [
        ("missing", "VALUE", "take this number as a gap; with none, take no code as one"),
        ("insist", "SHARE", "give it at least this share of the distance; A,B=0.2 divides one"),
    ]:
        columns.add_argument(
            f"--{flag}",
            action="append",
            default=[],
            type=_column_and_number,
            metavar=f"COLUMN={value}",
            help=meaning,
        )
    columns.add_argument(
        "--same", action="append", metavar="COLUMN", help="in --rows, neighbours must share it"
    )
    columns.add_argument(
        "--before", metavar="COLUMN", help="in --rows, neighbours must be earlier in it"
    )

    _add_reading(parser)

    scoring = parser.add_argument_group("scoring")
    scoring.add_argument("--no-standardise", action="store_true", help="keep the features' units")
    scoring.add_argument("--rivals", action="store_true", help="also score LDA and NCA")
    scoring.add_argument(
        "--models", action="store_true", help="also score a kernel, a linear model and boosting"
    )
    for flag, default, meaning in [
        ("k", 5, "neighbours that vote"),
        ("folds", 5, "cross-validation folds"),
        ("sample", 5_000, "most rows to score"),
        ("seed", 0, "of the sample and the folds"),
    ]:
        scoring.add_argument(
            f"--{flag}", type=int, default=default, metavar="N", help=f"{meaning} (%(default)s)"
        )


def _add_reading(parser: argparse.ArgumentParser) -> None:
    reading = parser.add_argument_group("reading", "Each is detected unless given.")
    reading.add_argument("--encoding", help="such as utf-8 or windows-1252")
    reading.add_argument("--separator", help="one character, tab or spaces")
    reading.add_argument("--quotes", metavar="KIND", help="double, single, backslash or none")
    reading.add_argument("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    reading.add_argument("--header-row", type=int, metavar="N", help="from 1; 0 for no header")
    reading.add_argument("--sheet", help="a name, or else a number from 1")
    reading.add_argument("--labels", metavar="FILE", help="the other columns of a .npy file's rows")
    reading.add_argument(
        "--day-first", action=argparse.BooleanOptionalAction, help="01/02/2020 is in February"
    )
    reading.add_argument(
        "--keep",
        action="append",
        metavar="WHAT",
        help="leave as written what would be dropped or merged: units (a row of them), footer, "
        "headers (repeated), spellings (of a label), text (among numbers), numbers (that look "
        "like dates) or blanks (under a merged cell); repeat for several",
    )
