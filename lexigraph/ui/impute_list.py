"""Vectors for a list of words, as a file, with a plain account of which words got what."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import streamlit as st

import lexigraph
from lexigraph.ui import look_up, text, word_list
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import answering, kept, workspace
from lexigraph.ui.word_list import WordList

MOST_WORDS = 20_000
CONFIDENCE = "The confidence is how often such evidence puts a known word among the 10 nearest to its own vector."
_LONGEST_LIST = 5_000_000
_WORDS_NAMED = 30
_BASES = {"known": "the table's own", "graph": "imputed", "spelling": "from spelling alone", "none": "none"}


class Choice(NamedTuple):
    """The first arguments of `Workspace.imputer`."""

    space: str
    run: str | None


@dataclass(frozen=True)
class _Done:
    """`origins` says where each word's definition came from, if it was given one."""

    choice: Choice
    pasted: str
    listed: WordList
    answers: list[lexigraph.Imputation]
    origins: list[str | None]


def show(choice: Choice) -> None:
    state = st.session_state
    label = "Words, one a line, each with a definition after a colon or a comma if you have one"
    hint = "oncolytic\nblack hole\nsnorfle: a small dog with long ears"
    pasted = st.text_area(label, placeholder=hint, height=180, **kept("word list"))
    if st.button("Impute all", type="primary"):
        state["imputed list"] = None
        with st.spinner("Imputing"):
            state["imputed list"] = _impute(choice, pasted)
    if done := state.get("imputed list"):
        if (done.choice, done.pasted) != (choice, pasted):
            st.caption("These vectors are from an earlier list or model. Press “Impute all” for the one above.")
        _report(done)


def _impute(choice: Choice, pasted: str) -> _Done:
    too_long = lexigraph.InputError(f"The list may have {MOST_WORDS:,} words. Split it, and impute one part at a time.")
    if len(pasted) > _LONGEST_LIST:
        raise too_long
    listed = word_list.read(pasted)
    if not listed.definitions:
        raise lexigraph.InputError("The list has no words. Type or paste some, one a line.")
    if len(listed.definitions) > MOST_WORDS:
        raise too_long
    model = workspace().imputer(*choice)
    requests = []
    origins = []
    for word, own in listed.definitions.items():
        request = lexigraph.Request(word, "\n".join(own)) if own else request_for(word, model)
        requests.append(request)
        origins.append(_origin(request, is_own=bool(own)))
    with answering:
        answers = model.impute_all(requests, top=0)
    return _Done(choice, pasted, listed, answers, origins)


def request_for(word: str, model: lexigraph.Imputer | lexigraph.FieldSpace) -> lexigraph.Request:
    """A word with what was typed and looked up for it under "One word", so that a list gives it the same vector.

    A look-up finds every sense of a spelling, so it never takes the place of a table's row.
    """
    typed = st.session_state.get("typed for", {}).get(word, {})
    definition, example = (typed.get(key, "").strip() for key in ("definition", "example sentence"))
    has_a_row = isinstance(model, lexigraph.Imputer) and not model.lacks([word])
    definitions = filter(None, [definition, *(() if has_a_row else look_up.definitions_of(word))])
    return lexigraph.Request(word, "\n".join(definitions) or None, (example,) if example else ())


def _origin(request: lexigraph.Request, is_own: bool) -> str | None:
    if is_own:
        return "the list"
    if request.definition and look_up.definitions_of(request.word):
        return "Wikimedia"
    return "“One word”" if request.definition else None


def _report(done: _Done) -> None:
    """What went wrong comes before the download."""
    answers = done.answers
    if without := [answer.word for answer in answers if answer.vector is None]:
        st.warning(text.message(f"No vector, and so no row in the file, for {_named(without)}."))
    if guessed := [answer.word for answer in answers if answer.basis == "spelling"]:
        st.warning(text.message(f"Only spelling was usable for {_named(guessed)}. Such a vector is a weak guess."))
    for remark in _remarks(done.listed):
        st.caption(text.message(remark))
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_download(answers, "Download vectors")
        found = len(answers) - len(without)
        st.caption(f"The file has {found:,} of {counted(len(answers), 'word')}, as word2vec text.")
    columns = {
        "Word": [answer.word for answer in answers],
        "Vector": [_BASES.get(answer.basis, answer.basis) for answer in answers],
        "Definition from": done.origins,
        "Confidence": [answer.confidence for answer in answers],
        "Note": [answer.message.replace("`", "") for answer in answers],
    }
    percent = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, color="blue")
    if all(answer.confidence is None for answer in answers):
        del columns["Confidence"]
    else:
        st.caption(CONFIDENCE)
    st.dataframe(columns, column_config={"Confidence": percent}, placeholder="")


def _remarks(listed: WordList) -> list[str]:
    """How the list was read, where that may surprise."""
    remarks = []
    if listed.repeated:
        remarks.append(f"Repeats count once, with all their definitions: {_named(listed.repeated)}.")
    if lines := listed.split_lines:
        advice = "To keep a comma in a name, put the name in double quotes."
        remarks.append(f"Commas were read as separating words, first on line {lines[0]}. {advice}")
    if lines := listed.wordless_lines:
        remarks.append(f"Skipped {counted(len(lines), 'line')} with a definition and no word, first line {lines[0]}.")
    return remarks


def _named(words: list[str]) -> str:
    shown = ", ".join(f"`{word}`" for word in words[:_WORDS_NAMED])
    return f"{shown} and {len(words) - _WORDS_NAMED:,} more" if len(words) > _WORDS_NAMED else shown


def offer_download(answers: list[lexigraph.Imputation], label: str) -> None:
    """A word2vec file of the answers that have a vector. It is written when it is asked for."""
    vectors = {answer.word: answer.vector for answer in answers if answer.vector is not None}

    def as_file() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "vectors.txt")
            lexigraph.write_word2vec(path, [(list(vectors), np.stack(list(vectors.values())))])
            return path.read_bytes()

    st.download_button(
        label, as_file, "vectors.txt", on_click="ignore", icon=":material/download:", disabled=not vectors
    )
