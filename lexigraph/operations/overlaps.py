"""The OVERLAPS edges: a source of their own, derived from all the definitions."""

from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.advice import Setting
from lexigraph.core.corpus import with_column
from lexigraph.core.errors import InputError, StoreError, require_at_least
from lexigraph.core.graph import Graph, among
from lexigraph.core.schema import EDGES
from lexigraph.operations.derived import DERIVED, change_to, edge_hashes
from lexigraph.operations.incoming import Incoming
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.change import EDGE_KEY, GraphChange, matching
from lexigraph.store.corpus_files import read_kept
from lexigraph.store.engine import EdgeFilter, touching
from lexigraph.store.export.folders import write_table
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage, Write

NAME = "overlaps"
LEAST_OVERLAP = 0.1
MAX_EDGES = 10


def last_link(sources: dict[str, Source]) -> Source | None:
    return next((source for source in sources.values() if source.kind == "link"), None)


def name_among(sources: dict[str, Source]) -> str:
    """The source's name. It gives way to a source of the user's that had the name first."""
    if last := last_link(sources):
        return last.name
    numbered = (f"{NAME}-{number}" for number in count(2))
    return next(name for name in chain([NAME], numbered) if name not in sources)


def settings_of(overlaps: Source | None) -> tuple[float, int]:
    """The least overlap and the edges a word that the last link was given, else the defaults."""
    if overlaps is None:
        return LEAST_OVERLAP, MAX_EDGES
    return overlaps.details["min_overlap"], overlaps.details["caps"]["OVERLAPS"]


def definition_sources(sources: dict[str, Source]) -> dict[str, str]:
    return {name: source.fingerprint for name, source in sources.items() if "DEFINED_AS" in source.counts}


def is_stale(overlaps: Source, sources: dict[str, Source]) -> bool:
    """With no definitions left there is nothing to link, and no edge to be out of date."""
    inputs = definition_sources(sources)
    return bool(inputs) and overlaps.details["inputs"] != inputs


@dataclass(frozen=True)
class Computed:
    """The source as it should be, and the search that it came from."""

    incoming: Incoming
    searched: pa.Table


def compute(storage: Storage, least_overlap: float, max_edges: int) -> Computed | None:
    """The edges, or None if there are no definitions."""
    from lexigraph.ingest.overlaps import link_definitions, search_definitions

    require_at_least(1, max_edges=max_edges)
    if not 0 <= least_overlap <= 1:
        raise InputError(Setting("min_overlap"), f" must be between 0 and 1, not {least_overlap}.")

    def read(now: Snapshot) -> tuple[Graph, dict[str, Source], pa.Table | None]:
        return pull(now.graph, Selection(["DEFINED_AS"])), now.catalog.sources(), _kept(now, "search")

    defined, sources, earlier = storage.read(read)
    if not len(defined.edges["DEFINED_AS"]):
        return None
    if settings_of(last_link(sources)) != (least_overlap, max_edges):
        earlier = None
    searched = search_definitions(defined, least_overlap, max_edges, earlier)
    name = name_among(sources)
    graph = link_definitions(searched, name, max_edges)
    details = {"min_overlap": least_overlap, "caps": {"OVERLAPS": max_edges}, "inputs": definition_sources(sources)}
    source = Source(name, "link", "definitions", {"OVERLAPS": 0} | graph.counts(), details)
    return Computed(Incoming(source, graph), searched)


def _kept(now: Snapshot, name: str) -> pa.Table | None:
    """A table of the last link, if that is whole."""
    last = last_link(now.catalog.sources())
    if last is None or not now.has_folder(SOURCE_FILES, last.name):
        return None
    if now.damage(SOURCE_FILES, last.name, thorough=True):
        return None
    return read_kept(now.folder(SOURCE_FILES, last.name), name)


def _keep(write: Write, source: str, search: pa.Table, derived: pa.Table) -> None:
    folder = write.new_folder(SOURCE_FILES, source)
    write_table(search, folder / "search.parquet")
    write_table(derived, folder / "derived.parquet")


def replace_edges(write: Write, computed: Computed) -> tuple[Source, GraphChange]:
    """Record the source, and return it with the difference that it makes to the graph."""
    source, graph = computed.incoming.source, computed.incoming.graph
    assert graph
    if source.name != name_among(write.before.catalog.sources()):
        raise StoreError("The sources changed while they were being linked. Try again.")
    earlier = _kept(write.before, "derived") or DERIVED.empty_table()
    _keep(write, source.name, computed.searched, edge_hashes(graph, ["OVERLAPS"]))
    write.changes.sources.append(source := replace(source, fingerprint=computed.incoming.fingerprint()))
    return source, change_to(graph, write.before.graph, source.name, ["OVERLAPS"], earlier)


def words_that_lose(write: Write, new: Graph) -> set[str]:
    """The words that lose a definition when `new` replaces a source."""
    replaced = write.load.replaces
    if replaced not in definition_sources(write.before.catalog.sources()):
        return set()
    old = write.before.graph.edges(EDGES["DEFINED_AS"], EdgeFilter(sources=[str(replaced)]))
    lost = old.filter(~matching(old, new.keyed("DEFINED_AS"), ["start", "end"]))
    return set(pc.unique(lost["start"]).to_pylist())


def prune(write: Write, words: set[str]) -> pa.Table | None:
    """The OVERLAPS edges to remove when these words lose a definition. The stored search forgets them too."""
    now = write.before
    overlaps = last_link(now.catalog.sources())
    if overlaps is None or not words:
        return None
    edges = touching(now.graph, EDGES["OVERLAPS"], {"Word": words}, EdgeFilter(sources=[overlaps.name]))
    if (search := _kept(now, "search")) and (derived := _kept(now, "derived")) is not None:
        is_lost = among(search["word"], words)
        search = with_column(search, "word", pc.if_else(is_lost, "", search["word"]))
        search = with_column(search, "digest", np.where(is_lost, np.uint64(0), search["digest"].to_numpy()))
        gone = edge_hashes(Graph.from_keys({"OVERLAPS": edges}), ["OVERLAPS"])["edge"]
        _keep(write, overlaps.name, search, derived.filter(~among(derived["edge"], gone)))
    pruned = replace(
        overlaps,
        counts={"OVERLAPS": max(overlaps.counts["OVERLAPS"] - len(edges), 0)},
        details=overlaps.details | {"inputs": {}},
        fingerprint=f"pruned-{write.load.number}",
    )
    write.changes.sources.append(pruned)
    return edges.select(EDGE_KEY)
