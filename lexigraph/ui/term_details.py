"""A term as text: its other names, its meanings with their places in the ontology, and its sentences."""

from collections.abc import Sequence

import streamlit as st

import lexigraph
from lexigraph.ui import links, text
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import workspace
from lexigraph.ui.text import Html, html, note, tag

FIRST_SHOWN = 3
"""Meanings and sentences. With more, the sentences would begin below the first screen."""
_MORE_SENTENCES = 20
_MOST_LISTED = 200
"""A gene may have a thousand phenotypes. The Cypher page has them all."""


def show(word: str | None, page: lexigraph.TermPage, has_corpus: bool) -> None:
    """`word` is the graph's, which may be another spelling than the page's."""
    text.title(word or page.term)
    if summary := _summary(word, page):
        st.html(summary)
    text.heading("Meaning")
    _meanings(word, page)
    if has_corpus:
        text.heading("In the documents")
        _sentences(page)
    if page.related:
        st.html(fact("Often with", [links.to_word(neighbor.word) for neighbor in page.related]))


def cited(mention: lexigraph.Mention) -> Html:
    document = links.to_document(mention.document, mention.document_id, mention.place)
    return html(text.with_mark(mention.sentence, mention.start, mention.end), " ", note(document))


def _summary(word: str | None, page: lexigraph.TermPage) -> Html:
    lines = []
    if page.count:
        lines.append(note(f"{counted(page.count, 'mention')} in {counted(page.documents, 'document')}"))
    spellings = [spelling for spelling in (page.term, *page.variants) if spelling != (word or page.term)]
    lines.append(fact("Also spelled", [links.to_word(spelling) for spelling in spellings]))
    own = {spelling.casefold() for spelling in (page.term, *page.variants)}
    shortened = [pair for pair in page.abbreviations if pair.short.casefold() not in own]
    long_forms = [pair.long for pair in page.abbreviations if pair not in shortened]
    lines.append(fact("Stands for", [links.to_word(long_form) for long_form in long_forms]))
    lines.append(fact("Abbreviated", [links.to_word(pair.short) for pair in shortened]))
    return html(*lines)


def _meanings(word: str | None, page: lexigraph.TermPage) -> None:
    """A user's own definitions come first, then the concepts."""
    concepts = workspace().concepts(word) if word else []
    definitions = (workspace().definitions(word) if word else []) or page.definitions
    glosses = {concept.gloss for concept in [*concepts, *page.concepts] if concept.gloss}  # type: ignore[attr-defined]
    placed = {concept.id for concept in page.concepts}
    own = [text.credited(found.text, found.source, found.url) for found in definitions if found.text not in glosses]
    first = [*own[:FIRST_SHOWN], *(_placed(concept, page.term) for concept in page.concepts)]
    rest = [*own[FIRST_SHOWN:], *(_unplaced(concept) for concept in concepts if concept.id not in placed)]

    parts = [text.numbered(first) if first else note("No source defines it.")]
    if rest:
        parts.append(text.folded(counted(len(rest), "more meaning"), text.numbered(rest, len(first) + 1)))
    for scope, near in page.near_concepts.items():
        parts.append(fact(f"A {scope} synonym of", _concepts(near)))
    parts.append(fact("Begins the name of", _concepts(page.longer_concepts)))
    st.html(html(*parts))


def _unplaced(concept: lexigraph.Concept) -> Html:
    return html(concept.gloss or concept.name or "", " ", note(links.to_word(concept.id, "more")))


def _placed(concept: lexigraph.PlacedConcept, term: str) -> Html:
    names = [name for name in concept.names if name.casefold() != term.casefold()]
    other_parents = [parent for parent in concept.parents if parent not in concept.ancestors]
    place = [
        fact("Also called", [links.to_word(name) for name in names], most=4),
        fact("A kind of", _concepts(concept.ancestors), between=" › ", most=4),
        fact("Also a kind of", _concepts(other_parents)),
        fact("Its kinds", _concepts(concept.children), most=4),
    ]
    relations = concept.relations.items()
    more = [fact(lexigraph.plain_relation(name).capitalize(), _concepts(others)) for name, others in relations]
    for scope, synonyms in concept.near_synonyms.items():
        more.append(fact(f"{scope.capitalize()} synonyms", [links.to_word(synonym) for synonym in synonyms]))
    more.append(fact("In other ontologies", [links.to_word(other.id, other.name) for other in concept.counterparts]))
    more.append(fact("Cross-references", [reference.id for reference in concept.cross_references]))
    place.append(text.folded("Its other relations and its id", *more, fact("Id", [concept.id])))
    return html(concept.gloss or concept.name or "", *place)


def _concepts(concepts: Sequence[lexigraph.Concept]) -> list[Html]:
    return [links.to_concept(concept) for concept in concepts]


def fact(label: str, items: Sequence[str], between: str = ", ", most: int = 8) -> Html:
    """A labelled line, or nothing if it has no items."""
    if not items:
        return html()
    if len(items) > _MOST_LISTED:
        label = f"{label} (the first {_MOST_LISTED} of {len(items):,})"
    return tag("div", note(f"{label}: "), links.listed(items[:_MOST_LISTED], between, most), style="fact")


def _sentences(page: lexigraph.TermPage) -> None:
    term, wanted = st.session_state.get("sentences wanted", ("", 0))
    mentions = page.mentions
    if term != page.term:
        wanted = FIRST_SHOWN
    elif mentions:
        mentions = workspace().mentions(term, wanted)
    if not mentions:
        st.caption("No document has it.")
        return
    st.html(text.numbered(cited(mention) for mention in mentions))
    if len(mentions) == wanted:
        more = {"sentences wanted": (page.term, wanted + _MORE_SENTENCES)}
        st.button("More sentences", on_click=st.session_state.update, args=(more,))
