"""Word similarity files: two words and a score in each row."""

import logging
import math
from pathlib import Path

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import empty, existing, malformed
from lexigraph.ingest.tables.reader import SEPARATORS, Table, open_table

FIRST = ("word1", "word_1", "w1", "term1", "first")
SECOND = ("word2", "word_2", "w2", "term2", "second")
SCORES = ("score", "similarity", "sim", "simlex999", "human_mean", "mean", "rating")

# What spreadsheets and data frames write for a number that they lack. Such a cell is never a column's name.
NO_NUMBER = ("na", "n/a", "n.a.", "nan", "null", "none", "nil", "inf", "infinity", "missing", "unknown", "tbd")

log = logging.getLogger(__name__)


def read_pairs(path: str | Path) -> list[tuple[str, str, float]]:
    """Without a header, the first three columns. Rows that start with `#` and have no score are comments."""
    file = existing(path)
    table = open_table(file, FIRST + SECOND + SCORES, 3, SEPARATORS + " ")
    if table is None:
        raise empty(file, "word pairs")
    columns = _columns(table, path)
    pairs = []
    for line, cells in table.rows():
        first, second, score = (cells[column] for column in columns)
        value = _number(score)
        if value is not None and first and second:
            pairs.append((first, second, value))
        elif cells[0].startswith("#"):
            continue
        elif not table.header and line == table.first_line and _could_name_a_column(score):
            log.warning(f"Line {line} of `{path}` has `{score}` for a score, so it is read as a header, not a pair.")
        else:
            raise malformed(file, line, f"expected two words and a score, not `{first}`, `{second}` and `{score}`")
    if len(pairs) < 2:
        raise InputError(f"`{path}` has {len(pairs)} word pair(s). A correlation needs at least two.")
    return pairs


def _columns(table: Table, path: str | Path) -> list[int]:
    """The positions of the two words and the score."""
    if table.header:
        named = [table.column(names) for names in (FIRST, SECOND, SCORES)]
        columns = [column for column in named if column is not None]
    else:
        columns = list(range(table.width))[:3]
    if len(columns) < 3:
        raise InputError(f"`{path}` is not a table of word pairs. Give it three columns: word1, word2 and score.")
    return columns


def _number(text: str) -> float | None:
    """A finite number, with a decimal point or a decimal comma."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _could_name_a_column(text: str) -> bool:
    return text[:1].isalpha() and text.lower() not in NO_NUMBER
