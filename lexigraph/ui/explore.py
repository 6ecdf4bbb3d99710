"""Look up a word and see its neighbours."""

from dataclasses import asdict

import streamlit as st

from lexigraph.ui.shared import literal, workspace


def show() -> None:
    st.title("Explore")
    word = st.text_input("Word", placeholder="dog").strip()
    if not word:
        return
    definitions, neighbors = workspace().definitions(word), workspace().neighbors(word)
    left, right = st.columns([2, 3], gap="large")
    left.subheader("Definitions")
    for definition in definitions:
        left.text(definition.text)
        left.caption(literal(definition.source or ""))
    if not definitions:
        left.caption("The graph has no definition of this word.")
    right.subheader("Neighbours")
    right.dataframe([asdict(neighbor) for neighbor in neighbors], hide_index=True, height=560, placeholder="")
