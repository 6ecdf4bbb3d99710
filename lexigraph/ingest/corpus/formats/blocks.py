"""Exports that give each record several lines."""

from collections.abc import Callable, Iterator

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File, lines

# A record is held whole. A paper with 5,000 authors, or a full text with its annotations, is a tenth of these.
MOST_RECORD_LINES = 200_000
LONGEST_RECORD = 16_000_000

Block = list[tuple[int, str]]


def blocks(path: File, begins_record: Callable[[str], object] | None = None) -> Iterator[Block]:
    """Each record's lines that are not blank, numbered. Without `begins_record`, a blank line ends a record."""
    block: Block = []
    size = 0
    for number, line in lines(path):
        line = line.lstrip("\ufeff")  # Exports that were joined with `cat` keep their marks.
        is_blank = not line.strip()
        is_boundary = begins_record(line) if begins_record else is_blank
        if is_boundary and block:
            yield block
            block = []
            size = 0
        if is_blank:
            continue
        block.append((number, line))
        size += len(line)
        if size > LONGEST_RECORD or len(block) > MOST_RECORD_LINES:
            raise InputError(
                f"`{path}`, line {block[0][0]}, begins a record of over {LONGEST_RECORD:,} characters or "
                f"{MOST_RECORD_LINES:,} lines. Check that it is the right file."
            )
    if block:
        yield block
