"""A PDF page's lines in reading order: column by column, without line numbers, and with footnotes out of sentences.

pdfminer.six can part the columns too, but it takes twenty times as long, and reads a table column by column.
"""

import re
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from lexigraph.ingest.corpus.formats.pdf_letters import Line, Row
from lexigraph.ingest.corpus.formats.wrapping import ends_sentence

_FEWEST_LINES = 3  # Fewer may be in line by chance.
_WORDS_OF_PROSE = 4  # The usual line of a column has at least as many. A table's cell has fewer.
_ALIGNED = 2  # Points.
_SMALLER = 1.08
_NOTE_MARK = re.compile(r"[\d⁰¹²³⁴-⁹]{1,3}(?!\d)|[*†‡]")


class Note(str):
    """A line of a footnote."""


def in_reading_order(rows: list[Row]) -> list[Line]:
    rows = _by_column(_without_line_numbers(rows))
    return [replace(row[0], text=" ".join(part.text for part in row), size=max(p.size for p in row)) for row in rows]


def _without_line_numbers(rows: list[Row]) -> list[Row]:
    """They count evenly, in a margin, beside prose."""
    words = [part for row in rows for part in row if not part.text.isdecimal()]
    if not _is_prose(words):
        return rows
    left, right = min(part.left for part in words), max(part.right for part in words)
    numbers = [part for row in rows for part in row if part.text.isdecimal() and not left <= part.right <= right]
    steps = {
        int(after.text) - int(before.text) for before, after in pairwise(numbers[:-1])
    }  # The last may be the page's.
    if len(numbers) < _FEWEST_LINES or len(steps) > 1:
        return rows
    kept = ([part for part in row if part not in numbers] for row in rows)
    return [row for row in kept if row]


def _by_column(rows: list[Row]) -> list[Row]:
    """Columns that were drawn row by row. A line that crosses the gap between them stays in its place."""
    edge = _second_column(rows)
    if edge is None:
        return rows
    ordered: list[Row] = []
    for crosses, group in groupby(rows, lambda row: any(part.left < edge < part.right for part in row)):
        own = list(group)
        left = [[part for part in row if crosses or part.left < edge] for row in own]
        right = [row[len(taken) :] for row, taken in zip(own, left, strict=True)]
        if sum(map(bool, right)) < _FEWEST_LINES:
            ordered += own
        else:
            ordered += [*filter(None, left), *_by_column(list(filter(None, right)))]
    return ordered


def _second_column(rows: list[Row]) -> float | None:
    """Where it begins: several lines of prose do so there, each after another."""
    pairs = [(row[0], row[1]) for row in rows if len(row) > 1]
    for start in sorted({round(second.left) for _, second in pairs}):
        aligned = [pair for pair in pairs if abs(pair[1].left - start) <= _ALIGNED]
        if len(aligned) >= _FEWEST_LINES and all(_is_prose(list(side)) for side in zip(*aligned, strict=True)):
            running_on = sum(first.text[0].islower() and second.text[0].islower() for first, second in aligned)
            if 3 * running_on >= len(aligned):
                return start - 2 * _ALIGNED
    return None


def _is_prose(parts: list[Line]) -> bool:
    return bool(parts) and median(len(part.text.split()) for part in parts) >= _WORDS_OF_PROSE


def first_note(lines: list[Line], body_size: float) -> int:
    """Where a page's footnotes begin: at a mark, in the small type that ends the page. Else past its last line."""
    first = len(lines)
    for at in reversed(range(len(lines))):
        if lines[at].size * _SMALLER < body_size:
            first = at if _NOTE_MARK.match(lines[at].text) else first
        elif at < len(lines) - 1:  # The last line may be a footer, in any type.
            break
    notes = lines[first:]
    return first if _is_prose(notes[:1]) and any(ends_sentence(line.text) for line in notes) else len(lines)


def notes_after_sentences(lines: list[str]) -> list[str]:
    """A footnote waits until a line ends the sentence that it would cut."""
    ordered: list[str] = []
    waiting: list[str] = []
    last = "."
    for line in lines:
        if isinstance(line, Note):
            waiting.append(line)
        else:
            ordered.append(line)
            last = line or last
        if waiting and not isinstance(line, Note) and ends_sentence(last):
            ordered += ["", *waiting, ""]
            waiting = []
    return [*ordered, "", *waiting]
