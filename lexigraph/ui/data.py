"""Data: the sources, adding and removing them, and updating what depends on them."""

from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import background, nouns, text, upload
from lexigraph.ui.shared import READ_ONLY, explaining, next_steps, warn, workspace, writable
from lexigraph.ui.wording import SOURCE_KINDS

_KIND_NAMES = SOURCE_KINDS | {"link": "Similar definitions"}
_AS = {"corpus": "documents", "definitions": "a glossary", "triples": "an ontology", "vectors": "word vectors"}


def show() -> None:
    text.title("Data")
    ingesting = lexigraph.Ingesting(workspace())
    job = ingesting.job()  # Before the status, which then has any source that the job has added.
    status = workspace().status()
    background.announce_removal()
    adding, sources = st.columns([3, 2], gap="large")
    with sources, explaining():
        st.subheader("Sources")
        with st.container():
            background.updating(status)
        _sources(status)
    with adding, explaining():
        st.subheader("Add files")
        with st.container():
            if job and job.action == "add":
                _last_ingest(ingesting, job, status)
        if writable():
            upload.show(status, job)
        else:
            st.info(READ_ONLY)


def _last_ingest(ingesting: lexigraph.Ingesting, job: lexigraph.Job, status: lexigraph.Status) -> None:
    if job.state == "running":
        names = ", ".join(f"`{one['name']}`" for one in job.settings["planned"])
        background.watch(ingesting, f"Adding {names}. It goes on if you close this page.")
        return
    present = {source.name for source in status.sources}
    added = [one for one in job.result or () if one["source"] and one["name"] in present]
    for one in job.result or ():
        if one["failure"]:
            warn(lexigraph.Message.from_json(one["failure"]), before=f"`{one['paths'][0]}` was not added. ")
    if added:
        st.success("\n\n".join(text.literal(_done(one["source"])) for one in added))
    if any(one["kind"] != "vectors" for one in added):
        next_steps(fill="Ask a question", terms="Review the terms")
    if any(one["kind"] == "vectors" for one in added):
        next_steps(models="Train a model for these vectors")
    background.show_ending(ingesting, job, "ingest")


def _done(source: dict[str, Any]) -> str:
    if "appended" in source["details"]:
        return f"Added {nouns.counted(source['details']['appended'], 'document')} to {source['name']}."
    return f"Added {source['name']} as {_AS[source['kind']]}: {nouns.counts(source['counts'])}."


def _sources(status: lexigraph.Status) -> None:
    if not status.sources:
        st.caption("There are none yet. Start with your documents, a glossary or an ontology.")
    for source in status.sources:
        with st.container(border=True, gap="xsmall"):
            _source(source, status.stale.get(source.name))


def _source(source: lexigraph.Source, why_stale: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{text.literal(source.name)}**", width="content")
        st.badge(_KIND_NAMES[source.kind], color="blue")
        if why_stale:
            st.badge("Stale", color="orange", help=text.message(f"It needs an update: {why_stale}."))
        st.space("stretch")
        if writable():
            background.offer_removal("source", source.name, "Nothing that it says will be in any answer.")
    st.caption(nouns.counts(source.counts))
