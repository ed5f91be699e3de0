"""Turn the file that a user really has into numbers, labels and dates."""

from metricviz.tables.reading.columns import as_numbers
from metricviz.tables.reading.names import INDEX_NAME
from metricviz.tables.reading.options import (
    DECIMAL_NAMES,
    KEEPABLE,
    SEPARATOR_NAMES,
    WHITESPACE,
    Reading,
    describe_reading,
    reading_arguments,
)
from metricviz.tables.reading.reader import peek, read_table
from metricviz.tables.reading.table import Peek, Table

__all__ = [
    "DECIMAL_NAMES",
    "INDEX_NAME",
    "KEEPABLE",
    "SEPARATOR_NAMES",
    "WHITESPACE",
    "Peek",
    "Reading",
    "Table",
    "as_numbers",
    "describe_reading",
    "peek",
    "read_table",
    "reading_arguments",
]
