"""A diagnosis as plain text."""

import textwrap

from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.rows.batch import Batch
from metricviz.analysis.rows.unusual import FALSE_ALARM_RATE, own_oddness
from metricviz.analysis.table import overview
from metricviz.export import words
from metricviz.tables.reading import describe_reading
from metricviz.wording import shortened

TEXT_WIDTH = 96


def as_text(result: Diagnosis, batch: Batch | None = None) -> str:
    source = result.study.dataset.source
    opening = [f"{source.name}: {overview(result.study)}"]
    opening += [describe_reading(source.reading)] if source.reading else []
    serious = [f"! {finding.heading} {finding.message}" for finding in result.serious]
    blocks = [
        [*map(wrapped, opening)],
        [*map(wrapped, [*words.answer(result), *serious])],
        _aligned(words.score_table(result, detailed=result.rivals)),
    ]
    if result.with_models:
        models = result.model_comparison()
        lines = ["Are neighbours the right tool here?", wrapped(models.advice)]
        blocks.append([*lines, *_aligned(words.model_table(models)), *map(wrapped, models.caveats)])
    if batch:
        lines = [f"{batch.source.name}: {batch.message}", batch.oddness.summary(FALSE_ALARM_RATE)]
        table = words.oddest_table(result, batch.oddness, batch.source)
        blocks.append([*map(wrapped, lines), *_aligned(table)])
    elif not result.has_target and len(source.frame) <= result.study.scoring.sample:
        blocks.append(
            [
                "The oddest rows",
                *_aligned(words.oddest_table(result, own_oddness(result.study, None))),
            ]
        )
    notes = [*result.notes, words.penalty_sentence(result), " ".join(words.role_sentences(result))]
    blocks += [[*map(wrapped, notes)], findings_lines(result)]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def findings_lines(result: Diagnosis) -> list[str]:
    return [
        "Findings, worst first" if result.findings else "No findings: the table looks clean.",
        *(wrapped(f"[{finding.code}] {finding.message}", "  ") for finding in result.findings),
    ]


def _aligned(table: words.Rows) -> list[str]:
    if not table:
        return []
    rows = [list(table[0]), *(list(row.values()) for row in table)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def wrapped(text: str, indent: str = "") -> str:
    # Control characters in a file must not reach the terminal.
    printable = shortened(text, len(text))
    return textwrap.fill(printable, TEXT_WIDTH, initial_indent=indent, subsequent_indent=indent * 2)
