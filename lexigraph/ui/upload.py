"""Adding files: what each was taken for, the user's corrections, and the button that starts the ingest."""

from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path

import streamlit as st

import lexigraph
from lexigraph import Added
from lexigraph.ui import background, dropped, preview, text, upload_fields
from lexigraph.ui.dropped import Dropped
from lexigraph.ui.nouns import counted
from lexigraph.ui.shared import explaining, kept, names_of, workspace
from lexigraph.ui.wording import LABELS, SOURCE_KINDS

_FORMATS = (
    "Drop any mix: documents (PDF, Word, HTML, Markdown, text, tables or a zip), glossaries (tables, documents, YAML "
    "or TBX), ontologies (OBO, OWL, Turtle or a table of relations) and word vectors."
)
_RESERVED = ("overlaps", "my-definitions", "wikimedia")
"""The sources that Lexigraph makes itself. An upload under one of these names would block that."""
_CHOICES = SOURCE_KINDS | {"": "Leave it out"}
_NEW = "A new source"
_FILES_LISTED_APART = 6
_LONGEST_NAME = 180


@dataclass(frozen=True)
class _Plan:
    """What `add` would do with some files. The kind of those that are `unsure` is only a guess."""

    files: Dropped
    rows: list[Added]
    unsure: set[str] = field(default_factory=set)
    warnings: list[lexigraph.Message] = field(default_factory=list)


def show(status: lexigraph.Status, last_job: lexigraph.Job | None) -> None:
    """The button stands above all that can change size, so that it never moves away from under a click."""
    st.caption(_FORMATS)
    files = dropped.take(last_job)
    if files is None or (background.is_running(last_job) and "ingest started" in st.session_state):
        return
    plan = st.session_state.get("plan")
    if plan is None or plan.files is not files:
        plan = st.session_state.plan = _plan(files)
    asked = st.button("Add to the workspace", type="primary", disabled=background.is_running(last_job))
    outcome = st.container()
    for warning in plan.warnings:
        preview.warn_of(warning, files)
    sources = _together([_row(row, plan, status) for row in plan.rows])
    previews = []
    for at, source in enumerate(sources):
        with st.expander(f"How {text.literal(source.name)} is read", expanded=len(sources) == 1):
            sources[at] = replace(source, options=upload_fields.show(source, files, status))
            previews.append(st.container())
    with outcome, explaining():
        _check(sources, status)
        if asked:
            job = lexigraph.Ingesting(workspace()).start(files.root, [_to_start(source) for source in sources])
            st.session_state["ingest started"] = (job.started, files)
            st.rerun()
    for source, place in zip(sources, previews, strict=True):
        with place, explaining():
            preview.show(_to_start(source), files)


def _plan(files: Dropped) -> _Plan:
    """A few loose documents get a row each, so that each can be corrected. They share a name, and so a corpus."""
    unsure = set()

    def guess(path: str, likely: str | None) -> str:
        unsure.add(files.relative(path))
        return likely or "corpus"

    with st.spinner("Looking at the files"), lexigraph.collecting_warnings() as warnings:
        try:
            planned = workspace().plan(files.entries, ask=guess)
        except lexigraph.InputError as error:
            return _Plan(files, [], warnings=[error.message])
    rows: list[Added] = []
    for one in planned:
        paths = list(map(files.relative, one.paths))
        name = _free_name("documents" if len(paths) > 1 else _own_name(paths[0]), {row.name for row in rows})
        if 1 < len(paths) <= _FILES_LISTED_APART:
            rows += [Added([path], one.kind, "a document", name) for path in paths]
        else:
            rows.append(Added(paths, one.kind, one.what, name))
    return _Plan(files, rows, unsure, warnings)


def _row(row: Added, plan: _Plan, status: lexigraph.Status) -> Added:
    """As the user has corrected it. Nothing is replaced unless they ask, and then only a source of the same kind."""
    label = row.paths[0] if len(row.paths) == 1 else counted(len(row.paths), "file")
    key = f"{st.session_state.get('uploads', 0)} {row.paths[0]}"
    with st.container(border=True, gap="xsmall"):
        is_unsure = not plan.unsure.isdisjoint(row.paths)
        judged = "is of no clear kind. Check what it is taken for." if is_unsure else f"looks like {row.what}."
        st.markdown(f"**{text.literal(label)}** {text.literal(judged)}")
        with st.container(horizontal=True):
            first = list(_CHOICES).index(row.kind)
            kind = st.selectbox(
                LABELS["kind"], _CHOICES, first, format_func=_CHOICES.__getitem__, **kept(f"kind {key}")
            )
            ways = {_NEW: ("new", "")}
            for name in names_of(status, kind):
                ways |= {f"Add to {name}": ("append", name)} if kind == "corpus" else {}
                ways[f"Replace {name}"] = ("replace", name)
            way = st.selectbox(LABELS["append"], ways, **kept(f"way {kind} {key}")) if len(ways) > 1 else _NEW
            action, name = ways[way]
            if kind and action == "new":
                default = _free_name(row.name if kind == row.kind else _own_name(row.paths[0]), _taken(status))
                name = st.text_input(LABELS["name"], placeholder=default, **kept(f"name {key}")).strip() or default
    return replace(row, kind=kind, name=name, action=action)


def _together(rows: list[Added]) -> list[Added]:
    """Rows of one kind and name make one source. Documents come last, so that their terms meet all the names."""
    sources: dict[tuple[str, str, str], Added] = {}
    for row in sorted((row for row in rows if row.kind), key=lambda row: row.kind == "corpus"):
        earlier = sources.get((row.kind, row.name, row.action))
        sources[row.kind, row.name, row.action] = replace(row, paths=[*(earlier.paths if earlier else ()), *row.paths])
    return list(sources.values())


def _to_start(source: Added) -> Added:
    return replace(source, action="append" if source.action == "append" else "ingest")


def _own_name(path: str) -> str:
    """`notes` for `notes.jsonl.gz`."""
    return "".join(filter(str.isprintable, Path(path).name.partition(".")[0])).strip()[:_LONGEST_NAME] or "source"


def _free_name(wanted: str, taken: set[str]) -> str:
    """`wanted`, or else `wanted-2` and so on."""
    numbered = (f"{wanted}-{number}" for number in count(2))
    return next(name for name in chain([wanted], numbered) if name not in taken)


def _taken(status: lexigraph.Status) -> set[str]:
    return {*_RESERVED, *(source.name for source in status.sources), *(run.name for run in status.runs)}


def _check(sources: list[Added], status: lexigraph.Status) -> None:
    if not sources:
        raise lexigraph.InputError("There is nothing to add. Drop other files, or say what these are.")
    names = [source.name for source in sources]
    for source in sources:
        if names.count(source.name) > 1 or (source.action == "new" and source.name in _taken(status)):
            raise lexigraph.InputError(
                f"The name `{source.name}` is taken. Give another ", lexigraph.Setting("name"), "."
            )
