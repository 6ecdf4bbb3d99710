"""How an upload would be read, before anything is stored."""

import logging
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import nouns, text
from lexigraph.ui.shared import warn, workspace

LARGEST_UNASKED_BYTES = 20_000_000
"""A preview reads all of its files, and again whenever a field changes. This much takes a few seconds."""
_MOST_WARNINGS = 5


@dataclass
class _Preview:
    """`source` is None if the files cannot be read, and the last of the `problems` then says why."""

    asked: tuple[Any, ...]
    source: lexigraph.Source | None = None
    problems: list[lexigraph.Message] = field(default_factory=list)


class _Warnings(logging.Handler):
    """Those of the thread that made it. Each browser has its own."""

    def __init__(self, found: list[lexigraph.Message]) -> None:
        super().__init__(logging.WARNING)
        self._found = found
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            is_message = isinstance(record.msg, lexigraph.Message)
            self._found.append(record.msg if is_message else lexigraph.Message(record.getMessage()))  # type: ignore[arg-type]


def show(kind: str, files: list[Path], settings: dict[str, Any]) -> None:
    asked = (kind, files, settings)
    preview = st.session_state.get("preview")
    if preview is None or preview.asked != asked:
        size = sum(file.stat().st_size for file in files)
        if size > LARGEST_UNASKED_BYTES and not st.button(f"Preview all {size / 1e6:,.0f} MB"):
            return
        with st.spinner("Reading"):
            preview = st.session_state.preview = _read(kind, files, settings)
    folders = [files[0].parent, *([settings["dev"].parent] if "dev" in settings else [])]
    for problem in preview.problems[-_MOST_WARNINGS:]:
        warn(_without_folders(problem, folders))
    if preview.source:
        _report(preview.source)


def _read(kind: str, files: list[Path], settings: dict[str, Any]) -> _Preview:
    preview = _Preview((kind, files, settings))
    location = files if kind in ("corpus", "triples") else files[0]
    handler = _Warnings(preview.problems)
    logging.getLogger("lexigraph").addHandler(handler)
    try:
        preview.source = getattr(workspace(), f"ingest_{kind}")(location, dry_run=True, **settings)
    except lexigraph.InputError as error:
        preview.problems.append(error.message)
    finally:
        logging.getLogger("lexigraph").removeHandler(handler)
    return preview


def _without_folders(message: lexigraph.Message, folders: list[Path]) -> lexigraph.Message:
    """The user knows a file by its name, not by where the app saved it."""
    parts = list(message.parts)
    for folder in folders:
        for at, part in enumerate(parts):
            if isinstance(part, str):
                parts[at] = part.replace(f"{folder}/", "").replace(f"`{folder}`", "The upload")
    return lexigraph.Message(*parts)


def _report(source: lexigraph.Source) -> None:
    details = source.details
    found = nouns.counts(source.counts)
    if "appended" in details:
        found = f"{nouns.counted(details['appended'], 'new document')}. The corpus would have {found}"
    st.markdown(text.literal(f"Read as {details['format']}: {found}."))
    if columns := details.get("columns"):
        roles = [f"{role.replace('_', ' ')} from {column}" for role, column in columns.items()]
        st.caption(text.literal(f"Columns: {'; '.join(roles)}."))
    if first_row := details.get("first_row_as_data"):
        st.caption(text.literal(f"The first row is read as data: {first_row}"))
    if skipped := details["skipped"]:
        st.caption(text.literal(f"Skipped: {', '.join(f'{reason} ({count:,})' for reason, count in skipped.items())}."))
    for reason, names in details.get("skipped_files", {}).items():
        st.caption(text.literal(f"{reason.capitalize()}: {', '.join(Path(name).name for name in names)}."))
    text.table(details["sample"])
