"""Fill: one answer to a question or a gap, with the passage that states it. The scores are a click away."""

import streamlit as st

import lexigraph
from lexigraph.ui import fill_details, text, word_list
from lexigraph.ui.citations import cite
from lexigraph.ui.shared import answering, choose_run, filled_status, kept, names_of, next_steps, version, workspace
from lexigraph.ui.text import html, note, tag
from lexigraph.ui.wording import LABELS

DEMO_EXAMPLES = ("A [MASK] is a young dog.", "A robin is a [MASK].", "What is the opposite of brave?")
TOP = 8
LONGEST_TEXT = 5_000
_OWN_EXAMPLES = 3
_LONGEST_EXAMPLE = 90
_CITED = 2
_GUESSES = {
    "predicted": "The likeliest answer, which no source clearly states",
    "guess": "A language model's guess, which nothing in your sources supports",
}


def show() -> None:
    text.title("Ask a question, or fill a gap")
    status = filled_status()
    run = choose_run("mgbert") if any(run.kind == "mgbert" for run in status.runs) else None
    left, right = st.columns([2, 1])
    hint = "A question, or a sentence with [MASK] or ___ for a gap"
    asked = left.text_input("Question or sentence", placeholder=hint, max_chars=LONGEST_TEXT, **kept("sentence"))
    listed = right.text_input(LABELS["candidates"], placeholder="Optional, with commas between", **kept("candidates"))
    if not asked.strip():
        _offer_examples(status)
        return
    with st.spinner("Reading your sources"):
        model = workspace().filler(run.name if run else None)
        candidates = list(dict.fromkeys(word_list.words_in(listed)))
        if unreadable := model.unreadable(candidates):
            names = ", ".join(f"`{word[:40]}`" for word in unreadable)
            st.warning(text.message(f"Left out, as too long or with signs that the model cannot read: {names}."))
        candidates = [word for word in candidates if word not in unreadable]
        with answering:
            filled = model.fill(asked, len(candidates) or TOP, candidates=candidates or None)
    if filled.note:
        st.info(text.message(filled.note))
    if filled.predictions:
        if candidates:
            _compared(filled.predictions)
        else:
            _lead(asked, filled.predictions[0])
        details = st.expander("Other answers, scores and the base model", key="details", on_change="rerun")
        if details.open:
            with details:
                fill_details.show(model, filled, candidates or None)
    if filled.note:
        st.session_state["search"] = lexigraph.MASK.sub("", asked)[:1_000]
        next_steps(search="Search for related passages", data="Add sources")


def _lead(asked: str, best: lexigraph.Prediction) -> None:
    is_stated = best.basis == "stated"
    label = "Your sources state" if is_stated else _GUESSES[best.basis]
    quoted = [reason for reason in best.evidence if (reason.sentence or reason.path) and reason.effect >= 0]
    parts = [tag("div", note(label)), tag("div", fill_details.phrase(asked, best), style="phrase")]
    for reason in quoted[:_CITED]:
        parts.append(tag("blockquote", fill_details.gap_of(reason), cite(reason, *best.words, best.word)))
    st.html(tag("div", *parts, style="lead" if is_stated else "guess"))


def _compared(predictions: list[lexigraph.Prediction]) -> None:
    rows = []
    for prediction in predictions:
        share = prediction.share or 0
        figure = [tag("div", prediction.word, style="phrase"), text.bar(share, 1, text.BLUE, "")]
        stating = prediction.evidence[:1] if prediction.basis == "stated" else []
        cited = [html(note("Your sources state: "), cite(reason, prediction.word)) for reason in stating]
        cells = tag("div", text.percent(share), style="share"), tag("div", *figure, tag("div", *cited, style="fact"))
        rows.append(tag("div", *cells, style="candidate"))
    st.html(html(*rows))
    st.caption("Each percentage is how well a candidate fits, as its share of all those that you gave.")


def _offer_examples(status: lexigraph.Status) -> None:
    def use_example() -> None:
        state = st.session_state
        state.update(sentence=state.example or "", candidates="", example=None)

    corpora = names_of(status, "corpus")
    if examples := _examples(corpora[-1], version(status)) if corpora else ():
        st.pills("Try one", examples, format_func=text.literal, key="example", on_change=use_example)


@st.cache_resource(max_entries=8, show_spinner=False)
def _examples(corpus: str, graph_version: int) -> tuple[str, ...]:
    """Short sentences of the corpus, each without one of its best terms. WordNet has examples of its own."""
    if corpus == "wordnet-examples":
        return DEMO_EXAMPLES
    found = []
    for term in workspace().terms(corpus, 4 * _OWN_EXAMPLES):
        for mention in workspace().mentions(term.term, 50, corpus=corpus):
            if _LONGEST_EXAMPLE / 2 <= len(mention.sentence) <= _LONGEST_EXAMPLE and mention.sentence.endswith("."):
                found.append(f"{mention.sentence[: mention.start]}[MASK]{mention.sentence[mention.end :]}")
                break
        if len(found) == _OWN_EXAMPLES:
            break
    return tuple(dict.fromkeys(found))
