"""Impute a word's vector."""

from dataclasses import asdict

import streamlit as st

from lexigraph.ui.shared import literal, workspace


def show() -> None:
    st.title("Impute")
    with st.form("impute", border=False):
        word = st.text_input("Word", placeholder="snorfle").strip()
        definition = st.text_input("Definition (optional)", placeholder="a small dog with long ears").strip()
        st.form_submit_button("Impute", type="primary")
    if not word:
        return
    with st.spinner("Imputing"):
        answer = workspace().kg2vec().impute(word, definition or None)
    if answer.message:
        st.info(literal(answer.message))
    if answer.vector is None:
        return
    if answer.confidence is not None:
        st.metric("Confidence", f"{answer.confidence:.0%}", help="The chance that the true vector is in the top 10.")
    left, right = st.columns(2, gap="large")
    left.subheader("Nearest known words")
    for near in answer.neighbors:
        left.progress(min(max(near.similarity, 0.0), 1.0), literal(f"{near.word} ({near.similarity:.2f})"))
    if answer.evidence:
        right.subheader("Evidence")
        right.dataframe([asdict(item) for item in answer.evidence], hide_index=True)
