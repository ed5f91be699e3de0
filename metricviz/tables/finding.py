"""Something worth knowing about a table."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    """Worst first."""

    SERIOUS = "serious"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    """`message` is plain text, not Markdown: which columns, what was done, what to do."""

    code: str
    columns: tuple[str, ...]
    message: str
    severity: Severity = Severity.NOTE
    remedy: str | None = None  # the role that mends it, once `columns` are given that role

    @property
    def heading(self) -> str:
        return f"{self.severity.capitalize()}: {self.code.replace('_', ' ')}."
