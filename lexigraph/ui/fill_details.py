"""Every answer's probability beside the base model's, with the reasons for the difference."""

import math
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import layouts, links, text
from lexigraph.ui.citations import cite
from lexigraph.ui.drawing import Drawing, kind_of
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import answering, kept
from lexigraph.ui.text import Html, html, note, tag

_REASONS_SHOWN = 2
"""For each answer. The others are behind a click."""
_LARGEST_FACTOR = 1_000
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


def show(model: Any, filled: lexigraph.Filled, candidates: list[str] | None) -> None:
    base = model.base.rpartition("/")[2]
    text.legend({"The chance, with your sources": text.BLUE, f"By the base model alone ({base})": text.GREY})
    longest = max(max(one.probability, one.base_probability) for one in filled.predictions)
    st.html(html(*(_answer(filled.text, one, longest) for one in filled.predictions)))
    if not lexigraph.is_a_question(filled.text):
        with answering:
            plain = model.fill(filled.text, 5, candidates=candidates, baseline=True).predictions
        choices = ", ".join(" / ".join(one.words or [one.word]) for one in plain)
        st.caption(text.literal(f"The base model's own choices: {choices}"))
    if st.toggle("Draw the evidence", **kept("drawing")):
        _draw(filled.predictions)


def phrase(sentence: str, prediction: lexigraph.Prediction) -> Html:
    """The answer. With several masks that is the filled sentence, since the words alone do not say which goes where."""
    between = lexigraph.MASK.split(sentence)
    if len(between) <= 2:
        return links.to_word(prediction.word)
    parts = [between[0]]
    for word, after in zip(prediction.words, between[1:], strict=True):
        parts += [links.to_word(word), after]
    return html(*parts)


def gap_of(reason: lexigraph.Reason) -> Html:
    return html() if reason.gap is None else note(f"Gap {reason.gap + 1}: ")


def effect_in_words(effect: float) -> str:
    factor = math.exp(min(abs(effect), math.log(2 * _LARGEST_FACTOR)))
    times = f"over {_LARGEST_FACTOR:,}" if factor > _LARGEST_FACTOR else f"{factor:,.{int(factor < 10)}f}"
    return f"{times}× {'likelier' if effect >= 0 else 'less likely'}"


def _answer(sentence: str, prediction: lexigraph.Prediction, longest: float) -> Html:
    score = [
        tag("div", phrase(sentence, prediction), style="phrase"),
        text.bar(prediction.probability, longest, text.BLUE, text.percent(prediction.probability)),
        text.bar(prediction.base_probability, longest, text.GREY, text.percent(prediction.base_probability)),
    ]
    if prediction.basis == "stated":
        score.append(tag("div", note("Your sources state this.")))
    lines = [_reason(reason, prediction) for reason in prediction.evidence]
    reasons = lines[:_REASONS_SHOWN]
    if rest := lines[_REASONS_SHOWN:]:
        reasons.append(text.folded(counted(len(rest), "more reason"), *rest))
    if remark := prediction.note or ("" if lines else "Nothing in your sources moved this answer."):
        reasons.insert(0, tag("div", note(remark), style="fact"))
    return tag("div", tag("div", *score), tag("div", *reasons), style="answer")


def _reason(reason: lexigraph.Reason, prediction: lexigraph.Prediction) -> Html:
    has_citation = reason.sentence or reason.path
    own_name = "a fact" if reason.path else lexigraph.plain_relation(reason.relation)
    parts = [gap_of(reason), note(f"{effect_in_words(reason.effect)}: {_KINDS.get(reason.relation, own_name)} ")]
    if reason.relation in _ABOUT_A_WORD:
        parts.append(note("part of a word ") if _is_a_piece(reason) else html(links.to_word(reason.word), " "))
    if has_citation or reason.relation not in (*_ABOUT_A_WORD, "frequency"):
        parts.append(cite(reason, *prediction.words, prediction.word))
    return tag("div", *parts, style="fact")


def _is_a_piece(reason: lexigraph.Reason) -> bool:
    return reason.word.startswith("##")


def _draw(predictions: list[lexigraph.Prediction]) -> None:
    drawing = Drawing()
    for prediction in predictions:
        support = [one for one in prediction.evidence if one.effect > 0 and not _is_a_piece(one)]
        for reason in [one for one in support if one.word and one.word != prediction.word][:_REASONS_SHOWN]:
            kind = kind_of(reason.relation) if reason.path or reason.relation in lexigraph.EDGES else "Other"
            drawing.node(f"answer {prediction.word}", prediction.word, main=True)
            drawing.node(f"cue {reason.word}", reason.word)
            label = effect_in_words(reason.effect).removesuffix(" likelier")
            drawing.edge(f"cue {reason.word}", f"answer {prediction.word}", kind, label, directed=True)
    if drawing.edges:
        drawing.show("evidence", (len(predictions) + 4) * layouts.ROW_GAP, shape="columns")
    else:
        st.caption("No other word raised these answers.")
