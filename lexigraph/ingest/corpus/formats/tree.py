"""A document's blocks, from a tree of elements. HTML, JATS and Word each say only what their elements are."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lexigraph.core.blocks import BETWEEN_CELLS, HEADING, ITEM, PARAGRAPH, ROW, TERM, Block
from lexigraph.ingest.corpus.formats.raised import LEVEL, LOWERED, RAISED, as_plain_text
from lexigraph.ingest.corpus.formats.wrapping import plain_letters
from lexigraph.ingest.corpus.sentences import split_prose

# What an element can be, besides a kind of block, `RAISED` and `LOWERED`.
INLINE = "inline"
STRONG = "strong"
LEFT_OUT = "left out"
CELL = "cell"
DESCRIPTION = "description"  # What stands under a term.
_IN_A_LINE = (INLINE, STRONG, LEFT_OUT)
_MOST_PARTS_OF_AN_OPENING = 60


class Role(NamedTuple):
    """What an element is. `text` stands in its place, and `level` is a heading's rank or an item's own depth."""

    kind: str
    level: int = 0
    text: str | None = None


def blocks_of(root: Any, role_of: Callable[[Any], Role], clean: Callable[[str], str] = str) -> list[Block]:
    """`clean` is applied to the text of each paragraph. The root itself counts as a paragraph."""
    builder = _Builder(clean)
    for event, role, text in _walk(root, role_of):
        if event == "open":
            builder.open(role)
        else:
            builder.close(role)
        builder.text.append(text)
    return builder.blocks


def text_of(root: Any, role_of: Callable[[Any], Role]) -> str:
    """All of an element's text on one line, as a title has it."""
    return " ".join(sentence for block in blocks_of(root, role_of) for sentence in block.sentences)


def _walk(root: Any, role_of: Callable[[Any], Role]) -> Iterator[tuple[str, Role, str]]:
    """Each element as it opens and closes, with the text that follows. Pages nest too deeply for recursion."""
    yield "open", Role(PARAGRAPH), root.text or ""
    opened = [(Role(PARAGRAPH), iter(root), "")]
    while opened:
        child = next(opened[-1][1], None)
        if child is None:
            role, _, tail = opened.pop()
            yield "close", role, tail
            continue
        role = role_of(child)
        is_read = role.kind != LEFT_OUT and role.text is None
        yield "open", role, (child.text if is_read else role.text) or ""
        opened.append((role, iter(child if is_read else ()), child.tail or ""))


@dataclass
class _Builder:
    """`_around` has the block elements that are open. Text belongs to the innermost that is more than a paragraph."""

    clean: Callable[[str], str]
    blocks: list[Block] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    _around: list[tuple[Role, int]] = field(default_factory=list)  # Each with the number of blocks before it.
    _opening: int = 0  # How many parts of `text` are its opening in bold.
    _is_in_opening: bool = False

    def open(self, role: Role) -> None:
        if role.kind in (RAISED, LOWERED):
            self.text.append(role.kind)
        elif role.kind == STRONG and len(self.text) < _MOST_PARTS_OF_AN_OPENING:
            self._is_in_opening = not any(map(str.isalpha, "".join(self.text[self._opening :])))
        elif role.kind not in _IN_A_LINE:
            self._end_paragraph()
            self._around.append((role, len(self.blocks)))

    def close(self, role: Role) -> None:
        if role.kind in (RAISED, LOWERED):
            self.text.append(LEVEL)
        elif role.kind == STRONG and self._is_in_opening:
            self._opening = len(self.text)
            self._is_in_opening = False
        elif role.kind not in _IN_A_LINE:
            self._end_paragraph()
            _, first = self._around.pop()
            if role.kind == CELL:
                self._join_cell(first)
            elif role.kind == ROW:
                self._join_row(first)

    def _end_paragraph(self) -> None:
        text = self._cleaned(self.text)
        halves = (self.text[: self._opening], self.text[self._opening :]) if self._opening else ()
        parts = tuple(" ".join(self._cleaned(half).split()) for half in halves)
        self.text = []
        self._opening = 0
        may_be_an_operator = any(role.kind in (CELL, TERM) for role, _ in self._around)  # Such as `<>`.
        if not any(map(str.isalnum, text)) and not (may_be_an_operator and text.strip()):
            return
        depth = sum(role.level or 1 for role, _ in self._around if role.kind in (ITEM, DESCRIPTION))
        role, first = next(
            (entry for entry in reversed(self._around) if entry[0].kind != PARAGRAPH), (Role(PARAGRAPH), 0)
        )
        if role.kind == HEADING:
            self.blocks.append(Block(HEADING, split_prose(text), role.level))
        elif role.kind in (ITEM, TERM) and first == len(self.blocks):
            self.blocks.append(Block(role.kind, split_prose(text), depth, parts))
        else:
            self.blocks.append(Block(PARAGRAPH, split_prose(text), depth, parts))

    def _cleaned(self, parts: list[str]) -> str:
        return self.clean(plain_letters(as_plain_text("".join(parts))))

    def _join_cell(self, first: int) -> None:
        """A cell with a heading or a table in it is a part of the page's layout, and its blocks stay as they are."""
        inner = self.blocks[first:]
        is_in_a_row = any(role.kind == ROW for role, _ in self._around)
        if is_in_a_row and all(block.kind not in (HEADING, ROW) for block in inner):
            self.blocks[first:] = [Block(CELL, [sentence for block in inner for sentence in block.sentences])]

    def _join_row(self, first: int) -> None:
        """The end of each cell and the start of the next are one sentence, so a row of short cells is only one."""
        inner = self.blocks[first:]
        if any(block.kind != CELL for block in inner):
            kept = [block for block in inner if block.sentences]
            self.blocks[first:] = [Block(PARAGRAPH, block.sentences) if block.kind == CELL else block for block in kept]
            return
        sentences: list[str] = []
        for cell in inner:
            opening, *rest = cell.sentences or [""]
            if sentences:
                opening = sentences.pop() + BETWEEN_CELLS + opening
            sentences += [opening, *rest]
        is_empty = not any(character.isalnum() for sentence in sentences for character in sentence)
        row = Block(ROW, [" ".join(one.split()) for one in sentences], parts=tuple(cell.text for cell in inner))
        self.blocks[first:] = [] if is_empty else [row]
