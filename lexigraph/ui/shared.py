"""What the pages share: the workspace, the way to each other, and how a problem is shown."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

import lexigraph
from lexigraph.ui.server import WRITES
from lexigraph.ui.text import message
from lexigraph.ui.wording import LABELS, pages_in, worded

PAGES = {
    "explore": ("Explore", "hub"),
    "fill": ("Fill", "edit_note"),
    "search": ("Search", "search"),
    "terms": ("Terms", "list_alt"),
    "documents": ("Documents", "article"),
    "impute": ("Impute", "scatter_plot"),
    "cypher": ("Cypher", "code"),
    "data": ("Data", "database"),
    "models": ("Models", "model_training"),
}
READ_ONLY = "This app is read-only. Whoever started it can allow visitors to add data and train."
_SECONDS_TO_WAIT_FOR_A_WRITER = 20

answering = threading.Lock()
"""Held while a model answers. Browsers share the models, which load their parts when they first need them."""


@st.cache_resource(show_spinner=False)
def workspace() -> lexigraph.Workspace:
    return lexigraph.Workspace(wait=_SECONDS_TO_WAIT_FOR_A_WRITER)


def writable() -> bool:
    return bool(os.environ.get(WRITES))


def pages() -> dict[str, Any]:
    return {
        name: st.Page(import_module(f"lexigraph.ui.{name}").show, title=title, icon=f":material/{icon}:", url_path=name)
        for name, (title, icon) in PAGES.items()
    }


class NextStep(Exception):
    """The page cannot work until the user has done something on another one."""

    def __init__(self, sentence: str, page: str) -> None:
        super().__init__(sentence)
        self.page = page


@contextmanager
def explaining() -> Iterator[None]:
    """Show a problem inside the block as a sentence, and go on after the block."""
    try:
        yield
    except NextStep as step:
        st.info(message(str(step)))
        go_to(step.page)
    except lexigraph.LexigraphError as error:
        warn(error.message)


def warn(problem: lexigraph.Message, before: str = "") -> None:
    """A message in the app's words, with a link to each page that it names.

    Its lines after the first are a database's, which points at a place in a query, so they keep their spacing.
    """
    sentence, _, excerpt = worded(problem).partition("\n")
    st.warning(message(before + sentence))
    if excerpt:
        st.code(excerpt, language=None)
    for page in pages_in(problem):
        go_to(page)


def go_to(page: str, label: str | None = None) -> None:
    """A link to a page, unless it is the one that is open."""
    if urlsplit(st.context.url or "").path.rpartition("/")[2] != page:
        st.page_link(pages()[page], label=label or f"Go to {PAGES[page][0]}", icon=":material/arrow_forward:")


def next_steps(**labels: str) -> None:
    """A row of links, by their pages."""
    with st.container(horizontal=True):
        for page, label in labels.items():
            go_to(page, label)


def page_of(count: int, size: int, key: str, first: int = 0, is_kept: bool = True) -> slice:
    """Which of some items to show, with a control if they need several pages. It opens at the item `first`."""
    total = -(-count // size)
    options = kept(key) if is_kept else {"key": key}
    page = st.pagination(total, default=first // size + 1, max_visible_pages=5, **options) if total > 1 else 1
    return slice((page - 1) * size, page * size)


def kept(key: str) -> dict[str, Any]:
    """The arguments of a field whose value lasts while the field is hidden, or another page is open."""
    return {"key": key, "persist_state": "session"}


def version(status: lexigraph.Status) -> int:
    """A number that changes when the graph does."""
    return hash(repr((status.path, status.nodes, status.edges, status.sources)))


def names_of(status: lexigraph.Status, kind: str) -> list[str]:
    return [source.name for source in status.sources if source.kind == kind]


def filled_status() -> lexigraph.Status:
    status = workspace().status()
    if not (status.sources or status.runs or any(status.nodes.values())):
        raise NextStep("The workspace is empty. Add documents, a glossary or an ontology on the Data page.", "data")
    return status


def choose_run(kind: str) -> lexigraph.Run:
    """The run to answer with. It is a choice only when there are several."""
    status = filled_status()
    runs = {run.name: run for run in reversed(status.runs) if run.kind == kind}
    if not runs:
        raise NextStep(f"There is no {lexigraph.MODEL_KINDS[kind].title} yet. Train one on the Models page.", "models")
    name = next(iter(runs))
    if len(runs) > 1:
        labels = {name: f"{name} ({trained_on(run)})" for name, run in runs.items()}
        key = f"run since {name}"  # A newer run takes over from an earlier choice.
        name = st.selectbox(LABELS["run"], runs, format_func=labels.__getitem__, width=360, **kept(key))
    if name in status.stale and name not in superseded(status):
        st.caption(
            message(f"`{name}` is stale: {status.stale[name]} since it was trained. Update it on the Models page.")
        )
    return runs[name]


def superseded(status: lexigraph.Status) -> set[str]:
    """The stale runs that have been trained again since, so that there is nothing to do about them."""
    stale = {run.name for run in status.runs} & status.stale.keys()
    return stale - {step.name for step in workspace().update(dry_run=True)} if stale else stale


def trained_on(run: lexigraph.Run) -> str:
    names = run.settings.get(lexigraph.MODEL_KINDS[run.kind].trains_on or "", list(run.sources))
    return names if isinstance(names, str) else ", ".join(names)
