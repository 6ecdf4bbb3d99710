"""Terms: a queue of a corpus's terms to define or reject, and the glossary that grows from it."""

import tempfile
from pathlib import Path

import streamlit as st

import lexigraph
from lexigraph.ui import decisions, links, term_details, term_list, term_review, text
from lexigraph.ui.shared import NextStep, explaining, filled_status, kept, names_of, version, workspace

_FORMATS = {
    "A spreadsheet (CSV)": ("csv", "glossary.csv"),
    "A thesaurus (SKOS)": ("skos", "glossary.ttl"),
    "Synonyms for Solr or Elasticsearch": ("synonyms", "synonyms.txt"),
    "Patterns for spaCy": ("spacy", "patterns.jsonl"),
}


def show() -> None:
    status = filled_status()
    with st.container(horizontal=True, vertical_alignment="center"):
        text.title("Terms")
        with st.popover("Download the glossary", icon=":material/download:"):
            _download(status)
    reviewing, listing = st.columns([5, 4], gap="large")
    rows = []
    with listing, explaining():
        if not (corpora := names_of(status, "corpus")):
            raise NextStep("Terms come from documents, and there are none yet. Add some on the Data page.", "data")
        rows = term_list.show(corpora, version(status))
        if rejected := workspace().reject():
            st.html(term_details.fact("Rejected", [links.to_review(term, term) for term in rejected]))
    with reviewing, explaining():
        _review(rows, version(status))


def _review(rows: list[term_list.Row], graph_version: int) -> None:
    """The address has the open term. Without one, that is the list's first with no meaning."""
    state = st.session_state

    def open_typed() -> None:
        st.query_params["term"] = " ".join(state["typed term"].split())
        state["typed term"] = ""

    terms = list(map(term_list.term_of, rows))
    waiting = [term for term, row in zip(terms, rows, strict=True) if row["Meaning"] == term_list.NONE]
    term = st.query_params.get("term", state.get("open term")) or next(iter(waiting), None)
    state["open term"] = st.query_params.get("term", state.get("open term"))
    hint = "Open another term, or add a new one"
    options = {"placeholder": hint, "max_chars": 200, "label_visibility": "collapsed"}
    st.text_input("Term", key="typed term", on_change=open_typed, **options)  # type: ignore[call-overload]
    with st.container():
        decisions.offer_undo()
    if not term:
        st.caption("Each term of the list has a meaning.")
        return
    later = set(terms[terms.index(term) + 1 :]) if term in terms else set()
    others = [other for other in waiting if other != term]
    following = next((other for other in others if other in later), others[0] if others else None)
    term_review.show(term, following, graph_version)


def _download(status: lexigraph.Status) -> None:
    chosen = st.radio("Format", list(_FORMATS), **kept("glossary format"))
    format, file_name = _FORMATS[chosen]
    opened = workspace()

    def as_file() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            opened.export(Path(folder, file_name), format)
            return Path(folder, file_name).read_bytes()

    has_entries = _has_entries(version(status))
    st.download_button(
        "Save the glossary", as_file, file_name, on_click="ignore", type="primary", disabled=not has_entries
    )
    if not has_entries:
        st.caption("It is empty so far. Define a term, or add a glossary on the Data page.")


@st.cache_resource(max_entries=1, show_spinner=False)
def _has_entries(graph_version: int) -> bool:
    return bool(workspace().glossary())
