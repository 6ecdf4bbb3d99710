"""A glossary's entries as concepts, so that each gets all that an ontology's does."""

from collections.abc import Collection

import pyarrow as pa

from lexigraph.core.entries import entry_id
from lexigraph.core.graph import Graph, among, edge_schema, node_schema, rows_by_key
from lexigraph.core.schema import CONCEPT, EDGES
from lexigraph.index.names import general_sources


def entries_of(defined: pa.Table, definitions: pa.Table, aliases: Collection[tuple[str, str]] = ()) -> Graph:
    """A concept for each DEFINED_AS edge, with its word as the name and its definition as the gloss.

    `aliases` are the edges, as (word, definition's id), that only give an entry another name. A general dictionary gets
    no concepts: it says nothing about the user's field, and may have millions of entries.
    """
    defined = defined.filter(~among(defined["source"], general_sources(defined["start"], defined["source"])))
    glosses = rows_by_key(definitions, "id", defined["end"].combine_chunks())["text"]
    edges = defined.append_column("gloss", glosses).sort_by([("rank", "ascending"), ("end", "ascending")]).to_pylist()
    concepts: dict[str, dict[str, str]] = {}
    by_definition: dict[str, str] = {}
    names = []
    for edge in sorted(edges, key=lambda edge: (edge["start"], edge["end"]) in aliases):
        word = edge["start"]
        if (word, edge["end"]) in aliases and edge["end"] in by_definition:
            key = by_definition[edge["end"]]
        else:
            sense = edge["rank"] or 0
            while (key := entry_id(edge["source"], word, sense)) in concepts:
                sense += 1
            concepts[key] = {"id": key, "name": word, "gloss": edge["gloss"]}
            by_definition.setdefault(edge["end"], key)
        names.append(edge | {"end": key})
    nodes = {"Concept": pa.Table.from_pylist(list(concepts.values()), node_schema(CONCEPT))}
    return Graph.from_keys({"NAMES": pa.Table.from_pylist(names, edge_schema(EDGES["NAMES"]))}, nodes)
