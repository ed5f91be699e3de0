"""Turn the file that a user really has into numbers, labels and dates."""

from metricviz.tables.reading.names import INDEX_NAME
from metricviz.tables.reading.reader import peek, read_table
from metricviz.tables.reading.table import WHITESPACE, Peek, Reading, Table

__all__ = ["INDEX_NAME", "WHITESPACE", "Peek", "Reading", "Table", "peek", "read_table"]
