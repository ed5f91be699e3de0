"""`metricviz diagnose`."""

import argparse
import difflib
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from metricviz.analysis.comparison import Score, compare
from metricviz.analysis.diagnosis import findings
from metricviz.analysis.links import RANGES
from metricviz.analysis.study import Study
from metricviz.analysis.view import View
from metricviz.errors import InputError, MetricWarning
from metricviz.evaluation.distances import Distance
from metricviz.export.result import Result, as_json, as_text
from metricviz.tables.dataset import build_dataset
from metricviz.tables.reading import read_table
from metricviz.tables.roles import Role, changes_for
from metricviz.tables.source import Source
from metricviz.wording import listed, quoted

PROGRESS_DELAY_SECONDS = 1
READING_SHARE = 0.1


def diagnose(options: argparse.Namespace) -> int:
    warnings.simplefilter("ignore", MetricWarning)  # the result says these itself
    view = _view(options)
    if options.html:
        _check_report_path(Path(options.html), Path(options.file))
    # With disable=None the bar shows on a terminal only.
    with tqdm(
        total=1,
        desc="Checking the table",
        bar_format="{desc}: {percentage:3.0f}% {bar} {elapsed}",
        delay=PROGRESS_DELAY_SECONDS,
        miniters=0,
        leave=False,
        disable=None,
    ) as bar:

        def report(share: float, distance: Distance, _scores: Sequence[Score]) -> None:
            bar.set_description_str(f"Scoring {distance.label}", refresh=False)
            bar.update(READING_SHARE + share * (1 - READING_SHARE) - bar.n)

        source = _read(options)
        bar.update(READING_SHARE / 2)
        changes = changes_for(source, _roles(source, options), targets_given=True)
        study = Study.of(build_dataset(source, changes, view.task), view.protocol)
        settings = view.metric_settings
        result = Result(
            study,
            settings,
            view.rivals,
            findings(study, settings.n_pairs),
            compare(study, settings, view.k, view.rivals, progress=report),
        )
        if options.html:
            bar.set_description_str("Writing the report", refresh=False)
            bar.update(0)
            _write_report(result, Path(options.html))
    print(as_json(result) if options.json else as_text(result), flush=True)
    return 0


def _view(options: argparse.Namespace) -> View:
    numbers = {}
    for name in ("k", "folds", "sample", "seed"):
        value, (low, high) = getattr(options, name), RANGES[name]
        if value is None:
            continue
        if not low <= value <= high:
            raise InputError(f"--{name} {value} is out of range. Use {low:,} to {high:,}.")
        numbers[name] = value
    view = View(
        task=options.task or "auto", standardise=not options.no_standardise, rivals=options.rivals
    )
    return replace(view, **numbers)


def _read(options: argparse.Namespace) -> Source:
    table = read_table(
        options.file,
        encoding=options.encoding,
        separator=options.separator,
        decimal=options.decimal,
        header_row=options.header_row,
        sheet=options.sheet,
    )
    return Source.from_file(Path(options.file).name, table)


def _roles(source: Source, options: argparse.Namespace) -> dict[str, Role]:
    names, roles = list(source.frame.columns), dict[str, Role]()
    for role in Role:
        for given in getattr(options, role) or ():
            name = _find_column(given, names)
            if roles.setdefault(name, role) != role:
                raise InputError(
                    f"{quoted(name)} is given as both --{roles[name]} and --{role}. Keep one."
                )
    return roles


def _find_column(given: str, names: list[str]) -> str:
    given = given.strip()
    if given in names:
        return given
    if given.isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    alike = [name for name in names if _loosely(name) == _loosely(given)]
    if len(alike) == 1:
        return alike[0]
    close = difflib.get_close_matches(given, names, n=1)
    hint = f"Did you mean {quoted(close[0])}?" if close else f"The columns are {listed(names)}."
    raise InputError(
        f"There is no column {quoted(given)}. {hint} Give a name, or a number from 1 to "
        f"{len(names):,}."
    )


def _loosely(name: str) -> list[str]:
    return unicodedata.normalize("NFC", name).casefold().replace("_", " ").split()


def _check_report_path(report: Path, table: Path) -> None:
    if report.is_dir() or not report.parent.is_dir():
        raise InputError(
            f"Cannot write the report to {report}. Name a file in a folder that exists."
        )
    if report.exists() and table.exists() and report.samefile(table):
        raise InputError("The report would overwrite the table. Give --html another file name.")


def _write_report(result: Result, path: Path) -> None:
    from metricviz.export.report import html_report  # Plotly is loaded only when it is needed

    try:
        path.write_text(html_report(result), encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot write the report to {path}: {error.strerror}. Choose another place."
        ) from error
