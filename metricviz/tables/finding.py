"""Something worth knowing about a table."""

from dataclasses import dataclass
from enum import IntEnum


class Severity(IntEnum):
    """Sorts worst first."""

    SERIOUS = 0
    WARNING = 1
    NOTE = 2


@dataclass(frozen=True)
class Finding:
    """`message` is plain text, not Markdown: which columns, what was done, what to do."""

    code: str
    columns: tuple[str, ...]
    message: str
    severity: Severity = Severity.NOTE

    @property
    def heading(self) -> str:
        return f"{self.severity.name.capitalize()}: {self.code.replace('_', ' ')}."
