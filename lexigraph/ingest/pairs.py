"""Word similarity files: two words and a score in each row."""

import math
from pathlib import Path

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import empty, existing, malformed
from lexigraph.ingest.tables import SEPARATORS, open_table

FIRST = ("word1", "word_1", "w1", "term1", "first")
SECOND = ("word2", "word_2", "w2", "term2", "second")
SCORES = ("score", "similarity", "sim", "simlex999", "human_mean", "mean", "rating")


def read_pairs(path: str | Path) -> list[tuple[str, str, float]]:
    """Without a header, the first three columns. Rows that start with `#` and have no score are comments."""
    file = existing(path)
    table = open_table(file, FIRST + SECOND + SCORES, 3, SEPARATORS + " ")
    if table is None:
        raise empty(file, "word pairs")
    first, second, score = [table.column(names) for names in (FIRST, SECOND, SCORES)] if table.header else (0, 1, 2)
    if first is None or second is None or score is None or table.width < 3:
        raise InputError(f"`{path}` is not a table of word pairs. Give it three columns: word1, word2 and score.")
    pairs: list[tuple[str, str, float]] = []
    for number, cells in table.rows():
        try:
            value = float(cells[score].replace(",", "."))
        except ValueError:
            value = math.nan
        if math.isfinite(value) and cells[first] and cells[second]:
            pairs.append((cells[first], cells[second], value))
        elif not cells[0].startswith("#") and (pairs or number != table.first_line):
            raise malformed(file, number, f"expected two words and a score, not `{cells[score]}`")
    if len(pairs) < 2:
        raise InputError(f"`{path}` has {len(pairs)} word pair(s). A correlation needs at least two.")
    return pairs
