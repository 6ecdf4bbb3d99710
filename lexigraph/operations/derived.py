"""Edges that are computed from sources, and computed again when those change.

A source keeps the hashes of the edges that it last derived. One of those that the graph lacks was deleted by its user,
and stays deleted.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import Graph, among, numbers
from lexigraph.core.hashing import followed_by, hashes
from lexigraph.core.schema import EDGES
from lexigraph.store.change import EDGE_KEY, GraphChange
from lexigraph.store.engine import EdgeFilter, View
from lexigraph.store.export.changing import restricted

DERIVED = pa.schema({"type": pa.dictionary(pa.int8(), pa.string()), "edge": pa.uint64()})


def edge_hashes(graph: Graph, types: Sequence[str]) -> pa.Table:
    """A row for each edge, type by type. The hash is of its ends, and not of its weight."""
    by_node = {label: hashes(graph.keys(label).to_pylist()) for label in ("Word", "Document")}
    tables = [DERIVED.empty_table()]
    for name in types:
        start, end = graph.ends(name)
        edges = followed_by(by_node[EDGES[name].start.label][start], by_node[EDGES[name].end.label][end])
        if name == "NEXT":  # Two words have an edge for each distance.
            edges = followed_by(edges, numbers(graph.edges[name], "distance").astype(np.uint64))
        kinds = pa.DictionaryArray.from_arrays(np.zeros(len(edges), np.int8), [name])
        tables.append(pa.table([kinds, edges], schema=DERIVED))
    return pa.concat_tables(tables)


def of_type(derived: pa.Table, name: str) -> np.ndarray:
    return derived["edge"].filter(pc.equal(derived["type"], name)).to_numpy()


def change_to(
    wanted: Graph, view: View, source: str, types: Sequence[str], derived: pa.Table, replaces: bool = False
) -> GraphChange:
    """What makes a source's edges of some types those of `wanted`. `derived` has the hashes from the last time.

    In a write that `replaces` the source, all of its stored edges go anyway.
    """
    stored = Graph.from_keys({name: view.edges(EDGES[name], EdgeFilter(sources=[source])) for name in types})
    old_hashes, new_hashes = edge_hashes(stored, types), edge_hashes(wanted, types)
    added = dict(wanted.edges)
    removed = {}
    for name in types:
        old, new = of_type(old_hashes, name), of_type(new_hashes, name)
        is_added = _is_in(new, old) | ~_is_in(new, of_type(derived, name))
        if not replaces:
            twice = pc.value_counts(old)  # A user may have added an edge again.
            twice = twice.field("values").filter(pc.greater(twice.field("counts"), 1))
            old_rows, new_rows = _with_values(old, stored.edges[name]), _with_values(new, wanted.edges[name])
            stays = _is_in(old_rows, new_rows) & ~_is_in(old, twice)
            is_added &= ~_is_in(new_rows, old_rows[stays])
            removed[name] = stored.keyed(name).filter(~stays).select(EDGE_KEY)
        added[name] = wanted.edges[name].filter(is_added)
    return GraphChange(restricted(Graph(wanted.nodes, added), types), removed)


def _with_values(edges: np.ndarray, table: pa.Table) -> np.ndarray:
    for column in sorted({"weight", "count"} & set(table.column_names)):
        edges = followed_by(edges, numbers(table, column).view(np.uint64))
    return edges


def _is_in(values: np.ndarray, known: np.ndarray | pa.Array) -> np.ndarray:
    return among(pa.array(values), pa.array(known))
