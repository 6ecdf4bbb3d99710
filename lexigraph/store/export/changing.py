"""An export as a write leaves it, without pulling it again. The work is on row numbers, not on keys."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import Graph, among, endpoints
from lexigraph.core.schema import EDGES, NODES, NodeType
from lexigraph.store.change import EDGE_KEY, GraphChange, matching


def changed(export: Graph, types: Collection[str], change: GraphChange, replaced: str | None) -> Graph:
    """The nodes stay sorted by key, and each has an edge of `types`, as in an export that is pulled."""
    kept = {name: _kept(export, name, change, replaced) for name in types}
    added = {name: change.added.edges[name] for name in types}
    result = Graph.from_keys({})
    old_rows = {}
    new_rows = {}
    for label, node in NODES.items():
        result.nodes[label], old_rows[label], new_rows[label] = _merged(export, kept, change.added, added, node)
    for name in types:
        parts = [_renumbered(name, kept[name], old_rows), _renumbered(name, added[name], new_rows)]
        result.edges[name] = pa.concat_tables(parts, promote_options="default").cast(result.edges[name].schema)
    return result


def restricted(graph: Graph, types: Collection[str]) -> Graph:
    """Its edges of some types, and the nodes that those join."""
    return changed(graph, types, GraphChange(), None)


def _kept(export: Graph, name: str, change: GraphChange, replaced: str | None) -> pa.Table:
    edges = export.edges[name]
    going = np.zeros(len(edges), bool)
    if replaced:
        going |= pc.equal(edges["source"], replaced).fill_null(False).to_numpy()
    if name in change.removed and len(removed := change.removed[name]):
        starts = pc.index_in(removed["start"], export.keys(EDGES[name].start.label))
        ends = pc.index_in(removed["end"], export.keys(EDGES[name].end.label))
        near = np.flatnonzero(among(edges["start"], starts))
        wanted = pa.table([starts, ends, removed["source"]], EDGE_KEY)
        going[near[matching(edges.take(near), wanted, EDGE_KEY)]] = True
    return edges.filter(~going) if going.any() else edges


def _merged(
    export: Graph, kept: dict[str, pa.Table], new: Graph, added: dict[str, pa.Table], node: NodeType
) -> tuple[pa.Table, np.ndarray, np.ndarray]:
    """A label's nodes after the change, and the row among them of each node of `export` and of `new`."""
    old_nodes = export.nodes[node.label]
    new_nodes = new.nodes[node.label]
    old_linked = _linked(kept, node, len(old_nodes))
    new_linked = _linked(added, node, len(new_nodes))
    if not len(new_nodes) and old_linked.all():
        return old_nodes, np.arange(len(old_nodes), dtype=np.int32), np.empty(0, np.int32)

    # A node that both have takes its new properties.
    twins = pc.index_in(old_nodes[node.key], new.keys(node.label)).fill_null(-1).to_numpy()
    has_twin = twins >= 0
    new_linked[twins[has_twin & old_linked]] = True
    staying = np.flatnonzero(np.concatenate([old_linked & ~has_twin, new_linked]))
    both = pa.concat_tables([old_nodes, new_nodes])
    staying = staying[pc.sort_indices(both[node.key].take(staying)).to_numpy()]
    rows = np.full(len(both), -1, np.int32)
    rows[staying] = np.arange(len(staying))
    old_rows, new_rows = np.split(rows, [len(old_nodes)])
    old_rows[has_twin] = new_rows[twins[has_twin]]
    return both.take(staying), old_rows, new_rows


def _linked(edges: dict[str, pa.Table], node: NodeType, count: int) -> np.ndarray:
    found = np.zeros(count, bool)
    for rows in endpoints(edges, node):
        found[rows.to_numpy()] = True
    return found


def _renumbered(name: str, edges: pa.Table, rows: dict[str, np.ndarray]) -> pa.Table:
    for column, (side, node) in enumerate((("start", EDGES[name].start), ("end", EDGES[name].end))):
        edges = edges.set_column(column, side, pa.array(rows[node.label][edges[side].to_numpy()]))
    return edges
