"""A term's nearest terms. The first search encodes every term, so it runs beside the page and never holds it up."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import streamlit as st

from lexigraph.ui import links, term_details
from lexigraph.ui.shared import workspace

_SHOWN = 8
_SECONDS_WAITED = 0.3
_searching = ThreadPoolExecutor(1)


def show(term: str, graph_version: int) -> None:
    asked, search = st.session_state.get("similar terms", (None, None))
    if asked != (term, graph_version):
        if search:
            search.cancel()
        search = _searching.submit(workspace().similar, term, _SHOWN)
        st.session_state["similar terms"] = ((term, graph_version), search)
    if not wait([search], _SECONDS_WAITED).done:
        st.fragment(_line, run_every=1)(search)
    else:
        _line(search)


def _line(search: Future[list[Any]]) -> None:
    if not search.done():
        st.caption("Finding similar terms. The first time, that can take a few minutes.")
    elif search.exception():
        st.caption("No similar terms could be found.")
    elif found := [links.to_review(one.term, one.term) for one in search.result()]:
        st.html(term_details.fact("Similar terms", found))
