"""Sources that grow a few definitions at a time. A write touches only the words that it is about."""

from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.errors import InputError
from lexigraph.core.graph import Graph, among, numbers
from lexigraph.core.schema import DEFINITION, EDGES
from lexigraph.ingest.glossaries.entries import entries_of
from lexigraph.ingest.graphs.limits import LONGEST_KEY
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.operations import overlaps, sources
from lexigraph.operations.incoming import Incoming
from lexigraph.operations.naming import OWN_DEFINITIONS, OWN_DEFINITIONS_ORIGIN
from lexigraph.store.change import EDGE_KEY, GraphChange, matching
from lexigraph.store.engine import EdgeFilter, View, in_order
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.records import Source
from lexigraph.store.storage import Snapshot, Storage, Write
from lexigraph.text.words import tidy


def define(storage: Storage, word: str, text: str, replaces: bool) -> Source:
    """With `replaces`, the definition takes the place of those that the word has in this source."""
    word = tidy(word)
    if not word or not tidy(text):
        raise InputError(f"The {'definition' if word else 'word'} is blank. Give a word, and the text that defines it.")
    if len(word) > LONGEST_KEY:
        raise InputError(
            f"`{word[:40]}...` has {len(word):,} characters, and a word may have {LONGEST_KEY:,}. "
            "Give the word first, and then its definition."
        )
    knowledge = Knowledge(OWN_DEFINITIONS)
    knowledge.define(word, text)
    with storage.writing(f"define {word[:40]}") as write:
        return add_definitions(write, knowledge, OWN_DEFINITIONS_ORIGIN, in_place_of=[word] if replaces else [])


def add_definitions(write: Write, knowledge: Knowledge, origin: str, in_place_of: Collection[str]) -> Source:
    """Add to the source that `knowledge` names. The words `in_place_of` lose the other definitions that it has."""
    now = write.before
    name = knowledge.source
    old = now.catalog.sources().get(name)
    if old and old.origin != origin:
        raise InputError(f"These definitions need the name `{name}`, which a source has. Ingest that under another.")
    graph = knowledge.graph()
    stored = now.graph.edges(EDGES["DEFINED_AS"], EdgeFilter(sources=[name]))
    wanted = graph.keyed("DEFINED_AS")
    is_lost = among(stored["start"], in_place_of) & ~matching(stored, wanted, EDGE_KEY)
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
    write.change_graph(GraphChange(new, removed).plus(_entries_again(now.graph, name, touched, own, nodes)))
    whole = Graph.from_keys({"DEFINED_AS": in_order(after)})
    source = Source(name, "definitions", origin, whole.counts() | {"Concept": len(after), "NAMES": len(after)})
    return sources.record(write, replace(source, fingerprint=Incoming(source, whole).fingerprint()))


def _entries_again(view: View, source: str, words: set[str], defined: pa.Table, definitions: pa.Table) -> GraphChange:
    """The change that gives some words the concepts of these definitions, in place of those that they have."""
    old = view.edges(EDGES["NAMES"], EdgeFilter(sorted(words), sources=[source]))
    return GraphChange(entries_of(defined, definitions), {"NAMES": old.select(EDGE_KEY)})


def follow_definitions(now: Snapshot) -> GraphChange:
    """What keeps glossaries' concepts true to their definitions, after a user has edited or deleted some by Cypher."""
    change = GraphChange()
    for source in now.catalog.sources().values():
        if source.kind == "definitions" and "NAMES" in source.counts:
            graph = pull(now.graph, Selection(["NAMES", "DEFINED_AS"], sources=[source.name]))
            names, defined = graph.keyed("NAMES"), graph.keyed("DEFINED_AS")
            glosses = names.append_column("text", graph.nodes["Concept"]["gloss"].take(graph.ends("NAMES")[1]))
            texts = defined.append_column("text", graph.nodes["Definition"]["text"].take(graph.ends("DEFINED_AS")[1]))
            words = set(names["start"].filter(~matching(glosses, texts, ["start", "text"])).to_pylist())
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
