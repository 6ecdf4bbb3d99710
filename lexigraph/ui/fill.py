"""Fill the mask: our answers beside the base model's, each with the sentences and paths behind it."""

import streamlit as st

import lexigraph
from lexigraph.ui import layouts, links, text
from lexigraph.ui.citations import cite
from lexigraph.ui.drawing import EDGE_COLORS, Drawing
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import answering, choose_run, filled_status, kept, trained_on, workspace
from lexigraph.ui.text import Html, html, note, tag
from lexigraph.ui.wording import LABELS

EXAMPLES = (
    "A [MASK] is a young dog.",
    "A robin is a [MASK].",
    "The opposite of brave is [MASK].",
    "We flew to [MASK] [MASK].",
)
TOP = 8
LONGEST_TEXT = 5_000
_REASONS_SHOWN = 2
"""For each answer. The others are behind a click."""
_OWN_EXAMPLES = 3
_LONGEST_EXAMPLE = 90
_ABOUT_A_WORD = {
    "PMI": "often near",
    "TFIDF": "in the same documents as",
    "NEXT": "often next to",
    "OCCURS_WITH": "in the same sentences as",
    "CO_OCCURS": "in the same sentences as",
    "ABBREVIATES": "another name of",
    "rivals": "lost ground to",
}
_KINDS = _ABOUT_A_WORD | {
    "RELATED": "related",
    "gloss": "a definition",
    "definition": "a definition",
    "passage": "a passage",
    "this text": "in this text",
    "frequency": "common in the corpus",
}
"""Everyday words for a kind of evidence. Any other is a relation's own name."""
_PATH_KIND = "Concept relation"


def show() -> None:
    text.title("Fill the mask")
    status = filled_status()
    run = choose_run("mgbert") if any(run.kind == "mgbert" for run in status.runs) else None
    examples = _examples(*((trained_on(run), run.created) if run else (_newest_corpus(status), "")))
    st.session_state.setdefault("sentence", examples[0])
    left, right = st.columns([2, 1])
    hint = "Ask a question, or write [MASK] or ___ for a gap."
    sentence = left.text_input("Sentence", max_chars=LONGEST_TEXT, help=hint, **kept("sentence"))
    listed = right.text_input(LABELS["candidates"], placeholder="Optional, with commas between", **kept("candidates"))
    st.pills(
        "Examples",
        examples,
        format_func=text.literal,
        key="example",
        on_change=_use_example,
        label_visibility="collapsed",
    )
    if not sentence.strip():
        return
    candidates = tuple(dict.fromkeys(word.strip() for word in listed.split(",") if word.strip())) or None
    with st.spinner("Predicting"):
        model = workspace().filler(run.name if run else None)
        with answering:
            filled = model.fill(sentence, len(candidates) if candidates else TOP, candidates=candidates)
            has_gap = not lexigraph.is_a_question(sentence)
            plain = model.fill(sentence, 5, candidates=candidates, baseline=True).predictions if has_gap else []
    if filled.note:
        st.info(text.message(filled.note))
    ours = filled.predictions
    text.legend({"With the graph": text.BLUE, f"Plain {model.base.rpartition('/')[2]}": text.GREY})
    _answers(sentence, ours)
    if plain:
        choices = ", ".join(" / ".join(p.words or [p.word]) for p in plain)
        st.caption(text.literal(f"The plain model's own choices: {choices}"))
    st.caption("A number is what that evidence adds to the answer's score. Adding 0.7 doubles its odds.")
    drawn = st.expander("The evidence as a drawing", key="drawing", on_change="rerun")
    if drawn.open:  # A graph that is laid out while hidden does not fit its frame.
        with drawn:
            _draw(ours)


def _newest_corpus(status: lexigraph.Status) -> str:
    return next((source.name for source in reversed(status.sources) if source.kind == "corpus"), "")


