"""Impute: one word with its neighbours, evidence and map, or a list as a file."""

import streamlit as st

import lexigraph
from lexigraph.ui import charts, impute_list, links, look_up, text
from lexigraph.ui.citations import cite
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import answering, choose_run, explaining, kept, workspace

NEIGHBOURS = 12
SHOWN_EVIDENCE = 6
_MOST_EVIDENCE = 30
_TABS = ("One word", "A list")


def show() -> None:
    text.title("Impute a vector")
    run = choose_run("kg2vec")
    tab = st.segmented_control(
        "Words", _TABS, default=_TABS[0], required=True, label_visibility="collapsed", **kept("one or many")
    )
    with explaining():
        if tab == _TABS[0]:
            _one_word(run)
        else:
            impute_list.show(run)


def _one_word(run: lexigraph.Run) -> None:
    first, second, third, right = st.columns([2, 4, 3, 1], vertical_alignment="bottom")
    word = first.text_input("Word", placeholder="snorfle", max_chars=200, **kept("word to impute")).strip()
    hint = "a small dog with long ears"
    second.text_input("Definition (optional)", placeholder=hint, max_chars=5_000, **kept("definition"))
    third.text_input("Example sentence (optional)", max_chars=5_000, **kept("example sentence"))
    right.button("Impute", type="primary", width="stretch")  # Leaving a field sends it, and this is somewhere to click.
    with st.container():
        look_up.show(word)
    if not word:
        st.caption("A word that the vector table lacks gets a vector from its definitions, sentences and spelling.")
        return
    with st.spinner("Imputing"), answering:
        model = workspace().kg2vec(run.name)
        request = impute_list.request_for(word, model)
        answer = model.impute(word, request.definition, request.examples, top=NEIGHBOURS)
        near = model.vectors([neighbor.word for neighbor in answer.neighbors], refine=False).vectors
    if answer.message:
        st.info(text.message(answer.message))
    if answer.vector is None:
        return
    impute_list.offer_download([answer], "Download the vector")
    neighbors, space, evidence = st.columns([3, 4, 5], gap="large")
    with neighbors:
        st.subheader("Nearest words")
        text.bars([(links.to_word(neighbor.word), neighbor.similarity) for neighbor in answer.neighbors])
        if answer.terms:
            st.subheader("Your nearest terms")
            text.bars([(links.to_word(term.word), term.similarity) for term in answer.terms])
    with space:
        st.subheader("Map")
        charts.word_map([word, *(neighbor.word for neighbor in answer.neighbors)], [answer.vector, *near])
    with evidence:
        st.subheader("Evidence")
        _evidence(answer)


def _evidence(answer: lexigraph.Imputation) -> None:
    if answer.confidence is not None:
        st.progress(answer.confidence, f"Confidence: **{text.percent(answer.confidence)}**")
        st.caption("The chance that the word's true vector is among the 10 nearest.")
    items = answer.evidence[:_MOST_EVIDENCE]
    if not items:
        st.caption("None was needed.")
        return
    lines = []
    for item in items:
        word = links.to_word(item.word)
        cited = cite(item)
        about = text.note(f" {item.kind}, {text.percent(item.weight)} ")
        lines.append(text.html(word, about, text.tag("div", cited, style="fact") if cited != word else ""))
    parts = [text.numbered(lines[:SHOWN_EVIDENCE])]
    if rest := lines[SHOWN_EVIDENCE:]:
        parts.append(text.folded(counted(len(rest), "more item"), text.numbered(rest, SHOWN_EVIDENCE + 1)))
    st.html(text.html(*parts))
