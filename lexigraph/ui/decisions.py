"""The user's decisions about terms in this browser session, each with the way to take it back."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

import lexigraph
from lexigraph.ui import text
from lexigraph.ui.shared import explaining, workspace

_OWN_SOURCE = "my-definitions"


@dataclass(frozen=True)
class Decision:
    term: str
    sentence: str
    undo: Callable[[], object]


def made() -> list[Decision]:
    return st.session_state.setdefault("decisions", [])


def define(term: str, definition: str, replace: bool = False) -> None:
    earlier = _own_definitions(term)
    workspace().define(term, definition, replace=replace)

    def undo() -> None:
        now = _own_definitions(term)
        for dropped in (one for one in earlier if one not in now):
            workspace().define(term, dropped)
        if (added := " ".join(definition.split())) not in earlier:
            workspace().define(term, added, delete=True)

    made().append(Decision(term, f"Defined `{term}`.", undo))


def _own_definitions(term: str) -> list[str]:
    try:
        return [found.text for found in workspace().show(term, 1).definitions if found.source == _OWN_SOURCE]
    except lexigraph.UnknownWord:
        return []


def add_synonym(term: str, of: str) -> None:
    workspace().define(of, synonyms=term)
    said = f"`{term}` is now another name of `{of}`."
    made().append(Decision(term, said, lambda: workspace().define(of, synonyms=term, delete=True)))


def add_parent(term: str, parent: str) -> None:
    workspace().define(term, parents=parent)
    said = f"`{term}` is now a kind of `{parent}`."
    made().append(Decision(term, said, lambda: workspace().define(term, parents=parent, delete=True)))


def reject(term: str, undo: bool = False) -> None:
    workspace().reject(term, undo=undo)
    said = f"`{term}` is a term again." if undo else f"Rejected `{term}`. No list, tag or answer has it now."
    made().append(Decision(term, said, lambda: workspace().reject(term, undo=not undo)))


def offer_undo() -> None:
    if not made():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.success(text.message(made()[-1].sentence))
        asked = st.button("Undo", icon=":material/undo:")
    if asked:
        with explaining(), st.spinner("Undoing"):
            last = made().pop()
            last.undo()
            st.query_params["term"] = last.term
            st.rerun()
