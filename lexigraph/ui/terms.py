"""Terms: a corpus's terms and abbreviations, which of them lack a definition, and a form to give one."""

from collections.abc import Callable
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import links, term_details, text
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import (
    READ_ONLY,
    NextStep,
    explaining,
    filled_status,
    kept,
    names_of,
    version,
    workspace,
    writable,
)

Row = dict[str, Any]
_ALL = "All corpora"
_NONE = "none"
_HEIGHT = 560
_TERM_COLUMNS = ("Term", "Mentions", "Documents", "Score", "Meaning", "Other spellings", "Concepts")
_ABBREVIATION_COLUMNS = ("Short form", "Long form", "Times defined", "Meaning")
_HELP = {
    "Term": st.column_config.TextColumn(width=240),
    "Other spellings": st.column_config.TextColumn(width=200),
    "Score": st.column_config.NumberColumn(format="%.2f", help="How typical of the corpus it is, from 0 to 1."),
    "Meaning": st.column_config.TextColumn(
        width=105, help="It has a definition, or only names a concept, or has neither."
    ),
}


def show() -> None:
    text.title("Terms")
    status = filled_status()
    corpora = names_of(status, "corpus")
    if not corpora:
        raise NextStep("Terms come from a corpus, and there is none yet. Add documents on the Data page.", "data")
    if any("matched_with" not in source.details for source in status.sources if source.kind == "corpus"):
        with explaining():
            raise NextStep("An older corpus has no terms yet. “Update” on the Data page finds them.", "data")
    listing, side = st.columns([2, 1], gap="large")
    with listing:
        chosen = _listing(corpora, version(status))
    with side, explaining():
        _side(chosen)


def _listing(corpora: list[str], graph_version: int) -> str | None:
    """Show the table, and return the term of the selected row."""
    lists: dict[str, tuple[Callable[..., list[Row]], tuple[str, ...]]] = {
        "Terms": (_terms, _TERM_COLUMNS),
        "Abbreviations": (_abbreviations, _ABBREVIATION_COLUMNS),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        hidden: dict[str, Any] = {"label_visibility": "collapsed"}
        name = st.segmented_control("List", list(lists), default="Terms", required=True, **hidden, **kept("list"))
        corpus = None
        if len(corpora) > 1:
            corpus = st.selectbox("Corpus", corpora, None, placeholder=_ALL, width=180, **hidden, **kept("corpus"))
        wanted = st.text_input("Find", type="search", live="300ms", placeholder="Find", **hidden, **kept("find"))
        only_undefined = st.toggle("Only those without a meaning", **kept("undefined"))
    read, columns = lists[name]
    every_row = read(corpus, graph_version)
    rows = [row for row in every_row if wanted.strip().casefold() in _searched(row)]
    if only_undefined:
        rows = [row for row in rows if row["Meaning"] == _NONE]

    with st.container(horizontal=True, vertical_alignment="center"):
        data = lexigraph.as_csv(rows, columns)
        st.download_button("Download CSV", data, f"{name.lower()}.csv", on_click="ignore", icon=":material/download:")
        lacking = sum(row["Meaning"] == _NONE for row in every_row)
        total = counted(len(every_row), name.lower().removesuffix("s"))
        st.caption(f"{total}, {lacking:,} with no definition and no concept. The table has {len(rows):,}.")
    if not rows:
        return None
    key = f"table {(name, corpus, wanted, only_undefined, graph_version)}"  # A selection is a row's place.
    table = {column: [row[column] for row in rows] for column in columns}
    event = st.dataframe(
        table, height=_HEIGHT, column_config=_HELP, key=key, on_select="rerun", selection_mode="single-cell"
    )
    for at, _ in event.selection.cells:
        return rows[at].get("Term") or rows[at]["Long form"]
    return None


def _searched(row: Row) -> str:
    return "\n".join(value for name, value in row.items() if isinstance(value, str) and name != "Meaning").casefold()


@st.cache_resource(max_entries=4, show_spinner="Listing the terms")
def _terms(corpus: str | None, graph_version: int) -> list[Row]:
    rows = []
    for term in workspace().terms(corpus):
        meaning = "concept only" if term.concepts else _NONE
        values = [term.term, term.count, term.documents, term.score, "defined" if term.defined else meaning]
        rows.append(dict(zip(_TERM_COLUMNS, [*values, "; ".join(term.variants), " ".join(term.concepts)], strict=True)))
    return rows


@st.cache_resource(max_entries=4, show_spinner=False)
def _abbreviations(corpus: str | None, graph_version: int) -> list[Row]:
    meanings: dict[str, str] = {}
    for row in _terms(corpus, graph_version):
        meanings |= {
            spelling.casefold(): row["Meaning"] for spelling in [row["Term"], *row["Other spellings"].split("; ")]
        }
    rows = []
    for pair in workspace().abbreviations(corpus):
        values = [pair.short, pair.long, pair.count, meanings.get(pair.long.casefold(), _NONE)]
        rows.append(dict(zip(_ABBREVIATION_COLUMNS, values, strict=True)))
    return rows


def _side(chosen: str | None) -> None:
    state = st.session_state
    if chosen and chosen != state.get("chosen term"):
        state["term to define"] = chosen
    state["chosen term"] = chosen
    if saved := state.pop("defined", None):
        state["new definition"] = ""
        st.success(text.message(f"Defined `{saved}`, in the source `my-definitions`."))
    hint = "Click a row, or type one"
    term = st.text_input("Term", placeholder=hint, max_chars=200, **kept("term to define")).strip()
    if writable():
        _define(term)
    else:
        st.caption(READ_ONLY)
    if term:
        _about(term)


def _define(term: str) -> None:
    definition = st.text_area("Definition", height=90, max_chars=5_000, **kept("new definition"))
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = st.button("Define", type="primary")
        replace = st.checkbox("In place of my earlier ones", key=f"replace {st.session_state.get('saves', 0)} {term}")
    if asked:
        with explaining(), st.spinner("Saving"):
            workspace().define(term, definition, replace=replace)
            st.session_state.defined = term
            st.session_state.saves = st.session_state.get("saves", 0) + 1  # The tick holds for one term, once.
            st.rerun()


def _about(term: str) -> None:
    try:
        page = workspace().show(term, term_details.FIRST_SHOWN)
    except lexigraph.UnknownWord:
        st.caption("No document or source has this term yet.")
        return
    st.html(links.to_word(page.term, f"Open “{page.term}” in Explore"))
    if page.definitions:
        text.heading("Meaning")
        shown = page.definitions[: term_details.FIRST_SHOWN]
        st.html(text.numbered(text.credited(found.text, found.source, found.url) for found in shown))
    if page.mentions:
        text.heading("In the documents")
        st.html(text.numbered(term_details.cited(mention) for mention in page.mentions))
