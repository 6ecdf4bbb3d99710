"""Adding, replacing and removing sources. Afterwards the graph is what the remaining sources would give afresh."""

import dataclasses
import logging

import pyarrow as pa

from lexigraph.core.advice import Action, Message, Part, Setting
from lexigraph.core.errors import InputError, require_choice
from lexigraph.core.graph import Graph
from lexigraph.operations import concepts, overlaps
from lexigraph.operations.incoming import Incoming
from lexigraph.operations.naming import FETCHED_ORIGIN, source_to_replace
from lexigraph.store.change import GraphChange
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage, Write
from lexigraph.store.vectors import save_vectors

log = logging.getLogger(__name__)

FAR_SMALLER = 0.5
"""A source that shrinks below this share of its size was more likely meant as an addition."""
_SIZES = {"corpus": "train sentences", "definitions": "Definition", "triples": "Concept", "vectors": "vectors"}
_UNITS = {"Definition": "definitions", "Concept": "concepts"}


def put(storage: Storage, incoming: Incoming, replace: bool, dry_run: bool = False) -> Source:
    """Add a source. It takes the place of one from the same paths, or with `replace` of any of its name."""
    source = incoming.source
    if dry_run:
        require_name(storage, source, replace)
        return source
    with storage.writing(f"ingest {source.name}", replaces=source.name) as write:
        old = source_to_replace(write.before, source, replace)
        if incoming.graph is not None:
            _change_graph(write, source, incoming.graph, incoming.claims)
        if incoming.vectors is not None:
            save_vectors(incoming.vectors, write.new_folder("vectors", source.name))
        stored = record(write, dataclasses.replace(source, fingerprint=incoming.fingerprint()))
    if old:
        say_replaced(old, stored)
    return stored


def require_name(storage: Storage, source: Source, replace: bool) -> None:
    """Refuse a source's name now, as `put` would later."""
    if storage.exists:
        storage.read(lambda now: source_to_replace(now, source, replace))


def say_replaced(old: Source, new: Source) -> None:
    counted = _SIZES[new.kind]
    before = old.counts.get(counted, 0)
    after = new.counts.get(counted, 0)
    if after >= FAR_SMALLER * before:
        if old.details.get("paths") != new.details["paths"]:
            log.warning("Replacing `%s`, which came from %s.", old.name, old.origin)
        return
    fact = f"Replaced `{old.name}`, which had {before:,} {_UNITS.get(counted, counted)} from {old.origin}. "
    fact += f"It now has only {after:,}. To keep both, ingest the earlier files again, and "
    if new.kind == "corpus":
        log.warning(Message(fact, "add the new ones with ", Setting("append", True), "."))
    else:
        others: tuple[Part, ...] = ("Only a corpus takes ", Setting("append", True), ".")
        if new.kind == "definitions":
            others = ("Only a corpus takes ", Setting("append", True), "; add one word with ", Action("define"), ".")
        log.warning(Message(fact, "give the new ones another ", Setting("name"), ". ", *others))


def record(write: Write, source: Source) -> Source:
    """What a report shows of the source's own text is not stored, since that text may be removed later."""
    shown = {key: value for key, value in source.details.items() if key != "sample"}
    stored = {key: value for key, value in shown.items() if key != "first_row_as_data"}
    write.changes.sources.append(dataclasses.replace(source, details=stored))
    return dataclasses.replace(source, details=shown)


def remove(storage: Storage, name: str, kind: str | None) -> None:
    """`kind` is `source` or `run`. It is needed only where both have the name."""
    if kind is not None:
        require_choice("kind", kind, ("source", "run"))
    kind = storage.read(lambda now: _kind_of(now, name, kind))
    with storage.writing(f"remove {name}", replaces=name if kind == "source" else None, frees_room=True) as write:
        _kind_of(write.before, name, kind)
        if kind == "run":
            write.changes.removed_runs.append(name)
        elif (source := write.before.catalog.sources()[name]).kind != "vectors":
            _change_graph(write, source, Graph.from_keys({}), None)
            write.changes.forgets_fetched = source.origin == FETCHED_ORIGIN


def _kind_of(now: Snapshot, name: str, wanted: str | None) -> str:
    names = {"source": list(now.catalog.sources()), "run": list(now.catalog.runs())}
    if wanted:
        names = {wanted: names[wanted]}
    kinds = [kind for kind in names if name in names[kind]]
    if not kinds:
        known = ", ".join(other for kind in names for other in names[kind])
        raise InputError(f"There is no {' or '.join(names)} named `{name}`. There are: {known or 'none'}.")
    if len(kinds) > 1:
        raise InputError(
            f"`{name}` names both a source and a run. Say which with ",
            Setting("kind", "source"),
            " or ",
            Setting("kind", "run"),
            ".",
        )
    return kinds[0]


def _change_graph(write: Write, source: Source, graph: Graph, claims: pa.Table | None) -> None:
    """Put `graph` in place of the source's, with what follows from that for shared concepts and derived edges."""
    change = GraphChange(graph)
    if source.kind == "triples":
        change = concepts.change_concepts(write, source.name, graph, claims)
    outdated = overlaps.prune(write, overlaps.words_that_lose(write, graph))
    if outdated is not None:
        change = dataclasses.replace(change, removed={**change.removed, "OVERLAPS": outdated})
    write.change_graph(change)
