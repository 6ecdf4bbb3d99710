"""Documents: one of a corpus, or a pasted text, with its concepts marked. A click on one opens it in Explore."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

import lexigraph
from lexigraph.ui import links, marked_text, text
from lexigraph.ui.marked_text import Sentence
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import filled_status, kept, page_of, version, workspace
from lexigraph.ui.text import tag

LONGEST_PASTE = 200_000
_SENTENCES_A_PAGE = 150
"""About six printed pages. A book with every term a link would take a browser many seconds."""
_DOCUMENTS_A_PAGE = 20
_TERMS_LISTED = 25


def show() -> None:
    status = filled_status()
    if name := st.query_params.get("name"):
        place = st.query_params.get("at", "")
        st.html(tag("a", "← All documents", style="link", href="./documents"))
        _document(name, int(place) if place.isdecimal() and len(place) < 10 else None)
        return
    text.title("Documents")
    listing, pasting = st.columns(2, gap="large")
    with listing:
        _index(version(status))
    with pasting:
        _pasted()


def _pasted() -> None:
    st.subheader("Mark your own text")
    hint = "Paste any text. It is not stored."
    pasted = st.text_area("Text", placeholder=hint, height=160, max_chars=LONGEST_PASTE, **kept("pasted text"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Mark it", type="primary")  # Leaving the field sends the text, and this is somewhere to click.
        only_concepts = _only_concepts()
    if pasted.strip():
        with st.spinner("Marking"):
            lines = workspace().annotate(pasted, concepts=only_concepts)
        st.html(tag("div", tag("div", marked_text.with_links(lines), style="pasted"), style="text"))
        _key([lines], only_concepts)


def _only_concepts() -> bool:
    hint = "A concept is what a glossary or an ontology has. Other terms were found in your documents."
    return not st.toggle("Mark other terms too", help=hint, **kept("all terms"))


def _key(marked: Sequence[lexigraph.Annotated], only_concepts: bool) -> None:
    if any(one.mentions for one in marked):
        text.legend({"A concept": text.BLUE} | ({} if only_concepts else {"Another term": text.ORANGE}))
    else:
        st.caption(f"The text has none of the workspace's {'concepts' if only_concepts else 'terms'}.")


@st.cache_resource(max_entries=1, show_spinner=False)
def _searchable(graph_version: int) -> list[tuple[str, lexigraph.Document]]:
    return [(text.searchable(f"{one.name} {one.title or ''}"), one) for one in workspace().documents()]


def _index(graph_version: int) -> None:
    st.subheader("Open a document")
    wanted = text.searchable(st.text_input("Name or title", type="search", live="300ms", **kept("document filter")))
    found = [one for words, one in _searchable(graph_version) if wanted in words]
    st.caption(f"{counted(len(found), 'document')}.")
    shown = found[page_of(len(found), _DOCUMENTS_A_PAGE, f"page of {len(found)} documents with {wanted}")]
    rows = [
        {"document": links.to_document(one.name, one.id), "title": one.title, "corpus": one.source} for one in shown
    ]
    if rows:
        text.table(rows)


def _document(name: str, place: int | None) -> None:
    namesakes = workspace().documents(name)
    if not namesakes:
        st.info(text.message(f"No corpus has a document called `{name}`. It may have been removed."))
        return
    document = namesakes[0]
    if len(namesakes) > 1:
        label = f"{len(namesakes):,} documents have this name"
        document = st.selectbox(label, namesakes, format_func=lambda one: one.id, width=360)
    text.title(document.title or document.name)
    with st.container(horizontal=True, vertical_alignment="center"):
        facts = [document.name, document.source, "held out as test text" if document.split == "test" else None]
        st.caption(text.literal(" · ".join(filter(None, facts))), width="content")
        only_concepts = _only_concepts()
    with st.spinner("Marking"):
        sentences = _sentences(document, place, only_concepts)
    body, terms = st.columns([3, 1], gap="large")
    with body:
        first = place if place is not None and place < len(sentences) else 0
        shown = page_of(len(sentences), _SENTENCES_A_PAGE, f"page of {document.id} {place}", first, is_kept=False)
        st.html(marked_text.as_a_document(sentences[shown]))
    with terms:
        _key([sentence.marked for sentence in sentences], only_concepts)
        meanings = (marked_text.meaning_of(one) for sentence in sentences for one in sentence.marked.mentions)
        if commonest := Counter(meanings).most_common(_TERMS_LISTED):
            text.table([{"term": links.to_word(term), "mentions": count} for term, count in commonest])


def _sentences(document: lexigraph.Document, cited: int | None, only_concepts: bool) -> list[Sentence]:
    blocks = enumerate(workspace().blocks_of(document))
    places = [(number, block.kind, block.level) for number, block in blocks for _ in block.sentences]
    marked = workspace().annotate_document(document, concepts=only_concepts)
    return [Sentence(one, *place, at == cited) for at, (one, place) in enumerate(zip(marked, places, strict=False))]