@st.cache_resource(max_entries=8, show_spinner=False)
def _examples(corpus: str, trained: str) -> tuple[str, ...]:
    """Short held-out sentences of the corpus, each without one of its best terms. WordNet has examples of its own."""
    if corpus == "wordnet-examples" or corpus not in {source.name for source in workspace().status().sources}:
        return EXAMPLES
    found = []
    for term in workspace().terms(corpus, 4 * _OWN_EXAMPLES):
        for mention in workspace().mentions(term.term, 200, corpus=corpus):
            if mention.split != "train" and len(mention.sentence) <= _LONGEST_EXAMPLE:
                found.append(f"{mention.sentence[: mention.start]}[MASK]{mention.sentence[mention.end :]}")
                break
        if len(found) == _OWN_EXAMPLES:
            break
    return tuple(dict.fromkeys(found)) or EXAMPLES


def _use_example() -> None:
    state = st.session_state
    state.sentence = state.example or state.sentence
    state.candidates = ""
    state.example = None


def _answers(sentence: str, predictions: list[lexigraph.Prediction]) -> None:
    longest = max((max(p.probability, p.base_probability) for p in predictions), default=0)
    rows = []
    for prediction in predictions:
        score = [
            tag("div", _phrase(sentence, prediction), style="phrase"),
            text.bar(prediction.probability, longest, text.BLUE, text.percent(prediction.probability)),
            text.bar(prediction.base_probability, longest, text.GREY, text.percent(prediction.base_probability)),
        ]
        if prediction.basis == "stated":
            score.append(tag("div", note("Your sources state this.")))
        if prediction.share is not None:
            score.append(note(f"{text.percent(prediction.share)} among the candidates"))
        rows.append(tag("div", tag("div", *score), tag("div", _evidence(prediction)), style="answer"))
    st.html(html(*rows))


def _phrase(sentence: str, prediction: lexigraph.Prediction) -> Html:
    """The answer. With several masks that is the filled sentence, since the words alone do not say which goes where."""
    between = lexigraph.MASK.split(sentence)
    if len(between) <= 2:
        return links.to_word(prediction.word)
    parts = [between[0]]
    for word, after in zip(prediction.words, between[1:], strict=True):
        parts += [links.to_word(word), after]
    return html(*parts)


def _evidence(prediction: lexigraph.Prediction) -> Html:
    lines = [_reason(reason, prediction) for reason in prediction.evidence]
    parts = lines[:_REASONS_SHOWN]
    if rest := lines[_REASONS_SHOWN:]:
        parts.append(text.folded(counted(len(rest), "more reason"), *rest))
    if remark := prediction.note or ("" if lines else "Nothing in the graph moved this answer."):
        parts.insert(0, tag("div", note(remark), style="fact"))
    return html(*parts)


def _reason(reason: lexigraph.Reason, prediction: lexigraph.Prediction) -> Html:
    cited = cite(reason, *prediction.words, prediction.word)
    has_citation = reason.sentence or reason.path
    own_name = "" if reason.path else reason.relation.replace("_", " ")  # A path has it already.
    kind = _KINDS.get(reason.relation, own_name)
    parts = [note(f"{reason.effect:+.1f} {kind} ")]
    if reason.relation in _ABOUT_A_WORD and has_citation:
        parts += [links.to_word(reason.word), note(": ")]
    if has_citation or reason.relation != "frequency":
        parts.append(cited)
    return tag("div", *parts, style="fact")


def _draw(predictions: list[lexigraph.Prediction]) -> None:
    drawing = Drawing()
    for prediction in predictions:
        support = [r for r in prediction.evidence if r.effect > 0 and r.word and r.word != prediction.word]
        for reason in support[:_REASONS_SHOWN]:
            kind = reason.relation if reason.relation in EDGE_COLORS else "Other"
            if reason.path:
                kind = _PATH_KIND
            label = f"{reason.effect:+.1f}"
            if kind != reason.relation:  # The legend names only the kind.
                label = f"{label} {reason.relation}"
            drawing.node(f"answer {prediction.word}", prediction.word, main=True)
            drawing.node(f"cue {reason.word}", reason.word)
            drawing.edge(f"cue {reason.word}", f"answer {prediction.word}", kind, label, directed=True)
    if drawing.edges:
        drawing.show("evidence", (TOP + 4) * layouts.ROW_GAP, shape="columns")
    else:
        st.caption("No edge of the graph raised these answers.")
