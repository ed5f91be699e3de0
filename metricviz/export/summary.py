"""A diagnosis as plain text."""

import textwrap

from metricviz.checks.findings import all_clear
from metricviz.compare import words
from metricviz.compare.inquiry import Inquiry
from metricviz.predict.comparison import model_table
from metricviz.reading.options import describe_reading
from metricviz.study.method import overview, role_sentences
from metricviz.unusual.batch import Batch
from metricviz.unusual.words import odd_rows
from metricviz.wording import Rows, shortened

TEXT_WIDTH = 96


def as_text(result: Inquiry, batch: Batch | None = None) -> str:
    source = result.study.dataset.source
    opening = [f"{source.name}: {overview(result.study)}"]
    opening += [describe_reading(source.reading)] if source.reading else []
    serious = [f"! {finding.heading} {finding.message}" for finding in words.doubts(result)]
    why = words.why_of(result)
    blocks = [
        _lines(*opening),
        _lines(*serious),
        _lines(*words.answer(result), words.insist_sentences(result)),
        _aligned(words.score_table(result, detailed=result.rivals)),
        _lines("Why", words.why_sentences(result, why), why.note) + _aligned(words.why_table(why)),
    ]
    if result.with_models:
        models = result.model_comparison()
        lines = _lines("Are neighbours the right tool here?", models.advice)
        blocks.append(lines + _aligned(model_table(models)) + _lines(*models.caveats))
    sentence, odd = odd_rows(result.study, batch)
    blocks.append(_lines(f"{batch.source.name}: {sentence}" if batch else sentence) + _aligned(odd))
    notes = [*result.notes, words.penalty_sentence(result), " ".join(role_sentences(result.study))]
    blocks += [_lines(*notes), findings_lines(result)]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def findings_lines(result: Inquiry) -> list[str]:
    return [
        "Findings, worst first" if result.findings else wrapped(all_clear(result.study)),
        *(wrapped(f"[{finding.code}] {finding.message}", "  ") for finding in result.findings),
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
