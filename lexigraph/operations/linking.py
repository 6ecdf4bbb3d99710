"""Bringing up to date what is derived from several sources: when a user asks with `link`, and after each write."""

import logging
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from lexigraph.core.advice import Action, Message
from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import InputError, LexigraphError
from lexigraph.core.graph import among
from lexigraph.core.schema import DOCUMENT, TERM_EDGES
from lexigraph.operations import overlaps
from lexigraph.operations.corpus.changing import remove_documents
from lexigraph.operations.corpus.storing import (
    Overtaken,
    Prepared,
    Stored,
    names_in,
    put_in,
    stored_documents,
    with_terms,
)
from lexigraph.operations.deciding import follow_sources
from lexigraph.operations.defining import follow_definitions
from lexigraph.operations.status import why_unlinked
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.change import GraphChange
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage

log = logging.getLogger(__name__)

# Up to these sizes a write links by itself, in seconds. Past them it leaves that to `link`, and `status` says so.
MOST_DEFINITIONS_AT_ONCE = 20_000
MOST_NAMES_AT_ONCE = 1_000_000
MOST_SENTENCES_AT_ONCE = 250_000


def link(storage: Storage, least_overlap: float, max_edges: int) -> Source:
    """Returns the source of the OVERLAPS edges. Its details name the corpora whose terms were matched again."""
    computed = overlaps.compute(storage, least_overlap, max_edges)
    _drop_deleted_documents(storage)
    known = storage.read(lambda now: now.catalog.sources())
    corpora = [source.name for source in known.values() if source.kind == "corpus"]
    if computed is None and not corpora:
        raise InputError(
            "The graph has no definitions and no corpus to link. Add some with ", Action("ingest definitions"), "."
        )
    result, terms = _link(storage, computed, corpora)
    result = result or Source(overlaps.name_among(known), "link", "definitions", {"OVERLAPS": 0})
    return replace(result, details=result.details | {"linked": terms})


def link_if_needed(storage: Storage, known: dict[str, Source]) -> None:
    """With the settings of the last link."""
    last = overlaps.last_link(known)
    has_new_definitions = overlaps.is_stale(last, known) if last else overlaps.definition_sources(known)
    if has_new_definitions or any(why_unlinked(source, known) for source in known.values() if source.kind == "corpus"):
        link(storage, *overlaps.settings_of(last))


def catch_up(storage: Storage, after_cypher: bool = False) -> None:
    """Follow a write with all that depends on it. If that fails the write stands, and `status` says what is stale."""
    try:
        _drop_deleted_documents(storage)
        if after_cypher and not storage.read(follow_definitions).is_empty:
            with storage.writing("follow the definitions") as write:
                write.change_graph(follow_definitions(write.before))
        follow_sources(storage)

        known = storage.read(lambda now: now.catalog.sources())
        counts = sum((Counter(source.counts) for source in known.values()), Counter())
        if counts["NAMES"] + counts["DEFINED_AS"] > MOST_NAMES_AT_ONCE:
            return
        last = overlaps.last_link(known)
        computed = None
        if (
            last
            and counts["DEFINED_AS"] <= MOST_DEFINITIONS_AT_ONCE
            and (after_cypher or overlaps.is_stale(last, known))
        ):
            computed = overlaps.compute(storage, *overlaps.settings_of(last))
        corpora = [
            name
            for name, source in known.items()
            if source.kind == "corpus" and source.counts["train sentences"] <= MOST_SENTENCES_AT_ONCE
        ]
        _link(storage, computed, corpora, compares_names=after_cypher)
        storage.read(lambda now: now.index.tagger)
    except LexigraphError as error:
        log.warning(Message("That is done, but what depends on it could not follow. ", *error.message.parts))


def _drop_deleted_documents(storage: Storage) -> None:
    """The text of a document whose node a user has deleted leaves the workspace."""

    def corpora(now: Snapshot) -> list[str]:
        names = [source.name for source in now.catalog.sources().values() if source.kind == "corpus"]
        ids = now.graph.nodes(DOCUMENT)["id"]
        return [name for name in names if not all(among(stored_documents(now, name)["id"], ids))]

    for name in storage.read(corpora):
        remove_documents(storage, name)


def _link(
    storage: Storage, computed: overlaps.Computed | None, corpora: list[str], compares_names: bool = True
) -> tuple[Source | None, dict[str, dict[str, int]]]:
    """In one write. Returns the overlaps' source, and the counts of the corpora that were stale."""

    def stale(now: Snapshot, folder: Path) -> list[Stored]:
        known = now.catalog.sources()
        found = []
        for source in filter(None, map(known.get, corpora)):
            has_other_names = compares_names and source.details.get("names") not in (None, now.index.names.digest)
            if why_unlinked(source, known) or has_other_names or now.damage(SOURCE_FILES, source.name, compares_names):
                found.append(Stored.read(now, source, folder))
        return found

    while True:
        with scratch_folder() as folder, suppress(Overtaken):
            stored = storage.read(partial(stale, folder=folder))
            if not (stored or computed):
                return None, {}
            matched = [with_terms(Prepared(old.source, old.text, old.tables), *names_in(storage)) for old in stored]
            with storage.writing("link") as write:
                result, change = overlaps.replace_edges(write, computed) if computed else (None, GraphChange())
                for corpus, old in zip(matched, stored, strict=True):
                    change = change.plus(put_in(write, corpus, old)[1])
                if stored or not change.is_empty:
                    write.change_graph(change)
            shown = ("terms", "abbreviations", *TERM_EDGES)
            return result, {one.source.name: {key: one.source.counts[key] for key in shown} for one in matched}
