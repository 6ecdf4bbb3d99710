"""A run's card: its scores beside its baselines', in words that need no manual."""

import re
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import background, charts, text
from lexigraph.ui.shared import trained_on, warn, writable

_ROWS = {
    "base": "the plain base model",
    "fine-tuned base": "the base model, fine-tuned alike",
    "mgbert": "this model",
    "ours": "this model",
    "ours, no concept or overlap": "this model without the ontology and similar definitions",
    "ours, contexts alone": "this model from the word's sentences alone",
    "a la carte": "the words around it (à la carte)",
    "paper": "the published KG2Vec",
    "paper, no edges": "the published KG2Vec without its graph",
    "vectors alone": "the vector table alone",
    "centroid": "the average of the definition's words",
    "character n-grams": "spelling alone (character n-grams)",
}
"""What a report's short names stand for. Any other is shown as it is."""
_SCORES = {
    "hits@1": ("first, %", "how often the hidden word is the first answer"),
    "hits@5": ("top 5, %", "how often it is among the first five"),
    "perplexity": ("perplexity", "how surprised the model is, so lower is better"),
    "top10": ("top 10, %", "how often a hidden word's true vector is among the 10 nearest to its imputed one"),
    "cosine": ("cosine × 100", "how close the two vectors are"),
    "coverage": ("answered, %", "the share of words that got a vector"),
    "synonyms": ("synonyms, %", "how often a hidden synonym finds its concept first"),
    "definitions": ("definitions, %", "how often a hidden definition does"),
    "parents": ("parents, %", "how often a hidden term's parent is among five"),
}
"""Each score's column, and what it measures."""


def show(run: lexigraph.Run, stale: str | None, is_superseded: bool) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{run.name}**", width="content")
            st.badge(lexigraph.MODEL_KINDS[run.kind].title.capitalize(), color="blue")
            if is_superseded:
                st.badge("Superseded", color="gray", help="A newer run was trained in the same way.")
            elif stale:
                st.badge("Stale", color="orange")
            st.caption(text.literal(_about(run)))
            if writable():
                background.offer_removal("run", run.name, "The model and its scores go. Its sources stay.")
        if stale:
            st.caption(text.message(f"Since it was trained, {stale}."))
        if run.metrics:
            text.table([{"model": _ROWS.get(name, name)} | _scores(metrics) for name, metrics in run.metrics.items()])
            st.caption(_key(run))
            for sentence in _gains(run):
                st.markdown(text.literal(sentence))
        for parts in run.details.get("warnings", ()):
            warn(lexigraph.Message.from_json(parts))
        for note in run.details["notes"]:
            st.markdown(text.message(plain_note(note, run)))
        if len(run.losses) > 1:
            with st.expander("Loss curve"):
                charts.loss_curve(run.losses)


def plain_note(note: str, run: lexigraph.Run) -> str:
    """A note, with each row that it names called what the table calls it."""

    def renamed(quoted: re.Match[str]) -> str:
        name = quoted[1]
        return f"“{_ROWS.get(name, name)}”" if name in run.metrics else quoted[0]

    return re.sub(r"`([^`]+)`", renamed, note)


def _key(run: lexigraph.Run) -> str:
    present = {name for metrics in run.metrics.values() for name in metrics}
    meanings = [
        f"*{column.capitalize()}*: {meaning}." for name, (column, meaning) in _SCORES.items() if name in present
    ]
    return " ".join(["Every row is scored on the same held-out data.", *meanings])


def _about(run: lexigraph.Run) -> str:
    """Its source, the labels of its choices, its day and how long it took."""
    facts = [trained_on(run)]
    for option in lexigraph.MODEL_KINDS[run.kind].options:
        if option.choices and run.settings.get(option.name) in option.choices:
            facts.append(option.choices[run.settings[option.name]])
    day = run.created.partition("T")[0]
    return " · ".join([*facts, day, f"{run.details['seconds']:.0f} s"])


def _scores(metrics: dict[str, Any]) -> dict[str, Any]:
    scores = {name: value for name, value in metrics.items() if "gain" not in name and not name.endswith("_interval")}
    return {_column(name): text.Figure(text.number(value, 1)) for name, value in scores.items()}


def _column(score: str) -> str:
    return _SCORES[score][0] if score in _SCORES else score.replace("_", " ")


def _gains(run: lexigraph.Run) -> list[str]:
    """A report has each gain in the row of the baseline that it is a gain over."""
    sentences = []
    for name, metrics in run.metrics.items():
        if "gain" in metrics and "gain_interval" in metrics:
            low, high = metrics["gain_interval"]
            side = "ahead of" if metrics["gain"] >= 0 else "behind"
            sentences.append(
                f"This model is {abs(metrics['gain']):.1f} points {side} {_ROWS.get(name, name)} "
                f"(95% interval of its lead: {low:.1f} to {high:.1f})."
            )
    return sentences
