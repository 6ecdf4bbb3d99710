"""One term under review: what it means so far, what is suggested for it, and the user's own words."""

from collections.abc import Callable
from functools import partial

import streamlit as st

import lexigraph
from lexigraph.ui import decisions, links, similar_terms, term_details, text
from lexigraph.ui.shared import READ_ONLY, answering, explaining, kept, workspace, writable
from lexigraph.ui.text import Html, html, note

_LINKS_SUGGESTED = 3
_LEAST_CHANCE = 0.05


def show(term: str, following: str | None, graph_version: int) -> None:
    """`following` is the next term of the queue."""
    page = _page(term)
    _buttons(term, page, following)
    _meaning(page)
    if page and not page.rejected:
        similar_terms.show(page.term, graph_version)
    suggesting = st.container()  # It is filled last, since the first suggestion loads a model.
    if writable():
        _own_words(term)
    else:
        st.caption(READ_ONLY)
    if page and page.mentions:
        text.heading("In the documents")
        st.html(text.numbered(term_details.cited(mention) for mention in page.mentions))
    if page and not page.rejected:
        with suggesting, explaining():
            _suggestions(term, page)


def _page(term: str) -> lexigraph.TermPage | None:
    try:
        return workspace().show(term, term_details.FIRST_SHOWN)
    except lexigraph.UnknownWord:
        return None


def _decide(decision: Callable[[], None], then: str | None) -> None:
    """Save it, and show the term `then`."""
    with explaining(), st.spinner("Saving"):
        decision()
        st.query_params["term"] = then or ""
        st.rerun()


def _buttons(term: str, page: lexigraph.TermPage | None, following: str | None) -> None:
    is_rejected = bool(page and page.rejected)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(text.tag("div", links.to_word(term), style="open-term"))
        label = "Bring it back" if is_rejected else "Reject"
        hint = "A rejected term is in no list, tag or answer."
        asked = writable() and st.button(label, help=hint, key="reject")
        if st.button("Next term", icon=":material/arrow_forward:", disabled=following is None):
            st.query_params["term"] = following or ""
            st.rerun()
    if asked:
        _decide(partial(decisions.reject, term, undo=is_rejected), term if is_rejected else following)


def _meaning(page: lexigraph.TermPage | None) -> None:
    if page is None:
        st.caption("No document or source has this term yet.")
        return
    glosses = [html(concept.gloss) for concept in page.concepts if concept.gloss]
    meanings = [text.credited(found.text, found.source, found.url) for found in page.definitions] or glosses
    names = [name for concept in page.concepts[:1] for name in concept.names if name != page.term]
    parents = [links.to_concept(parent) for concept in page.concepts[:1] for parent in concept.parents]
    shown = text.numbered(meanings[: term_details.FIRST_SHOWN]) if meanings else note("No source defines it yet.")
    st.html(html(shown, term_details.fact("Also called", names), term_details.fact("A kind of", parents)))


def _suggestions(term: str, page: lexigraph.TermPage) -> None:
    """They are kept while the term is open, since one that has a meaning would get no more."""
    state = st.session_state
    if state.get("suggested", ("",))[0] != term:
        with st.spinner("Looking for suggestions"), answering:
            state.suggested = (term, workspace().show(term, 1, suggest=True).suggestions)
    suggestions = state.suggested[1]
    accepted: set[str | None] = {found.text for found in page.definitions}
    accepted |= {name for concept in page.concepts for name in (concept.name, *(one.name for one in concept.parents))}
    rows: list[tuple[Html, Callable[[], None], str | None]] = []
    for one in (one for one in suggestions.definitions if one.text not in accepted):
        place = links.to_document(one.document or "", one.document_id, one.place) if one.document_id else ""
        rows.append(
            (
                html(note("Definition: "), one.text, " ", note(place)),
                partial(decisions.define, term, one.text),
                one.text,
            )
        )
    for label, matches, accept in (
        ("Another name of: ", suggestions.same_as, decisions.add_synonym),
        ("A kind of: ", suggestions.parents, decisions.add_parent),
    ):
        for match in matches[:_LINKS_SUGGESTED]:
            if match.score >= _LEAST_CHANCE and match.name not in accepted:
                line = html(note(label), links.to_word(match.concept, match.name), note(f" {match.score:.0%} likely"))
                rows.append((line, partial(accept, term, match.name), None))
    if rows:
        text.heading("Suggestions")
    for line, decision, editable in rows:
        _suggestion(term, line, decision, editable)


def _suggestion(term: str, line: Html, decision: Callable[[], None], editable: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.html(text.tag("div", line, style="fact"))
        if writable() and editable:
            draft = {_draft_key(term): editable}
            st.button("Edit", key=f"edit {line}", type="tertiary", on_click=st.session_state.update, args=(draft,))
        asked = writable() and st.button("Accept", key=f"accept {line}")
    if asked:
        _decide(decision, term)


def _draft_key(term: str, field: str = "definition") -> str:
    """A draft belongs to its term, and a saved one is gone."""
    return f"{field} of {term} after {st.session_state.get('saves', {}).get(term, 0)}"


def _own_words(term: str) -> None:
    definition = st.text_area("Definition", height=80, max_chars=5_000, **kept(_draft_key(term)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        synonym = st.text_input("Another name", max_chars=200, **kept(_draft_key(term, "synonym"))).strip()
        parent = st.text_input("A kind of", max_chars=200, **kept(_draft_key(term, "parent"))).strip()
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = st.button("Define", type="primary")
        replace = st.checkbox("In place of my earlier ones", key=_draft_key(term, "tick"))

    def save() -> None:
        if definition.strip() or not (synonym or parent):
            decisions.define(term, definition, replace)
        if synonym:
            decisions.add_synonym(synonym, term)
        if parent:
            decisions.add_parent(term, parent)
        saves = st.session_state.setdefault("saves", {})
        saves[term] = saves.get(term, 0) + 1

    if asked:
        _decide(save, term)
