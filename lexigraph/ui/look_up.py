"""Looking a word up on Wikipedia and Wiktionary, as a job that can be watched and cancelled."""

import os
import threading

import streamlit as st

import lexigraph
from lexigraph.ui import background, text
from lexigraph.ui.shared import explaining, kept, warn, workspace, writable
from lexigraph.ui.wording import LABELS

_starting = threading.Lock()


def found_for(word: str) -> list[lexigraph.Fetched]:
    """What each site answered when the word was looked up in this browser session."""
    return st.session_state.get("looked up", {}).get(word, [])


def definitions_of(word: str) -> list[str]:
    return [definition for entry in found_for(word) for definition in entry.definitions]


@st.cache_resource(show_spinner=False)
def _ended() -> dict[float, lexigraph.Job]:
    """Look-ups whose record another browser's has replaced, by their start. Their own browser takes them from here."""
    return {}


def _own_job() -> lexigraph.Job | None:
    state = st.session_state
    if started := state.get("look-up started"):
        job = lexigraph.LookingUp(workspace()).job()
        state["look-up"] = job if job and job.started == started else _ended().pop(started, state.get("look-up"))
    return state.get("look-up") if started else None


def collect() -> None:
    """Keep what this browser's look-up has found, whichever part of the page is open."""
    job = _own_job()
    if job and job.state == "done":
        found = [lexigraph.Fetched(**entry) for entry in job.result]
        st.session_state.setdefault("looked up", {})[job.settings["word"]] = found


def show(word: str) -> None:
    """The button, a running look-up, and what was found for `word`. A failure here leaves the rest of the page."""
    if not writable():
        return
    looking_up = lexigraph.LookingUp(workspace())
    with explaining():
        _offer(looking_up, word)
        if waiting := st.session_state.get("waiting look-up"):
            _start_in_turn(looking_up, *waiting)
        if job := _own_job():
            _follow(looking_up, job, word)
    _report(word)


def _offer(looking_up: lexigraph.LookingUp, word: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        asked = st.button("Look it up on Wikipedia and Wiktionary", help="This sends the word to Wikimedia.")
        contact = None
        if not os.environ.get("LEXIGRAPH_CONTACT"):
            hint = "Contact: your e-mail, which Wikimedia asks for"
            contact = st.text_input(
                LABELS["contact"], placeholder=hint, label_visibility="collapsed", width=340, **kept("contact")
            )
    if not asked:
        return
    if not word:
        raise lexigraph.InputError("Type a word to look up.")
    if background.is_running(_own_job()):
        looking_up.cancel()
    st.session_state["waiting look-up"] = (word, contact)


def _start_in_turn(looking_up: lexigraph.LookingUp, word: str, contact: str | None) -> None:
    """Wikimedia asks for one request at a time."""
    with _starting:
        last = looking_up.job()
        if not background.is_running(last):
            if last:
                _ended()[last.started] = last
            del st.session_state["waiting look-up"]
            st.session_state["look-up started"] = looking_up.start(word, contact).started
            return
    background.watch(looking_up, "Another browser is looking a word up. Yours is next.", can_cancel=False)


def _follow(looking_up: lexigraph.LookingUp, job: lexigraph.Job, word: str) -> None:
    asked = job.settings["word"]
    if job.state == "running":
        background.watch(looking_up, f"Asking Wikimedia about `{asked}`.")
    elif job.state == "done":
        collect()
    elif asked == word and job.state == "cancelled":
        st.caption("The look-up was cancelled.")
    elif asked == word:
        warn(job.failure, before="The look-up failed. ")


def _report(word: str) -> None:
    found = found_for(word)
    for entry in found:
        if entry.failed:
            st.warning(f"{entry.site.title()} did not answer. Look the word up again later for its definitions.")
    credited = [text.credited(gloss, entry.site, entry.url) for entry in found for gloss in entry.definitions]
    if credited:
        with st.expander(f"Definitions from Wikimedia ({len(credited)}, CC BY-SA)"):
            st.html(text.numbered(credited))
            st.button("Do not use these", on_click=_forget, args=(word,))
    elif found and not any(entry.failed for entry in found):
        st.info("Wikipedia and Wiktionary have no definition of this word. Type one instead.")


def _forget(word: str) -> None:
    del st.session_state["looked up"][word]
    st.session_state.pop("look-up started", None)
