"""Adding a source: its files, where it goes, and the button that starts the ingest."""

import tempfile
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import background, preview, text, upload_fields
from lexigraph.ui.shared import explaining, names_of, workspace
from lexigraph.ui.wording import LABELS, SOURCE_KINDS

_FORMATS = {
    "corpus": "PDF, Word, HTML, Markdown, text, PubMed, PubTator or RIS exports, or tables. Several files, or a zip.",
    "definitions": "Words with definitions: CSV, TSV, XLSX, JSONL, YAML, TBX, or a wiki dump.",
    "triples": "OBO, OWL, Turtle, N-Triples, ConceptNet, KGX's two files, or any table with two columns to relate.",
    "vectors": "GloVe, word2vec, fastText .vec or Numberbatch.",
}
_RESERVED = ("overlaps", "my-definitions", "wikimedia")
"""The sources that Lexigraph makes itself. An upload under one of these names would block that."""
_NEW = "A new source"
_REPLACE = "Replace a source"
_LONGEST_NAME = 180


@dataclass(frozen=True)
class _Destination:
    name: str
    how: str

    @property
    def button(self) -> str:
        verb = {_NEW: "Ingest as", _REPLACE: "Replace"}.get(self.how, "Add to")
        return f"{verb} {text.literal(self.name)}"


def show(status: lexigraph.Status, last_job: lexigraph.Job | None) -> None:
    state = st.session_state
    kinds = {label: kind for kind, label in SOURCE_KINDS.items()}
    label = st.segmented_control("Kind", list(kinds), default="Corpus", required=True, label_visibility="collapsed")
    kind = kinds[label]
    st.caption(_FORMATS[kind])
    started, ingested = state.get("ingest started", (None, []))
    if last_job and last_job.state == "done" and started == last_job.started:
        del state["ingest started"]  # The files stay until then, so that a failed ingest can be corrected.
        state.ingested_files = [*state.get("ingested_files", []), *ingested]
        state.forms = state.get("forms", 0) + 1
    key = f"upload {label} {state.get('uploads', 0)}"
    chosen = _as_list(state.get(key))
    if chosen and not _waiting(chosen):  # A new key empties the field. A file that came meanwhile keeps it as it is.
        state.uploads = state.get("uploads", 0) + 1
        key = f"upload {label} {state.uploads}"
    several = kind in ("corpus", "triples")
    chosen = _as_list(st.file_uploader("File", accept_multiple_files=several, key=key, label_visibility="collapsed"))
    waiting = _waiting(chosen)
    if not waiting:
        state.pop("saved files", None)
        return
    if len(waiting) < len(chosen):
        st.caption(text.literal(f"Still to ingest: {', '.join(upload.name for upload in waiting)}. The rest is done."))
    _form(kind, _saved(waiting, "saved files"), status, is_busy=background.is_running(last_job))


def _as_list(uploaded: Any) -> list[Any]:
    return uploaded if isinstance(uploaded, list) else [uploaded] if uploaded else []


def _waiting(uploads: list[Any]) -> list[Any]:
    return [upload for upload in uploads if upload.file_id not in st.session_state.get("ingested_files", [])]


def _form(kind: str, files: list[Path], status: lexigraph.Status, is_busy: bool) -> None:
    """The button stands above all that can change size, so that it never moves away from under a click."""
    upload = f"{kind} {st.session_state.get('forms', 0)}"  # In the keys of the fields, which the next upload clears.
    how = _how(kind, status, upload)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        destination = _destination(how, kind, files, status, upload)
        asked = st.button(destination.button, key="ingest", type="primary", disabled=is_busy)
    outcome = st.container()
    is_append = how == LABELS["append"]
    settings = upload_fields.show(kind, files, status, is_append, upload)
    if dev := settings.pop("dev", None):
        [settings["dev"]] = _saved([dev], "saved dev file")
    with outcome, explaining():
        _check(destination, kind, files, status)
        if asked:
            job = lexigraph.Ingesting(workspace()).start(kind, files, destination.name, **settings)
            file_ids, _ = st.session_state["saved files"]
            st.session_state["ingest started"] = (job.started, file_ids)
            st.rerun()
    settings["name"] = destination.name
    if not is_busy:
        with explaining():
            preview.show(kind, files, settings)


def _how(kind: str, status: lexigraph.Status, upload: str) -> str:
    """Nothing is replaced unless the user asks for that, and then only a source of the same kind."""
    if not names_of(status, kind):
        return _NEW
    ways = [_NEW, LABELS["append"], _REPLACE] if kind == "corpus" else [_NEW, _REPLACE]
    return st.radio("Where it goes", ways, horizontal=True, label_visibility="collapsed", key=f"how {upload}")


def _destination(how: str, kind: str, files: list[Path], status: lexigraph.Status, upload: str) -> _Destination:
    own_name = _own_name(files)
    if how == _NEW:
        default = free_name(own_name, status)
        typed = st.text_input(LABELS["name"], placeholder=default, key=f"name {upload}", width=280)
        return _Destination(typed.strip() or default, how)
    names = names_of(status, kind)
    first = names.index(own_name) if own_name in names else 0
    return _Destination(st.selectbox("Source", names, first, key=f"source {upload}", width=280), how)


def _own_name(files: list[Path]) -> str:
    """`notes` for `notes.jsonl.gz`."""
    name = files[0].name
    for compression in (".gz", ".bz2", ".xz", ".zst"):
        name = name.removesuffix(compression)
    return "".join(filter(str.isprintable, Path(name).stem)).strip()[:_LONGEST_NAME] or "source"


def free_name(wanted: str, status: lexigraph.Status) -> str:
    """`wanted`, or else `wanted-2` and so on."""
    numbered = (f"{wanted}-{number}" for number in count(2))
    return next(name for name in chain([wanted], numbered) if name not in _taken(status))


def _taken(status: lexigraph.Status) -> set[str]:
    return {*_RESERVED, *(source.name for source in status.sources), *(run.name for run in status.runs)}


def _check(destination: _Destination, kind: str, files: list[Path], status: lexigraph.Status) -> None:
    if destination.how != _NEW:
        return
    if destination.name in _taken(status):
        instead = f", or choose “{_REPLACE}”" if destination.name in names_of(status, kind) else ""
        problem = f"The name `{destination.name}` is taken. Give another "
        raise lexigraph.InputError(problem, lexigraph.Setting("name"), f"{instead}.")
    if (own_name := _own_name(files)) in names_of(status, kind):
        st.caption(text.message(f"`{own_name}` is kept as it is. If this is a newer version, choose “{_REPLACE}”."))


def _saved(uploads: list[Any], key: str) -> list[Path]:
    """The uploads as files. They are written once, to a folder that goes when the session lets go of it."""
    names = [Path(upload.name).name for upload in uploads]
    if len(set(names)) < len(names):
        raise lexigraph.InputError("Two files have the same name. Rename or remove one.")
    ids = [upload.file_id for upload in uploads]
    saved_ids, folder = st.session_state.get(key, (None, None))
    if saved_ids != ids:
        folder = tempfile.TemporaryDirectory(prefix="lexigraph-upload-")
        for name, upload in zip(names, uploads, strict=True):
            try:
                Path(folder.name, name).write_bytes(upload.getbuffer())
            except OSError as error:
                raise lexigraph.InputError(f"`{name}` cannot be saved for reading ({error.strerror}).") from error
        st.session_state[key] = (ids, folder)
    return [Path(folder.name, name) for name in names]
