"""The settings of an ingest: which of a table's columns is which, and the options."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

import lexigraph
from lexigraph.ui import text
from lexigraph.ui.dropped import Dropped
from lexigraph.ui.shared import kept
from lexigraph.ui.wording import LABELS

_ROLES = {
    "corpus": ("text_column", "id_column"),
    "definitions": ("word_column", "text_column"),
    "triples": (
        "head_column",
        "tail_column",
        "relation_column",
        "head_name_column",
        "tail_name_column",
        "weight_column",
    ),
}
_FOUND_BY_NAME = ("text_column", "id_column", "word_column", "head_column", "tail_column", "relation_column")
_FIRST_ROWS = {"Names the columns": True, "Is data": False}
_LAYOUTS = {"A document a line": "lines", "Running prose": "prose"}
_FIELDS_A_ROW = 3
_CELL_CHARACTERS = 60
_MOST_FILES_TRIED = 20


def show(source: lexigraph.Added, files: Dropped, status: lexigraph.Status) -> dict[str, Any]:
    """Show the fields, and return the settings that have a value."""
    kind = source.kind
    upload = f"{st.session_state.get('uploads', 0)} {kind} {source.paths[0]}"  # A part of each field's key.
    settings = _columns(kind, [files.root / path for path in source.paths], upload) if kind in _ROLES else {}
    with st.popover("Options", key=f"options {upload}"):
        if kind == "corpus":
            settings |= _corpus_options(files, status, source.action == "append", upload)
        else:
            hint = "For a file that has several."
            settings["language"] = st.text_input(LABELS["language"], "en", help=hint, **kept(f"language {upload}"))
        if kind == "vectors":
            settings["limit"] = st.number_input(
                LABELS["limit"], 1, value=None, placeholder="All", **kept(f"limit {upload}")
            )
    return {name: value for name, value in settings.items() if value not in (None, "", [])}


def _corpus_options(files: Dropped, status: lexigraph.Status, is_append: bool, upload: str) -> dict[str, Any]:
    layout = st.selectbox(LABELS["layout"], _LAYOUTS, None, placeholder="Automatic", **kept(f"layout {upload}"))
    options: dict[str, Any] = {"layout": _LAYOUTS.get(layout or "")}
    if is_append:  # The corpus keeps its own base model and held-out text.
        return options
    used = [source.details["base"] for source in status.sources if source.kind == "corpus"]
    hint = "The language model that fills gaps which no source states."
    base = st.text_input(
        LABELS["base"], used[-1] if used else lexigraph.DEFAULT_BASE, help=hint, **kept(f"base {upload}")
    )
    hint = "Models are tuned and scored on it. Without one, a tenth of the documents is held out."
    dev = st.file_uploader(LABELS["dev"], help=hint, key=f"dev {upload}")
    return options | {"base": base.strip(), "dev": dev and files.held_out(dev)}


def _columns(kind: str, files: list[Path], upload: str) -> dict[str, Any]:
    header = _FIRST_ROWS.get(st.session_state.get(f"header {upload}") or "")
    table = _first_table(files, has_header=header is not False)
    if table is None:
        return {}
    text.table([dict(zip(table.columns, map(_shortened, row), strict=True)) for row in table.rows], capitals=False)
    settings: dict[str, Any] = {"header": header}
    roles = _ROLES[kind] if header is not False or kind == "triples" else ()  # Only triples go by a column's number.
    fields = [*roles, *(("relation", "property_columns") if kind == "triples" else ()), "header"]
    for start in range(0, len(fields), _FIELDS_A_ROW):
        for name, place in zip(fields[start : start + _FIELDS_A_ROW], st.columns(_FIELDS_A_ROW), strict=False):
            with place:
                settings.setdefault(name, _field(name, table.columns, f"{name} {upload}"))
    return settings


def _field(name: str, columns: list[str], key: str) -> Any:
    label = LABELS[name]
    if name == "header":
        return st.selectbox(label, _FIRST_ROWS, None, placeholder="Automatic", **kept(key))
    if name == "relation":
        return st.text_input(label, placeholder="Such as treats", **kept(key)).strip()
    if name == "property_columns":
        return st.multiselect(label, columns, placeholder="None", **kept(key))
    return st.selectbox(
        label, columns, None, placeholder="Automatic" if name in _FOUND_BY_NAME else "None", **kept(key)
    )


def _first_table(files: list[Path], has_header: bool) -> lexigraph.TableStart | None:
    for file in filter(Path.is_file, files[:_MOST_FILES_TRIED]):
        with suppress(lexigraph.InputError):  # The preview says what is wrong with a file.
            if table := lexigraph.peek_table(file, has_header):
                return table
    return None


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _CELL_CHARACTERS else cell[:_CELL_CHARACTERS] + "…"
