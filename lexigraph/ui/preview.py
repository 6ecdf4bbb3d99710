"""How an upload would be read, before anything is stored."""

from dataclasses import dataclass, replace
from pathlib import Path

import streamlit as st

import lexigraph
from lexigraph.ui import nouns, text
from lexigraph.ui.dropped import Dropped
from lexigraph.ui.shared import warn, workspace

LARGEST_UNASKED_BYTES = 5_000_000
"""A preview reads all of its files, and again whenever a field changes. This much takes a few seconds."""
_MOST_WARNINGS = 5


@dataclass(frozen=True)
class _Preview:
    """`source` is None if the files cannot be read, and the last of the `problems` then says why."""

    asked: lexigraph.Added
    source: lexigraph.Source | None
    problems: list[lexigraph.Message]


def show(planned: lexigraph.Added, files: Dropped) -> None:
    paths = [files.root / path for path in planned.paths]
    dev = {"dev": files.root / planned.options["dev"]} if "dev" in planned.options else {}
    asked = replace(planned, paths=list(map(str, paths)), options=planned.options | dev)
    previews = st.session_state.setdefault("previews", {})
    preview = previews.get(planned.paths[0])
    if preview is None or preview.asked != asked:
        size = sum(file.stat().st_size for path in paths for file in (path, *path.rglob("*")))
        label = f"Preview all {size / 1e6:,.0f} MB"
        if size > LARGEST_UNASKED_BYTES and not st.button(label, key=f"preview {planned.paths[0]}"):
            return
        with st.spinner("Reading"), lexigraph.collecting_warnings() as problems:
            [read] = workspace().add([asked], dry_run=True)
        preview = previews[planned.paths[0]] = _Preview(asked, read.source, [*problems, *filter(None, [read.failure])])
    for problem in preview.problems[-_MOST_WARNINGS:]:
        warn_of(problem, files)
    if preview.source:
        _report(preview.source)


def warn_of(problem: lexigraph.Message, files: Dropped) -> None:
    """The user knows a file by its name, not by where the app saved it."""

    def without_folder(part: str) -> str:
        return part.replace(f"{files.root}/", "").replace(f"`{files.root}`", "The upload")

    warn(lexigraph.Message(*(without_folder(part) if isinstance(part, str) else part for part in problem.parts)))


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
