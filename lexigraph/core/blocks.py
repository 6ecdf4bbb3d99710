"""The parts of a document: its headings, paragraphs, list items and table rows."""

from dataclasses import dataclass, field

HEADING = "heading"
PARAGRAPH = "paragraph"
ITEM = "item"
TERM = "term"
"""What a list of definitions defines. The paragraphs under it are one level deeper."""
ROW = "row"
BETWEEN_CELLS = " | "


@dataclass(frozen=True, slots=True)
class Block:
    """`level` is a heading's rank, from 1. For any other kind, it counts the lists that the block is in.

    `parts` are what a file's markup set apart: a row's cells, or an opening in bold and the rest. They are not stored.
    """

    kind: str
    sentences: list[str]
    level: int = 0
    parts: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def text(self) -> str:
        return " ".join(self.sentences)
