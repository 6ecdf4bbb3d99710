"""`link`: everything that is derived from several sources, brought up to date in one write."""

from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from lexigraph.core.advice import Action
from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import InputError, StoreError
from lexigraph.core.graph import Graph, among, edge_schema
from lexigraph.core.schema import DOCUMENT, EDGES, TERM_EDGES
from lexigraph.ingest.counting.scheduling import Scheduler
from lexigraph.ingest.splits import Spooled, respool
from lexigraph.ingest.terms.layer import TermLayer, derive_terms
from lexigraph.operations import overlaps, sources
from lexigraph.operations.corpora import document_nodes, kept_with, with_terms
from lexigraph.operations.status import name_sources, why_unlinked
from lexigraph.operations.terms.corpora import workspace_names
from lexigraph.search.names import Names
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.change import EDGE_KEY, GraphChange, matching
from lexigraph.store.engine import EdgeFilter
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage, Write
from lexigraph.store.term_files import TermFiles


@dataclass(frozen=True)
class _Relinked:
    source: Source
    text: Spooled
    layer: TermLayer


def link(storage: Storage, least_overlap: float, max_edges: int) -> Source:
    """Returns the source of the OVERLAPS edges. Its details name the corpora whose terms were matched again."""
    computed = overlaps.compute(storage, least_overlap, max_edges)
    with scratch_folder() as folder:
        known, relinked = storage.read(lambda now: (now.catalog.sources(), _derive_stale(now, folder)))
        if computed is None and not any(source.kind == "corpus" for source in known.values()):
            raise InputError(
                "The graph has no definitions and no corpus to link. Add some with ", Action("ingest definitions"), "."
            )
        result = Source(overlaps.name_among(known), "link", "definitions", {"OVERLAPS": 0})
        if computed or relinked:
            with storage.writing("link") as write:
                change = GraphChange()
                if computed:
                    result, change = _replace_overlaps(write, computed)
                for corpus in relinked:
                    change = change.plus(_replace_terms(write, corpus))
                if relinked or not change.is_empty:
                    write.change_graph(change)
    terms = {corpus.source.name: corpus.layer.counts() for corpus in relinked}
    return replace(result, details=result.details | {"linked": terms})


def _replace_overlaps(write: Write, computed: overlaps.Computed) -> tuple[Source, GraphChange]:
    incoming = computed.incoming
    assert incoming.graph
    if incoming.source.name != overlaps.name_among(write.before.catalog.sources()):
        raise StoreError("The sources changed while they were being linked. Try again.")
    overlaps.save_search(write, computed)
    change = overlaps.difference(write.before.graph, incoming.source.name, incoming.graph)
    return sources.record(write, incoming), change


def _derive_stale(now: Snapshot, folder: Path) -> list[_Relinked]:
    known = now.catalog.sources()
    corpora = [source for source in known.values() if source.kind == "corpus"]
    stale = [source for source in corpora if why_unlinked(source, known) or _has_damage(now, source)]
    if not stale:
        return []
    names = Names.of(workspace_names(now.graph))
    relinked = []
    for number, source in enumerate(stale):
        own_folder = folder / f"{now.state.revision}-{number}"
        own_folder.mkdir(parents=True)
        is_format_1 = not now.has_folder(SOURCE_FILES, source.name)
        text = respool(now.catalog.sentence_batches(source.name), own_folder, renumber=is_format_1)
        layer = derive_terms(text, names, source.name, Scheduler(), kept_with(now, source.name, "candidates"))
        relinked.append(_Relinked(with_terms(source, layer, name_sources(known)), text, layer))
    return relinked


def _has_damage(now: Snapshot, source: Source) -> bool:
    return now.has_folder(SOURCE_FILES, source.name) and bool(now.damage(SOURCE_FILES, source.name, thorough=True))


def _replace_terms(write: Write, corpus: _Relinked) -> GraphChange:
    """Store a corpus's new term layer, and return the difference that it makes to the graph."""
    now = write.before
    source = corpus.source
    current = now.catalog.sources().get(source.name)
    if current is None or current.fingerprint != source.fingerprint:
        raise StoreError(f"The corpus `{source.name}` changed while it was being linked. Try again.")
    had_documents = now.has_folder(SOURCE_FILES, source.name)
    if had_documents:
        documents = now.graph.nodes(DOCUMENT)
        documents = documents.filter(among(documents["source"], [source.name]))
    else:
        documents = document_nodes(corpus.text, source.name)
        source = replace(source, counts=source.counts | {"Document": len(documents)})
        write.changes.sentences[source.name] = corpus.text.sentences
    layer = corpus.layer
    files = TermFiles(write.new_folder(SOURCE_FILES, source.name))
    files.save(layer.terms, layer.abbreviations, layer.mentions)
    files.keep(pieces=kept_with(now, source.name, "pieces"), candidates=layer.candidates)
    write.changes.sources.append(source)

    added: dict[str, pa.Table] = {}
    removed: dict[str, pa.Table] = {}
    for name in TERM_EDGES:
        old = now.graph.edges(EDGES[name], EdgeFilter(sources=[source.name]))
        new = layer.edges[name].cast(edge_schema(EDGES[name]))
        if name == "MENTIONS":  # A document that a user deleted stays deleted.
            new = new.filter(among(new["start"], documents["id"]))
        added[name] = new.filter(~matching(new, old, new.column_names))
        removed[name] = old.filter(~matching(old, new, new.column_names)).select(EDGE_KEY)
    if had_documents:
        documents = documents.filter(among(documents["id"], added["MENTIONS"]["start"]))
    return GraphChange(Graph.from_keys(added, {"Document": documents}), removed)
