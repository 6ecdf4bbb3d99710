"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lexigraph.core.paths import writing_output

_FORMULA = re.compile(r"\s*[=+\-@]")


def as_csv(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> bytes:
    """`columns` default to the first row's. A cell that a spreadsheet would run gets an apostrophe in front."""
    columns = columns or (list(rows[0]) if rows else [])
    file = io.StringIO()
    writer = csv.writer(file)
    if columns:
        writer.writerow(map(_inert, columns))
    for row in rows:
        writer.writerow(_inert(row[column]) for column in columns)
    return file.getvalue().encode("utf-8-sig")  # Without the mark, Excel reads it in a local encoding.


def write_csv(path: str | Path, rows: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> None:
    with writing_output(path) as draft:
        draft.write_bytes(as_csv(rows, columns))


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
