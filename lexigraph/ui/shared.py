"""What the pages share."""

import re

import streamlit as st

import lexigraph


@st.cache_resource(show_spinner=False)
def workspace() -> lexigraph.Workspace:
    """One for all browsers, so that a model is loaded once."""
    return lexigraph.Workspace()


def literal(text: str) -> str:
    """Text that Markdown shows as it is. What stands between backticks is code, which is literal already."""
    parts = re.split(r"(`[^`\n]+`)", text)
    return "".join(part if at % 2 else re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", part) for at, part in enumerate(parts))
