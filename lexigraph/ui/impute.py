"""Impute: one word with its neighbours, evidence and map, or a list as a file."""

from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import charts, impute_list, links, look_up, text
from lexigraph.ui.citations import cite
from lexigraph.ui.impute_list import Choice
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import answering, choose_run, explaining, filled_status, kept, workspace

NEIGHBOURS = 12
SHOWN_EVIDENCE = 6
_MOST_EVIDENCE = 30
_LONGEST_NAME = 6  # In words.
_KINDS = {"overlap": "similar definition", "context": "its sentences", "corpus": "related term", "part": "part of it"}
_TABS = ("One word", "A list")
_SPACES = {"table": "Your vector table's space", "field": "The field's own space"}
_TYPED = ("definition", "example sentence")


def show() -> None:
    text.title("Impute a vector")
    look_up.collect()
    hidden: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
    with st.container(horizontal=True):
        tab = st.segmented_control("Words", _TABS, default=_TABS[0], **hidden, **kept("one or many"))
        space = "field"
        if any(run.kind == "kg2vec" for run in filled_status().runs):
            space = st.segmented_control(
                "Space", _SPACES, default="table", format_func=_SPACES.__getitem__, **hidden, **kept("space")
            )
    choice = Choice(space, choose_run("kg2vec").name if space == "table" else None)
    with explaining():
        if tab == _TABS[0]:
            _one_word(choice)
        else:
            impute_list.show(choice)


def _follow_the_word() -> None:
    """What was typed for one word stays with it, and comes back with it."""
    state = st.session_state
    word = state.get("word to impute", "").strip()
    typed_for = state.setdefault("typed for", {})
    last = state.get("last word to impute")
    if last and last != word:
        for key in _TYPED:
            if state.get(key, "") == typed_for[last][key]:  # Otherwise it came together with the new word.
                state[key] = typed_for.get(word, {}).get(key, "")
    typed_for[word] = {key: state.get(key, "") for key in _TYPED}
    state["last word to impute"] = word


def _one_word(choice: Choice) -> None:
    _follow_the_word()
    first, second, third, right = st.columns([2, 4, 3, 1], vertical_alignment="bottom")
    word = first.text_input("Word", placeholder="snorfle", max_chars=200, **kept("word to impute")).strip()
    hint = "a small dog with long ears"
    second.text_input("Definition (optional)", placeholder=hint, max_chars=5_000, **kept("definition"))
    third.text_input("Example sentence (optional)", max_chars=5_000, **kept("example sentence"))
    right.button("Impute", type="primary", width="stretch")  # Leaving a field sends it, and this is somewhere to click.
    with st.container():
        look_up.show(word)
    if not word:
        st.caption("Any word or phrase gets a vector from its definitions, its sentences and its spelling.")
        return
    with st.spinner("Imputing"), answering:
        model = workspace().imputer(*choice)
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
        st.subheader("Nearest words" if choice.space == "table" else "Your nearest terms")
        st.caption("Each number is a similarity, where 1 is the same meaning.")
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
        st.caption(impute_list.CONFIDENCE)
    items = answer.evidence[:_MOST_EVIDENCE]
    if not items:
        st.caption("None was needed.")
        return
    st.caption("Each percentage below is that item's share of the vector.")
    lines = []
    for item in items:
        is_a_text = len(item.word.split()) > _LONGEST_NAME or ": " in item.word
        word = text.html(item.word) if is_a_text else links.to_word(item.word)
        about = text.note(f" {_KINDS.get(item.kind, item.kind)}, {text.percent(item.weight)} ")
        lines.append(
            text.html(word, about, text.tag("div", cite(item), style="fact") if item.sentence or item.path else "")
        )
    parts = [text.numbered(lines[:SHOWN_EVIDENCE])]
    if rest := lines[SHOWN_EVIDENCE:]:
        parts.append(text.folded(counted(len(rest), "more item"), text.numbered(rest, SHOWN_EVIDENCE + 1)))
    st.html(text.html(*parts))
