"""Data: the sources, adding and removing them, and updating what depends on them."""

import streamlit as st

import lexigraph
from lexigraph.ui import background, nouns, text, upload
from lexigraph.ui.shared import READ_ONLY, explaining, workspace, writable
from lexigraph.ui.wording import SOURCE_KINDS

_KIND_NAMES = SOURCE_KINDS | {"link": "Similar definitions"}


def show() -> None:
    text.title("Data")
    ingesting = lexigraph.Ingesting(workspace())
    job = ingesting.job()  # Before the status, which then has any source that the job has added.
    status = workspace().status()
    background.announce_removal()
    sources, adding = st.columns([2, 3], gap="large")
    with sources, explaining():
        st.subheader("Sources")
        with st.container():
            background.updating(status)
        _sources(status)
    with adding, explaining():
        st.subheader("Add a source")
        with st.container():
            if job:
                _last_ingest(ingesting, job, status)
        if writable():
            upload.show(status, job)
        else:
            st.info(READ_ONLY)


def _last_ingest(ingesting: lexigraph.Ingesting, job: lexigraph.Job, status: lexigraph.Status) -> None:
    name = job.settings["name"]
    if job.state == "running":
        background.watch(ingesting, f"Ingesting `{name}`. It goes on if you close this page.")
        return
    if job.state == "done":
        if not any(source.name == name for source in status.sources):
            return
        done = f"Ingested {name}: {nouns.counts(job.result['counts'])}."
        if "appended" in job.result["details"]:
            done = f"Added {nouns.counted(job.result['details']['appended'], 'document')} to {name}."
        st.success(text.literal(done))
    background.show_ending(job, "ingest")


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
            background.offer_removal(
                "source", source.name, "Its nodes and edges go too, and models that used it become stale."
            )
    st.caption(nouns.counts(source.counts))
