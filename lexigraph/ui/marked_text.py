"""A text as HTML, with its headings, lists and tables, and with a link on each mention."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import lexigraph
from lexigraph.ui import links
from lexigraph.ui.text import Html, html, tag

_BETWEEN_CELLS = " | "
_DEEPEST = 5


@dataclass(frozen=True)
class Sentence:
    """`block` is the number of its block in the document."""

    marked: lexigraph.Annotated
    block: int
    kind: str
    level: int
    is_cited: bool = False


def meaning_of(mention: lexigraph.Span) -> str:
    """A short form leads to what it means here, which need not be what it usually means."""
    return mention.long_form or mention.term


def with_links(marked: lexigraph.Annotated, start: int = 0, end: int | None = None) -> Html:
    end = len(marked.text) if end is None else end
    parts: list[str] = []
    done = start
    for mention in (one for one in marked.mentions if one.start >= start and one.end <= end):
        link = links.to_word(meaning_of(mention), marked.text[mention.start : mention.end], mention.long_form or "")
        parts += [marked.text[done : mention.start], tag("span", link, style="named" if mention.concepts else "")]
        done = mention.end
    return html(*parts, marked.text[done:end])


def as_a_document(sentences: Sequence[Sentence]) -> Html:
    blocks = [list(own) for _, own in groupby(sentences, lambda sentence: sentence.block)]
    parts = []
    for (kind, level), alike in groupby(blocks, lambda block: (block[0].kind, min(block[0].level, _DEEPEST))):
        depth = {"data-depth": str(level)}
        if kind == "row":
            parts.append(tag("div", tag("table", *map(_row, alike), style="table"), style="scroll", **depth))
        elif kind == "item":
            parts.append(tag("ul", *(tag("li", _prose(block)) for block in alike), **depth))
        elif kind == "heading":
            parts += [tag(f"h{level + 1}", _prose(block)) for block in alike]
        else:
            parts += [tag("p", _prose(block), style="term" if kind == "term" else "", **depth) for block in alike]
    return tag("div", *parts, style="text")


def _prose(block: list[Sentence]) -> Html:
    return html(*(_lit(sentence, with_links(sentence.marked)) for sentence in block), between=" ")


def _row(block: list[Sentence]) -> Html:
    """A cell may have several sentences, and a sentence several cells."""
    cells: list[list[Html]] = [[]]
    for sentence in block:
        start = 0
        for number, cell in enumerate(sentence.marked.text.split(_BETWEEN_CELLS)):
            if number:
                cells.append([])
            cells[-1].append(_lit(sentence, with_links(sentence.marked, start, start + len(cell))))
            start += len(cell + _BETWEEN_CELLS)
    return tag("tr", *(tag("td", html(*cell, between=" ")) for cell in cells))


def _lit(sentence: Sentence, body: Html) -> Html:
    """browser.js scrolls to it."""
    return tag("mark", body, style="cited", tabindex="-1") if sentence.is_cited else body
