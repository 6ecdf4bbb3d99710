"""Keeping Explore's filters and path in its address, so that a copied address shows the same view."""

from contextlib import suppress
from math import isfinite

import streamlit as st

_KEYS = {"relation": "relations", "source": "sources", "weight": "least weight", "to": "target", "pieces": "pieces"}
"""The key of the field behind each parameter."""


def read(word: str) -> None:
    """An address with no filter leaves the filters as they are. A path belongs to one word."""
    state = st.session_state
    given = {name: st.query_params.get_all(name) for name in _KEYS if name in st.query_params}
    if given and given != state.get("address"):
        weight = 0.0
        with suppress(KeyError, ValueError):
            weight = float(given["weight"][0])
        state["relations"] = list(dict.fromkeys(given.get("relation", [])))
        state["sources"] = list(dict.fromkeys(given.get("source", [])))
        state["least weight"] = weight if isfinite(weight) and weight > 0 else 0.0
        state["pieces"] = "pieces" in given
        state["target"] = given.get("to", [""])[0]
    elif state.get("word of the path", word) != word:
        state["target"] = ""
    state["word of the path"] = word


def write() -> None:
    state = st.session_state
    address = {}
    for name, key in _KEYS.items():
        if value := state.get(key):
            address[name] = value if isinstance(value, list) else [str(value)]
        if address.get(name, []) != st.query_params.get_all(name):
            if name in address:
                st.query_params[name] = address[name]
            else:
                del st.query_params[name]
    state["address"] = address
