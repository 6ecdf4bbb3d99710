"""Tab-separated rows. Data sets hold bare quotes, while spreadsheets quote a cell that has a line break or a tab."""

import csv
import re
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import chain, islice, tee

from lexigraph.ingest.files import LONGEST_LINE, File, lines

# More lines than a spreadsheet's row has. A bare quote is not followed further than this.
_MOST_LINES_IN_A_ROW = 1_000
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def tab_rows(path: File) -> Iterator[tuple[int, list[str]]]:
    """A quote counts when it wraps a whole cell, or when only so do the lines make a row as wide as those above."""
    [numbered] = tee(lines(path), 1)  # A copy of it can look ahead.
    width = 0
    for number, line in numbered:
        cells = line.split("\t")
        if '"' in line:
            row = _quoted_row(line, copy(numbered), width) if any(map(_is_left_open, cells)) else None
            if row:
                cells, line_count = row
                for _ in range(line_count - 1):
                    next(numbered)
            else:
                cells = [_unquoted(cell) for cell in cells]
        width = max(width, len(cells))
        yield number, cells


def _quoted_row(line: str, later: Iterable[tuple[int, str]], width: int) -> tuple[list[str], int] | None:
    """The row that begins on `line`, as a spreadsheet means it, and its number of lines. None for bare quotes."""
    csv.field_size_limit(LONGEST_LINE)
    texts = chain([line], (text for _, text in later))
    parsed, seen = tee(islice(texts, _MOST_LINES_IN_A_ROW))
    reader = csv.reader((text + "\n" for text in parsed), delimiter="\t", strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    if len(cells) == 1 or (width > 1 and len(cells) != width):
        return None
    whole_rows = sum(text.count("\t") + 1 == len(cells) for text in islice(seen, reader.line_num))
    return (cells, reader.line_num) if whole_rows <= 1 else None


def _is_left_open(cell: str) -> bool:
    return cell.startswith('"') and not _QUOTED.fullmatch(cell)


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
