"""`metricviz diagnose`."""

import argparse
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from tqdm import tqdm

from metricviz.cli.arguments import READING
from metricviz.compare.comparison import Stage
from metricviz.compare.inquiry import Inquiry
from metricviz.errors import InputError, MetricWarning
from metricviz.export.document import as_json
from metricviz.export.files import check_output, write_output
from metricviz.export.rows import rows_csv
from metricviz.export.summary import as_text, wrapped
from metricviz.opening import amended, check_numbers, file_source, open_inquiry, progress_bar
from metricviz.study.folds import Scoring
from metricviz.study.method import slow_run_notice
from metricviz.table.batch import batch_from_file
from metricviz.table.roles import Role
from metricviz.unusual.batch import examine_batch

BAR_DELAY_SECONDS, TICK_SECONDS = 1, 0.1
CHECKED, SCORED = 0.1, 0.9  # where the bar stands when the table is checked, and when it is scored


def diagnose(options: argparse.Namespace) -> int:
    check_numbers(
        "--{} ", k=options.k, folds=options.folds, sample=options.sample, seed=options.seed
    )
    if (options.same or options.before) and not options.rows:
        raise InputError("--same and --before choose the neighbours that --rows writes. Add it.")
    inputs = options.file, options.new, options.labels, options.pairs
    taken = [Path(path) for path in inputs if path]
    for output in filter(None, (options.html, options.rows)):
        check_output(Path(output), taken)
        taken.append(Path(output))
    with (
        warnings.catch_warnings(action="ignore", category=MetricWarning),  # the result says these
        progress_bar(BAR_DELAY_SECONDS, disable=None) as bar,
    ):
        # On a thread of its own, so that the bar's clock runs and Ctrl-C is heard at once.
        outcome = ThreadPoolExecutor(1).submit(_work, options, bar)
        while wait([outcome], TICK_SECONDS).not_done:
            bar.update(0)
    print(outcome.result(), flush=True)
    return 0


def _work(options: argparse.Namespace, bar: tqdm) -> str:
    def at(share: float, doing: str) -> None:
        bar.n = share
        bar.set_description_str(doing, refresh=False)

    def show(stage: Stage) -> None:
        so_far = "".join(f"{s.label} {s.interval.mean:z.3f}. " for s in stage.scores[:2])
        at(CHECKED + stage.share * (SCORED - CHECKED), f"{so_far}{stage}")

    at(0, "Reading the table")
    result = _open(options)
    dataset = result.study.dataset
    # Read now, so that a missing column is reported before the long work.
    new = options.new and batch_from_file(dataset, Path(options.new).name, options.new)
    restriction = result.restriction(options.same, options.before)
    restriction = restriction.checked(dataset.source, new or None)
    if notice := slow_run_notice(result.study, result.rivals):
        bar.write(wrapped(f"{notice} A smaller --sample shortens it."), sys.stderr)
    at(CHECKED / 2, "Checking the table")
    _ = result.findings
    if result.is_scored:
        result.comparison(show)
    if result.with_models:
        at(SCORED, "Scoring the other models")
        result.model_comparison()
    batch = None
    if new:
        at(SCORED, "Examining the new rows")
        batch = examine_batch(result.study, new)
    if options.rows:
        at(SCORED, "Writing the rows")
        content, note = rows_csv(result, batch, restriction=restriction)
        write_output(Path(options.rows), content)
        if note:
            bar.write(note, sys.stderr)
    if options.html:
        from metricviz.export.report import html_report  # Plotly is loaded only when it is needed

        at(SCORED, "Writing the report")
        write_output(Path(options.html), html_report(result, batch).encode())
    at(SCORED, "Finding out why")
    return as_json(result, batch) if options.json else as_text(result, batch, options.verbose)


def _open(options: argparse.Namespace) -> Inquiry:
    source = file_source(options.file, **{name: getattr(options, name) for name in READING.split()})
    source = amended(source, options.pairs, options.missing)
    insist = [
        (label if label in source.frame else tuple(label.split(",")), share)
        for label, share in options.insist
    ]
    given = [(label, role) for role in Role for label in getattr(options, role) or ()]
    scoring = Scoring(
        not options.no_standardise, options.folds, options.sample, options.seed, options.row_order
    )
    return open_inquiry(
        source, given, options.task, scoring, options.k, options.rivals, options.models, insist
    )
