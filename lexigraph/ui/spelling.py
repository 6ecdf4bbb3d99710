"""What the two search boxes share: the graph's spelling of what was typed, and suggestions to click."""

import streamlit as st

import lexigraph
from lexigraph.ui import text
from lexigraph.ui.shared import workspace

_SUGGESTED = 8


def in_the_graph(typed: str) -> str | None:
    try:
        return workspace().spelling(typed)
    except lexigraph.UnknownWord:
        return None


def suggestions(typed: str) -> list[str]:
    return [word for word in workspace().suggest(typed, _SUGGESTED) if word != typed]


def offer(words: list[str], field: str) -> None:
    """A click on one of the words puts it in the text field with that key."""
    key = f"suggestion for {field}"

    def choose() -> None:
        st.session_state[field] = st.session_state[key] or ""
        st.session_state[key] = None

    st.pills(
        "Suggestions",
        words,
        format_func=text.literal,
        key=key,
        on_change=choose,
        label_visibility="collapsed",
        wrap=False,
    )
