"""Turn the file that a user really has into numbers, labels and dates."""

from metricviz.tables.reading.columns import as_numbers
from metricviz.tables.reading.dates import as_dates
from metricviz.tables.reading.names import INDEX_NAME
from metricviz.tables.reading.options import (
    DECIMAL_NAMES,
    KEEPABLE,
    QUOTE_NAMES,
    SEPARATOR_NAMES,
    WHITESPACE,
    Reading,
    describe_reading,
    reading_arguments,
)
from metricviz.tables.reading.reader import Peek, Table, peek, read_table

__all__ = [
    "DECIMAL_NAMES",
    "INDEX_NAME",
    "KEEPABLE",
    "QUOTE_NAMES",
    "SEPARATOR_NAMES",
    "WHITESPACE",
    "Peek",
    "Reading",
    "Table",
    "as_dates",
    "as_numbers",
    "describe_reading",
    "peek",
    "read_table",
    "reading_arguments",
]
