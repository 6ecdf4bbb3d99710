"""Explore: search for a word or a term, and see it whole: in its sources, in its documents and in the graph."""

from contextlib import suppress

import streamlit as st

import lexigraph
from lexigraph.ui import nouns, spelling, term_details, text, word_graph
from lexigraph.ui.shared import filled_status, names_of, next_steps, workspace

_FIRST_WORDS = 5
_EVERYDAY_WORDS = ("puppy", "bank", "violin", "light", "river")


def show() -> None:
    status = filled_status()
    box, hints = st.columns([1, 2], vertical_alignment="center")
    options = {"type": "search", "live": "300ms", "bind": "query-params", "label_visibility": "collapsed"}
    typed = box.text_input("Word", key="word", placeholder="Search for a word or a term", **options).strip()  # type: ignore[call-overload]
    suggested = spelling.suggestions(typed) if typed else first_words(status)
    with hints:
        spelling.offer(suggested, "word")
    if not typed:
        _welcome(status)
        return
    word, page = _find(typed, bool(suggested))
    st.session_state.last_word = word or page.term
    details, links = st.columns(2, gap="large")
    with details:
        term_details.show(word, page, has_corpus=bool(names_of(status, "corpus")))
    with links:
        if word:
            word_graph.show(word, status)
        else:
            st.info("The graph has no node for this, so there are no links to draw.")


def first_words(status: lexigraph.Status) -> list[str]:
    """Words to start from: everyday ones if a dictionary has them, else the corpus's best terms."""
    everyday = [word for word in _EVERYDAY_WORDS if _is_defined(word)]
    if len(everyday) < len(_EVERYDAY_WORDS) and names_of(status, "corpus"):
        terms = [found.term for found in workspace().terms(top=_FIRST_WORDS)]
        everyday = terms or everyday
    return everyday or workspace().suggest("a", _FIRST_WORDS)


def _is_defined(word: str) -> bool:
    with suppress(lexigraph.UnknownWord):
        return bool(workspace().definitions(word))
    return False


def _welcome(status: lexigraph.Status) -> None:
    text.title("Explore the word graph")
    st.write(
        "Search for a word, a term or a concept's id to see its names, meanings, documents and links. "
        f"The graph has {nouns.counts(status.nodes)}."
    )
    next_steps(fill="Ask a question", terms="Review the terms", documents="Read the documents")


def _find(typed: str, has_suggestions: bool) -> tuple[str | None, lexigraph.TermPage]:
    """The graph's word for what was typed, if it has one, and the term's page."""
    word = spelling.in_the_graph(typed)
    try:
        page = workspace().show(word or typed, term_details.FIRST_SHOWN)
    except lexigraph.InputError as error:
        if word is None:
            advice = "Choose a suggestion, or check its spelling." if has_suggestions else "Check its spelling."
            raise lexigraph.UnknownWord(f"`{typed}` is not in the graph or in a document. {advice}") from error
        page = lexigraph.TermPage(word, [], [], [], [], [], 0, 0, [])  # A sign is a word of the graph, but no term.
    is_an_id = any(concept.id == typed for concept in page.concepts)
    if word is None or is_an_id:
        word = spelling.in_the_graph(page.term) or word
    return word, page
