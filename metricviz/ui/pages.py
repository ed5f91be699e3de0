"""The pages, by their paths."""

from pathlib import Path

TITLES = {
    "data": "Data",
    "closed-form": "Closed form",
    "shrinkage": "Shrinkage",
    "compare": "Compare",
    "neighbours": "Neighbours",
    "unusual": "Unusual rows",
    "lessons": "Lessons",
}


def script_of(page: str) -> Path:
    return Path(__file__).parent / "screens" / f"{page.replace('-', '_')}.py"
