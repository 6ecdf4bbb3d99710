"""Links to a word's page and to a document. browser.js follows them without leaving the session."""

from collections.abc import Sequence
from urllib.parse import urlencode

import lexigraph
from lexigraph.ui.text import Html, folded, html, tag

_LINKS_ON_A_LINE = 8


def to_word(word: str, label: str | None = None, hint: str = "") -> Html:
    """`word` may also be a concept's id."""
    hinted = {"title": hint} if hint else {}
    return tag("a", label or word, style="link", href="./?" + urlencode({"word": word}), **hinted)


def to_concept(concept: lexigraph.Concept) -> Html:
    return to_word(concept.id, concept.name)


def to_review(term: str, label: str) -> Html:
    return tag("a", label, style="link", href="./terms?" + urlencode({"term": term}))


def to_document(name: str, document_id: str, place: int | None = None) -> Html:
    """The document opens at the sentence in that `place`."""
    address = {"name": document_id} | ({} if place is None else {"at": str(place)})
    return tag("a", name, style="link", href=f"./documents?{urlencode(address)}")


def listed(items: Sequence[str], between: str = ", ", most: int = _LINKS_ON_A_LINE) -> Html:
    """The first few on a line, and the rest behind a click."""
    first = html(*items[:most], between=between)
    if len(items) <= most:
        return first
    return html(first, between, folded(f"{len(items) - most:,} more", html(*items[most:], between=between)))
