"""Fill a mask, beside the base model."""

import streamlit as st

from lexigraph.ui.shared import literal, workspace


def show() -> None:
    st.title("Fill the mask")
    text = st.text_input("Sentence", "A [MASK] is a young dog.")
    with st.spinner("Predicting"):
        model = workspace().mgbert()
        answers = {"With the graph": model.fill(text, 8), "Base model": model.fill(text, 8, baseline=True)}
    for column, (title, answer) in zip(st.columns(2, gap="large"), answers.items(), strict=True):
        column.subheader(title)
        for prediction in answer.predictions:
            column.progress(prediction.probability, literal(f"{prediction.word} ({prediction.probability:.1%})"))
