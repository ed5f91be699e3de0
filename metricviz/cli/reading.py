"""The flags that say how a file is read. Nothing heavy is imported, so `--help` is quick."""

import argparse
from typing import Any

_OPTIONS = "encoding separator decimal header_row sheet keep quotes labels day_first"


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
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


def reading_options(namespace: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments for `read_table`."""
    return {name: getattr(namespace, name) for name in _OPTIONS.split()}
