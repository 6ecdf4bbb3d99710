"""The parts of a document: its headings, paragraphs, list items and table rows."""

from dataclasses import dataclass

HEADING = "heading"
PARAGRAPH = "paragraph"
ITEM = "item"
TERM = "term"
"""What a list of definitions defines. The paragraphs under it are one level deeper."""
ROW = "row"
BETWEEN_CELLS = " | "


@dataclass(frozen=True, slots=True)
class Block:
    """`level` is a heading's rank, from 1. For any other kind, it counts the lists that the block is in."""

    kind: str
    sentences: list[str]
    level: int = 0
