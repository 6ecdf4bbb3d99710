"""Search: the passages, definitions and facts that fit some words. A passage opens its document at that place."""

import streamlit as st

import lexigraph
from lexigraph.ui import links, text
from lexigraph.ui.shared import filled_status, kept, next_steps, workspace
from lexigraph.ui.text import Html, html, note, tag

RESULTS = 10


def show() -> None:
    text.title("Search")
    filled_status()
    hint = "Some words, or a question"
    typed = st.text_input(
        "Search for", type="search", placeholder=hint, max_chars=1_000, label_visibility="collapsed", **kept("search")
    ).strip()
    if not typed:
        st.caption("It finds passages, definitions and facts, under any of a thing's names.")
        return
    with st.spinner("Searching"):
        found = workspace().search(typed, RESULTS)
    if not found:
        st.info("No source has any of those words. Try others, or add sources.")
        next_steps(data="Add sources")
        return
    st.html(html(*map(_result, found)))


def _result(result: lexigraph.SearchResult) -> Html:
    headings = result.heading.split(" > ") if result.heading else []
    title = " › ".join(headings) or result.document
    if result.document_id:
        link = links.to_document(title, result.document_id, result.place)
    else:
        link = links.to_word(headings[-1], title) if headings else html(title)
    origin = result.document if result.document_id else f"a {result.kind} from {result.document}"
    body = result.text.removeprefix("".join(f"{heading}: " for heading in headings))
    return tag("div", tag("div", link, " ", note(origin)), tag("div", body, style="fact"), style="result")
