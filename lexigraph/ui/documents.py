"""Documents: one of a corpus, or a pasted text, with its terms marked. A click on a term opens it in Explore."""

from collections import Counter

import streamlit as st

import lexigraph
from lexigraph.ui import links, text
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import filled_status, kept, pages, workspace
from lexigraph.ui.text import Html, html, tag

LONGEST_PASTE = 200_000
_PAGE_CHARACTERS = 12_000
"""About four printed pages. A book with every term a link would take a browser many seconds."""
_DOCUMENTS_LISTED = 20
_TERMS_LISTED = 25
_SPLITS = {"train": "", "dev": "held out as dev text", "test": "held out as test text"}


def show() -> None:
    filled_status()
    if name := st.query_params.get("name"):
        place = st.query_params.get("at", "")
        _document(name, int(place) if place.isdecimal() and len(place) < 10 else None)
        return
    text.title("Documents")
    pasting, listing = st.columns([3, 2], gap="large")
    with pasting:
        _pasted()
    with listing:
        _index()


def _pasted() -> None:
    st.subheader("Mark your own text")
    hint = "Paste any text. It is not stored."
    pasted = st.text_area("Text", placeholder=hint, height=160, max_chars=LONGEST_PASTE, **kept("pasted text"))
    st.button("Mark the terms", type="primary")  # Leaving the field sends the text, and this is somewhere to click.
    if pasted.strip():
        with st.spinner("Marking"):
            _marked(workspace().annotate(pasted), "pasted")


def _index() -> None:
    st.subheader("Open a document")
    wanted = st.text_input("Name or title", type="search", live="300ms", **kept("document filter")).strip().casefold()
    found = [one for one in workspace().documents() if wanted in f"{one.name} {one.title or ''}".casefold()]
    rows = []
    for document in found[:_DOCUMENTS_LISTED]:
        name = links.to_document(document.name, document.id)
        rows.append({"document": name, "title": document.title, "corpus": document.source})
    shown = f" These are the first {len(rows)}." if len(rows) < len(found) else ""
    st.caption(f"{counted(len(found), 'document')}.{shown}")
    if rows:
        text.table(rows)


def _document(name: str, place: int | None) -> None:
    namesakes = workspace().documents(name)
    if not namesakes:
        st.info(text.message(f"No corpus has a document called `{name}`. It may have been removed."))
        st.page_link(pages()["documents"], label="See all documents", icon=":material/arrow_forward:")
        return
    document = namesakes[0]
    if len(namesakes) > 1:
        label = f"{len(namesakes):,} documents have this name"
        document = st.selectbox(label, namesakes, format_func=lambda one: one.id, width=360)
    sentences = workspace().sentences_of(document)
    text.title(document.title or document.name)
    facts = [document.name, document.source, counted(len(sentences), "sentence"), _SPLITS.get(document.split)]
    st.caption(text.literal(" · ".join(filter(None, facts))))
    with st.spinner("Marking"):
        annotated = workspace().annotate(" ".join(sentences))
    body, terms = st.columns([3, 1], gap="large")
    with body:
        _marked(annotated, f"{document.id} {place}", _characters_of(place, sentences))
    with terms:
        commonest = Counter(mention.term for mention in annotated.mentions).most_common(_TERMS_LISTED)
        text.table([{"term": links.to_word(term), "mentions": count} for term, count in commonest])


def _characters_of(place: int | None, sentences: list[str]) -> range:
    """Where one of the sentences stands, once they are joined."""
    if place is None or place >= len(sentences):
        return range(0)
    start = sum(map(len, sentences[:place])) + place
    return range(start, start + len(sentences[place]))


def _marked(annotated: lexigraph.Annotated, key: str, cited: range = range(0)) -> None:
    """A long text has pages, and opens at the one with the cited sentence."""
    starts = _page_starts(annotated)
    page = 1
    if len(starts) > 1:
        first = sum(start <= cited.start for start in starts)
        page = st.pagination(len(starts), default=first, key=f"page of {key}")
    start, end = [*starts, len(annotated.text)][page - 1 : page + 1]
    lit_from = min(max(cited.start, start), end)
    lit_to = min(max(cited.stop, start), end)
    lit = tag("mark", _with_links(annotated, lit_from, lit_to)) if lit_from < lit_to else ""
    body = [_with_links(annotated, start, lit_from), lit, _with_links(annotated, lit_to, end)]
    st.html(tag("div", *body, style="text"))
    if annotated.mentions:
        text.legend({"Names a concept": text.BLUE, "Another term": text.ORANGE})
    else:
        st.caption("The text has none of the workspace's terms.")


def _page_starts(annotated: lexigraph.Annotated) -> list[int]:
    """A page ends with a sentence if one ends soon."""
    starts = [0]
    while (full := starts[-1] + _PAGE_CHARACTERS) + _PAGE_CHARACTERS // 10 < len(annotated.text):
        stop = annotated.text.find(". ", full, full + _PAGE_CHARACTERS // 10)
        starts.append(stop + 2 if stop >= 0 else full)
    return starts


def _with_links(annotated: lexigraph.Annotated, start: int, end: int) -> Html:
    parts: list[str] = []
    done = start
    for mention in annotated.mentions:
        if mention.start >= start and mention.end <= end:
            spelled = annotated.text[mention.start : mention.end]
            # A short form leads to what it means here, which need not be what it usually means.
            link = links.to_word(mention.long_form or mention.term, spelled, hint=mention.long_form or "")
            parts += [
                annotated.text[done : mention.start],
                tag("span", link, style="named" if mention.concepts else ""),
            ]
            done = mention.end
    return html(*parts, annotated.text[done:end])
