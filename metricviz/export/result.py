"""A whole diagnosis, as JSON and as text."""

import json
import textwrap
from dataclasses import asdict, dataclass
from typing import Any

from metricviz.analysis.comparison import Comparison, Score
from metricviz.analysis.diagnosis import overview
from metricviz.analysis.explanation import Explanation
from metricviz.analysis.study import Study
from metricviz.evaluation.distances import MetricSettings
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.reading import WHITESPACE, Reading
from metricviz.wording import duration, quoted, shortened

FORMAT_VERSION = 1
DIGITS = 10  # the last digits of a float differ between machines
TEXT_WIDTH = 96
SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", WHITESPACE: "spaces"}
DECIMAL_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True, eq=False)
class Result:
    study: Study
    settings: MetricSettings
    rivals: bool  # fit times differ from run to run, so they are given only with the rivals
    findings: tuple[Finding, ...]
    comparison: Comparison

    @property
    def imbalanced(self) -> bool:
        return any(finding.code == "imbalance" for finding in self.findings)

    @property
    def serious(self) -> list[Finding]:
        """These stand beside the verdict."""
        return [finding for finding in self.findings if finding.severity == Severity.SERIOUS]

    @property
    def scores(self) -> tuple[Score, ...]:
        return (*self.comparison.ranked, self.comparison.baseline)


def score_table(result: Result, timed: bool) -> list[dict[str, str]]:
    """One row of formatted cells for each score."""
    table = []
    for score in result.scores:
        interval = score.interval
        row = {
            "Distance": score.label,
            result.comparison.score_name.capitalize(): f"{interval.mean:z.3f}",
            "95% interval": f"{interval.low:z.3f} to {interval.high:z.3f}",
        }
        if result.imbalanced:
            row["Balanced accuracy"] = f"{score.balanced_accuracy:.3f}"
        if score.true_neighbours is not None:
            row["True neighbours found"] = f"{score.true_neighbours:.1%}"
        if timed:
            row["Fit time"] = duration(score.fit_seconds) if score.fit_seconds else "none"
        table.append(row)
    return table


def combination_tables(explanation: Explanation) -> list[list[dict[str, str]]]:
    return [
        [{title: c.formula, "Stretch": f"{c.stretch:.2f}"} for c in combinations]
        for title, combinations in [
            ("Combinations it stretches most", explanation.most_stretched),
            ("Combinations it shrinks or ignores", explanation.least_stretched),
        ]
        if combinations
    ]


def describe_reading(reading: Reading) -> str:
    parts = [{"text": "text", "workbook": "a workbook", "parquet": "Parquet"}[reading.format]]
    if reading.sheet:
        parts.append(f"sheet {quoted(reading.sheet)}")
    if reading.encoding:
        parts.append(f"encoding {reading.encoding}")
    if reading.separator:
        name = SEPARATOR_NAMES.get(reading.separator, quoted(reading.separator))
        parts.append(f"separator {name}")
    if reading.decimal:
        parts.append(f"decimal {DECIMAL_NAMES[reading.decimal]}")
    if reading.header_row is not None:
        parts.append(f"header in row {reading.header_row}" if reading.header_row else "no header")
    return f"Read as {', '.join(parts)}."


def as_json(result: Result) -> str:
    dataset, comparison = result.study.dataset, result.comparison
    verdict, reading = comparison.verdict, dataset.source.reading
    document = {
        "format_version": FORMAT_VERSION,
        "rows": len(dataset.X),
        "rows_scored": len(result.study.folds.rows),
        "features": dataset.feature_columns,
        "targets": list(dataset.target_names),
        "task": "classification" if dataset.has_classes else "regression",
        "k": comparison.k,
        "folds": len(result.study.folds),
        "seed": result.study.protocol.seed,
        "standardised": result.study.protocol.standardise,
        "reading": reading and asdict(reading),
        "findings": [
            {
                "code": finding.code,
                "columns": list(finding.columns),
                "message": finding.message,
                "severity": finding.severity.name.lower(),
            }
            for finding in result.findings
        ],
        "scores": {score.name: _score_entry(score, result.rivals) for score in result.scores},
        "verdict": {
            "distance": verdict.distance.name,
            "beats_euclidean": verdict.has_winner,
            "challenger": verdict.challenger.name,
            "gain": _rounded(asdict(verdict.gain)),
            "message": f"{verdict.headline}. {verdict.explanation}",
        },
        "notes": [comparison.method, *comparison.caveats],
    }
    return json.dumps(document, indent=2, allow_nan=False)


def _score_entry(score: Score, timed: bool) -> dict[str, float]:
    return _rounded(
        asdict(score.interval)
        | {
            "balanced_accuracy": score.balanced_accuracy,
            "true_neighbours_found": score.true_neighbours,
            "fit_seconds": score.fit_seconds if timed else None,
        }
    )


def _rounded(numbers: dict[str, Any]) -> dict[str, float]:
    return {key: round(value, DIGITS) + 0.0 for key, value in numbers.items() if value is not None}


def as_text(result: Result) -> str:
    source, comparison = result.study.dataset.source, result.comparison
    table = score_table(result, timed=result.rivals)
    rows = [list(table[0]), *(list(row.values()) for row in table)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        _wrapped(f"{source.name}: {overview(result.study)}"),
        *([_wrapped(describe_reading(source.reading))] if source.reading else []),
        "",
        comparison.verdict.headline,
        _wrapped(comparison.verdict.explanation),
        "",
        *("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
        "",
        *map(_wrapped, [comparison.method, *comparison.caveats]),
        "",
        "Findings, worst first" if result.findings else "No findings: the table looks clean.",
        *(_wrapped(f"[{finding.code}] {finding.message}", "  ") for finding in result.findings),
    ]
    return "\n".join(lines)


def _wrapped(text: str, indent: str = "") -> str:
    # Control characters in a file must not reach the terminal.
    printable = shortened(text, len(text))
    return textwrap.fill(printable, TEXT_WIDTH, initial_indent=indent, subsequent_indent=indent * 2)
