"""A diagnosis as plain text."""

import textwrap

from metricviz.checks.findings import all_clear
from metricviz.compare import words
from metricviz.compare.inquiry import Inquiry
from metricviz.finding import Severity
from metricviz.predict.comparison import model_table
from metricviz.reading.options import describe_reading
from metricviz.study.method import describe_rows, overview, role_sentences
from metricviz.unusual.batch import Batch
from metricviz.unusual.words import odd_rows
from metricviz.wording import Rows, shortened

TEXT_WIDTH = 96


def as_text(result: Inquiry, batch: Batch | None = None, verbose: bool = True) -> str:
    """What to check, the advice, why, and the scores. `verbose` adds all that asks nothing."""
    study, why = result.study, words.why_of(result)
    blocks = [
        _lines(f"{study.dataset.source.name}: {overview(study)}") + _to_check(result),
        _lines(*words.answer(result), words.insist_sentences(result)),
        _lines(f"Why: {words.why_sentences(result, why)}"),
        _aligned(words.score_table(result, detailed=result.rivals)),
    ]
    if result.with_models:
        models = result.model_comparison()
        lines = _lines("Are neighbours the right tool here?", models.advice)
        blocks.append(lines + _aligned(model_table(models)) + _lines(*models.caveats))
    if batch or verbose:
        sentence, odd = odd_rows(study, batch)
        blocks.append(_lines(f"{batch.source.name}: {sentence}" if batch else sentence))
        blocks[-1] += _aligned(odd)
    if verbose:
        blocks += _details(result)
    else:
        rows = f"{'Cross-validated' if result.is_scored else 'Measured'} on {describe_rows(study)}"
        blocks[3] += _lines(f"{rows}. --verbose adds the method and the notes.")
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _to_check(result: Inquiry) -> list[str]:
    asking = [finding for finding in result.findings if finding.severity != Severity.NOTE]
    # A note can still say which new rows the scores are for.
    listed = dict.fromkeys([*asking, *words.doubts(result)])
    lines = [wrapped(f"{each.heading} {each.message} [{each.code}]", "  ") for each in listed]
    if lines:
        return ["", "What to check", *lines]
    sentence, odd = odd_rows(result.study)
    return _lines(f"There is no finding to act on. {sentence}" if odd else all_clear(result.study))


def _details(result: Inquiry) -> list[list[str]]:
    study, why = result.study, words.why_of(result)
    meanings = f"{words.IMPORTANCE.format(why.measure) if why.measure else ''} {words.MATCH}"
    reading = study.dataset.source.reading
    notes = [
        wrapped(f"{finding.message} [{finding.code}]", "  ")
        for finding in result.findings
        if finding.severity == Severity.NOTE and not finding.bears_on_verdict
    ]
    return [
        _aligned(words.why_table(why)) + _lines(f"{meanings} {why.note}".strip()),
        _lines(*result.notes, words.penalty_sentence(result)),
        _lines(describe_reading(reading) if reading else "", " ".join(role_sentences(study))),
        ["Notes that ask nothing of you", *notes] if notes else [],
    ]


def _lines(*paragraphs: str) -> list[str]:
    return [wrapped(text) for text in paragraphs if text]


def _aligned(table: Rows) -> list[str]:
    if not table:
        return []
    rows = [list(table[0]), *(list(row.values()) for row in table)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def wrapped(text: str, indent: str = "") -> str:
    # Control characters in a file must not reach the terminal.
    printable = shortened(text, len(text))
    return textwrap.fill(printable, TEXT_WIDTH, initial_indent=indent, subsequent_indent=indent * 2)
