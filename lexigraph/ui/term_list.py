"""The list of a corpus's terms or abbreviations: searched, sorted and downloaded alike."""

from collections.abc import Callable
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import links, text
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import kept, page_of, workspace

Row = dict[str, Any]
NONE = "none"
_DEFINED = "defined"
_ROWS_A_PAGE = 20
_TERM_COLUMNS = ("Term", "Mentions", "Documents", "Score", "Meaning", "Other spellings", "Concepts")
_ABBREVIATION_COLUMNS = ("Short form", "Long form", "Times defined", "Meaning")
_ONLY_IN_THE_FILE = ("Score", "Other spellings", "Concepts")
_ORDERS: dict[str, Callable[[Row], Any]] = {
    "Most typical first": lambda row: 0,
    "Most frequent first": lambda row: -(row.get("Mentions") or row.get("Times defined", 0)),
    "Most widespread first": lambda row: -row.get("Documents", 0),
    "A to Z": lambda row: text.searchable(row.get("Term") or row["Short form"]),
}


def show(corpora: list[str], graph_version: int) -> list[Row]:
    """Returns the rows of all pages, in their order."""
    lists = {"Terms": (_terms, _TERM_COLUMNS), "Abbreviations": (_abbreviations, _ABBREVIATION_COLUMNS)}
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.segmented_control("List", list(lists), default="Terms", required=True, **hidden, **kept("list"))
        corpus = None
        if len(corpora) > 1:
            corpus = st.selectbox("Corpus", corpora, None, placeholder="All corpora", **hidden, **kept("corpus"))
        wanted = st.text_input("Find", type="search", live="300ms", placeholder="Find", **hidden, **kept("find"))
    with st.container(horizontal=True, vertical_alignment="center"):
        order = st.selectbox("Order", _ORDERS, width=210, **hidden, **kept("order"))
        only_undefined = st.toggle("Only those without a meaning", **kept("undefined"))
    read, columns = lists[name]
    every_row = read(corpus, graph_version)
    wanted = text.searchable(wanted)
    rows = [row for row in every_row if wanted in row["searched"] and (row["Meaning"] == NONE or not only_undefined)]
    rows.sort(key=_ORDERS[order])

    lacking = sum(row["Meaning"] == NONE for row in every_row)
    total = counted(len(every_row), name.lower().removesuffix("s"))
    st.caption(f"{total}, {lacking:,} with no definition and no concept. The list has {len(rows):,}.")
    table = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = page_of(
            len(rows), _ROWS_A_PAGE, f"page of {(name, corpus, wanted, order, -(-len(rows) // _ROWS_A_PAGE))}"
        )
        st.download_button(
            "Download this list",
            lambda: lexigraph.as_csv([{column: row[column] for column in columns} for row in rows], columns),
            f"{name.lower()}.csv",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    if rows:
        with table:
            text.table([_on_screen(row, columns) for row in rows[shown]])
    return rows


def term_of(row: Row) -> str:
    return row.get("Term") or row["Long form"]


def _on_screen(row: Row, columns: tuple[str, ...]) -> Row:
    shown = {column: row[column] for column in columns if column not in _ONLY_IN_THE_FILE}
    return shown | {columns[0]: links.to_review(term_of(row), row[columns[0]])}


@st.cache_resource(max_entries=4, show_spinner="Listing the terms")
def _terms(corpus: str | None, graph_version: int) -> list[Row]:
    rows = []
    for term in workspace().terms(corpus):
        meaning = _DEFINED if term.defined else "concept only" if term.concepts else NONE
        spellings = "; ".join(term.variants)
        values = [term.term, term.count, term.documents, term.score, meaning, spellings, " ".join(term.concepts)]
        searched = text.searchable(f"{term.term}\n{spellings}")
        rows.append(dict(zip(_TERM_COLUMNS, values, strict=True)) | {"searched": searched})
    return rows


@st.cache_resource(max_entries=4, show_spinner=False)
def _abbreviations(corpus: str | None, graph_version: int) -> list[Row]:
    """A pair has the meaning of either form. A form may be defined although it is too rare to be a term."""
    meanings: dict[str, str] = {}
    for row in (row for row in _terms(corpus, graph_version) if row["Meaning"] != NONE):
        meanings |= {name.casefold(): row["Meaning"] for name in [row["Term"], *row["Other spellings"].split("; ")]}
    defined = [entry for entry in workspace().glossary() if entry.definition]
    names = {name.casefold() for entry in defined for name in (entry.term, *entry.synonyms, *entry.variants)}
    rows = []
    for pair in workspace().abbreviations(corpus):
        is_defined = not names.isdisjoint({pair.long.casefold(), pair.short.casefold()})
        values = [
            pair.short,
            pair.long,
            pair.count,
            _DEFINED if is_defined else meanings.get(pair.long.casefold(), NONE),
        ]
        searched = text.searchable(f"{pair.short}\n{pair.long}")
        rows.append(dict(zip(_ABBREVIATION_COLUMNS, values, strict=True)) | {"searched": searched})
    return rows
