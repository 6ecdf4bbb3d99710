"""An item of either model's evidence: a sentence that links to its document, or a path whose words are links."""

import re
from typing import Protocol

import lexigraph
from lexigraph.ui import links, text
from lexigraph.ui.shared import workspace
from lexigraph.ui.text import Html, html, note

_ARROW = re.compile(r" (<?)-\[(.+?)\]->? ")
_LONGEST_SENTENCE = 400
"""Characters. A longer one is cut around the word that it is cited for."""


class Cited(Protocol):
    """What the evidence of both models has."""

    @property
    def word(self) -> str: ...
    @property
    def document(self) -> str | None: ...
    @property
    def document_id(self) -> str | None: ...
    @property
    def place(self) -> int | None: ...
    @property
    def sentence(self) -> str | None: ...
    @property
    def path(self) -> str | None: ...


def cite(item: Cited, *marked: str) -> Html:
    """Its path and its sentence, or else its word. The first of `marked` that the sentence has is marked."""
    parts = []
    if item.path:
        parts.append(linked_path(item.path))
    if item.path and item.document and not item.sentence:
        parts.append(note(item.document))
    if item.sentence:
        parts.append(html("“", _excerpt(item.sentence, [*marked, item.word]), "” ", note(_place(item))))
    return html(*parts, between=" ") if parts else links.to_word(item.word)


def _place(item: Cited) -> str:
    """A gloss is cited by its concept's id. The text that the user typed has no page."""
    name = item.document or ""
    if item.document_id:
        return links.to_document(name, item.document_id, item.place)
    return links.to_word(name, "its definition") if name and _is_concept(name) else name


def _is_concept(name: str) -> bool:
    try:
        return any(concept.id == name for concept in workspace().concepts(name))
    except lexigraph.UnknownWord:
        return False


def linked_path(path: str) -> Html:
    """`a -[is_a]-> b`, with a link on each word."""
    parts = []
    done = 0
    for arrow in _ARROW.finditer(path):
        relation = lexigraph.plain_relation(f"inverse {arrow[2]}" if arrow[1] else arrow[2])
        parts += [
            links.to_word(path[done : arrow.start()]),
            note(f" – {relation} → "),
        ]
        done = arrow.end()
    return html(*parts, links.to_word(path[done:]))


def _excerpt(sentence: str, words: list[str]) -> Html:
    start, end = next(filter(None, (text.place_of(word, sentence) for word in words)), (0, 0))
    first = max(0, min(start - _LONGEST_SENTENCE // 2, len(sentence) - _LONGEST_SENTENCE))
    last = max(end, first + _LONGEST_SENTENCE)
    kept = sentence[first:last]
    body = text.with_mark(kept, start - first, end - first) if end else kept
    return html("…" if first else "", body, "…" if last < len(sentence) else "")
