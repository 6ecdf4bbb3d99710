"""Finding terms and their definitions among a document's blocks, whatever format it came in.

A term is a short text that the layout sets apart, and its definition is what follows until the next such text.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from lexigraph.core.blocks import HEADING, ROW, TERM, Block
from lexigraph.ingest.glossaries.fields import role_of

MOST_WORDS = 10
"""Of a term that no markup calls one."""
_FEWEST_BESIDE = 3  # A second layout must have this many terms. Fewer are remarks, such as "Note: ...".

_NUMBERING = r"(?:\(?(?:\d+(?:\.\d+)+[.)]?|\d+[.)]|[a-z]\)) )?"
_AROUND_A_TERM = re.compile(rf"^{_NUMBERING}[\"“‘]?|[\"”’]?\s*(?::| [-–—])?$")
_BEFORE_A_DEFINITION = re.compile(r"^[\s\"”’]*(?:[:–—=]|[-.] )?\s*(?:(?:shall mean|means|refers to):? )?")
_MEANS = re.compile(rf"{_NUMBERING}(?:The term |An? )?[\"“‘']([^\"”’]+)[\"”’'],? (?:shall mean|means|refers to):? (.+)")
_SEPARATED = re.compile(r"([^.:]{1,100}?(?:\.\w+)*)(?:: | [-–=] | ?— ?)(.+)")
_BRACKET = re.compile(r"\([^()]+\)(?=:| [-–—] | [A-Z])")

Opening = Callable[[Block], tuple[str, str] | None]
"""The term that a block begins with, and the rest of its text."""


@dataclass
class Found:
    """`fields` are lines such as "Synonyms: a, b"."""

    names: list[str]
    texts: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)

    def add(self, text: str) -> None:
        labelled = _SEPARATED.fullmatch(text)
        if labelled and role_of(labelled[1]):
            self.fields[labelled[1]] = labelled[2].removesuffix(".")
        elif text:
            self.texts.append(text)


def entries_in(blocks: list[Block]) -> list[Found]:
    """By the layout that has the most different terms. Lists of definitions may also stand beside each other."""
    listed = list(_listed(blocks))
    outside = _outside_lists(blocks)
    layouts = [listed, *(list(_opened(outside, opening)) for opening in (_defined, _in_bold, _separated))]
    best = max(layouts, key=_size)
    headed = list(_headed(blocks))
    is_explicit = best and best in layouts[:2]  # Its terms are marked as terms, so its headings are only its sections.
    if _size(headed) > _size(best) * (1 + 2 * bool(is_explicit)):
        return headed
    if best is not listed and _size(listed) >= _FEWEST_BESIDE:
        return listed + best
    return best if is_explicit or _size(best) > 1 else []


def _size(entries: list[Found]) -> int:
    return len({entry.names[0] for entry in entries})


def _listed(blocks: list[Block]) -> Iterator[Found]:
    """Several terms in a row share the deeper blocks after them."""
    at = 0
    while at < len(blocks):
        first = blocks[at]
        entry = Found([])
        while at < len(blocks) and blocks[at].kind == TERM and blocks[at].level == first.level:
            entry.names.append(blocks[at].text)
            at += 1
        while entry.names and at < len(blocks) and blocks[at].kind != HEADING and blocks[at].level > first.level:
            entry.add(blocks[at].text)
            at += 1
        if entry.names:
            yield entry
        else:
            at += 1


def _outside_lists(blocks: list[Block]) -> list[Block]:
    kept = []
    level = None
    for block in blocks:
        if level is None or block.kind == HEADING or block.level <= level:
            level = block.level if block.kind == TERM else None
            kept.append(block)
    return kept


def _opened(blocks: list[Block], opening: Opening) -> Iterator[Found]:
    """A definition that is in its term's block goes on only in deeper ones, or after a colon."""
    entry = None
    level = 0
    stands_alone = False
    for block in blocks:
        is_prose = block.kind not in (HEADING, ROW, TERM)
        is_deeper = entry is not None and block.level > level
        opened = opening(block) if is_prose and not is_deeper else None
        if opened and role_of(opened[0]) and entry:
            entry.add(": ".join(opened))
        elif opened and 0 < len(opened[0].split()) <= MOST_WORDS:
            entry = Found([opened[0]])
            entry.add(opened[1])
            level, stands_alone = block.level, not opened[1]
            yield entry
        elif entry and is_prose and (is_deeper or stands_alone or "".join(entry.texts[-1:]).endswith((":", ";"))):
            entry.add(block.text)
        else:
            entry = None


def _defined(block: Block) -> tuple[str, str] | None:
    """As contracts and laws do it."""
    found = _MEANS.fullmatch(block.text)
    return (found[1], found[2]) if found else None


def _in_bold(block: Block) -> tuple[str, str] | None:
    if not block.parts:
        return None
    term, rest = block.parts
    if bracket := _BRACKET.match(rest):  # **Letter of credit** (LC): ...
        term, rest = f"{term} {bracket[0]}", rest[bracket.end() :]
    term = _AROUND_A_TERM.sub("", term)
    return term.removesuffix(".") if term.count(".") == 1 else term, _BEFORE_A_DEFINITION.sub("", rest)


def _separated(block: Block) -> tuple[str, str] | None:
    found = _SEPARATED.fullmatch(re.sub(f"^{_NUMBERING}", "", block.text))
    return (_AROUND_A_TERM.sub("", found[1]), found[2]) if found else None


def _headed(blocks: list[Block]) -> Iterator[Found]:
    """Those of the rank that has the most. A lone letter is a section, and a deeper heading a part of the text."""
    ranks = [block.level for block in blocks if block.kind == HEADING and len(block.text) > 1]
    distinct = {
        rank: {block.text for block in blocks if (block.kind, block.level) == (HEADING, rank)} for rank in {*ranks}
    }
    rank = max(distinct, key=lambda rank: (sum(len(text) > 1 for text in distinct[rank]), rank), default=0)
    entries: list[Found] = []
    is_open = False
    for block in blocks:
        if block.kind == HEADING and block.level <= rank:
            is_open = block.level == rank and len(block.text) > 1 and len(block.text.split()) <= MOST_WORDS
            entries += [Found([_AROUND_A_TERM.sub("", block.text)])] * is_open
        elif is_open and block.kind != HEADING:
            entries[-1].add(block.text)
    entries = [entry for entry in entries if entry.texts]
    yield from entries if len(entries) > 1 else ()
