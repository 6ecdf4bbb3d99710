"""The OVERLAPS edges: a source of their own, derived from all the definitions."""

from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.graph import Graph
from lexigraph.core.schema import EDGES
from lexigraph.operations.incoming import Incoming
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.change import EDGE_KEY, GraphChange, matching
from lexigraph.store.engine import EdgeFilter, View, touching
from lexigraph.store.export.folders import read_table, write_table
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage, Write

NAME = "overlaps"
LEAST_OVERLAP = 0.1
MAX_EDGES = 10
_SEARCH_FILE = "search.parquet"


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
        return pull(now.graph, Selection(["DEFINED_AS"])), now.catalog.sources(), _last_search(now)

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


def _last_search(now: Snapshot) -> pa.Table | None:
    last = last_link(now.catalog.sources())
    if last is None or not now.has_folder(SOURCE_FILES, last.name):
        return None
    if now.damage(SOURCE_FILES, last.name, thorough=True):
        return None
    return read_table(now.folder(SOURCE_FILES, last.name) / _SEARCH_FILE)


def save_search(write: Write, computed: Computed) -> None:
    write_table(computed.searched, write.new_folder(SOURCE_FILES, computed.incoming.source.name) / _SEARCH_FILE)


def difference(view: View, name: str, wanted: Graph) -> GraphChange:
    """The change that makes the stored edges those of `wanted`. Nearly all stay, so they are compared as numbers."""
    stored = view.edges(EDGES["OVERLAPS"], EdgeFilter(sources=[name]))
    words = wanted.keys("Word")
    start, end = (pc.index_in(stored[side], words).fill_null(len(words)).to_numpy() for side in ("start", "end"))
    old_pairs = _pair_numbers(start, end, len(words))
    new_pairs = _pair_numbers(*wanted.ends("OVERLAPS"), len(words))
    twin = pc.index_in(old_pairs, pa.array(new_pairs)).fill_null(-1).to_numpy()
    edges = wanted.edges["OVERLAPS"]
    copies = np.bincount(twin + 1, minlength=len(edges) + 1)[twin + 1]  # A user may have added an edge again.
    new_weights = np.append(edges["weight"].to_numpy(), np.nan)[twin]
    stays = (stored["weight"].to_numpy() == new_weights) & (copies == 1)
    is_new = np.ones(len(edges), bool)
    is_new[twin[stays]] = False
    added = Graph.from_words(words, {"OVERLAPS": edges.filter(is_new)})
    return GraphChange(added, {"OVERLAPS": stored.filter(~stays).select(EDGE_KEY)})


def _pair_numbers(start: np.ndarray, end: np.ndarray, words: int) -> np.ndarray:
    return start.astype(np.int64) * (words + 1) + end


def words_that_lose(write: Write, new: Graph) -> set[str]:
    """The words that lose a definition when `new` replaces a source."""
    replaced = write.load.replaces
    if replaced not in definition_sources(write.before.catalog.sources()):
        return set()
    old = write.before.graph.edges(EDGES["DEFINED_AS"], EdgeFilter(sources=[str(replaced)]))
    lost = old.filter(~matching(old, new.keyed("DEFINED_AS"), ["start", "end"]))
    return set(pc.unique(lost["start"]).to_pylist())


def prune(write: Write, words: set[str]) -> pa.Table | None:
    """The OVERLAPS edges to remove when these words lose a definition."""
    now = write.before
    overlaps = last_link(now.catalog.sources())
    if overlaps is None:
        return None
    edges = touching(now.graph, EDGES["OVERLAPS"], {"Word": words}, EdgeFilter(sources=[overlaps.name]))
    if not len(edges):
        return None
    pruned = replace(
        overlaps,
        counts={"OVERLAPS": max(overlaps.counts["OVERLAPS"] - len(edges), 0)},
        details=overlaps.details | {"inputs": {}},
        fingerprint=f"pruned-{write.load.number}",
    )
    write.changes.sources.append(pruned)
    return edges.select(EDGE_KEY)
