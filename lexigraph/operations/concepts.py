"""Keeping the concepts that sources share true to the sources that remain."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import Graph, among
from lexigraph.core.schema import CONCEPT, EDGES
from lexigraph.ingest.graphs import claims
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.change import EDGE_KEY, GraphChange, matching
from lexigraph.store.export.folders import read_table, write_table
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.storage import Write

CLAIMS_FILE = "concepts.parquet"


def change_concepts(write: Write, name: str, graph: Graph, said: pa.Table | None) -> GraphChange:
    """The change that puts `graph` in place of the source `name`. `said` is its claims, or None to remove it."""
    before = _all_claims(write)
    after = {source: table for source, table in before.items() if source != name}
    if said is not None:
        after[name] = said
        write_table(said, write.new_folder(SOURCE_FILES, name) / CLAIMS_FILE)
    if not (before.keys() - {name}):
        return GraphChange(graph)

    own = [table["id"] for table in (before.get(name), said) if table is not None]
    ids = pc.unique(pa.chunked_array([chunk for column in own for chunk in column.chunks], pa.string()))
    old = claims.combine(before, ids)
    new = claims.combine(after, ids)
    view = write.before.graph
    current = view.nodes(CONCEPT)

    # Another source's guessed name goes when a concept gains a stated one, and comes back when it loses it.
    others = new.filter(~among(new["source"], [name]))
    gained = _without(claims.named(new), claims.named(old))
    lost = _without(claims.named(old), claims.named(new))
    hidden = claims.guessed_names(others, gained)
    restored = claims.guessed_names(others, lost.filter(among(lost, current["id"])))

    names = graph.keyed("NAMES")
    references = claims.guessed_names(new, claims.named(new))
    names = names.filter(~matching(names, references, EDGE_KEY))
    edges = {edge: graph.keyed(edge) for edge in EDGES} | {"NAMES": pa.concat_tables([names, restored])}
    nodes = {"Concept": _concept_rows(name, old, new, current, graph), "Definition": graph.nodes["Definition"]}
    removed = pa.concat_tables([hidden, restored]).select(EDGE_KEY)  # A restored edge must not be there twice.
    return GraphChange(Graph.from_keys(edges, nodes), {"NAMES": removed})


def _concept_rows(name: str, old: pa.Table, new: pa.Table, current: pa.Table, graph: Graph) -> pa.Table:
    """The concepts to write. One on which this source has no say keeps its row, with any edit that a user made."""
    ids = pc.unique(new["id"])
    ids = ids.filter(among(ids, current["id"]) | among(ids, graph.keys("Concept")))
    wanted = claims.shown(new, ids)
    unchanged = _same_rows(wanted, claims.shown(old, ids))
    by_others = _same_rows(wanted, claims.shown(new.filter(~among(new["source"], [name])), ids))
    untouched = unchanged & by_others & among(ids, current["id"])
    return pa.concat_tables([wanted.filter(~untouched), current.filter(among(current["id"], ids.filter(untouched)))])


def _same_rows(first: pa.Table, second: pa.Table) -> np.ndarray:
    same_name = pc.equal(first["name"].fill_null(""), second["name"].fill_null(""))
    same_gloss = pc.equal(first["gloss"].fill_null(""), second["gloss"].fill_null(""))
    return pc.and_(same_name, same_gloss).to_numpy()


def _without(keys: pa.Array, others: pa.Array) -> pa.Array:
    return keys.filter(~among(keys, others))


def _all_claims(write: Write) -> dict[str, pa.Table]:
    """Each knowledge graph's claims. While a damaged one is replaced or removed, they are read off the graph."""
    now = write.before
    graphs = [name for name, source in now.catalog.sources().items() if source.kind == "triples"]
    damaged = [name for name in graphs if now.damage(SOURCE_FILES, name, thorough=True)]
    found = {}
    for name in graphs:
        if name in damaged and write.load.replaces in damaged:
            found[name] = claims_in_graph(pull(now.graph, Selection(["NAMES", "DEFINED_AS"], sources=[name])), name)
        else:
            found[name] = read_table(now.folder(SOURCE_FILES, name) / CLAIMS_FILE)
    return found


def claims_in_graph(graph: Graph, source: str) -> pa.Table:
    """A concept's name and gloss are this source's if it has that word and that definition."""
    definitions = graph.nodes["Definition"]
    glosses = set(definitions["text"].filter(among(definitions["source"], [source])).to_pylist())
    ranks: dict[str, dict[str, int]] = {}
    for edge in graph.keyed("NAMES").filter(among(graph.edges["NAMES"]["source"], [source])).to_pylist():
        ranks.setdefault(edge["end"], {})[edge["start"]] = edge["rank"]
    rows = []
    for concept in graph.nodes["Concept"].filter(among(graph.keys("Concept"), ranks)).to_pylist():
        words = ranks[concept["id"]]
        name = concept["name"] if concept["name"] in words else next(iter(words))
        gloss = concept["gloss"] if concept["gloss"] in glosses else None
        guessed = list(words) == [concept["id"].replace("_", " ")] and gloss is None
        rows.append({"id": concept["id"], "name": name, "gloss": gloss, "guessed": guessed, "rank": words[name]})
    return pa.Table.from_pylist(rows, claims.CLAIMS)
