"""Sources that grow a few definitions at a time. A write touches only the words that it is about."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.errors import InputError
from lexigraph.core.graph import Graph, among, numbers
from lexigraph.core.schema import DEFINITION, EDGES
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.long_words import LONGEST_KEY
from lexigraph.operations import overlaps, sources
from lexigraph.operations.incoming import Incoming
from lexigraph.operations.naming import OWN_DEFINITIONS, OWN_DEFINITIONS_ORIGIN
from lexigraph.store.change import EDGE_KEY, GraphChange, matching
from lexigraph.store.engine import EdgeFilter, in_order
from lexigraph.store.records import Source
from lexigraph.store.storage import Storage, Write
from lexigraph.text.words import tidy


def define(storage: Storage, word: str, text: str, replace: bool) -> Source:
    """With `replace`, the definition takes the place of those that the word has in this source."""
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
        return add_definitions(write, knowledge, OWN_DEFINITIONS_ORIGIN, in_place_of=[word] if replace else [])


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
    rows = [now.graph.nodes(DEFINITION, added["end"].to_pylist()), graph.nodes["Definition"]]
    nodes = pa.concat_tables(rows)
    nodes = nodes.filter(among(nodes["id"], added["end"]))
    removed = {"DEFINED_AS": stored.filter(is_lost).select(EDGE_KEY)}
    if outdated := overlaps.prune(write, set(removed["DEFINED_AS"]["start"].to_pylist())):
        removed["OVERLAPS"] = outdated
    write.change_graph(GraphChange(Graph.from_keys({"DEFINED_AS": added}, {"Definition": nodes}), removed))

    whole = Graph.from_keys({"DEFINED_AS": in_order(pa.concat_tables([kept, added]))})
    return sources.record(write, Incoming(Source(name, "definitions", origin, whole.counts()), whole))


def _ranked_after(kept: pa.Table, added: pa.Table) -> pa.Table:
    """A word's new definitions come after those that it keeps."""
    next_rank: dict[str, int] = {}
    for word, rank in zip(kept["start"].to_pylist(), numbers(kept, "rank", 0).tolist(), strict=True):
        next_rank[word] = max(next_rank.get(word, 0), rank + 1)
    shifts = pa.array([next_rank.get(word, 0) for word in added["start"].to_pylist()], pa.int64())
    return added.set_column(added.column_names.index("rank"), "rank", pc.add(added["rank"], shifts))
