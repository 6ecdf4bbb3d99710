"""Sources that grow a few definitions at a time. A write touches only the words that it is about."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.entries import is_entry_of
from lexigraph.core.errors import InputError
from lexigraph.core.graph import Graph, among, numbers
from lexigraph.core.schema import DEFINITION, EDGES
from lexigraph.ingest.glossaries.entries import entries_of
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.operations import overlaps, sources
from lexigraph.operations.incoming import Incoming
from lexigraph.store.change import EDGE_KEY, GraphChange, matching
from lexigraph.store.engine import EdgeFilter, View, in_order
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Write


def add_definitions(
    write: Write, knowledge: Knowledge, origin: str, in_place_of: Collection[str], only: str | None = None
) -> Source:
    """Add to the source that `knowledge` names.

    The words `in_place_of` lose the other definitions that it has, or `only` the one with that id.
    """
    now = write.before
    name = knowledge.source
    old = growing_source(now, name, origin)
    graph = knowledge.graph()
    stored = now.graph.edges(EDGES["DEFINED_AS"], EdgeFilter(sources=[name]))
    wanted = graph.keyed("DEFINED_AS")
    is_lost = among(stored["start"], in_place_of) & ~matching(stored, wanted, EDGE_KEY)
    is_lost &= among(stored["end"], [only]) if only else True
    kept = stored.filter(~is_lost)
    added = _ranked_after(kept, wanted.filter(~matching(wanted, stored, EDGE_KEY)))

    # A definition that another word has already keeps its row, with any edit that a user made.
    after = pa.concat_tables([kept, added])
    touched = {*added["start"].to_pylist(), *in_place_of}
    own = after.filter(among(after["start"], touched))
    nodes = pa.concat_tables([now.graph.nodes(DEFINITION, own["end"].to_pylist()), graph.nodes["Definition"]])
    removed = {"DEFINED_AS": stored.filter(is_lost).select(EDGE_KEY)}
    if outdated := overlaps.prune(write, set(removed["DEFINED_AS"]["start"].to_pylist())):
        removed["OVERLAPS"] = outdated
    new = Graph.from_keys({"DEFINED_AS": added}, {"Definition": nodes.filter(among(nodes["id"], added["end"]))})
    return put_change(write, old, GraphChange(new, removed).plus(_entries_again(now.graph, name, touched, own, nodes)))


def growing_source(now: Snapshot, name: str, origin: str) -> Source:
    """As it is, or empty."""
    source = now.catalog.sources().get(name) or Source(name, "definitions", origin, {})
    if source.origin != origin:
        raise InputError(f"These definitions need the name `{name}`, which a source has. Ingest that under another.")
    return source


def put_change(write: Write, source: Source, change: GraphChange) -> Source:
    """Change a source's edges, and record what it then has."""
    edges = {}
    for name in ("DEFINED_AS", "NAMES", "RELATED"):
        kept, _ = change.split(name, write.before.graph.edges(EDGES[name], EdgeFilter(sources=[source.name])), None)
        edges[name] = in_order(pa.concat_tables([kept, change.added.keyed(name)]))
    write.change_graph(change)
    whole = Graph.from_keys(edges)
    return sources.record(
        write, replace(source, counts=whole.counts(), fingerprint=Incoming(source, whole).fingerprint())
    )


def _entries_again(view: View, source: str, words: set[str], defined: pa.Table, definitions: pa.Table) -> GraphChange:
    """The change that gives some words the concepts of these definitions, in place of those that they have.

    A concept that loses its definition stays, if it has a synonym or a link.
    """
    old = _own_entries(view.edges(EDGES["NAMES"], EdgeFilter(sorted(words), sources=[source])))
    new = entries_of(defined, definitions)
    lost = old.filter(~among(old["end"], new.keys("Concept")))
    bare = lost.filter([has_links(view, concept) for concept in lost["end"].to_pylist()]) if len(lost) else lost
    nodes = pa.table({"id": bare["end"], "name": bare["start"], "gloss": pa.nulls(len(bare), pa.string())})
    return GraphChange(new.plus(Graph.from_keys({"NAMES": bare}, {"Concept": nodes})), {"NAMES": old.select(EDGE_KEY)})


def has_links(view: View, concept: str) -> bool:
    ends = (("NAMES", "end"), ("RELATED", "start"), ("RELATED", "end"))
    return sum(len(view.edges(EDGES[name], EdgeFilter([concept], side))) for name, side in ends) > 1


def _own_entries(names: pa.Table) -> pa.Table:
    """The NAMES edges from a word to its own entries, and not to those that it is a synonym of."""
    rows = zip(*(names[column].to_pylist() for column in ("source", "start", "end")), strict=True)
    return names.filter(np.array([is_entry_of(*row) for row in rows], bool))


def follow_definitions(now: Snapshot) -> GraphChange:
    """What keeps glossaries' concepts true to their definitions, after a user has edited or deleted some by Cypher."""
    change = GraphChange()
    for source in now.catalog.sources().values():
        if source.kind == "definitions" and "NAMES" in source.counts:
            graph = pull(now.graph, Selection(["NAMES", "DEFINED_AS"], sources=[source.name]))
            names, defined = graph.keyed("NAMES"), graph.keyed("DEFINED_AS")
            glosses = names.append_column("text", graph.nodes["Concept"]["gloss"].take(graph.ends("NAMES")[1]))
            texts = defined.append_column("text", graph.nodes["Definition"]["text"].take(graph.ends("DEFINED_AS")[1]))
            glosses = glosses.filter(glosses["text"].is_valid())
            words = set(_own_entries(glosses.filter(~matching(glosses, texts, ["start", "text"])))["start"].to_pylist())
            own = defined.filter(among(defined["start"], words))
            change = change.plus(_entries_again(now.graph, source.name, words, own, graph.nodes["Definition"]))
    return change


def _ranked_after(kept: pa.Table, added: pa.Table) -> pa.Table:
    """A word's new definitions come after those that it keeps."""
    next_rank: dict[str, int] = {}
    for word, rank in zip(kept["start"].to_pylist(), numbers(kept, "rank", 0).tolist(), strict=True):
        next_rank[word] = max(next_rank.get(word, 0), rank + 1)
    shifts = pa.array([next_rank.get(word, 0) for word in added["start"].to_pylist()], pa.int64())
    return added.set_column(added.column_names.index("rank"), "rank", pc.add(added["rank"], shifts))
