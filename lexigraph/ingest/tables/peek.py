"""The first rows of a table, so that a person can say which column is which."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lexigraph.ingest.files import existing, suffix
from lexigraph.ingest.tables.reader import SEPARATORS, open_tables
from lexigraph.ingest.tables.records import RECORDS, records
from lexigraph.ingest.tables.sheets import WORKBOOKS
from lexigraph.ingest.tally import Tally

_SEPARATED = (".csv", ".tsv", ".tab", ".txt")
_ROWS = 4
_RECORDS_READ = 100
"""Records need not all have the same fields."""


@dataclass(frozen=True)
class TableStart:
    """`columns` are as the settings of an ingest take them: names, or numbers from 1 if there is no header."""

    columns: list[str]
    rows: list[list[str]]


def peek_table(path: str | Path, header: bool = True) -> TableStart | None:
    """The start of a CSV, TSV, workbook or file of records. Any other file gives None, and so does plain text."""
    file = existing(path)
    if suffix(file) in RECORDS:
        found = [record for _, record in islice(records(file), _RECORDS_READ)]
        fields = list(dict.fromkeys(name for record in found for name in record))
        return TableStart(fields, [[str(record.get(name, "")) for name in fields] for record in found[:_ROWS]])
    if suffix(file) not in (*_SEPARATED, *WORKBOOKS):
        return None
    is_text = suffix(file) == ".txt"  # Prose has commas too.
    tables = open_tables(file, (), Tally(), separators="\t" if is_text else SEPARATORS, header=header)
    if not tables or (is_text and tables[0].width == 1):
        return None
    table = tables[0]
    columns = []
    for at in range(table.width):
        has_own_name = at < len(table.header) and table.header[at] and table.header.count(table.header[at]) == 1
        columns.append(table.labels[at] if has_own_name else str(at + 1))
    return TableStart(columns, [(cells + [""] * table.width)[: table.width] for cells in table.sample[:_ROWS]])
